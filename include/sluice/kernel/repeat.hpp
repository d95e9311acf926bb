// The loops and the branch that the checker can follow. The checker runs an op's kernels at compile time, when the
// run-time arguments are unknown, so it cannot run a plain `for` or `if` that depends on one.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/values.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice {
namespace detail {

struct Nothing {
    SLUICE_INLINE constexpr void operator()() const {}
};

/// The checker folds a loop's passes into one, and takes both arms of a branch, so a body must not see or change any
/// state. Only the real kernel can tell that, as the checker's own handles hold a pointer.
template <class Handles, class Body>
inline constexpr bool is_stateless = holds_only_values<Body> || !holds_only_values<decltype(Handles::sluice_mode)>;

}  // namespace detail

/// Runs `body()` or `body(index)` `count` times. The count is a constant, or any expression in the run-time arguments
/// and the indices of the loops around it. The proof covers every value that it can have. The body captures only by
/// value, and takes its index as `auto`.
/// Buffers: only those that the body uses. `cb` is the kernel's whole set of handles.
/// Cost: a plain `for` loop.
/// Example: repeat(cb, args.tiles, [=](auto i) { read_pages(cb.in, 1, input, args.first + i); });
template <class Handles, class Count, class Body, class = decltype(Handles::sluice_mode)>
SLUICE_INLINE constexpr void repeat(const Handles& cb, const Count& count, const Body& body, detail::Site site = {}) {
    static_assert(detail::is_stateless<Handles, Body>,
                  "sluice [undecidable]: this body captures a pointer or a reference, so its passes could differ. "
                  "Fix: capture plain values, and tell passes apart by the index, with when().");
    cb.sluice_mode.core(site).repeat(count, body, cb.sluice_mode);
}

template <class Cb, class = typename Cb::IsHandle>
void repeat(const Cb& buffer, ...)
    SLUICE_DETAIL_SLIP("repeat takes all the handles, and not one buffer's. Fix: write repeat(cb, count, body).");

/// Runs `then()` if `condition` holds, and else `otherwise()`. The proof covers both. The condition is an expression as
/// in `repeat`: `i == 0` is a loop's first pass, and `i + 1 == count` its last. The bodies capture only by value.
/// Buffers: only those that the bodies use.
/// Cost: a plain `if`.
/// Example: when(cb, args.tiles != 0, [=] { read_pages(cb.in, 1, input, args.first); });
template <class Handles, class Condition, class Then, class Otherwise = detail::Nothing,
          class = decltype(Handles::sluice_mode)>
SLUICE_INLINE constexpr void when(const Handles& cb, const Condition& condition, const Then& then,
                                  const Otherwise& otherwise = {}, detail::Site site = {}) {
    static_assert(detail::is_stateless<Handles, Then> && detail::is_stateless<Handles, Otherwise>,
                  "sluice [undecidable]: this body captures a pointer or a reference, so it could change what follows. "
                  "Fix: capture plain values, and compute a value with choose().");
    const auto core = cb.sluice_mode.core(site);
    core.branch(
        condition, [&]() SLUICE_INLINE { core.arm(then); }, [&]() SLUICE_INLINE { core.arm(otherwise); });
}

/// A loop whose passes go back and forth between two buffers. Pass 0 is `body(first, second)`, pass 1 is
/// `body(second, first)`, and so on; the body may take the index too. It ends with `last(buffer)`, which gets the
/// buffer that holds the last result: `first` after an even number of passes, and `second` after an odd one.
/// Buffers: only those that the bodies use.
/// Cost: a loop with one branch a pass. Both bodies are compiled twice.
/// Example:
///     ping_pong(cb, args.steps, cb.a, cb.b, [=](auto from, auto to) { square(from, to, shape); },
///               [=](auto result) { copy(result, cb.out, shape); });
template <class Handles, class Count, class First, class Second, class Body, class Last>
SLUICE_INLINE constexpr void ping_pong(const Handles& cb, const Count& count, const First& first, const Second& second,
                                       const Body& body, const Last& last, detail::Site site = {}) {
    const auto pass = [body](auto from, auto to, [[maybe_unused]] auto index) {
        if constexpr (std::is_invocable_v<const Body&, decltype(from), decltype(to)>) {
            body(from, to);
        } else {
            body(from, to, index);
        }
    };
    const auto either_way = [=](auto i) {
        when(
            cb, i % 2 == 0, [=] { pass(first, second, i); }, [=] { pass(second, first, i); });
    };
    repeat(cb, count, either_way, site);
    when(
        cb, count % 2 == 0, [=] { last(first); }, [=] { last(second); }, site);
}

}  // namespace sluice
