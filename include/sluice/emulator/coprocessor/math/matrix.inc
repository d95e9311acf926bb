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

/// Adds to each row of DEST the 16 rows of SrcA, each times its element of that row of SrcB. The innermost loops go
/// over the rows of DEST, whose sums do not wait for each other.
template <std::size_t Rows>
HWY_INLINE void multiply_some_rows(const MatrixStep step) {
    constexpr std::size_t group = 8;
    const u32 phase = step.phase;
    alignas(64) std::array<std::array<float, face_width>, Rows> parts;
    alignas(64) std::array<std::array<float, face_width>, Rows> scales;
    for (std::size_t row = 0; row < Rows; ++row) {
        for (std::size_t i = 0; i < face_width; i += lanes) {
            const Floats b = operand(step.b[row], i, step.mask_b);
            store(away(part_of_b(b, phase)), &parts[row][i]);
            store(hn::Mul(scale_of(b), splat(phase_scales[phase])), &scales[row][i]);
        }
    }
    for (std::size_t i = 0; i < face_width; i += lanes) {
        std::array<std::array<Floats, Rows>, 2> sums;
        std::array<std::array<Floats, Rows>, 2> largest;
#pragma GCC unroll 2
        for (std::size_t half = 0; half < 2; ++half) {
            std::array<Floats, group> a;
#pragma GCC unroll 8
            for (std::size_t k = 0; k < group; ++k) {
                a[k] = operand(step.a[half * group + k], i, step.mask_a);
#pragma GCC unroll 8
                for (std::size_t row = 0; row < Rows; ++row) {
                    const Floats scale = hn::Mul(scale_of(a[k]), splat(scales[row][half * group + k]));
                    largest[half][row] = k == 0 ? scale : hn::Max(largest[half][row], scale);
                }
            }
            std::array<Floats, Rows> bases;
#pragma GCC unroll 8
            for (std::size_t row = 0; row < Rows; ++row) {
                sums[half][row] = bases[row] = aligner(largest[half][row]);
            }
#pragma GCC unroll 8
            for (std::size_t k = 0; k < group; ++k) {
                const Floats part = part_of_a(a[k], phase);
#pragma GCC unroll 8
                for (std::size_t row = 0; row < Rows; ++row) {
                    sums[half][row] = hn::MulAdd(part, splat(parts[row][half * group + k]), sums[half][row]);
                }
            }
#pragma GCC unroll 8
            for (std::size_t row = 0; row < Rows; ++row) {
                sums[half][row] = hn::Sub(sums[half][row], bases[row]);
            }
        }
        std::array<Floats, Rows> results;
#pragma GCC unroll 8
        for (std::size_t row = 0; row < Rows; ++row) {
            const Floats before = finite(load(floats_in(step.dest[row]) + i));
            results[row] = step.wide ? hn::Add(before, hn::Add(sums[0][row], sums[1][row]))
                                     : accumulate_narrow(before, sums[0][row], sums[1][row],
                                                         hn::Max(largest[0][row], largest[1][row]));
        }
#pragma GCC unroll 8
        for (std::size_t row = 0; row < Rows; ++row) {
            store(saturated(results[row]), floats_in(step.dest[row]) + i);
        }
    }
}

inline void multiply_rows(const MatrixStep& step) {
    step.rows == 8 ? multiply_some_rows<8>(step) : multiply_some_rows<4>(step);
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
