// Copies the rows of each head to another place in a tiled tensor. A unit of work is 32 rows of one head.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace llama {

SLUICE_USING_NAMES;

struct PlaceKernels {
    struct Params {
        TensorMap input, output;
    };

    SLUICE_BUFFERS(band);
    // Head `h` starts at page `h * head_step` of the output, and its rows at `first_row`.
    SLUICE_ARGUMENTS(input, output, rows, head_step, first_row, first_unit, units);

    static constexpr Buffers buffers(const Params& p) { return {Buffer::tiles(2 * p.input.columns, p.input.dtype)}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        repeat(cb, args.units,
               [=](auto i) { read_tiles(cb.band, TileShape::row(p.input.columns), input, args.first_unit + i, 1U); });
    }

    /// A row lands at any height in its tile, so it goes in the pieces of 16 elements that a tile keeps together.
    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.units, [=](auto i) {
            consume(cb.band, p.input.columns, [=](auto band) {
                constexpr std::uint32_t piece = 16 * element_bytes(p.input.dtype);
                const std::uint32_t head = (args.first_unit + i) / tiles_in(args.rows);
                const std::uint32_t top = (args.first_unit + i) % tiles_in(args.rows) * tile_side;
                for (std::uint32_t row = 0; row < smaller(args.rows - top, tile_side); ++row) {
                    const std::uint32_t to = args.first_row + top + row;
                    for (std::uint32_t col = 0; col < p.input.width; col += 16) {
                        const std::uint32_t tile = col / tile_side;
                        output.write(head * args.head_step + to / tile_side * p.output.columns + tile,
                                     band + tile * p.input.page_bytes + l1::face_row(row, col % tile_side) * piece,
                                     piece, l1::face_row(to % tile_side, col % tile_side) * piece);
                    }
                }
            });
        });
    }
};

}  // namespace llama
