// The matrix unit's usual cases, straight from L1. They give the bits of matrix_unit.inc, but take no care of
// infinities, NaNs or overflow. Those leave a result that is not finite, and then the general code must do the step.

struct FromHalves {
    const std::byte* tile;

    HWY_INLINE Floats operator()(std::size_t i) const { return load_halves(tile, i); }
};

struct FromFloats {
    const std::byte* tile;
    u32 mask;

    HWY_INLINE Floats operator()(std::size_t i) const {
        return keep(load(reinterpret_cast<const float*>(tile) + i), mask);
    }
};

HWY_INLINE Floats load_source(Source source, std::size_t i) {
    return source.is_bfloat16() ? FromHalves{source.tile}(i) : FromFloats{source.tile, source.mask}(i);
}

/// A broadcast operand's number for each row. It is loaded as a word, and `shift` and `mask` make a float of that.
struct FromColumn {
    const std::byte* tile;
    std::size_t element_bytes;  ///< Zero for a scalar.
    int shift;
    u32 mask;

    HWY_INLINE Floats operator()(std::size_t i) const {
        u32 value = 0;
        std::memcpy(&value, tile + (i & ~(face_size + face_width - 1)) * element_bytes, sizeof value);
        return keep(floats(hn::ShiftLeftSame(word(value), shift)), mask);
    }
};

struct FromRow {
    const float* row;

    HWY_INLINE Floats operator()(std::size_t i) const {
        return load(row + i / face_size % 2 * face_width + i % face_width);
    }
};

HWY_INLINE bool all_finite(Floats values) { return hn::AllTrue(FloatTag(), hn::Lt(hn::Abs(values), splat(0x1p112F))); }

template <bool Live, bool Fp32>
struct QuickAdd {
    u32 negate;

    HWY_INLINE Floats operator()(Floats a, Floats b, const float* before, std::size_t i) const {
        const Floats scale = hn::Max(scale_of(a), scale_of(b));
        const Floats other = floats(hn::Xor(bits(away(b)), word(negate)));
        const Floats sum =
            hn::NegMulAdd(scale, splat(alignment), hn::Add(hn::MulAdd(scale, splat(alignment), away(a)), other));
        return Live ? hn::Add(load(before + i), sum) : (Fp32 ? sum : bfloat16_half_away(sum));
    }
};

template <bool Live, u32 Phases>
struct QuickMultiply {
    HWY_INLINE Floats operator()(Floats a, Floats b, const float* before, std::size_t i) const {
        return add_product<Phases>(a, b, Live ? load(before + i) : splat(0));
    }
};

template <class A, class B, class Combine>
HWY_NOINLINE bool combine_tiles(A a, B b, const float* before, float* HWY_RESTRICT out, Combine combine) {
    Floats witness = splat(0);
    for (std::size_t top = 0; top < tile_size; top += 2 * face_size) {
        for (std::size_t i = top; i < top + face_size; i += lanes) {
            const Floats of_left = b(i);
            const Floats of_right = std::is_same_v<B, FromColumn> ? of_left : b(i + face_size);
            const Floats left = combine(a(i), of_left, before, i);
            const Floats right = combine(a(i + face_size), of_right, before, i + face_size);
            store(left, out + i);
            store(right, out + i + face_size);
            witness = hn::MulAdd(left, right, witness);
        }
    }
    return all_finite(witness);
}

template <class A, class B>
bool choose_arithmetic(Op op, A a, B b, const float* before, float* out, Precision precision) {
    const u32 negate = op == Op::sub ? sign_bit : 0;
    if (op == Op::mul && precision.phases == 3) {
        return before != nullptr ? combine_tiles(a, b, before, out, QuickMultiply<true, 3>{})
                                 : combine_tiles(a, b, before, out, QuickMultiply<false, 3>{});
    }
    if (op == Op::mul) {
        return before != nullptr ? combine_tiles(a, b, before, out, QuickMultiply<true, 4>{})
                                 : combine_tiles(a, b, before, out, QuickMultiply<false, 4>{});
    }
    if (!precision.fp32_dest) {
        return combine_tiles(a, b, before, out, QuickAdd<false, false>{negate});
    }
    return before != nullptr ? combine_tiles(a, b, before, out, QuickAdd<true, true>{negate})
                             : combine_tiles(a, b, before, out, QuickAdd<false, true>{negate});
}

