// Kernels that use each feature of TensorAccessor, and buffers on shards.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace accessor_probes {

SLUICE_USING_NAMES;

/// Page n of the input becomes row n of the output by its NoC address. If it is sharded, it also becomes row
/// `pages + n`, sent by the core that finds it in its own L1.
struct PageKernels {
    // [params]
    struct Params {
        TensorMap input;
        TensorMap output;
    };
    // [/params]
    SLUICE_BUFFERS(page);
    SLUICE_ARGUMENTS(input, output, first, count, pages);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::scratch(p.input.page_stride)}; }

    // [pages]
    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const TensorAccessor<p, &Params::output> output(args.output);
        const auto stage = scratch_address(cb.page);
        transfer(cb, [=] {
            for (const std::uint32_t page : input.pages(args.first, args.count)) {
                input.read(page, stage);
                l1::read_barrier();
                output.write(page, stage);
                l1::write_flush();
            }
        });
    }
    // [/pages]

    template <const Params& p, class Cb, class Args>
    static constexpr void writer([[maybe_unused]] Cb cb, [[maybe_unused]] Args args) {
        if constexpr (p.input.home == TensorMap::Home::shards) {
            const TensorAccessor<p, &Params::input> input(args.input);
            const TensorAccessor<p, &Params::output> output(args.output);
            // [own-shard]
            transfer(cb, [=] {
                for (const std::uint32_t page : input.shard_pages(input.own_shard())) {
                    output.write(args.pages + page, input.local_address(page));
                }
            });
            // [/own-shard]
        }
    }
};

/// Compute works from one shard to another, and nothing crosses the NoC.
struct SquareKernels {
    struct Params {
        std::uint32_t tiles;
    };
    SLUICE_BUFFERS(in, out);
    SLUICE_ARGUMENTS(none);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::tiles(p.tiles), Buffer::tiles(p.tiles)}; }

    // [on-shard-kernels]
    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args /*args*/) {
        reserve(cb.in, p.tiles);
        push(cb.in, p.tiles);
    }
    // [/on-shard-kernels]

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        square(cb.in, cb.out, TileShape::row(p.tiles));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args /*args*/) {
        wait(cb.out, p.tiles);
        pop(cb.out, p.tiles);
    }
};

// A constant shape folds: 5 x 7 pages, in blocks of 2 x 3.
inline constexpr TensorMap blocks = [] {
    TensorMap map;
    map.home = TensorMap::Home::shards;
    map.page_bytes = map.page_stride = 2048;
    map.rows = 5;
    map.columns = 7;
    map.shard_rows = 2;
    map.shard_columns = 3;
    map.shards = 9;
    return map;
}();
static_assert(TensorAccessor<blocks>::shard_of(25) == 4);
static_assert(TensorAccessor<blocks>(64).local_address(25) == 64 + 4 * 2048);
static_assert(TensorAccessor<blocks>::shard_pages(8).size() == 1 &&
              *TensorAccessor<blocks>::shard_pages(8).begin() == 34);
static_assert(TensorAccessor<blocks>::shard_pages(9).size() == 0);

}  // namespace accessor_probes
