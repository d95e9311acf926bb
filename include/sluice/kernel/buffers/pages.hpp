// The four verbs of a circular buffer, for what no helper covers. The checker follows them as it does the helpers.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>

#include <cstdint>

namespace sluice {
namespace detail {

/// In an op a call on no pages is left out, since its buffer may then be empty or another kernel's. A plain kernel is
/// spared the test.
template <class Cb>
SLUICE_INLINE constexpr bool moves_any(Cb /*cb*/, std::uint32_t pages) {
    return !Cb::is_declared || pages != 0;
}

}  // namespace detail

/// Blocks until `pages` pages are free at the back. It may be more than is then pushed.
template <class Cb>
SLUICE_INLINE constexpr void reserve(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).reserve(cb, pages);
    }
}

/// Hands `pages` reserved pages to the consumer.
template <class Cb>
SLUICE_INLINE constexpr void push(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).push(cb, pages);
    }
}

/// Blocks until `pages` pages are at the front, counting those that an earlier wait saw and no pop has taken.
template <class Cb>
SLUICE_INLINE constexpr void wait(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).wait(cb, pages);
    }
}

/// Gives `pages` waited pages back to the producer.
template <class Cb>
SLUICE_INLINE constexpr void pop(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).pop(cb, pages);
    }
}

}  // namespace sluice
