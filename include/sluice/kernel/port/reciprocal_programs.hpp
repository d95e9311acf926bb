// Sluice's reciprocal and quotient. They give what IEEE 754 does for zero, infinity and NaN.
#pragma once

#include <sluice/kernel/port/pairs.hpp>

#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)

#include <cstdint>

namespace sluice::detail::port::programs::pairs {

/// `b` becomes minus one over `a`, whose magnitude is at most 2^126. Subtracting its bits from a constant comes within
/// an eighth, and each of Newton's steps squares the error.
template <Pair Scratch>
SLUICE_INLINE inline void negative_reciprocals() {
    constexpr Register constant = of(Scratch, 0);
    set<constant, 0xfef311c7>(), move<b, a>(), subtract_bits_from<b, constant>();
    const auto refine = []() SLUICE_INLINE { multiply_add<Scratch, a, b, one>(), multiply_add<b, Scratch, b, b>(); };
    refine(), refine(), refine();
}

/// `c` becomes one over what `load()` brings to `a`. The mantissa and the exponent are inverted apart, so that every
/// size works.
template <class Load>
SLUICE_INLINE inline void reciprocals(const Load& load) {
    constexpr std::uint32_t exponents = 253U << 23U;  // the sum of those of a number and of its reciprocal
    load(), magnitude<c, a>(), drop_mantissa<c, c>();
    set_exponent<a, 126, a>(), negate<a, a>(), negative_reciprocals<d>();
    only_where<of(c, 0), Is::all_zeros>([]() SLUICE_INLINE { set<of(c, 0), exponents - infinity>(); });
    only_where<of(c, 1), Is::all_zeros>([]() SLUICE_INLINE { set<of(c, 1), exponents - infinity>(); });
    set<6, exponents>(), subtract_bits_from<c, Register{6}>(), sort<zero, c>(), multiply_add<c, c, b>();
    load(), keep_nans<c, a>();
}

struct Reciprocal {
    SLUICE_INLINE static void prepare() {}

    template <class At>
    SLUICE_INLINE static void run() {
        reciprocals([]() SLUICE_INLINE { At::template load<a>(); });
    }
};

inline void quotient(std::uint32_t slot, std::uint32_t divisor) {
    over_tile<WholeTile, 2>(0, [=]() SLUICE_INLINE {
        reciprocals([=]() SLUICE_INLINE { Place<WholeTile>::load<a>(divisor); });
        Place<WholeTile>::load<a>(slot), multiply_add<c, c, a>(), round_result();
        store<of(c, 0), 0>(slot), store<of(c, 1), 1>(slot);
    });
}

}  // namespace sluice::detail::port::programs::pairs

#endif