template <class A>
bool choose_operand(Op op, A a, Source b, Part part, const float* before, float* out, Precision precision) {
    if (part == Part::whole) {
        return b.is_bfloat16() ? choose_arithmetic(op, a, FromHalves{b.tile}, before, out, precision)
                               : choose_arithmetic(op, a, FromFloats{b.tile, b.mask}, before, out, precision);
    }
    if (part != Part::row) {
        const std::size_t size = b.is_bfloat16() ? 2 : 4;
        const FromColumn column{b.tile, part == Part::column ? size : 0, b.is_bfloat16() ? 16 : 0,
                                b.is_bfloat16() ? bfloat16_bits : b.mask};
        return choose_arithmetic(op, a, column, before, out, precision);
    }
    Line row;
    for (std::size_t i = 0; i < row.size(); i += lanes) {
        store(load_source(b, place_in_tile(0, i)), &row[i]);
    }
    return choose_arithmetic(op, a, FromRow{row.data()}, before, out, precision);
}

inline bool quick_elementwise(Op op, Source a, Source b, Part part, const float* before, float* out,
                              Precision precision) {
    if (op == Op::mul ? !precision.fp32_dest || precision.phases < 3 : !precision.fp32_dest && before != nullptr) {
        return false;
    }
    return a.is_bfloat16() ? choose_operand(op, FromHalves{a.tile}, b, part, before, out, precision)
                           : choose_operand(op, FromFloats{a.tile, a.mask}, b, part, before, out, precision);
}

/// The 16 terms that a face gives to each of the results from `first` on.
template <bool AlongRows, bool Halves>
HWY_INLINE std::array<Floats, face_width> terms_of(Source data, std::size_t face, std::size_t first) {
    std::array<Floats, face_width> terms;
    if constexpr (AlongRows && Halves) {
        // Two columns share a word, which halves the sorting.
        std::array<Floats, face_width / 2> pairs;
        const float* words = reinterpret_cast<const float*>(data.tile) + (face * face_size + first * face_width) / 2;
#pragma GCC unroll 8
        for (std::size_t k = 0; k < pairs.size(); ++k) {
            pairs[k] = load(words + k * lanes);
        }
        deinterleave(pairs);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < pairs.size(); ++k) {
            terms[2 * k] = floats(hn::ShiftLeft<16>(bits(pairs[k])));
            terms[2 * k + 1] = keep(pairs[k], bfloat16_bits);
        }
    } else {
#pragma GCC unroll 16
        for (std::size_t k = 0; k < face_width; ++k) {
            const std::size_t i =
                face * face_size + (AlongRows ? first * face_width + k * lanes : k * face_width + first);
            terms[k] = Halves ? FromHalves{data.tile}(i) : FromFloats{data.tile, data.mask}(i);
        }
        if constexpr (AlongRows) {
            deinterleave(terms);
        }
    }
    return terms;
}

/// `sum_group` of the terms from `First` on, for one factor that has no low bits.
template <bool AlongRows, bool Halves, std::size_t First>
HWY_INLINE Group quick_group(const std::array<Floats, face_width>& terms, Floats factor) {
    constexpr std::size_t low_phase = AlongRows ? 2 : 1;
    Floats largest = scale_of(terms[First]);
#pragma GCC unroll 8
    for (std::size_t k = First + 1; k < First + 8; ++k) {
        largest = floats(hn::Max(bits(largest), bits(scale_of(terms[k]))));
    }
    Group group{{splat(0), splat(0), splat(0), splat(0)}, hn::Mul(largest, scale_of(factor))};
    const Floats high_base = hn::Mul(group.scale, splat(alignment));
    const Floats low_base = hn::Mul(high_base, splat(phase_scales[low_phase]));
    Floats highs = high_base;
    Floats lows = low_base;
#pragma GCC unroll 8
    for (std::size_t k = First; k < First + 8; ++k) {
        const Floats high = keep(terms[k], AlongRows ? b_high_bits : a_high_bits);
        highs = hn::MulAdd(high, away(factor), highs);
        lows =
            hn::MulAdd(hn::Sub(AlongRows || Halves ? terms[k] : keep(terms[k], a_used_bits), high), away(factor), lows);
    }
    group.sums[0] = hn::Sub(highs, high_base);
    group.sums[low_phase] = hn::Sub(lows, low_base);
    return group;
}

