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

struct FromDest {
    const float* tile;

    HWY_INLINE Floats operator()(std::size_t i) const { return load(tile + i); }
};

template <VectorOp Which, class B>
HWY_INLINE void vector_span(const float* a, B b, float* out, std::size_t begin, std::size_t end) {
#pragma GCC unroll 2
    for (std::size_t i = begin; i < end; i += lanes) {
        store(apply<Which>(load(a + i), b(i)), out + i);
    }
}

template <VectorOp Which>
void vector_op(const float* a, Source b, float scalar, float* out, std::size_t begin, std::size_t end) {
    if (Which < VectorOp::fill || b.tile == nullptr) {
        vector_span<Which>(a, FromScalar{scalar}, out, begin, end);
    } else if (b.is_bfloat16()) {
        vector_span<Which>(a, FromHalves{b.tile}, out, begin, end);
    } else {
        vector_span<Which>(a, FromDest{reinterpret_cast<const float*>(b.tile)}, out, begin, end);
    }
}

template <std::size_t... Index>
constexpr auto vector_ops(std::index_sequence<Index...> /*all*/) {
    return std::array{&vector_op<static_cast<VectorOp>(Index)>...};
}

inline void vector(const VectorStep& step, const float* a, Source b, float* out, std::size_t begin, std::size_t end,
                   bool fp32_dest) {
    static constexpr auto ops = vector_ops(std::make_index_sequence<static_cast<std::size_t>(VectorOp::min) + 1>());
    ops[static_cast<std::size_t>(step.op)](a, b, step.scalar, out, begin, end);
    for (std::size_t i = begin; i < end && !fp32_dest; i += lanes) {
        store(step.truncate ? keep(load(out + i), bfloat16_bits) : bfloat16_half_even(load(out + i)), out + i);
    }
}
