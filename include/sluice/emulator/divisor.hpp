// Division by a number that is known long before, such as a page's size. Every transfer needs some.
#pragma once

#include <sluice/emulator/core/abi.hpp>

namespace sluice::detail::emu {

/// It multiplies by the reciprocal, which is quicker than a division. With 64 bits of that, every quotient is exact.
class Divisor {
public:
    constexpr Divisor() = default;
    constexpr explicit Divisor(u32 value) : reciprocal_(value != 0 ? ~u64{0} / value : 0) {}

    friend constexpr u32 operator/(u32 dividend, Divisor divisor) {
        // The reciprocal was rounded down, which the added one makes up for.
        return static_cast<u32>((__uint128_t{divisor.reciprocal_} * (u64{dividend} + 1)) >> 64U);
    }

private:
    u64 reciprocal_ = ~u64{0};
};

}  // namespace sluice::detail::emu
