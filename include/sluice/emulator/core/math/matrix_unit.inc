// The matrix unit's work on whole tiles.

/// Calls `combine(a, b, dest)` for each vector of the tile, with `b` broadcast from `part`.
template <class Combine>
HWY_INLINE void for_each_pair(const float* a, const float* b, Part part, float* dest, const Combine& combine) {
    const bool one = part == Part::column || part == Part::scalar;
    const std::size_t step = part == Part::whole || part == Part::column ? face_width : 0;
    for (std::size_t face = 0; face < 4; ++face) {
        constexpr std::array<std::size_t, 4> face_masks{3, 2, 1, 0};
        const float* source = b + (face & face_masks[static_cast<std::size_t>(part)]) * face_size;
        for (std::size_t row = 0; row < face_width; ++row, source += step) {
            for (std::size_t i = 0; i < face_width; i += lanes, a += lanes, dest += lanes) {
                store(saturated(combine(finite(load(a)), finite(one ? splat(*source) : load(source + i)), dest)), dest);
            }
        }
    }
}

/// Adds the three or four phases of a product to a 32-bit DEST, where they need not come one by one.
template <u32 Phases>
HWY_INLINE Floats add_product(Floats a, Floats b, Floats sum) {
    const Floats b_high = keep(b, b_high_bits);
    sum = hn::MulAdd(keep(a, a_used_bits), Phases == 4 ? b : b_high, sum);
    return Phases == 3 ? hn::MulAdd(keep(a, a_high_bits), hn::Sub(b, b_high), sum) : sum;
}

struct Multiply {
    bool live;
    Precision precision;

    HWY_INLINE Floats operator()(Floats a, Floats b, const float* dest) const {
        Floats sum = live ? finite(load(dest)) : splat(0);
        if (precision.fp32_dest && precision.phases >= 3) {
            return precision.phases == 3 ? add_product<3>(a, b, sum) : add_product<4>(a, b, sum);
        }
        const Floats a_high = keep(a, a_high_bits);
        const Floats b_high = keep(b, b_high_bits);
        const Floats a_low = hn::Sub(keep(a, a_used_bits), a_high);
        const Floats b_low = hn::Sub(b, b_high);
        const Floats scale = hn::Mul(scale_of(a), scale_of(b));
        for (u32 phase = 0; phase < precision.phases; ++phase) {
            const Floats product = hn::Mul((phase & 1U) != 0 ? a_low : a_high, (phase & 2U) != 0 ? b_low : b_high);
            sum = precision.fp32_dest
                      ? hn::Add(sum, product)
                      : accumulate_narrow(sum, product, splat(0), hn::Mul(scale, splat(phase_scales[phase])));
        }
        return sum;
    }
};

inline void elementwise(Op op, const float* a, const float* b, Part part, float* dest, bool live, Precision precision) {
    const u32 negate = op == Op::sub ? sign_bit : 0;
    if (op == Op::mul) {
        for_each_pair(a, b, part, dest, Multiply{live, precision});
    } else {
        for_each_pair(a, b, part, dest, Add{negate, live, precision.fp32_dest});
    }
}

/// The 16 numbers that multiply a face's 16 rows, cut up as the multiplier takes them.
struct Factors {
    Factors(const float* row, bool in_src_a) {
        auto any_low = hn::Zero(WordTag());
        auto any = hn::Zero(WordTag());
        for (std::size_t i = 0; i < face_width; i += lanes) {
            const Floats value = keep(finite(load(row + i)), in_src_a ? a_used_bits : tf32_bits);
            const Floats top = keep(value, in_src_a ? a_high_bits : b_high_bits);
            const Floats rest = hn::Sub(value, top);
            store(away(top), &high[i]);
            store(away(rest), &low[i]);
            store(scale_of(value), &scale[i]);
            any_low = hn::Or(any_low, bits(scale_of(rest)));
            any = hn::Or(any, bits(scale_of(value)));
        }
        has_low = !hn::AllTrue(WordTag(), hn::Eq(any_low, word(0)));
        is_zero = hn::AllTrue(WordTag(), hn::Eq(any, word(0)));
    }

    std::array<float, face_width> high;
    std::array<float, face_width> low;
    std::array<float, face_width> scale;
    bool has_low;
    bool is_zero;
};

/// The sum of eight products in each phase, and the scale of the largest.
struct Group {
    std::array<Floats, 4> sums;
    Floats scale;
};

template <bool FactorsInSrcA>
HWY_INLINE Group sum_group(const float* rows, const Factors& factors, std::size_t first) {
    constexpr std::size_t count = 8;
    std::array<Floats, count> values;
    Floats scale = splat(0);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < count; ++k) {
        values[k] = finite(load(rows + (first + k) * face_width));
        scale = hn::Max(scale, hn::Mul(scale_of(values[k]), splat(factors.scale[first + k])));
    }
    constexpr std::size_t low_value = FactorsInSrcA ? 2 : 1;  // the phase that takes the low bits of a value
    constexpr std::size_t low_factor = 3 - low_value;
    const Floats base = aligner(scale);
    std::array<Floats, 4> bases{base, hn::Mul(base, splat(phase_scales[1])), hn::Mul(base, splat(phase_scales[2])),
                                hn::Mul(base, splat(phase_scales[3]))};
    std::array<Floats, 4> sums = bases;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < count; ++k) {
        const Floats high = keep(values[k], FactorsInSrcA ? b_high_bits : a_high_bits);
        const Floats low = hn::Sub(FactorsInSrcA ? values[k] : keep(values[k], a_used_bits), high);
        sums[0] = hn::MulAdd(high, splat(factors.high[first + k]), sums[0]);
        sums[low_value] = hn::MulAdd(low, splat(factors.high[first + k]), sums[low_value]);
        if (factors.has_low) {
            sums[low_factor] = hn::MulAdd(high, splat(factors.low[first + k]), sums[low_factor]);
            sums[3] = hn::MulAdd(low, splat(factors.low[first + k]), sums[3]);
        }
    }
    return {{hn::Sub(sums[0], bases[0]), hn::Sub(sums[1], bases[1]), hn::Sub(sums[2], bases[2]),
             hn::Sub(sums[3], bases[3])},
            scale};
}

