// Vectors of at most one face row, and the roundings that the chip's units share.

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, face_width>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Words = hn::Vec<WordTag>;

inline constexpr std::size_t lanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats load(const float* from) { return hn::LoadU(FloatTag(), from); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value, FloatTag(), to); }
HWY_INLINE Floats splat(float value) { return hn::Set(FloatTag(), value); }
HWY_INLINE Words word(u32 value) { return hn::Set(WordTag(), value); }
HWY_INLINE Words bits(Floats value) { return hn::BitCast(WordTag(), value); }
HWY_INLINE Floats floats(Words value) { return hn::BitCast(FloatTag(), value); }
HWY_INLINE Floats keep(Floats value, u32 mask) { return floats(hn::And(bits(value), word(mask))); }

/// The power of two at or below the magnitude.
HWY_INLINE Floats scale_of(Floats value) { return keep(value, exponent_bits); }

/// The matrix unit has no infinity or NaN: their patterns are very large numbers, and zero times them is zero.
HWY_INLINE Floats finite(Floats value) {
    const auto positive = hn::Min(hn::BitCast(IntTag(), value), hn::Set(IntTag(), 0x7f7fffff));
    return floats(hn::Min(hn::BitCast(WordTag(), positive), word(0xff7fffff)));
}

/// A result that is as large as those comes out as an infinity. The largest bfloat16, which masks use, does not.
HWY_INLINE Floats saturated(Floats value) {
    const Floats infinity = floats(hn::Or(hn::And(bits(value), word(sign_bit)), word(exponent_bits)));
    return hn::IfThenElse(hn::Lt(hn::Abs(value), splat(0x1.ffp127F)), value, infinity);
}

HWY_INLINE Floats bfloat16_half_away(Floats value) {
    return keep(floats(hn::Add(bits(value), word(0x8000))), bfloat16_bits);
}

HWY_INLINE Floats bfloat16_half_even(Floats value) {
    const Words odd = hn::And(hn::ShiftRight<16>(bits(value)), word(1));
    return keep(floats(hn::Add(hn::Add(bits(value), word(0x7fff)), odd)), bfloat16_bits);
}

/// Sorts `Count` vectors that hold rows of `Count` words into one vector for each column.
template <std::size_t Count>
HWY_INLINE void deinterleave([[maybe_unused]] std::array<Floats, Count>& vectors) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
    for (std::size_t round = 1; round < Count; round *= 2) {
        const std::array<Floats, Count> before = vectors;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < Count / 2; ++i) {
            vectors[i] = hn::ConcatEven(FloatTag(), before[2 * i + 1], before[2 * i]);
            vectors[i + Count / 2] = hn::ConcatOdd(FloatTag(), before[2 * i + 1], before[2 * i]);
        }
    }
#endif
}
