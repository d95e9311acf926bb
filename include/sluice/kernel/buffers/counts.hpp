// Counts that a reader or a writer finds in the data, and hands to the core's other kernels.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>

#include <cstdint>

namespace sluice {

/// A count from `give_count` or `take_count`. Keep it in a variable, and use its `value()` as a run-time argument is
/// used. An expression therefore never hides a push or a pop, which `&&` could skip or a call could reorder.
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

/// In a reader or a writer: calls `find()`, which is ordinary code as in `produce` and returns a number, and pushes
/// that to `buffer`, a `Buffer::counts()`. The proof covers every value of it.
template <class Cb, class Find>
SLUICE_INLINE constexpr auto give_count(const Cb& buffer, const Find& find, detail::Site site = {}) {
    return detail::give_count(site, find, detail::handle(buffer));
}

/// The same for both other kernels, each of which has a buffer of its own.
template <class First, class Second, class Find, class = std::enable_if_t<!std::is_same_v<Find, detail::Site>>>
SLUICE_INLINE constexpr auto give_count(const First& first, const Second& second, const Find& find,
                                        detail::Site site = {}) {
    return detail::give_count(site, find, detail::handle(first), detail::handle(second));
}

/// In any kernel: waits for the next count in `buffer`, and pops it. In an op, each such buffer is given to in one
/// place and taken from in one, and the two places lie in the same loops and branches.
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
