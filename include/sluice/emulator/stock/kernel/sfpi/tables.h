// SFPI's piecewise linear functions.
#pragma once

#include "vectors.h"

#include <sluice/emulator/coprocessor/tables.hpp>

namespace sfpi {

enum class LutSign { Retain, Update };
enum class LutMode { Fp8x3, Fp16x3, Fp32x3, Fp16x6_HWM3, Fp16x6_HWM4 };

namespace impl_ {

enum class Pairing { slope_and_offset, slopes, offsets };

/// Two coefficients of `Bits` bits each.
template <u32 Bits, Pairing Holds>
class Pair {
public:
    Pair(int first, int second) : Pair(static_cast<u32>(first), static_cast<u32>(second), true) {}
    template <class First, class Second>
    requires std::is_floating_point_v<First> Pair(First first, Second second)
        : Pair(narrowed(first), narrowed(second), true) {}

    u32 get() const { return word_; }

private:
    Pair(u32 first, u32 second, bool /*bits*/)
        : word_(Holds == Pairing::slope_and_offset ? first << Bits | second % (1U << Bits)
                                                   : second << Bits | first % (1U << Bits)) {}

    /// To the nearest. What is too small becomes the format's zero, and what is too large its largest.
    static constexpr u32 narrowed(float value) {
        constexpr u32 kept = Bits == 16 ? 10 : 4;
        const u32 sign = float_as_uint(value) >> 31U << (Bits - 1);
        const u32 rounded = ((float_as_uint(value) & ~sign_bit) + (1U << (22 - kept))) >> (23 - kept);
        const u32 exponent = rounded >> kept;
        const u32 mantissa = rounded % (1U << kept);
        if (Bits == 16) {
            return sign | (exponent < 112 ? 0x7c00 : exponent > 142 ? 0x7bff : (exponent - 112) << kept | mantissa);
        }
        return sign | (exponent < 121 ? 0xff : exponent > 127 ? 0x0f : (127 - exponent) << kept | mantissa);
    }

    u32 word_;
};

template <u32 Bits, Pairing Holds>
struct Pairs : vVal {
    explicit Pairs(const Lanes& lanes) : vVal(lanes) {}
    explicit Pairs(Pair<Bits, Holds> pair) : vVal(all(pair.get())) {}
    template <class First, class Second>
    Pairs(First first, Second second) : Pairs(Pair<Bits, Holds>(first, second)) {}
};

inline vFloat look_up(sluice_host::TableKind kind, const vFloat& x, const Lanes (&table)[6], LutSign sign) {
    return sluice_host::look_up(*sluice_host::start.lanes, fused, kind, x.get(), table, table + 3,
                                sign == LutSign::Retain);
}

}  // namespace impl_

using sLut8si = impl_::Pair<8, impl_::Pairing::slope_and_offset>;
using sLut16si = impl_::Pair<16, impl_::Pairing::slope_and_offset>;
using sLut16ss = impl_::Pair<16, impl_::Pairing::slopes>;
using sLut16ii = impl_::Pair<16, impl_::Pairing::offsets>;
using vLut8si = impl_::Pairs<8, impl_::Pairing::slope_and_offset>;
using vLut16si = impl_::Pairs<16, impl_::Pairing::slope_and_offset>;
using vLut16ss = impl_::Pairs<16, impl_::Pairing::slopes>;
using vLut16ii = impl_::Pairs<16, impl_::Pairing::offsets>;

struct vLut32si {
    vLut32si(const vFloat& s, const vFloat& i) : slope(s), offset(i) {}

    vFloat slope;
    vFloat offset;
};

using sLut32si = vLut32si;

template <impl_::u32 Bits>
using LutPiece = impl_::Pairs<Bits, impl_::Pairing::slope_and_offset>;

template <impl_::u32 Bits>
vFloat lut(const vFloat& x, const LutPiece<Bits>& a, const LutPiece<Bits>& b, const LutPiece<Bits>& c,
           LutSign sign = LutSign::Retain) {
    using sluice_host::TableKind;
    return impl_::look_up(Bits == 8 ? TableKind::bytes : TableKind::halves, x, {a.get(), b.get(), c.get()}, sign);
}

inline vFloat lut(const vFloat& x, const vLut32si& a, const vLut32si& b, const vLut32si& c,
                  LutSign sign = LutSign::Retain) {
    return impl_::look_up(sluice_host::TableKind::floats, x,
                          {a.slope.get(), b.slope.get(), c.slope.get(), a.offset.get(), b.offset.get(), c.offset.get()},
                          sign);
}

template <LutMode Mode = LutMode::Fp16x6_HWM3>
vFloat lut(const vFloat& x, const vLut16ss& slopes0, const vLut16ii& offsets0, const vLut16ss& slopes1,
           const vLut16ii& offsets1, const vLut16ss& slopes2, const vLut16ii& offsets2,
           LutSign sign = LutSign::Retain) {
    using sluice_host::TableKind;
    return impl_::look_up(Mode == LutMode::Fp16x6_HWM3 ? TableKind::six_to_three : TableKind::six_to_four, x,
                          {slopes0.get(), slopes1.get(), slopes2.get(), offsets0.get(), offsets1.get(), offsets2.get()},
                          sign);
}

}  // namespace sfpi
