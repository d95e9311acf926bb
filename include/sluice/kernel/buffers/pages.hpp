// The four verbs of a circular buffer, for what no helper covers. The checker follows them as it does the helpers.
//
// A circular buffer (CB) is a ring of equal pages in L1, a core's own memory, with one producer and one consumer. The
// producer reserves pages at the back, writes them and pushes them. The consumer waits for pages at the front, reads
// them and pops them. A push or a pop may land on the ring's end, but may not cross it.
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

/// Gets room for the producer to write in. It may reserve more pages than it then pushes.
/// Buffers: blocks until `pages` pages are free at the back of `buffer`.
/// Cost: one `cb_reserve_back`, which polls a counter.
/// Example: reserve(cb.in, 2);
template <class Cb>
SLUICE_INLINE constexpr void reserve(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).reserve(cb, pages);
    }
}

/// Hands written pages to the consumer. NoC reads into them must have landed: see `read_barrier`.
/// Buffers: pushes `pages` pages of `buffer`, which must have been reserved.
/// Cost: one `cb_push_back`, which advances a counter and copies nothing.
/// Example: push(cb.in, 2);
template <class Cb>
SLUICE_INLINE constexpr void push(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).push(cb, pages);
    }
}

/// Gets pages for the consumer to read. Waits do not add up: `pages` includes those that an earlier wait saw and no pop
/// has taken.
/// Buffers: blocks until `pages` pages are at the front of `buffer`.
/// Cost: one `cb_wait_front`, which polls a counter.
/// Example: wait(cb.out, 2);
template <class Cb>
SLUICE_INLINE constexpr void wait(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).wait(cb, pages);
    }
}

/// Gives pages back to the producer. NoC writes from them must have left: see `write_flush`.
/// Buffers: pops `pages` pages of `buffer`, which must have been waited for.
/// Cost: one `cb_pop_front`, which advances a counter.
/// Example: pop(cb.out, 2);
template <class Cb>
SLUICE_INLINE constexpr void pop(const Cb& buffer, std::uint32_t pages, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    if (detail::moves_any(cb, pages)) {
        cb.core(site).pop(cb, pages);
    }
}

}  // namespace sluice
