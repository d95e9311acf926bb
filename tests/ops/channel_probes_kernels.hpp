// Kernels that pass tiles over one channel, in every role, and store what each core got. One that got nothing stores
// zeros.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>
#include <type_traits>

namespace channel_probes {

SLUICE_USING_NAMES;

struct PassParams {
    TensorMap input;
    TensorMap output;
    std::uint32_t pages;
    std::uint32_t slots;  ///< One, except for a gather.
    bool in_writer;       ///< Which kernel uses the channel, and so which NoC.
    bool in_place;        ///< For a multicast.
};

template <class Kind>
struct PassKernels {
    using Params = PassParams;
    SLUICE_BUFFERS(own, got);
    SLUICE_ARGUMENTS(input, output, first_round, rounds, (Kind)channel);

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::tiles(2 * p.pages, p.input.dtype), Buffer::tiles(2 * p.pages * p.slots, p.input.dtype)};
    }

    template <const Params& p, class Cb, class Args, class Round>
    static constexpr void pass(Cb cb, Args args, Round round) {
        const auto channel = args.channel;
        const auto both = [=] {
            if constexpr (std::is_same_v<Kind, Link>) {
                shift(channel, cb.own, cb.got, p.pages);
            } else if constexpr (std::is_same_v<Kind, Gather>) {
                gather(channel, cb.own, cb.got, p.pages, p.slots);
            } else if constexpr (p.in_place) {
                const TensorAccessor<p, &Params::input> input(args.input);
                multicast(channel, cb.got, p.pages, [=](auto address) {
                    for (std::uint32_t i = 0; i < p.pages; ++i) {
                        input.read(round * p.pages + i, address + i * p.input.page_bytes);
                    }
                });
            } else {
                multicast(channel, cb.own, cb.got, p.pages);
            }
        };
        const auto only_receive = [=] {
            if constexpr (std::is_same_v<Kind, Gather>) {
                receive(channel, cb.got, p.pages, p.slots);
            } else {
                receive(channel, cb.got, p.pages);
            }
        };
        when(
            cb, channel.receives(), [=] { when(cb, channel.sends(), both, only_receive); },
            [=] {
                when(cb, channel.sends(), [=] { send(channel, cb.own, p.pages); });
                produce(cb.got, p.pages * p.slots,
                        [](auto address) { l1::start_zeroing(address, p.pages * p.slots * p.input.page_bytes); });
            });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.rounds, [=](auto i) {
            const auto round = args.first_round + i;
            when(cb, args.channel.sends() && !(p.in_place && args.channel.receives()),
                 [=] { read_pages(cb.own, p.pages, input, round * p.pages); });
            if constexpr (!p.in_writer) {
                pass<p>(cb, args, round);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.rounds, [=](auto i) {
            if constexpr (p.in_writer) {
                pass<p>(cb, args, args.first_round + i);
            }
            write_pages(cb.got, p.pages * p.slots, output, (args.first_round + i) * p.pages * p.slots);
        });
    }
};

}  // namespace channel_probes
