// The steps of an expression in fast precision. Sums, differences, products and reductions run on the matrix unit.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/calls.hpp>
#include <sluice/patterns/running_sum.hpp>
#include <sluice/patterns/team_reduction.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::patterns {

template <Taking How>
using PolicyFor = std::conditional_t<How == Taking::keeps, Persistent,
                                     std::conditional_t<How == Taking::consumes, Consumed, StreamingBatched>>;

/// `Cb` are the handles, `Numbers` the run-time floats, and `Role` the core's place in a team.
template <const Schedule& s, class... Functions>
struct FastSteps {
    using Call = Calls<s, Functions...>;

    /// Calls `helper(post)`, or `helper()` for a step with no post-op, which lets a helper save an init.
    template <std::uint32_t I, class Numbers, class Helper>
    SLUICE_INLINE static constexpr void with_post([[maybe_unused]] const Numbers& numbers, const Helper& helper) {
        if constexpr (s.steps.at[I].first_call == s.steps.at[I].last_call) {
            helper();
        } else {
            helper(Call::template post_of<I>(numbers));
        }
    }

    template <std::uint32_t I, class Cb, class Numbers>
    SLUICE_INLINE static constexpr void on_matrix_unit(const Cb& cb, const Numbers& numbers) {
        with_post<I>(numbers, [&](const auto&... post) SLUICE_INLINE {
            constexpr Step step = s.steps.at[I];
            constexpr TileShape shape = s.shape_of(step);
            using A = PolicyFor<step.in[0].taking>;
            using B = PolicyFor<step.in[1].taking>;
            using To = std::conditional_t<step.packs_sticks, OutputRowMajor<shape.cols>, OutputPerChunk>;
            const auto a = buffer_at<step.in[0].buffer>(cb);
            [[maybe_unused]] const auto b = buffer_at<step.in[step.operands - 1].buffer>(cb);
            const auto out = buffer_at<step.out>(cb);
            if constexpr (step.kind == Step::Kind::copy) {
                copy<A, To>(a, out, shape, post...);
            } else if constexpr (step.kind == Step::Kind::square) {
                square<A, To>(a, out, shape, post...);
            } else if constexpr (step.kind == Step::Kind::add) {
                add<step.broadcast, A, B, To>(a, b, out, shape, post...);
            } else if constexpr (step.kind == Step::Kind::sub) {
                sub<step.broadcast, A, B, To>(a, b, out, shape, post...);
            } else {
                mul<step.broadcast, A, B, To>(a, b, out, shape, post...);
            }
        });
    }

    template <std::uint32_t I, std::uint32_t Slot, class Cb, class Numbers, class Registers, class Row, class Col>
    SLUICE_INLINE static constexpr auto load([[maybe_unused]] const Cb& cb, [[maybe_unused]] const Numbers& numbers,
                                             const Registers& dest, [[maybe_unused]] const Row& row,
                                             [[maybe_unused]] const Col& col) {
        constexpr Use use = s.steps.at[I].in[Slot];
        if constexpr (use.buffer == no_buffer) {
            return dest[Slot].fill(numbers[use.number]);
        } else {
            constexpr std::uint32_t col_step = has_columns(use.extent) ? 1 : 0;
            constexpr std::uint32_t row_step =
                !has_rows(use.extent) ? 0 : (col_step == 1 ? s.shape_of(s.steps.at[I]).cols : 1);
            return dest.load(Slot, buffer_at<use.buffer>(cb), row * row_step + col * col_step);
        }
    }

    /// Earlier steps wait for its operands, and later ones pop them.
    template <std::uint32_t I, class Cb, class Numbers, std::uint32_t... Slot>
    SLUICE_INLINE static constexpr void on_vector_unit(const Cb& cb, const Numbers& numbers,
                                                       std::integer_sequence<std::uint32_t, Slot...> /*slots*/) {
        repeat(cb, s.shape_of(s.steps.at[I]).tiles(), [cb, numbers](auto tile) SLUICE_INLINE {
            in_dest(buffer_at<s.steps.at[I].out>(cb), 1, [&](auto dest) SLUICE_INLINE {
                constexpr Step step = s.steps.at[I];
                constexpr std::uint32_t cols = s.shape_of(step).cols;
                (load<I, Slot>(cb, numbers, dest, tile / cols, tile % cols), ...);
                if constexpr (step.operands > 1) {
                    Call::template call<step.first_call>(numbers, dest[Slot]...);
                }
                constexpr std::uint32_t first = step.first_call + (step.operands > 1 ? 1 : 0);
                typename Call::template Post<first, step.last_call, Numbers>{numbers}(dest[0]);
            });
        });
    }

