// SFPI's arithmetic. An operand is a vector, something that holds one, or a number.
#pragma once

#include "registers.h"

namespace sfpi {
namespace impl_ {

template <class Type>
concept Held = requires {
    typename std::remove_cvref_t<Type>::held;
};

template <class Type>
struct Own {
    using type = std::conditional_t<Vector<Type>, Type, void>;
};
template <Held Type>
struct Own<Type> {
    using type = typename Type::held;
};

template <class Type, class Base>
inline constexpr bool gives = is_a<typename Own<std::remove_cvref_t<Type>>::type, Base>;

template <class A, class B>
concept Operands = Vector<A> || Held<A> || Vector<B> || Held<B>;

template <class A, class B, class Base>
inline constexpr bool either = gives<A, Base> || gives<B, Base>;

template <class A, class B>
concept Integers = Operands<A, B> &&(either<A, B, vInt> || either<A, B, vUInt> || either<A, B, vSMag>);

template <class A, class B>
concept Floats = Operands<A, B> && !Integers<A, B>;

template <class Type>
inline constexpr bool is_plain_unsigned = gives<Type, vUInt> && !gives<Type, vMag>;

template <class A, class B>
using Sum = std::conditional_t<either<A, B, vInt> && !is_plain_unsigned<A>, vInt, vUInt>;

template <class A, class B>
using Bits = std::conditional_t<either<A, B, vInt> && !either<A, B, vUInt>, vInt, vUInt>;

/// The operand as a vector. One that is none yet becomes a `Type`.
template <class Type, class Operand>
decltype(auto) operand(const Operand& value) {
    if constexpr (Vector<Operand>) {
        return (value);
    } else if constexpr (gives<Operand, vVal>) {
        return value.operator typename Operand::held();
    } else if constexpr (Held<Operand>) {
        return value.operator Type();
    } else {
        return Type(value);
    }
}

/// SFPI's compiler fuses a product with the sum that it goes into, so a product remembers its factors.
struct Product : vFloat {
    [[gnu::noinline]] Product(const Lanes& a, const Lanes& b) : vFloat(of(fused, a, b, all(0))), first(a), second(b) {}
    Product(const Product&) = default;
    Product& operator=(const Product& other) { return *this = static_cast<const vFloat&>(other); }
    Product& operator=(const vFloat& other) { return vFloat::operator=(other), *this; }

