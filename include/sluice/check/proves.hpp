// `proves`: runs the checker on sample parameters while the host program compiles, so that a faulty op fails the build.
#pragma once

#include <sluice/check/report.hpp>

#include <type_traits>

namespace sluice {
namespace detail {

/// Stands for `false`. As a condition it is also the compile error that names the fault.
template <class Kernels, const typename Kernels::Params& Params>
struct Refusal {
    constexpr explicit operator bool() const { return Refused<Kernels, Params>::check(), false; }
    constexpr bool operator!() const { return true; }

    template <class T, class = std::enable_if_t<std::is_same_v<T, bool>>>
    constexpr operator T() const {  // NOLINT(google-explicit-constructor): `const bool safe = proves<...>`
        return false;
    }
};

template <class Kernels, const typename Kernels::Params& Params>
constexpr auto proof_of() {
    if constexpr (fault_of<Kernels, Params>) {
        return Refusal<Kernels, Params>{};
    } else {
        return is_proved<Kernels>;
    }
}

}  // namespace detail

/// Whether the checker accepts an op's kernels with these parameters, which are a `constexpr` object at namespace
/// scope. `static_assert(proves<Kernels, params>)` fails with the checker's own message, as does any other use as a
/// condition. To ask without an error, negate it or store it in a `bool`. It is false for kernels that opt out of the
/// proof.
template <class Kernels, const typename Kernels::Params& Params>
inline constexpr auto proves = detail::proof_of<Kernels, Params>();

}  // namespace sluice