    template <std::uint32_t I, class Cb>
    SLUICE_INLINE static constexpr auto running_sum(const Cb& cb) {
        return RunningSum{buffer_at<s.term>(cb), buffer_at<s.cut>(cb), buffer_at<s.steps.at[I].total>(cb)};
    }

    /// Reduces the `real` part of the operand, which stays, to `out`. `rest` are an accumulator and a post-op.
    template <std::uint32_t I, class Cb, class Out, class... Rest>
    SLUICE_INLINE static constexpr void reduce_to(const Cb& cb, Out out, TileShape real, const Rest&... rest) {
        constexpr Step step = s.steps.at[I];
        const auto in = buffer_at<step.in[0].buffer>(cb);
        const auto scaler = buffer_at<s.frame.scaler>(cb);
        if constexpr (step.kind == Step::Kind::sum_of_squares) {
            const auto squares = buffer_at<s.squares>(cb);
            // A gathered row takes long to arrive, so its first blocks are squared meanwhile.
            using Kept = std::conditional_t<s.frame.gathers(), InputPolicy<WaitPerTile, PopNever>, Persistent>;
            reduce<SUM, REDUCE_ROW>(squares, scaler, out, fold_squares<Kept>(in, squares, real), rest...);
        } else {
            reduce<step.kind == Step::Kind::max ? MAX : SUM, REDUCE_ROW, PERSISTENT>(in, scaler, out, real, rest...);
        }
    }

    template <std::uint32_t I, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void reduction(const Cb& cb, [[maybe_unused]] const Numbers& numbers,
                                                  [[maybe_unused]] const Role& role) {
        constexpr Step step = s.steps.at[I];
        [[maybe_unused]] const auto out = buffer_at<step.out>(cb);
        if constexpr (s.frame.spreads()) {
            reduce_in_team<frame_of<s>, step.kind == Step::Kind::max ? MAX : SUM>(
                cb, role, out, [cb](TileShape real, auto post) SLUICE_INLINE { reduce_to<I>(cb, cb.part, real, post); },
                Call::template post_of<I>(numbers));
        } else if constexpr (!s.frame.streams) {
            with_post<I>(numbers,
                         [&](const auto&... post) SLUICE_INLINE { reduce_to<I>(cb, out, s.frame.real(), post...); });
        } else if constexpr (step.kind == Step::Kind::max && LastBlock) {
            with_post<I>(numbers, [&](const auto&... post) SLUICE_INLINE {
                reduce_to<I>(cb, out, s.frame.real_in_last_block(), accumulate(out), post...);
            });
        } else if constexpr (step.kind == Step::Kind::max) {
            reduce_to<I>(cb, out, s.frame.block(), accumulate(out));
        } else if constexpr (LastBlock) {
            reduce_to<I>(cb, buffer_at<s.term>(cb), s.frame.real_in_last_block());
            running_sum<I>(cb).finish(out, Call::template post_of<I>(numbers));
        } else {
            reduce_to<I>(cb, buffer_at<s.term>(cb), s.frame.block());
            running_sum<I>(cb).add();
        }
    }

    template <std::uint32_t I, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void run(const Cb& cb, [[maybe_unused]] const Numbers& numbers,
                                            [[maybe_unused]] const Role& role) {
        using Kind = Step::Kind;
        constexpr Step step = s.steps.at[I];
        if constexpr (step.kind == Kind::in_dest) {
            on_vector_unit<I>(cb, numbers, std::make_integer_sequence<std::uint32_t, step.operands>{});
        } else if constexpr (step.kind == Kind::start_sum) {
            running_sum<I>(cb).start();
        } else if constexpr (step.kind == Kind::start_max) {
            in_dest(buffer_at<step.out>(cb), 1, [](auto dest) { dest[0].fill(Number::from_bits(minus_infinity)); });
        } else if constexpr (step.kind >= Kind::sum) {
            reduction<I, LastBlock>(cb, numbers, role);
        } else {
            on_matrix_unit<I>(cb, numbers);
        }
    }
};

}  // namespace sluice::patterns
