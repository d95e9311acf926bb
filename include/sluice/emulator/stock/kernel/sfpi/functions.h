// SFPI's library: the parts of a float, conversions, and moves between lanes.
#pragma once

#include "conditions.h"

#include <utility>

namespace sfpi {

enum class ExponentMode { Unbiased, Biased };
enum class MantissaMode { FractionOnly, WithUnitBit, ImplicitOne = WithUnitBit };
enum class LdexpMode { Correct, Fast };
enum class LZMode { All, IgnoreSign };
enum class ShiftMode { Logical, Arithmetic };
enum class FractionalHalf { Low, High };
enum class RecipMode { All, IfNegative };
enum class RoundMode { NearestAway, Nearest = NearestAway, NearestStochastic, Zero };

namespace impl_ {

/// What a function gives back for an argument of this type.
template <class Type>
using Same =
    std::conditional_t<is_a<Type, vSMag> || is_a<Type, vMag> || is_a<Type, vInt> || is_a<Type, vUInt>, Type, vFloat>;

template <class Type>
using Signed = std::conditional_t<is_a<Type, vUInt>, vSMag, Same<Type>>;

template <class Type>
Same<Type> extreme(bool larger, const Type& a, const Lanes& b) {
    const LaneOp op = larger ? LaneOp::maximum : LaneOp::minimum;
    if constexpr (is_plain_unsigned<Type>) {
        Lanes out = a.get();
        const u32 less = compare(true, a, vUInt(b));
        sluice_host::start.lanes->merge(out, b, larger ? less : ~less);
        return out;
    } else {
        return Same<Type>(of(op, operand<vFloat>(a).get(), b));
    }
}

inline Lanes threshold(RoundMode mode) {
    Lanes random;
    sluice_host::start.lanes->draw(random, registers().generator);
    return mode == RoundMode::NearestStochastic
               ? of(LaneOp::bit_and, random, mantissa_bits)
               : all(mode == RoundMode::Zero ? sluice_host::round_to_zero : sluice_host::round_to_nearest);
}

inline Lanes descaled(const vInt& value, const vUInt& shift, RoundMode mode, u32 most) {
    const Lanes scaled = of(LaneOp::descale, value.get(), shift.get(), threshold(mode));
    return blend(of(LaneOp::minimum, of(LaneOp::bit_and, scaled, ~sign_bit), most), scaled, most == 127 ? sign_bit : 0);
}

inline Lanes rotated(const Lanes& from, bool wraps) {
    Lanes out;
    for (u32 i = 0; i < sluice_host::lane_count; ++i) {
        out.at[i] = i % 8 != 0 ? from.at[i - 1] : wraps ? from.at[i + 7] : 0;
    }
    return out;
}

}  // namespace impl_

inline vInt exexp(const vFloat& value, ExponentMode mode = ExponentMode::Unbiased) {
    return impl_::of(impl_::LaneOp::exponent, value.get(), mode == ExponentMode::Biased ? 0 : 127);
}

inline vMag exman(const vFloat& value, MantissaMode mode = MantissaMode::FractionOnly) {
    return vMag(
        impl_::blend(impl_::all(mode == MantissaMode::FractionOnly ? 0 : 0x800000), value.get(), impl_::mantissa_bits));
}

inline vUInt exsgn(const impl_::vVal& value) { return as<vUInt>(value) >> 31; }

inline vFloat setexp(const vFloat& value, const vInt& exponent) {
    return impl_::of(impl_::LaneOp::set_exponent, value.get(), exponent.get());
}

inline vFloat copyexp(const vFloat& value, const vFloat& from) {
    return impl_::blend(value.get(), from.get(), 0x7f800000);
}
inline vFloat addexp(const vFloat& value, int amount) {
    return impl_::of(impl_::LaneOp::add_exponent, value.get(), amount);
}

template <class Mantissa>
vFloat setman(const vFloat& value, const Mantissa& mantissa) {
    return impl_::blend(value.get(), impl_::operand<vUInt>(mantissa).get(), impl_::mantissa_bits);
}

inline vFloat copyman(const vFloat& value, const vFloat& from) { return setman(value, from); }

template <impl_::Vector Type>
auto copysgn(const Type& value, const impl_::vVal& from) {
    return impl_::Signed<Type>(impl_::blend(value.get(), from.get(), impl_::sign_bit));
}

template <impl_::Vector Type>
auto setsgn(const Type& value, int sign) {
    return copysgn(value, vUInt(static_cast<impl_::u32>(sign) << 31U));
}

template <impl_::Vector Type>
auto setsgn2(const Type& value, const impl_::vVal& low_bit) {
    return copysgn(value, as<vUInt>(low_bit) << 31);
}

template <class Scale>
vFloat ldexp(const vFloat& value, const Scale& scale, LdexpMode mode = LdexpMode::Correct) {
    if (mode == LdexpMode::Correct) {
        return value * setexp(0.0F, scale + 127);
    }
    if constexpr (impl_::Whole<Scale>) {
        return addexp(value, scale);
    } else {
        return setexp(value, exexp(value, ExponentMode::Biased) + scale);
    }
}

template <class Type>
requires impl_::Operands<Type, Type>
auto abs(const Type& value) {
    using namespace impl_;
    if constexpr (Floats<Type, Type>) {
        return vFloat(of(LaneOp::float_abs, operand<vFloat>(value).get()));
    } else {
        return vMag(
            of(gives<Type, vInt> ? LaneOp::integer_abs : LaneOp::bit_and, operand<vInt>(value).get(), ~sign_bit));
    }
}

inline vMag lz(const impl_::vVal& value, LZMode mode = LZMode::All) {
    return vMag(impl_::of(impl_::LaneOp::leading_zeros,
                          (as<vUInt>(value) & (mode == LZMode::All ? ~0U : ~impl_::sign_bit)).get()));
}

template <impl_::Vector Type, class Count>
auto shft(const Type& value, const Count& count,
          ShiftMode mode = impl_::is_a<Type, vInt> ? ShiftMode::Arithmetic : ShiftMode::Logical) {
    using namespace impl_;
    return combine<Bits<Type, Type>>(mode == ShiftMode::Logical ? LaneOp::shift : LaneOp::shift_signed, value, count);
}

inline vBool is_finite(const vFloat& value) { return exexp(value) != 128; }
inline vBool is_nan(const vFloat& value) { return !is_finite(value) && exman(value) != 0; }
inline vBool is_inf(const vFloat& value) { return !is_finite(value) && exman(value) == 0; }
inline vBool is_zero(const vFloat& value) { return setsgn(value, 0) == 0.0F; }
inline vBool is_normal(const vFloat& value) { return is_finite(value) && exexp(value) != -127; }
inline vBool is_subnormal(const vFloat& value) { return exexp(value) == -127 && !is_zero(value); }
inline vBool is_neg(const vFloat& value) { return as<vInt>(value) < 0; }
inline vBool is_pos(const vFloat& value) { return !is_neg(value); }

inline vMag fractional_mul(const impl_::vVal& a, const impl_::vVal& b, FractionalHalf half = FractionalHalf::Low) {
    using impl_::LaneOp;
    return vMag(impl_::of(half == FractionalHalf::Low ? LaneOp::low_product : LaneOp::high_product, a.get(), b.get()));
}

template <class A, class B>
requires impl_::Operands<A, A>
auto min(const A& a, const B& b) { return impl_::extreme(false, a, impl_::operand<impl_::Same<A>>(b).get()); }

template <class A, class B>
requires impl_::Operands<A, A>
auto max(const A& a, const B& b) { return impl_::extreme(true, a, impl_::operand<impl_::Same<A>>(b).get()); }

/// `reversed` has a bit, or a byte, for each row of lanes in which the larger value comes first.
template <impl_::Vector Type>
auto min_max(const Type& a, const Type& b, impl_::u32 reversed = 0) {
    impl_::u32 lanes = reversed < 16 ? 0 : reversed;
    for (impl_::u32 row = 0; row < 4 && reversed < 16; ++row) {
        lanes |= (reversed >> row) % 2 * 0xff << 8 * row;
    }
    impl_::Lanes first = min(a, b).get();
    impl_::Lanes second = max(a, b).get();
    sluice_host::start.lanes->merge(first, max(a, b).get(), lanes);
    sluice_host::start.lanes->merge(second, min(a, b).get(), lanes);
    return std::pair(impl_::Same<Type>(first), impl_::Same<Type>(second));
}

template <class Type, class Lower, class Upper>
requires impl_::Operands<Type, Type>
auto clamp(const Type& value, const Lower& lower, const Upper& upper) { return min(max(value, lower), upper); }

inline vFloat symmetric_clamp(const vFloat& value, float bound) { return copysgn(min(abs(value), bound), value); }
inline vFloat rectified_linear_unit(const vFloat& value) { return max(value, 0.0F); }

template <impl_::Vector Type>
void swap(Type& a, Type& b) {
    const Type held = a;
    a = b;
    b = held;
}

inline vInt rand() {
    impl_::Lanes random;
    sluice_host::start.lanes->draw(random, impl_::registers().generator);
    return random;
}

inline vFloat approx_recip(const vFloat& value, RecipMode mode = RecipMode::All) {
    if (mode != RecipMode::All) {
        SLUICE_CALL(not_covered, "approx_recip with a condition");
    }
    return impl_::of(impl_::LaneOp::reciprocal, value.get());
}

inline vFloat approx_exp(const vFloat& value) {
    SLUICE_CALL(not_covered, "approx_exp");
    return value;
}

template <impl_::Vector To, impl_::Vector From>
To convert(const From& value, RoundMode mode = RoundMode::NearestStochastic) {
    using namespace impl_;
    if constexpr (is_a<From, To> && is_a<From, vFloat>) {
        return value;
    } else if constexpr (is_a<From, vFloat> && is_a<To, vFloat>) {
        return To(of(LaneOp::round_float, value.get(), all(is_a<To, vFloat16b> ? 16 : 13), threshold(mode)));
    } else if constexpr (is_a<From, vFloat>) {
        static_assert(is_a<To, vUInt16> || is_a<To, vSMag16>, "a float converts to at most 16 bits");
        constexpr u32 most = is_a<To, vSMag> ? (is_a<To, vSMag8> ? 127 : 32767) : is_a<To, vUInt8> ? 255 : 65535;
        return To(
            of(is_a<To, vSMag> ? LaneOp::to_signed : LaneOp::to_unsigned, value.get(), all(most), threshold(mode)));
    } else if constexpr (is_a<To, vFloat>) {
        return convert<To>(vFloat(of(LaneOp::to_float, convert<vSMag>(value).get())), mode);
    } else if constexpr (is_a<From, vSMag> && is_a<To, vInt>) {
        const vInt magnitude = abs(value);
        Lanes out = magnitude.get();
        sluice_host::start.lanes->merge(out, (-magnitude).get(), test(LaneTest::negative, value.get(), out));
        return out;
    } else {
        return To(is_a<From, vInt> && is_a<To, vSMag> ? of(LaneOp::flip_sign_form, value.get()) : value.get());
    }
}

inline vFloat polynomial(const vFloat& /*x*/) { return 0.0F; }

/// The coefficients start with the constant one.
template <class First, class... Rest>
vFloat polynomial(const vFloat& x, const First& first, const Rest&... rest) {
    if constexpr (sizeof...(Rest) == 0) {
        return first;
    } else {
        return x * polynomial(x, rest...) + first;
    }
}

inline vUInt int32_to_uint8(const vInt& value, const vUInt& shift, RoundMode mode = RoundMode::NearestStochastic) {
    return impl_::descaled(value, shift, mode, 255);
}

inline vInt int32_to_int8(const vInt& value, const vUInt& shift, RoundMode mode = RoundMode::NearestStochastic) {
    return impl_::descaled(value, shift, mode, 127);
}

/// Four vectors trade their rows of lanes.
template <impl_::Vector Type>
void subvec_transp(Type& a, Type& b, Type& c, Type& d) {
    Type* const vectors[] = {&a, &b, &c, &d};
    impl_::Lanes turned[4];
    for (impl_::u32 i = 0; i < 4 * sluice_host::lane_count; ++i) {
        turned[i / 32].at[i % 32] = vectors[i / 8 % 4]->get().at[i / 32 * 8 + i % 8];
    }
    for (impl_::u32 i = 0; i < 4; ++i) {
        *vectors[i] = Type(turned[i]);
    }
}

inline impl_::Lanes subvec_shflror1(const impl_::vVal& value) { return impl_::rotated(value.get(), true); }
inline impl_::Lanes subvec_shflshr1(const impl_::vVal& value) { return impl_::rotated(value.get(), false); }

}  // namespace sfpi
