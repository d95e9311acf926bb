// The vector unit, which computes in float32.

/// 2 to the whole number `power`, from -127 (zero) to 128 (infinity).
HWY_INLINE Floats two_to(Floats power) {
    return floats(hn::ShiftLeft<23>(bits(hn::Add(power, splat(0x1.8p23F + 127)))));
}

HWY_INLINE Floats exponential(Floats x) {
    const Floats bounded = hn::Min(hn::Max(x, splat(-88.0F)), splat(89.0F));
    const Floats power = hn::Round(hn::Mul(bounded, splat(0x1.715476p0F)));
    const Floats rest = hn::MulAdd(power, splat(-0x1.7f7d1cp-20F), hn::MulAdd(power, splat(-0x1.62e4p-1F), bounded));
    Floats series = splat(1.0F / 720);
    for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
        series = hn::MulAdd(series, rest, splat(term));
    }
    // No float holds 2^128, so that power is made of two factors.
    const Floats most = hn::Min(power, splat(127));
    const Floats scaled = hn::Mul(hn::MulAdd(series, hn::Sub(power, most), series), two_to(most));
    return hn::IfThenElse(hn::Eq(x, x), scaled, x);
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
        case VectorOp::max: return larger(a, b);
        default: return hn::BitCast(FloatTag(), ordered(hn::Min(order(a), order(b))));
    }
}

struct FromScalar {
    float value;

    HWY_INLINE Floats operator()(std::size_t /*i*/) const { return splat(value); }
};

template <VectorOp Which, class A, class B>
HWY_INLINE void vector_span(A a, B b, float* out, std::size_t count) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; i += lanes) {
        store(apply<Which>(a(i), b(i)), out + i);
    }
}

template <VectorOp Which, class A>
HWY_INLINE void vector_with(A a, Source b, float scalar, float* out, std::size_t count) {
    if (Which < VectorOp::fill || b.tile == nullptr) {
        vector_span<Which>(a, FromScalar{scalar}, out, count);
    } else if (b.is_bfloat16()) {
        vector_span<Which>(a, FromHalves{b.tile}, out, count);
    } else {
        vector_span<Which>(a, FromFloats{b.tile, b.mask}, out, count);
    }
}

template <VectorOp Which>
void vector_op(Source a, Source b, float scalar, float* out, std::size_t count) {
    a.is_bfloat16() ? vector_with<Which>(FromHalves{a.tile}, b, scalar, out, count)
                    : vector_with<Which>(FromFloats{a.tile, a.mask}, b, scalar, out, count);
}

template <std::size_t... Index>
constexpr auto vector_table(std::index_sequence<Index...> /*all*/) {
    return std::array{&vector_op<static_cast<VectorOp>(Index)>...};
}

inline void narrow_to_bfloat16(float* values, std::size_t count, bool truncate) {
    for (std::size_t i = 0; i < count; i += lanes) {
        store(truncate ? keep(load(values + i), bfloat16_bits) : bfloat16_half_even(load(values + i)), values + i);
    }
}
