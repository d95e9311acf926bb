// The kernels of every expression. Each step of the schedule becomes a call of a public helper, so the proof checks the
// schedule as it would a kernel that was written by hand.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/exact_steps.hpp>
#include <sluice/patterns/fast_steps.hpp>
#include <sluice/patterns/row_movement.hpp>
#include <sluice/patterns/steps.hpp>
#include <sluice/patterns/team_reduction.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::patterns {

/// The compute kernel's steps. `Cb` are the handles, `Numbers` the run-time floats, and `Role` the core's place in a
/// team.
template <const Schedule& s, class... Functions>
struct Steps {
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
        } else if constexpr (s.is_exact) {
            ExactSteps<s, Functions...>::template run<I, LastBlock>(cb, numbers, role);
        } else {
            FastSteps<s, Functions...>::template run<I, LastBlock>(cb, numbers, role);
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

    template <class Role, class Block>
    SLUICE_INLINE static constexpr Role in_block(Role role, [[maybe_unused]] const Block& block) {
        if constexpr (s.frame.has_any_width() && s.frame.streams) {
            role.width = role.width - block * s.frame.block().width();
        }
        return role;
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
                       [cb, numbers, role](auto block) SLUICE_INLINE {
                           run_steps<s.phases.at[I].first_step, s.phases.at[I].last_step, false>(cb, numbers,
                                                                                                 in_block(role, block));
                       });
            }
            if constexpr (phase.kind != Phase::Kind::each_block) {
                run_steps<phase.first_step, phase.last_step, true>(cb, numbers, in_block(role, s.frame.blocks - 1));
            }
            run_phases<I + 1>(cb, numbers, role);
        }
    }
};

/// `Functions` are the vector functions that the schedule's calls name.
template <class... Functions>
struct ExpressionKernels {
    using Params = Schedule;

    // The plan gives the numbered ones names for reports.
    SLUICE_BUFFERS(b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15, b16, b17, b18, b19, b20, b21,
                   b22, b23, part, parts, total, shared);
    SLUICE_ARGUMENTS((Traffic)traffic, (Number[max_numbers])numbers);

    /// The vector unit needs room for its operands, and takes far longer than the packer that it then waits for.
    static constexpr ComputeConfig compute_config(const Params& s) {
        return {/*fp32_dest=*/true, /*full_sync=*/s.is_exact, s.has_rough_products ? Fidelity::hifi3 : Fidelity::hifi4};
    }

    static constexpr Buffers buffers(const Params& s) {
        return buffers_in(s, std::make_integer_sequence<std::uint32_t, decltype(s.buffers)::capacity>{});
    }

    template <std::uint32_t... I>
    static constexpr Buffers buffers_in(const Params& s, std::integer_sequence<std::uint32_t, I...> /*all*/) {
        const Buffer one = Buffer::tiles(s.frame.spreads() ? 1 : 0, DataType::float32);
        const Buffer parts = Buffer::tiles(one.pages * s.frame.across, DataType::float32);
        const auto routed = [&](const Buffer& buffer) { return s.has_exact_buffers ? buffer.exact() : buffer; };
        return {routed(s.buffers.at[I])..., routed(one), routed(parts), routed(one), routed(one)};
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_rows<frame_of<s>>(cb, args.traffic);
    }

    template <const Params& s, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        compute_as<s>(cb, args, Alone<decltype(args.traffic.width)>{args.traffic.width});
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
        const Value width = args.traffic.width - args.traffic.work.first_pass * s.frame.held().width();
        const Member<Value> member{width, args.inward.receives(), (args.traffic.work.first_pass + 1) / s.frame.across};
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
