// How the matrix unit adds. It aligns the terms of a sum to the largest and keeps 11 bits of each. It multiplies 5 bits
// of SrcA by 7 bits of SrcB, and higher fidelities add the products of the remaining bits in further phases.

inline constexpr u32 a_high_bits = 0xfff80000;
inline constexpr u32 a_used_bits = 0xffffc000;
inline constexpr u32 b_high_bits = 0xfffe0000;

/// How much smaller each phase's products are.
inline constexpr std::array<float, 4> phase_scales{1, 0x1p-5F, 0x1p-7F, 0x1p-12F};

inline constexpr float alignment = 0x1.8p13F;

/// A number so large that adding to it rounds each term to 11 bits below `scale`. Zero where it would overflow.
HWY_INLINE Floats aligner(Floats scale) {
    return hn::IfThenElseZero(hn::Lt(scale, splat(0x1p112F)), hn::Mul(scale, splat(alignment)));
}

// The CPU rounds ties to even, so these move a term just off its tie.
HWY_INLINE Floats away(Floats value) { return floats(hn::Or(bits(value), word(1))); }
HWY_INLINE Floats upward(Floats value) { return hn::MulAdd(hn::Abs(value), splat(0x1p-22F), value); }

/// One instruction's two partial sums, whose terms had the largest scale `scale`, added to a 16-bit DEST.
HWY_INLINE Floats accumulate_narrow(Floats dest, Floats first, Floats second, Floats scale) {
    const Floats base = aligner(hn::Max(scale, scale_of(dest)));
    const Floats sum = hn::Add(hn::Add(hn::Add(base, upward(first)), upward(second)), away(dest));
    return bfloat16_half_away(finite(hn::Sub(sum, base)));
}

struct Add {
    u32 negate;
    bool live;
    bool fp32_dest;

    HWY_INLINE Floats operator()(Floats a, Floats b, const float* dest) const {
        const Floats scale = hn::Max(scale_of(a), scale_of(b));
        const Floats base = aligner(scale);
        const Floats sum = hn::Sub(hn::Add(hn::Add(base, away(a)), floats(hn::Xor(bits(away(b)), word(negate)))), base);
        if (!live) {
            return fp32_dest ? sum : bfloat16_half_away(sum);
        }
        const Floats before = finite(load(dest));
        return fp32_dest ? hn::Add(before, sum) : accumulate_narrow(before, sum, splat(0), scale);
    }
};

/// Maps floats to integers of the same order, and back.
HWY_INLINE hn::Vec<IntTag> ordered(hn::Vec<IntTag> value) {
    return hn::Xor(value, hn::And(hn::BroadcastSignBit(value), hn::Set(IntTag(), 0x7fffffff)));
}

HWY_INLINE Floats larger(Floats a, Floats b) {
    return hn::BitCast(FloatTag(),
                       ordered(hn::Max(ordered(hn::BitCast(IntTag(), a)), ordered(hn::BitCast(IntTag(), b)))));
}

/// GMPOOL scales each row by the exponent of its factor, and leaves out a row whose factor is zero.
inline void max_face(const float* face, const float* factors, float* dest) {
    for (std::size_t i = 0; i < face_width; i += lanes) {
        auto largest = ordered(hn::BitCast(IntTag(), keep(load(dest + i), tf32_bits)));
        for (std::size_t k = 0; k < face_width; ++k) {
            const float scale = std::bit_cast<float>(std::bit_cast<u32>(factors[k]) & exponent_bits);
            if (scale != 0) {
                const Floats scaled = hn::Mul(load(face + k * face_width + i), splat(scale));
                largest = hn::Max(largest, ordered(hn::BitCast(IntTag(), scaled)));
            }
        }
        store(hn::BitCast(FloatTag(), ordered(largest)), dest + i);
    }
}
