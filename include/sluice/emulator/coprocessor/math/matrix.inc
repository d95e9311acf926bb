// The matrix unit's arithmetic for one instruction, which is one phase.

HWY_INLINE float* floats_in(Row& row) { return reinterpret_cast<float*>(row.data()); }
HWY_INLINE const float* floats_in(const Row& row) { return reinterpret_cast<const float*>(row.data()); }
HWY_INLINE Floats operand(const Row& row, std::size_t i, u32 mask) {
    return keep(finite(load(floats_in(row) + i)), mask);
}

HWY_INLINE Floats part_of_a(Floats a, u32 phase) {
    const Floats high = keep(a, a_high_bits);
    return (phase & 1U) != 0 ? hn::Sub(keep(a, a_used_bits), high) : high;
}

HWY_INLINE Floats part_of_b(Floats b, u32 phase) {
    const Floats high = keep(b, b_high_bits);
    return (phase & 2U) != 0 ? hn::Sub(b, high) : high;
}

// A product's terms are summed in two groups of eight. The innermost loops go over the rows of DEST, whose sums do not
// wait for each other.
inline constexpr std::size_t group = 8;

template <std::size_t Rows>
HWY_INLINE void find_some_scales(const MatrixStep& step, Scales& found) {
    alignas(64) std::array<std::array<float, face_width>, Rows> b;
    for (std::size_t i = 0; i < Rows * face_width; i += lanes) {
        store(scale_of(operand(step.b[i / face_width], i % face_width, ~0U)), &b[i / face_width][i % face_width]);
    }
    for (std::size_t i = 0; i < face_width; i += lanes) {
        for (std::size_t half = 0; half < 2; ++half) {
            std::array<Floats, Rows> largest;
#pragma GCC unroll 8
            for (std::size_t k = 0; k < group; ++k) {
                const Floats a = scale_of(operand(step.a[half * group + k], i, ~0U));
#pragma GCC unroll 8
                for (std::size_t row = 0; row < Rows; ++row) {
                    const Floats scale = hn::Mul(a, splat(b[row][half * group + k]));
                    largest[row] = k == 0 ? scale : hn::Max(largest[row], scale);
                }
            }
#pragma GCC unroll 8
            for (std::size_t row = 0; row < Rows; ++row) {
                store(aligner(largest[row]), floats_in(found.aligners[half][row]) + i);
                float* both = floats_in(found.largest[row]) + i;
                store(half == 0 ? largest[row] : hn::Max(largest[row], load(both)), both);
            }
        }
    }
}

inline void find_scales(const MatrixStep& step, Scales& found) {
    step.rows == 8 ? find_some_scales<8>(step, found) : find_some_scales<4>(step, found);
}

/// Adds to each row of DEST the 16 rows of SrcA, each times its element of that row of SrcB.
template <std::size_t Rows>
HWY_INLINE void multiply_some_rows(const MatrixStep step, const Scales& scales) {
    const Floats phase_scale = splat(phase_scales[step.phase]);
    alignas(64) std::array<std::array<float, face_width>, Rows> parts;
    for (std::size_t row = 0; row < Rows; ++row) {
        for (std::size_t i = 0; i < face_width; i += lanes) {
            store(away(part_of_b(operand(step.b[row], i, step.mask_b), step.phase)), &parts[row][i]);
        }
    }
    for (std::size_t i = 0; i < face_width; i += lanes) {
        std::array<std::array<Floats, Rows>, 2> sums;
#pragma GCC unroll 2
        for (std::size_t half = 0; half < 2; ++half) {
            std::array<Floats, Rows> bases;
#pragma GCC unroll 8
            for (std::size_t row = 0; row < Rows; ++row) {
                sums[half][row] = bases[row] = hn::Mul(load(floats_in(scales.aligners[half][row]) + i), phase_scale);
            }
#pragma GCC unroll 8
            for (std::size_t k = half * group; k < (half + 1) * group; ++k) {
                const Floats part = part_of_a(operand(step.a[k], i, step.mask_a), step.phase);
#pragma GCC unroll 8
                for (std::size_t row = 0; row < Rows; ++row) {
                    sums[half][row] = hn::MulAdd(part, splat(parts[row][k]), sums[half][row]);
                }
            }
#pragma GCC unroll 8
            for (std::size_t row = 0; row < Rows; ++row) {
                sums[half][row] = hn::Sub(sums[half][row], bases[row]);
            }
        }
#pragma GCC unroll 8
        for (std::size_t row = 0; row < Rows; ++row) {
            float* dest = floats_in(step.dest[row]) + i;
            const Floats before = finite(load(dest));
            store(saturated(step.wide
                                ? hn::Add(before, hn::Add(sums[0][row], sums[1][row]))
                                : accumulate_narrow(before, sums[0][row], sums[1][row],
                                                    hn::Mul(load(floats_in(scales.largest[row]) + i), phase_scale))),
                  dest);
        }
    }
}

inline void multiply_rows(const MatrixStep& step, const Scales& scales) {
    step.rows == 8 ? multiply_some_rows<8>(step, scales) : multiply_some_rows<4>(step, scales);
}

inline void multiply_elements(const MatrixStep& step) {
    for (u32 row = 0; row < step.rows; ++row) {
        for (std::size_t i = 0; i < face_width; i += lanes) {
            const Floats a = operand(step.a[row], i, step.mask_a);
            const Floats b = operand(step.b[row], i, step.mask_b);
            const Floats product = hn::Mul(part_of_a(a, step.phase), part_of_b(b, step.phase));
            const Floats scale = hn::Mul(hn::Mul(scale_of(a), scale_of(b)), splat(phase_scales[step.phase]));
            float* dest = floats_in(step.dest[row]) + i;
            const Floats before = finite(load(dest));
            store(saturated(step.wide ? hn::Add(before, product) : accumulate_narrow(before, product, splat(0), scale)),
                  dest);
        }
    }
}

inline void add_elements(const MatrixStep& step, bool subtracts, bool accumulates) {
    const Add add{subtracts ? sign_bit : 0, accumulates, step.wide};
    for (u32 row = 0; row < step.rows; ++row) {
        for (std::size_t i = 0; i < face_width; i += lanes) {
            float* dest = floats_in(step.dest[row]) + i;
            store(saturated(add(operand(step.a[row], i, step.mask_a), operand(step.b[row], i, step.mask_b), dest)),
                  dest);
        }
    }
}

inline void take_maximum(const MatrixStep& step) {
    std::array<float, face_size> face;
    for (std::size_t i = 0; i < face_size; i += lanes) {
        store(operand(step.a[i / face_width], i % face_width, step.mask_a), &face[i]);
    }
    float* dest = floats_in(step.dest[0]);
    max_face(face.data(), floats_in(step.b[0]), dest);
    for (std::size_t i = 0; i < face_width; i += lanes) {
        // A row that is still cleared stands below minus infinity, and must stay so.
        store(hn::IfThenElse(hn::IsNaN(load(dest + i)), load(dest + i), saturated(load(dest + i))), dest + i);
    }
}
