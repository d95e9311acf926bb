// An op whose faults lie where the proof does not look, so that the emulator must name them. `Params` picks one.
// A comment of the form `// name` marks the line that its report must give.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace unseen {

SLUICE_USING_NAMES;

enum class Case : std::uint32_t {
    sound,
    never_written,
    written_once,
    recycled,
    stored_by_pointer,
    partly_rewritten,
    only_a_signal,
    page_past_tensor,
    divided_by_zero,
    popped_under_copy,
    sent_before_it_came,
    reloaded_early,
    reloaded_after_barrier,
    reloaded_by_reader,
    guarded_raw_call,
    argument_order,
};

struct Kernels {
    struct Params {
        TensorMap tiles;
        Case which;
    };
    SLUICE_BUFFERS(in, later, out, again, stage);
    SLUICE_ARGUMENTS(input, output, tiles, zero);

    static constexpr Buffers buffers(const Params& p) {
        const Buffer ring = p.which == Case::recycled ? Buffer::tiles(1).recycled() : Buffer::tiles(1);
        return {ring, Buffer::tiles(1), Buffer::tiles(1), Buffer::tiles(1).constant(), Buffer::scratch(2048)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::tiles> input(args.input);
        repeat(cb, args.tiles, [=](auto i) {  // divided_by_zero
            if constexpr (p.which == Case::never_written) {
                reserve(cb.in, 1);
                push(cb.in, 1);  // never_written
            } else if constexpr (p.which == Case::page_past_tensor) {
                read_pages(cb.in, 1, input, i + 100000);  // page_past_tensor
            } else if constexpr (p.which == Case::divided_by_zero) {
                read_pages(cb.in, 1, input, (i + 2) / args.zero);
            } else {
                produce(cb.in, 1, [=](auto to) { fill(p.which, input, i, to); });  // written_once
            }
        });
        if constexpr (p.which == Case::only_a_signal || p.which == Case::argument_order) {
            reserve(cb.later, 1);
            push(cb.later, 1);
        }
        if constexpr (p.which == Case::reloaded_by_reader) {
            repeat(cb, 2, [=] { wait(cb.later, 1), pop(cb.later, 1); });
            const TensorAccessor<p, &Params::tiles> output(args.output);
            read_pages(cb.again, 1, output, args.tiles - 1);  // reloaded_by_reader
        }
#if SLUICE_MOVEMENT_KERNEL
        if constexpr (p.which == Case::guarded_raw_call) {
            cb_reserve_back(0, 1);
        }
#endif
    }

    /// The first page is read whole. The others are too, or are left alone, or get a store or a part.
    template <class Tensor>
    static void fill(Case which, const Tensor& input, std::uint32_t page, std::uint32_t to) {
        const bool leaves = which == Case::written_once || which == Case::recycled;
        if (page != 0 && which == Case::stored_by_pointer) {
            *l1::pointer<std::uint32_t>(to) = 0;
        } else if (page != 0 && which == Case::partly_rewritten) {
            input.read(0, to + 64, 64, 64);
        } else if (page == 0 || !leaves) {
            input.read(page, to);
        }
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const auto copies = [=] {
            return repeat(cb, args.tiles, [=] { copy(cb.in, cb.out, TileShape::single()); }), 0;
        };
        const auto signal = [=] { return wait(cb.later, 1), pop(cb.later, 1), 0; };  // argument_order
        if constexpr (p.which == Case::argument_order) {
            [](int /*first*/, int /*second*/) {}(copies(), signal());
        } else if constexpr (p.which == Case::only_a_signal) {
            copies(), signal();
        } else {
            copies();
        }
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::tiles> output(args.output);
        const auto stage = scratch_address(cb.stage);
        repeat(cb, args.tiles, [=](auto i) {
            if constexpr (p.which == Case::popped_under_copy) {
                consume(cb.out, 1, [=](auto from) { l1::start_copy(from, stage, 2048); });  // popped_under_copy
            } else {
                write_pages(cb.out, 1, output, i);
            }
        });
        if constexpr (p.which == Case::reloaded_by_reader) {
            repeat(cb, 2, [=] { reserve(cb.later, 1), push(cb.later, 1); });
            reserve(cb.later, 1);  // It blocks, and so the kernel's last barrier comes after the reader's read.
        }
        if constexpr (p.which == Case::reloaded_after_barrier || p.which == Case::sent_before_it_came) {
            write_barrier(cb.out);
        }
        if constexpr (p.which >= Case::sent_before_it_came && p.which <= Case::reloaded_after_barrier) {
            transfer(cb, [=] {
                output.read(args.tiles - 1, stage);  // reloaded_early
                if (p.which == Case::sent_before_it_came) {
                    output.write(0, stage);  // sent_before_it_came
                }
            });
        }
    }
};

/// Copies `pages` tiles of a shard, through a ring that lies on it.
struct ShardKernels {
    struct Params {
        TensorMap output;
        Buffer ring;
    };
    SLUICE_BUFFERS(in);
    SLUICE_ARGUMENTS(output, pages);

    static constexpr Buffers buffers(const Params& p) { return {p.ring}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.pages, [=] { reserve(cb.in, 1), push(cb.in, 1); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.pages,
               [=](auto i) { write_pages(cb.in, 1, TensorAccessor<p, &Params::output>(args.output), i); });
    }
};

struct OptsOut {
    SLUICE_UNPROVED("an older op needs it");
};
struct Heir : OptsOut, ShardKernels {};

}  // namespace unseen
