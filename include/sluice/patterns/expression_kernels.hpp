// The kernels of every expression. Each step of the schedule becomes a call of a public helper, so the proof checks the
// schedule as it would a kernel that was written by hand.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_movement.hpp>
#include <sluice/patterns/running_sum.hpp>
#include <sluice/patterns/steps.hpp>
#include <sluice/patterns/team_reduction.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::patterns {

template <const Schedule& s>
inline constexpr RowParams frame_of = s.frame;

template <std::uint32_t I, class First, class... Rest>
constexpr auto nth() {
    if constexpr (I == 0) {
        return First{};
    } else {
        return nth<I - 1, Rest...>();
    }
}

template <Taking How>
using PolicyFor = std::conditional_t<How == Taking::keeps, Persistent,
                                     std::conditional_t<How == Taking::consumes, Consumed, StreamingBatched>>;

/// The compute kernel's steps. `Cb` are the handles, `Numbers` the run-time floats, and `Role` the core's place in a
/// team.
template <const Schedule& s, class... Functions>
struct Steps {
    /// Applies call `I` to `tile`, with `others` as its further tiles.
    template <std::uint32_t I, class Numbers, class Tile, class... Others>
    SLUICE_INLINE static constexpr void call(const Numbers& numbers, const Tile& tile, const Others&... others) {
        using Function = decltype(nth<s.calls.at[I].function, Functions...>());
        with_numbers<Function, s.calls.at[I].number>(
            numbers, std::make_integer_sequence<std::uint32_t, Function::numbers>{}, tile, others...);
    }

    template <class Function, std::uint32_t First, class Numbers, std::uint32_t... Offset, class Tile, class... Others>
    SLUICE_INLINE static constexpr void with_numbers([[maybe_unused]] const Numbers& numbers,
                                                     std::integer_sequence<std::uint32_t, Offset...> /*all*/,
                                                     const Tile& tile, const Others&... others) {
        tile.apply(Function{}, others..., numbers[First + Offset]...);
    }

    template <std::uint32_t First, std::uint32_t Last, class Numbers>
    struct Post {
        Numbers numbers;

        template <class Tile>
        SLUICE_INLINE constexpr void operator()([[maybe_unused]] const Tile& tile) const {
            if constexpr (First != Last) {
                call<First>(numbers, tile);
                Post<First + 1, Last, Numbers>{numbers}(tile);
            }
        }
    };

