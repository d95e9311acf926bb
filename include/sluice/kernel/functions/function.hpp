// What makes a type a vector function.
#pragma once

#include <sluice/kernel/port/target.hpp>

#include <cstdint>
#include <type_traits>

/// Declares the struct that it stands in as a vector function of `tiles` tiles of DEST and `floats` numbers. The struct
/// adds `init()`, and `call(slots..., bits...)`, which leaves its result in the first slot:
///
///     struct CappedRelu {
///         SLUICE_FUNCTION(1, 1);
///         static void init() { SLUICE_ON_COMPUTE(relu_max_tile_init()); }
///         static void call(std::uint32_t slot, std::uint32_t a) { SLUICE_ON_COMPUTE(relu_max_tile(slot, a)); }
///     };
///
/// Both may use only the vector unit. A post-op applies it with `x.apply(CappedRelu{}, 6.0F)`, and a pattern's
/// expression with `apply(CappedRelu{}, x, 6)`.
#define SLUICE_FUNCTION(tiles, floats)               \
    static constexpr std::uint32_t arity = tiles;    \
    static constexpr std::uint32_t numbers = floats; \
    static constexpr const char* sluice_header = __FILE__

namespace sluice::detail {

template <class T, class = void>
inline constexpr bool is_vector_function = false;
template <class T>
inline constexpr bool is_vector_function<T, std::void_t<decltype(T::arity), decltype(T::numbers)>> = true;

}  // namespace sluice::detail