HWY_INLINE Floats add_phase(Floats dest, const Group& first, const Group& second, u32 phase, bool fp32_dest) {
    if (fp32_dest) {
        return hn::Add(dest, hn::Add(first.sums[phase], second.sums[phase]));
    }
    return accumulate_narrow(dest, first.sums[phase], second.sums[phase],
                             hn::Mul(hn::Max(first.scale, second.scale), splat(phase_scales[phase])));
}

/// Adds two faces' groups. The order matters: MVMUL takes both faces in each phase, and GAPOOL all phases of each face.
/// `Phases` has a bit for each phase that may be other than zero.
template <u32 Phases = 0b1111>
HWY_INLINE Floats add_groups(Floats sum, const std::array<Group, 4>& groups, Precision precision, bool phase_by_phase) {
#pragma GCC unroll 8
    for (u32 step = 0; step < 8; ++step) {
        const std::size_t face = phase_by_phase ? step % 2 : step / 4;
        const u32 phase = phase_by_phase ? step / 2 : step % 4;
        if (phase < precision.phases && (Phases >> phase & 1U) != 0) {
            sum = add_phase(sum, groups[2 * face], groups[2 * face + 1], phase, precision.fp32_dest);
        }
    }
    return sum;
}

/// Adds to the 16 numbers of `dest` the rows of two faces, each times its factor.
template <bool FactorsInSrcA>
HWY_NOINLINE void sum_faces(std::array<const float*, 2> faces, const Factors& upper, const Factors& lower, float* dest,
                            Precision precision, bool phase_by_phase) {
    for (std::size_t i = 0; i < face_width; i += lanes) {
        std::array<Group, 4> groups;
        for (std::size_t g = 0; g < groups.size(); ++g) {
            const Factors& factors = g < 2 ? upper : lower;
            groups[g] = factors.is_zero ? Group{{splat(0), splat(0), splat(0), splat(0)}, splat(0)}
                                        : sum_group<FactorsInSrcA>(faces[g / 2] + i, factors, g % 2 * 8);
        }
        store(saturated(add_groups(finite(load(dest + i)), groups, precision, phase_by_phase)), dest + i);
    }
}

inline void reduce_faces(Op op, bool along_rows, std::array<const float*, 2> faces, std::array<const float*, 2> scalers,
                         float* dest, Precision precision) {
    if (op == Op::max) {
        max_face(faces[0], scalers[0], dest);
        max_face(faces[1], scalers[1], dest);
    } else if (along_rows) {
        sum_faces<true>(faces, {scalers[0], true}, {scalers[1], true}, dest, precision, true);
    } else {
        sum_faces<false>(faces, {scalers[0], false}, {scalers[1], false}, dest, precision, false);
    }
}

inline void reduce(Op op, Part part, const float* data, const float* scaler, float* line, Precision precision) {
    const auto reduce_two = [&](std::size_t first, std::size_t second, float* into) {
        reduce_faces(op, part == Part::column, {data + first * face_size, data + second * face_size},
                     {scaler + first * face_size, scaler + second * face_size}, into, precision);
    };
    if (part != Part::scalar) {
        reduce_two(0, part == Part::column ? 1 : 2, line);
        reduce_two(part == Part::column ? 2 : 1, 3, line + face_width);
        return;
    }
    // The columns' results go through the source registers again, and so meet the scaler twice.
    std::array<float, face_width> columns{};
    columns.fill(start_of_reduce(op));
    reduce_two(0, 1, columns.data());
    reduce_two(2, 3, columns.data());
    std::array<float, face_size> turned{};
    for (std::size_t k = 0; k < face_width; ++k) {
        turned[k * face_width] = std::bit_cast<float>(std::bit_cast<u32>(columns[k]) & tf32_bits);
    }
    const std::array<float, face_width> zeros{};
    reduce_faces(op, false, {turned.data(), turned.data()}, {scaler + 3 * face_size, zeros.data()}, line, precision);
}

inline void matmul(const float* left, const float* right, float* dest, Precision precision) {
    for (std::size_t row = 0; row < 2 * face_width; ++row) {
        const Factors first(left + place_in_tile(row, 0), false);
        const Factors second(left + place_in_tile(row, face_width), false);
        for (std::size_t half = 0; half < 2 && !(first.is_zero && second.is_zero); ++half) {
            sum_faces<false>({right + half * face_size, right + (half + 2) * face_size}, first, second,
                             dest + place_in_tile(row, half * face_width), precision, true);
        }
    }
}
