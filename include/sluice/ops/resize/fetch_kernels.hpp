// The one kernel of a resize from L1 into shards. Both of a core's processors run it, each on half of its shard.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/resize/volume.hpp>

#include <cstdint>
#include <initializer_list>

namespace sluice::ops::resize {

SLUICE_USING_NAMES;

struct FetchKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(none);
    SLUICE_ARGUMENTS(input, output, d_in, d_out, d_step, h_in, h_out, h_step, w_in, w_out, w_step, first, count,
                     column);

    static constexpr Buffers buffers(const Params& /*p*/) { return {}; }

    /// How many sticks before `s` the same sticks first lie, in a whole line from `first` on. Zero if they do not.
    static std::uint32_t distance_to_original(const Volume& v, const Segment& s, std::uint32_t first) {
        const std::uint32_t top = v.h.start_of_run(v.h.run_of(s.y));
        for (const std::uint32_t z : {v.d.start_of_run(v.d.run_of(s.z)), s.z}) {
            if (v.output_line(s.n, z, top) >= first) {
                return v.output_line(s.n, s.z, s.y) - v.output_line(s.n, z, top);
            }
        }
        return 0;
    }

    /// Fetches each output stick from the input stick that feeds it. A line that repeats is copied whole instead.
    template <const Params& p, class Cb, class Args, class Value>
    static constexpr void fetch(Cb cb, Args args, Value first, Value count) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const TensorAccessor<p, &Params::output> output(args.output);
        transfer(cb, [=] {
            constexpr std::uint32_t stride = p.output.page_stride;
            const Volume v = Volume::of(args);
            const std::uint32_t offset = p.output.columns == 1 ? 0 : std::uint32_t{args.column} * p.output.page_bytes;
            const std::uint32_t bytes = least(p.input.row_bytes() - offset, p.output.page_bytes);
            const std::uint32_t to = output.local_address(first * p.output.columns + args.column);
            for_segments(first, count, v.d.outputs(), v.h.outputs(), v.w.outputs(), [&](const Segment& s) {
                if (distance_to_original(v, s, first) != 0) {
                    return;
                }
                const std::uint32_t line = v.input_line(s.n, v.d.input_of(s.z), v.h.input_of(s.y));
                v.w.for_runs(s.x, s.x + s.length, [&](std::uint32_t run, std::uint32_t start, std::uint32_t end) {
                    const std::uint32_t stick = line + v.w.input_of_run(run);
                    for (std::uint32_t x = start; x < end; ++x) {
                        input.read_row(stick, to + (s.done + x - s.x) * stride, bytes, offset);
                    }
                });
            });
            l1::read_barrier();
            for_segments(first, count, v.d.outputs(), v.h.outputs(), v.w.outputs(), [&](const Segment& s) {
                if (const std::uint32_t distance = distance_to_original(v, s, first); distance != 0) {
                    l1::start_copy(to + (s.done - distance) * stride, to + s.done * stride, s.length * stride);
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        fetch<p>(cb, args, args.first, args.count / 2);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        fetch<p>(cb, args, args.first + args.count / 2, args.count - args.count / 2);
    }
};

}  // namespace sluice::ops::resize
