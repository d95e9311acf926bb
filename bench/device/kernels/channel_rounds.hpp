// Rounds on one channel of four cores, from a buffer on the input's shard to one on the output's.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>
#include <type_traits>

namespace bench {

SLUICE_USING_NAMES;

struct RoundsParams {
    std::uint32_t pages;
    std::uint32_t slots;
};

template <class Kind>
struct RoundsKernels {
    using Params = RoundsParams;
    SLUICE_BUFFERS(own, got);
    SLUICE_ARGUMENTS(rounds, (Kind)channel);

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::tiles(p.pages * p.slots).recycled(), Buffer::tiles(p.pages * p.slots).recycled()};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto make = [=] {
            reserve(cb.own, p.pages);
            push(cb.own, p.pages);
        };
        const auto drop = [=] {
            wait(cb.got, p.pages * p.slots);
            pop(cb.got, p.pages * p.slots);
        };
        const auto as_sender = [=] {
            make();
            send(args.channel, cb.own, p.pages);
        };
        const auto as_receiver = [=] {
            if constexpr (std::is_same_v<Kind, Gather>) {
                receive(args.channel, cb.got, p.pages, p.slots);
            } else {
                receive(args.channel, cb.got, p.pages);
            }
            drop();
        };
        if constexpr (std::is_same_v<Kind, Link>) {
            repeat(cb, args.rounds, [=] {
                make();
                shift(args.channel, cb.own, cb.got, p.pages);
                drop();
            });
        } else {
            when(
                cb, args.channel.sends(), [=] { repeat(cb, args.rounds, as_sender); },
                [=] { repeat(cb, args.rounds, as_receiver); });
        }
    }
};

}  // namespace bench
