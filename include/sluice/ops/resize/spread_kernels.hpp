// The readers and writers of a resize. Each stick that is needed is read once, and spread to all the places it feeds.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/resize/volume.hpp>

#include <cstdint>

namespace sluice::ops::resize {

SLUICE_USING_NAMES;

/// One write for each output stick. It takes any size and any placement.
struct StickKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t piece;  ///< The bytes of a stick that one pass moves: all, unless it is very wide.
        std::uint32_t batch;  ///< The sticks in one pass.

        constexpr std::uint32_t pieces() const { return ceil_div(input.row_bytes(), piece); }
    };

    SLUICE_BUFFERS(sticks);
    SLUICE_ARGUMENTS(input, output, d_in, d_out, d_step, h_in, h_out, h_step, w_in, w_out, w_step, first, count,
                     passes);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::sticks(2, p.batch * p.piece)}; }

    /// Calls `move(volume, segment, bytes, offset in the stick)` for the sticks of one pass, which it counts in runs.
    template <const Params& p, class Args, class Move>
    static void for_pass(const Args& args, std::uint32_t pass, const Move& move) {
        constexpr std::uint32_t pieces = p.pieces();
        constexpr std::uint32_t stick = p.input.row_bytes();
        const Volume v = Volume::of(args);
        const std::uint32_t done = pass / pieces * p.batch;
        const std::uint32_t offset = pass % pieces * p.piece;
        for_segments(args.first + done, least<std::uint32_t>(args.count - done, p.batch), v.d.runs(), v.h.runs(),
                     v.w.runs(), [&](const Segment& s) { move(v, s, least(stick - offset, p.piece), offset); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.passes, [=](auto pass) {
            produce(cb.sticks, 1, [=](auto to) {
                for_pass<p>(args, pass, [&](const Volume& v, Segment s, std::uint32_t bytes, std::uint32_t offset) {
                    const std::uint32_t line = v.input_line(s.n, v.d.input_of_run(s.z), v.h.input_of_run(s.y));
                    for (std::uint32_t i = 0; i < s.length; ++i) {
                        input.read_row(line + v.w.input_of_run(s.x + i), to + (s.done + i) * p.piece, bytes, offset);
                    }
                });
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.passes, [=](auto pass) {
            consume(cb.sticks, 1, [=](auto from) {
                for_pass<p>(args, pass, [&](const Volume& v, Segment s, std::uint32_t bytes, std::uint32_t offset) {
                    const std::uint32_t left = v.w.start_of_run(s.x);
                    const std::uint32_t right = v.w.start_of_run(s.x + s.length);
                    v.for_output_lines(s.n, s.z, s.y, [&](std::uint32_t line) {
                        v.w.for_runs(left, right, [&](std::uint32_t run, std::uint32_t start, std::uint32_t end) {
                            for (std::uint32_t x = start; x < end; ++x) {
                                output.write_row(line + x, from + (s.done + run - s.x) * p.piece, bytes, offset);
                            }
                        });
                    });
                });
            });
        });
    }
};

/// For an output in DRAM. The reader builds an output line once, with the sticks of each bank side by side, as they
/// are in that bank. The writer then needs one write for each bank and each copy of the line.
struct LineKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
        std::uint32_t room;  ///< The bytes for the `batch` lines of one pass.
    };

    SLUICE_BUFFERS(lines);
    SLUICE_ARGUMENTS(input, output, d_in, d_out, d_step, h_in, h_out, h_step, w_in, w_out, w_step, first, count, batch,
                     passes);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::sticks(2, p.room)}; }

    /// A line in L1. `n`, `z` and `y` count runs.
    template <const Params& p>
    struct Line {
        using Output = TensorAccessor<p, &Params::output>;

        std::uint32_t n, z, y, address, width;

        /// Sticks `x`, `x + banks` and so on are one group. The first `width % banks` groups have one more.
        std::uint32_t group(std::uint32_t index) const {
            const std::uint32_t banks = Output::banks();
            return address + (index * (width / banks) + least(index, width % banks)) * p.output.page_stride;
        }
        std::uint32_t stick(std::uint32_t x) const {
            return group(x % Output::banks()) + x / Output::banks() * p.output.page_stride;
        }
    };

    template <const Params& p, class Args, class Visit>
    static void for_lines(const Args& args, const Volume& v, std::uint32_t pass, std::uint32_t address,
                          const Visit& visit) {
        const std::uint32_t done = pass * args.batch;
        const std::uint32_t width = v.w.outputs();
        for_segments(args.first + done, least<std::uint32_t>(args.count - done, args.batch), v.d.runs(), v.h.runs(), 1,
                     [&](const Segment& s) {
                         visit(Line<p>{s.n, s.z, s.y, address + s.done * width * p.output.page_stride, width});
                     });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.passes, [=](auto pass) {
            produce(cb.lines, 1, [=](auto to) {
                constexpr std::uint32_t bytes = p.input.row_bytes();
                const Volume v = Volume::of(args);
                for_lines<p>(args, v, pass, to, [&](const Line<p>& line) {
                    const std::uint32_t first =
                        v.input_line(line.n, v.d.input_of_run(line.z), v.h.input_of_run(line.y));
                    v.w.for_runs(0, line.width, [&](std::uint32_t run, std::uint32_t start, std::uint32_t /*end*/) {
                        input.read_row(first + v.w.input_of_run(run), line.stick(start), bytes);
                    });
                });
                if (v.w.runs() == v.w.outputs()) {
                    return;
                }
                l1::read_barrier();
                l1::prepare_copies(bytes);
                for_lines<p>(args, v, pass, to, [&](const Line<p>& line) {
                    v.w.for_runs(0, line.width, [&](std::uint32_t /*run*/, std::uint32_t start, std::uint32_t end) {
                        for (std::uint32_t x = start + 1; x < end; ++x) {
                            l1::start_prepared_copy(line.stick(start), line.stick(x));
                        }
                    });
                });
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.passes, [=](auto pass) {
            consume(cb.lines, 1, [=](auto from) {
                const Volume v = Volume::of(args);
                for_lines<p>(args, v, pass, from, [&](const Line<p>& line) {
                    v.for_output_lines(line.n, line.z, line.y, [&](std::uint32_t first) {
                        for (std::uint32_t i = 0; i < least(Line<p>::Output::banks(), line.width); ++i) {
                            output.write(first + i, line.group(i), line.group(i + 1) - line.group(i));
                        }
                    });
                });
            });
        });
    }
};

}  // namespace sluice::ops::resize
