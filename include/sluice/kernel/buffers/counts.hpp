// Counts that a reader or a writer finds in the data, and hands to the core's other kernels.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>

#include <cstdint>

namespace sluice {

/// A count from `give_count` or `take_count`. Keep it in a variable, and use its `value()` like a run-time argument.
/// The variable is required so that no expression hides a push or a pop, which `&&` could skip or a call could reorder.
template <class Value>
class Count {
public:
    constexpr explicit Count(const Value& value) : value_(value) {}

    SLUICE_INLINE constexpr Value value() const& { return value_; }
    void value() const&& SLUICE_DETAIL_SLIP(
        "this uses a count in the expression that takes it. Fix: keep the count in a variable first.");

private:
    Value value_;
};

namespace detail {

template <class Find, class First, class... Others>
SLUICE_INLINE constexpr auto give_count(Site site, const Find& find, First first, Others... others) {
    const auto core = first.movement(site);
    core.template needs_no_handle<Find>();
    const auto value = core.find_count(find, first, others...);
    const auto after = first.movement(site);  // the body may name lines of its own
    const auto give = [&](auto cb) SLUICE_INLINE {
        after.reserve(cb, 1);
        after.store_count(cb, value);
        after.push(cb, 1);
    };
    (give(first), ..., give(others));
    return Count(value);
}

}  // namespace detail

/// In a reader or a writer: sends a number that only the data can tell to another kernel of this core, and returns it
/// as a `Count`. `find()` is ordinary code, as in `produce`, and returns the number. The proof covers every value of
/// it.
/// Buffers: reserves and pushes one page of `buffer`, a `Buffer::counts()`.
/// Cost: `find()`, and one store to L1 that is read back.
/// Example: const auto tokens = give_count(cb.count, [=] { return *l1::pointer<std::uint32_t>(word); });
template <class Cb, class Find>
SLUICE_INLINE constexpr auto give_count(const Cb& buffer, const Find& find, detail::Site site = {}) {
    return detail::give_count(site, find, detail::handle(buffer));
}

/// Sends the same count to both other kernels, each through a buffer of its own. It calls `find()` once.
template <class First, class Second, class Find, class = std::enable_if_t<!std::is_same_v<Find, detail::Site>>>
SLUICE_INLINE constexpr auto give_count(const First& first, const Second& second, const Find& find,
                                        detail::Site site = {}) {
    return detail::give_count(site, find, detail::handle(first), detail::handle(second));
}

/// In any kernel: receives the next number from `give_count`, as a `Count`. In an op, each such buffer has one
/// `give_count` and one `take_count`, and the two lie in the same loops and branches.
/// Buffers: waits for one page of `buffer` and pops it.
/// Cost: one load from L1. In compute, the unpacker also passes the number on to the other two processors.
/// Example:
///     const auto tokens = take_count(cb.count);
///     repeat(cb, tokens.value(), [=] { copy(cb.in, cb.out, TileShape::single()); });
template <class Cb>
SLUICE_INLINE constexpr auto take_count(const Cb& buffer, detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.core(site);
    core.wait(cb, 1);
    const auto value = core.load_count(cb);
    core.pop(cb, 1);
    return Count(value);
}

}  // namespace sluice