    /// Calls `helper(post)`, or `helper()` for a step with no post-op, which lets a helper save an init.
    template <std::uint32_t I, class Numbers, class Helper>
    SLUICE_INLINE static constexpr void with_post([[maybe_unused]] const Numbers& numbers, const Helper& helper) {
        if constexpr (s.steps.at[I].first_call == s.steps.at[I].last_call) {
            helper();
        } else {
            helper(Post<s.steps.at[I].first_call, s.steps.at[I].last_call, Numbers>{numbers});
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
                    call<step.first_call>(numbers, dest[Slot]...);
                }
                Post<step.first_call + (step.operands > 1 ? 1 : 0), step.last_call, Numbers>{numbers}(dest[0]);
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
            reduce<SUM, REDUCE_ROW>(squares, scaler, out, fold_squares<Persistent>(in, squares, real), rest...);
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
                Post<step.first_call, step.last_call, Numbers>{numbers});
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
            running_sum<I>(cb).finish(out, Post<step.first_call, step.last_call, Numbers>{numbers});
        } else {
            reduce_to<I>(cb, buffer_at<s.term>(cb), s.frame.block());
            running_sum<I>(cb).add();
        }
    }

    template <std::uint32_t I, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void run_step(const Cb& cb, [[maybe_unused]] const Numbers& numbers,
                                                 [[maybe_unused]] const Role& role) {
        using Kind = Step::Kind;
        constexpr Step step = s.steps.at[I];
        [[maybe_unused]] constexpr TileShape shape = s.shape_of(step);
        if constexpr (step.kind == Kind::tilize) {
            constexpr std::uint32_t cols = s.frame.block_of(step.extent).cols;
            tilize(buffer_at<step.in[0].buffer>(cb), cols, buffer_at<step.out>(cb), shape.tiles() / cols);
        } else if constexpr (step.kind == Kind::wait) {
            wait(buffer_at<step.in[0].buffer>(cb), shape.tiles());
        } else if constexpr (step.kind == Kind::pop) {
            wait(buffer_at<step.in[0].buffer>(cb), shape.tiles());  // a reduce does not wait for tiles of mere padding
            pop(buffer_at<step.in[0].buffer>(cb), shape.tiles());
        } else if constexpr (step.kind == Kind::in_dest) {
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

    template <std::uint32_t First, std::uint32_t Last, bool LastBlock, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void run_steps([[maybe_unused]] const Cb& cb,
                                                  [[maybe_unused]] const Numbers& numbers,
                                                  [[maybe_unused]] const Role& role) {
        if constexpr (First != Last) {
            run_step<First, LastBlock && (s.steps.at[First].kind >= Step::Kind::sum)>(cb, numbers, role);
            run_steps<First + 1, Last, LastBlock>(cb, numbers, role);
        }
    }

    /// The last block of a reduction stands outside the loop, since it has the padding and finishes the result.
    template <std::uint32_t I, class Cb, class Numbers, class Role>
    SLUICE_INLINE static constexpr void run_phases([[maybe_unused]] const Cb& cb,
                                                   [[maybe_unused]] const Numbers& numbers,
                                                   [[maybe_unused]] const Role& role) {
        if constexpr (I != s.phases.count) {
            constexpr Phase phase = s.phases.at[I];
            if constexpr (phase.kind != Phase::Kind::once) {
                repeat(cb, s.frame.blocks - (phase.kind == Phase::Kind::reduces_blocks ? 1 : 0),
                       [cb, numbers, role]() SLUICE_INLINE {
                           run_steps<s.phases.at[I].first_step, s.phases.at[I].last_step, false>(cb, numbers, role);
                       });
            }
            if constexpr (phase.kind != Phase::Kind::each_block) {
                run_steps<phase.first_step, phase.last_step, true>(cb, numbers, role);
            }
            run_phases<I + 1>(cb, numbers, role);
        }
    }

    static constexpr std::uint32_t minus_infinity = 0xff800000;
};

/// `Functions` are the vector functions that the schedule's calls name.
template <class... Functions>
struct ExpressionKernels {
    using Params = Schedule;

    // The plan gives the numbered ones names for reports.
    SLUICE_BUFFERS(b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15, b16, b17, b18, b19, b20, b21,
                   b22, b23, part, parts, total, shared);
    SLUICE_ARGUMENTS((Traffic)traffic, (Number[max_numbers])numbers);

    static constexpr ComputeConfig compute_config(const Params& /*s*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& s) {
        return buffers_in(s, std::make_integer_sequence<std::uint32_t, decltype(s.buffers)::capacity>{});
    }

    template <std::uint32_t... I>
    static constexpr Buffers buffers_in(const Params& s, std::integer_sequence<std::uint32_t, I...> /*all*/) {
        const Buffer one = Buffer::tiles(s.frame.spreads() ? 1 : 0, DataType::float32);
        return {s.buffers.at[I]..., one, Buffer::tiles(one.pages * s.frame.across, DataType::float32), one, one};
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_rows<frame_of<s>>(cb, args.traffic);
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        compute_as<s>(cb, args, Alone{});
    }

    template <const Params& s, class Cb, class Args, class Role>
    SLUICE_INLINE static constexpr void compute_as(Cb cb, const Args& args, const Role& role) {
        if constexpr (s.zeros != no_buffer) {
            repeat(cb, s.buffers.at[s.zeros].pages,
                   [cb] { in_dest(buffer_at<s.zeros>(cb), 1, [](auto dest) { dest[0].fill(0.0F); }); });
        }
        repeat(cb, args.traffic.work.passes, [cb, numbers = args.numbers, role]() SLUICE_INLINE {
            Steps<s, Functions...>::template run_phases<0>(cb, numbers, role);
        });
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_rows<frame_of<s>, SUM>(cb, args.traffic);
    }
};

/// The same for rows that are spread over cores. Only these have channels, and so pay for the proof of their launch.
template <class... Functions>
struct TeamKernels : ExpressionKernels<Functions...> {
    using Params = Schedule;

    SLUICE_ARGUMENTS((Traffic)traffic, (Number[max_numbers])numbers, (Gather)inward, (Multicast)outward);

    template <const Params& s, class Cb, class Args>
    SLUICE_INLINE static constexpr void compute(Cb cb, Args args) {
        using Value = decltype(args.inward.receives());
        const Member<Value> member{args.inward.receives(), (args.traffic.work.first_pass + 1) / s.frame.across};
        TeamKernels::template compute_as<s>(cb, args, member);
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const auto round = [cb, inward = args.inward, outward = args.outward] {
            all_reduce(inward, outward, cb.part, cb.parts, cb.total, cb.shared, s.frame.across);
        };
        write_rows<frame_of<s>, SUM>(cb, args.traffic, [=] { repeat(cb, s.reductions(), round); });
    }
};

}  // namespace sluice::patterns