/// Folds the tile into the 32 results in `line`.
template <bool Sums, bool AlongRows, bool Halves>
HWY_NOINLINE bool reduce_line(Source data, float factor, float* line, Precision precision) {
    Floats witness = splat(0);
    for (std::size_t i = 0; i < 2 * face_width; i += lanes) {
        const std::size_t first_face = i / face_width * (AlongRows ? 2 : 1);
        Floats result = load(line + i);
        std::array<Group, 4> groups;
#pragma GCC unroll 2
        for (std::size_t side = 0; side < 2; ++side) {
            const auto terms =
                terms_of<AlongRows, Halves>(data, first_face + side * (AlongRows ? 1 : 2), i % face_width);
            if constexpr (Sums) {
                groups[2 * side] = quick_group<AlongRows, Halves, 0>(terms, splat(factor));
                groups[2 * side + 1] = quick_group<AlongRows, Halves, 8>(terms, splat(factor));
            } else {
                Floats largest = terms[0];
                Floats sum = terms[0];
#pragma GCC unroll 16
                for (std::size_t k = 1; k < face_width; ++k) {
                    largest = hn::Max(largest, terms[k]);
                    sum = hn::Add(sum, terms[k]);
                }
                witness = hn::Add(witness, sum);
                result = larger(keep(result, tf32_bits), largest);
            }
        }
        if constexpr (Sums) {
            if (precision.fp32_dest && precision.phases >= 3) {
                result = add_groups < AlongRows ? 0b0101 : 0b0011 > (result, groups, {true, 4}, AlongRows);
                witness = hn::Add(witness, result);
            } else {
                // A 16-bit DEST would hide what is not finite.
                witness = hn::Add(witness, add_groups(result, groups, {true, 1}, AlongRows));
                result = add_groups(result, groups, precision, AlongRows);
            }
        }
        store(result, line + i);
    }
    // Minus infinity is the usual padding of a maximum, and does no harm.
    return Sums ? all_finite(witness) : hn::AllTrue(FloatTag(), hn::Eq(witness, witness));
}

template <bool Sums, bool AlongRows>
bool choose_format(Source data, float factor, float* line, Precision precision) {
    return data.is_bfloat16() ? reduce_line<Sums, AlongRows, true>(data, factor, line, precision)
                              : reduce_line<Sums, AlongRows, false>(data, factor, line, precision);
}

inline bool quick_reduce(Op op, Part part, Source data, Source scaler, float* line, Precision precision) {
    const float factor = scaler.at(0);
    const u32 low_bits = ~(part == Part::column ? a_high_bits : b_high_bits);
    if (op == Op::max ? factor != 1 : (std::bit_cast<u32>(factor) & low_bits) != 0) {
        return false;
    }
    auto same = hn::Eq(splat(0), splat(0));
    for (std::size_t face = 0; face < tile_size; face += face_size) {
        for (std::size_t i = face; i < face + face_width; i += lanes) {
            same = hn::And(same, hn::Eq(load_source(scaler, i), splat(factor)));
        }
    }
    if (!hn::AllTrue(FloatTag(), same)) {
        return false;
    }
    if (op == Op::max) {
        return part == Part::column ? choose_format<false, true>(data, factor, line, precision)
                                    : choose_format<false, false>(data, factor, line, precision);
    }
    return part == Part::column ? choose_format<true, true>(data, factor, line, precision)
                                : choose_format<true, false>(data, factor, line, precision);
}
