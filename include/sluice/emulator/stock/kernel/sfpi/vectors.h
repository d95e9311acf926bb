// SFPI's types of vector. Each holds its 32 lanes, and an assignment changes only those that are enabled.
#pragma once

#include "prelude.h"

#include <type_traits>

#define sfpi_inline inline

namespace sfpi {
namespace impl_ {

using sluice_host::LaneOp;
using sluice_host::Lanes;
using sluice_host::LaneTest;
using sluice_host::u32;

#ifdef ARCH_BLACKHOLE
inline constexpr bool on_blackhole = true;
#else
inline constexpr bool on_blackhole = false;
#endif
inline constexpr LaneOp fused = on_blackhole ? LaneOp::multiply_add : LaneOp::multiply_add_unsigned_zero;
inline constexpr u32 sign_bit = 0x80000000;
inline constexpr u32 mantissa_bits = 0x7fffff;

inline sluice_host::Registers& registers() { return *sluice_host::start.registers; }

// These stay calls, which keeps a kernel quick to compile.

[[gnu::noinline]] inline Lanes all(u32 value) {
    Lanes out;
    sluice_host::start.lanes->fill(out, value);
    return out;
}

[[gnu::noinline]] inline Lanes of(LaneOp op, const Lanes& a, const Lanes& b, const Lanes& c) {
    Lanes out;
    sluice_host::start.lanes->compute[static_cast<u32>(op)](out, a, b, c);
    return out;
}

[[gnu::noinline]] inline Lanes of(LaneOp op, const Lanes& a, const Lanes& b) { return of(op, a, b, b); }
[[gnu::noinline]] inline Lanes of(LaneOp op, const Lanes& a, u32 b = 0) { return of(op, a, all(b)); }
[[gnu::noinline]] inline Lanes blend(const Lanes& a, const Lanes& b, u32 taken) {
    return of(LaneOp::blend, a, b, all(taken));
}

[[gnu::noinline]] inline u32 test(LaneTest kind, const Lanes& a, const Lanes& b) {
    return sluice_host::start.lanes->test[static_cast<u32>(kind)](a, b);
}

[[gnu::noinline]] inline void assign(Lanes& to, const Lanes& from) {
    sluice_host::start.lanes->merge(to, from, registers().lanes.enabled());
}

constexpr u32 float_as_uint(float value) { return __builtin_bit_cast(u32, value); }

class vVal {
public:
    vVal() {}
    vVal(const Lanes& lanes) : lanes_(lanes) {}
    vVal(const vVal&) = default;

    vVal& operator=(const vVal& other) {
        assign(lanes_, other.lanes_);
        return *this;
    }

    const Lanes& get() const { return lanes_; }

private:
    Lanes lanes_;
};

template <class Type>
concept Vector = std::is_base_of_v<vVal, std::remove_cvref_t<Type>>;

template <class Type>
concept Whole = std::is_integral_v<Type> || std::is_enum_v<Type>;

/// A vector whose values fit a narrower format.
template <class Base, int Tag>
struct Narrow : Base {
    Narrow() = default;
    explicit Narrow(const Lanes& lanes) : Base(lanes) {}
    template <Vector Wider>
    requires(!std::is_base_of_v<Narrow, Wider>) explicit Narrow(const Wider& other) : Base(other.get()) {}
    template <class Scalar>
    requires(!Vector<Scalar> && (Whole<Scalar> || requires { Scalar::is_scalar; })) explicit Narrow(Scalar value)
        : Base(value) {}
};

template <bool IsBrain>
class Half {
public:
    static constexpr bool is_scalar = true;

    explicit Half(Whole auto bits) : bits_(static_cast<u32>(bits) % 0x10000) {}
    explicit Half(float value) requires IsBrain : bits_(float_as_uint(value) >> 16U) {}

    u32 get() const { return bits_; }
    u32 widened() const {
        return IsBrain ? bits_ << 16U : (bits_ & 0x8000U) << 16U | ((bits_ & 0x7fffU) + 0x1c000) << 13U;
    }

private:
    u32 bits_;
};

}  // namespace impl_

using sFloat16a = impl_::Half<false>;
using sFloat16b = impl_::Half<true>;

struct vFloat : impl_::vVal {
    vFloat() = default;
    vFloat(const impl_::Lanes& lanes) : vVal(lanes) {}
    vFloat(float value) : vVal(impl_::all(impl_::float_as_uint(value))) {}
    template <bool IsBrain>
    vFloat(impl_::Half<IsBrain> value) : vVal(impl_::all(value.widened())) {}
};

struct vInt;

struct vUInt : impl_::vVal {
    vUInt() = default;
    vUInt(const impl_::Lanes& lanes) : vVal(lanes) {}
    vUInt(impl_::Whole auto value) : vVal(impl_::all(static_cast<impl_::u32>(value))) {}
    template <class Signed>
    requires std::is_same_v<Signed, vInt> vUInt(const Signed& other) : vVal(other) {}
};

struct vInt : impl_::vVal {
    vInt() = default;
    vInt(const impl_::Lanes& lanes) : vVal(lanes) {}
    vInt(impl_::Whole auto value) : vVal(impl_::all(static_cast<impl_::u32>(value))) {}
    template <class Unsigned>
    requires std::is_base_of_v<vUInt, Unsigned> vInt(const Unsigned& other) : vVal(other) {}
};

using vFloat16a = impl_::Narrow<vFloat, 0>;
using vFloat16b = impl_::Narrow<vFloat, 1>;
using vMag = impl_::Narrow<vUInt, 0>;
using vUInt16 = impl_::Narrow<vMag, 0>;
using vUInt8 = impl_::Narrow<vUInt16, 0>;

/// An integer as a sign and a magnitude.
struct vSMag : impl_::vVal {
    vSMag() = default;
    explicit vSMag(const impl_::Lanes& lanes) : vVal(lanes) {}
    explicit vSMag(impl_::Whole auto value)
        : vVal(impl_::all(value < 0 ? impl_::sign_bit - static_cast<impl_::u32>(value)
                                    : static_cast<impl_::u32>(value))) {}
    template <class Magnitude>
    requires std::is_base_of_v<vMag, Magnitude> vSMag(const Magnitude& other) : vVal(other) {}
};

using vSMag16 = impl_::Narrow<vSMag, 0>;
using vSMag8 = impl_::Narrow<vSMag16, 0>;

template <impl_::Vector Type>
Type as(const impl_::vVal& value) {
    return Type(value.get());
}

/// It steers SFPI's register allocator.
struct lreg_pressure {
    lreg_pressure(bool /*up*/ = true) {}
};

}  // namespace sfpi
