// Gives the usual slips in the call of a transfer helper an error at the caller's line.
#pragma once

#include <sluice/kernel/functions/number.hpp>
#include <sluice/kernel/port/target.hpp>

#include <type_traits>

namespace sluice::detail {

template <class T, class = void>
inline constexpr bool is_accessor = false;
template <class T>
inline constexpr bool is_accessor<T, std::void_t<decltype(T::map)>> = true;

template <class Tensor>
using IfAccessor = std::enable_if_t<is_accessor<Tensor>, int>;

/// What a call has in the places of the buffer and the tensor, where the latter is no `TensorAccessor`.
template <class Cb, class Tensor, bool Swapped>
using IfNoAccessor = std::enable_if_t<!is_accessor<Tensor> && is_accessor<Cb> == Swapped, int>;

}  // namespace sluice::detail

// NOLINTBEGIN(bugprone-macro-parentheses): these declare functions
/// For a helper that takes a buffer, a size, a tensor and more.
#define SLUICE_DETAIL_TENSOR_SLIPS(helper)                                                                             \
    template <class Cb, class Size, class Tensor, detail::IfNoAccessor<Cb, Tensor, true> = 0>                          \
    void helper(const Cb&, const Size&, const Tensor&, ...)                                                            \
        SLUICE_DETAIL_SLIP("the tensor and the buffer have changed places. Fix: " #helper                              \
                           " takes the buffer first, and the tensor third.");                                          \
    template <class Cb, class Size, class Tensor, detail::IfNoAccessor<Cb, Tensor, false> = 0>                         \
    void helper(const Cb&, const Size&, const Tensor&, ...)                                                            \
        SLUICE_DETAIL_SLIP("the third argument of " #helper                                                            \
                           " is a TensorAccessor, and not a tensor's address. Fix: make one, as in TensorAccessor<p, " \
                           "&Params::input> input(args.input).")

/// For one whose size is a count of pages, which comes before the number of a page or a row.
#define SLUICE_DETAIL_COUNT_SLIP(helper)                                                                               \
    template <class Cb, class Count, class Tensor, class... Rest, detail::IfAccessor<Tensor> = 0,                      \
              class = typename Count::IsOpaque>                                                                        \
    void helper(const Cb&, const Count&, const Tensor&, const Rest&...)                                                \
        SLUICE_DETAIL_SLIP("the second argument of " #helper                                                           \
                           " is how many pages to move, which must be a constant, and this is a run-time value. Fix: " \
                           "put the count before the tensor, and the place in the tensor after it.")
// NOLINTEND(bugprone-macro-parentheses)
