// The vector unit, which computes in float32.

/// 2 to the whole number `power`, from -127 (zero) to 128 (infinity).
HWY_INLINE Floats two_to(Floats power) {
    return floats(hn::ShiftLeft<23>(bits(hn::Add(power, splat(0x1.8p23F + 127)))));
}

HWY_INLINE Floats exponential(Floats x) {
    const Floats bounded = hn::Min(hn::Max(x, splat(-88.0F)), splat(89.0F));
    const Floats power = hn::Min(hn::Round(hn::Mul(bounded, splat(0x1.715476p0F))), splat(127));
    const Floats rest = hn::MulAdd(power, splat(-0x1.7f7d1cp-20F), hn::MulAdd(power, splat(-0x1.62e4p-1F), bounded));
    Floats series = splat(1.0F / 720);
    for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
        series = hn::MulAdd(series, rest, splat(term));
    }
    return hn::IfThenElse(hn::Eq(x, x), hn::Mul(series, two_to(power)), x);
}

/// The fast approximation joins the powers of two with straight lines, and is off by up to 4%.
HWY_INLINE Floats fast_exponential(Floats x) {
    const Floats power = hn::MulAdd(x, splat(0x1.715476p0F), splat(127 - 0.0437F));
    const Floats bounded = hn::Min(hn::Max(power, splat(0)), splat(255));
    return floats(hn::ShiftLeft<15>(hn::BitCast(WordTag(), hn::NearestInt(hn::Mul(bounded, splat(256))))));
}

template <VectorOp Which>
HWY_INLINE Floats apply(Floats a, Floats b) {
    const auto order = [](Floats value) HWY_ATTR { return ordered(hn::BitCast(IntTag(), value)); };
    switch (Which) {
        case VectorOp::exp: return exponential(hn::Mul(a, b));
        case VectorOp::fast_exp: return fast_exponential(hn::Mul(a, b));
        case VectorOp::recip: return hn::Div(splat(1), a);
        case VectorOp::sqrt: return hn::Sqrt(a);
        case VectorOp::rsqrt: return hn::Div(splat(1), hn::Sqrt(a));
        case VectorOp::abs: return hn::Abs(a);
        case VectorOp::square: return hn::Mul(a, a);
        case VectorOp::negative: return hn::Neg(a);
        case VectorOp::fill: return b;
        case VectorOp::add: return hn::Add(a, b);
        case VectorOp::sub: return hn::Sub(a, b);
        case VectorOp::rsub: return hn::Sub(b, a);
        case VectorOp::mul: return hn::Mul(a, b);
        case VectorOp::div: return hn::Div(a, b);
        case VectorOp::max: return hn::BitCast(FloatTag(), ordered(hn::Max(order(a), order(b))));
        default: return hn::BitCast(FloatTag(), ordered(hn::Min(order(a), order(b))));
    }
}

template <VectorOp Which>
void vector_faces(const VectorStep& step, const float* a, const float* b, float* out, bool fp32_dest) {
    const Floats scalar = splat(step.scalar);
    const bool rounds = !fp32_dest && !step.truncate;
    const u32 mask = fp32_dest ? ~0U : bfloat16_bits;
    for (std::size_t face = 0; face < 4; ++face) {
        const std::size_t end = (step.faces >> face & 1U) != 0 ? (face + 1) * face_size : 0;
        for (std::size_t i = face * face_size; i < end; i += lanes) {
            const Floats result = apply<Which>(load(a + i), b != nullptr ? load(b + i) : scalar);
            store(rounds ? bfloat16_half_even(result) : keep(result, mask), out + i);
        }
    }
}

template <std::size_t... Index>
constexpr auto vector_ops(std::index_sequence<Index...> /*all*/) {
    return std::array{&vector_faces<static_cast<VectorOp>(Index)>...};
}

inline void vector(const VectorStep& step, const float* a, const float* b, float* out, bool fp32_dest) {
    static constexpr auto ops = vector_ops(std::make_index_sequence<static_cast<std::size_t>(VectorOp::min) + 1>());
    ops[static_cast<std::size_t>(step.op)](step, a, b, out, fp32_dest);
}