    Lanes first;
    Lanes second;
};

inline Lanes negated(const Lanes& value) { return of(LaneOp::bit_xor, value, sign_bit); }

[[gnu::noinline]] inline vFloat sum(const Lanes& a, const Lanes& b, bool subtracts) {
    return of(fused, b, all(float_as_uint(subtracts ? -1 : 1)), a);
}
[[gnu::noinline]] inline vFloat sum(const Product& a, const Lanes& b, bool subtracts) {
    return of(fused, a.first, a.second, subtracts ? negated(b) : b);
}
[[gnu::noinline]] inline vFloat sum(const Lanes& a, const Product& b, bool subtracts) {
    return of(fused, subtracts ? negated(b.first) : b.first, b.second, a);
}

/// Only a product that has no name yet is sure to be unchanged.
template <class A, class B>
vFloat add(A&& a, B&& b, bool subtracts) {
    if constexpr (std::is_same_v<A, Product>) {
        return sum(a, operand<vFloat>(b).get(), subtracts);
    } else if constexpr (std::is_same_v<B, Product>) {
        return sum(operand<vFloat>(a).get(), b, subtracts);
    } else {
        return sum(operand<vFloat>(a).get(), operand<vFloat>(b).get(), subtracts);
    }
}

template <class Result, class A, class B>
Result combine(LaneOp op, const A& a, const B& b) {
    using Type = std::conditional_t<is_a<Result, vInt>, vInt, vUInt>;
    return Result(of(op, operand<Type>(a).get(), operand<Type>(b).get()));
}

template <class A, class B>
requires Floats<A, B> Product operator*(const A& a, const B& b) {
    return {operand<vFloat>(a).get(), operand<vFloat>(b).get()};
}

template <class A, class B>
requires Operands<A, B>
auto operator+(A&& a, B&& b) {
    if constexpr (Integers<A, B>) {
        return combine<Sum<A, B>>(LaneOp::add, a, b);
    } else {
        return add(static_cast<A&&>(a), static_cast<B&&>(b), false);
    }
}

template <class A, class B>
requires Operands<A, B>
auto operator-(A&& a, B&& b) {
    if constexpr (Integers<A, B>) {
        return combine<Sum<A, B>>(LaneOp::subtract, a, b);
    } else {
        return add(static_cast<A&&>(a), static_cast<B&&>(b), true);
    }
}

template <class A>
requires Operands<A, A>
auto operator-(const A& a) {
    if constexpr (Integers<A, A>) {
        return 0 - a;
    } else {
        return vFloat(negated(operand<vFloat>(a).get()));
    }
}

template <Vector A>
A operator+(const A& a) {
    return a;
}

template <class A, class B>
requires Integers<A, B>
auto operator&(const A& a, const B& b) {
    constexpr bool stays_magnitude = gives<A, vMag> && (gives<B, vMag> || Whole<B>);
    return combine<std::conditional_t<stays_magnitude, vMag, Bits<A, B>>>(LaneOp::bit_and, a, b);
}

template <class A, class B>
requires Integers<A, B>
auto operator|(const A& a, const B& b) { return combine<Bits<A, B>>(LaneOp::bit_or, a, b); }

template <class A, class B>
requires Integers<A, B>
auto operator^(const A& a, const B& b) { return combine<Bits<A, B>>(LaneOp::bit_xor, a, b); }

template <class A>
requires Integers<A, A>
auto operator~(const A& a) { return a ^ ~0U; }

template <class A, class B>
requires Integers<A, A>
auto operator<<(const A& a, const B& count) { return combine<Bits<A, A>>(LaneOp::shift, a, count); }

template <class A, class B>
requires Integers<A, A>
auto operator>>(const A& a, const B& count) {
    return combine<std::conditional_t<gives<A, vMag>, vMag, Bits<A, A>>>(
        gives<A, vInt> ? LaneOp::shift_signed : LaneOp::shift, a, 0 - count);
}

#define SLUICE_ASSIGNING(op)                         \
    template <Vector A, class B>                     \
    A& operator op##=(A& a, B&& b) {                 \
        a.vVal::operator=(a op static_cast<B&&>(b)); \
        return a;                                    \
    }
SLUICE_ASSIGNING(+)
SLUICE_ASSIGNING(-)
SLUICE_ASSIGNING(*)
SLUICE_ASSIGNING(&)
SLUICE_ASSIGNING(|)
SLUICE_ASSIGNING(^)
SLUICE_ASSIGNING(<<)
SLUICE_ASSIGNING(>>)
#undef SLUICE_ASSIGNING

template <Vector A>
A operator++(A& a) {
    return a += 1;
}

template <Vector A>
A operator--(A& a) {
    return a -= 1;
}

template <Vector A>
A operator++(A& a, int) {
    const A before = a;
    a += 1;
    return before;
}

template <Vector A>
A operator--(A& a, int) {
    const A before = a;
    a -= 1;
    return before;
}

/// Blackhole's low bits of `mode` negate the product and the addend.
inline Lanes multiply_add(const Lanes& a, const Lanes& b, const Lanes& c, u32 mode) {
    return of(fused, (mode & 1U) != 0 ? negated(a) : a, b, (mode & 2U) != 0 ? negated(c) : c);
}

}  // namespace impl_
}  // namespace sfpi

#define __builtin_rvtt_sfpmad ::sfpi::impl_::multiply_add
