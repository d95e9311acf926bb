// The kernels of mask_probe.hpp.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace mask_probe {

SLUICE_USING_NAMES;

struct Kernels {
    struct Params {
        TensorMap output;
        std::uint32_t rows;

        constexpr TileShape block() const { return {rows, output.columns}; }
    };

    SLUICE_BUFFERS(mask);
    SLUICE_ARGUMENTS(output, columns, diagonal);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::tiles(p.block().tiles())}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        produce(cb.mask, p.block().tiles(),
                [=](auto to) { l1::write_mask(to, p.block(), args.columns, args.diagonal); });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_tiles(cb.mask, p.block(), TensorAccessor<p, &Params::output>(args.output), 0U, p.rows);
    }
};

}  // namespace mask_probe
