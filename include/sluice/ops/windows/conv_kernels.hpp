// What the convolutions need beside the engine: their operands in its order, and the pointwise product.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/pass.hpp>

#include <cstdint>

namespace sluice::ops::windows {

/// A read that starts on a multiple of this, into a place that does too, is aligned on every chip.
inline constexpr std::uint32_t any_alignment = 64;

/// Turns weights from PyTorch's order, a run of `taps` for each channel, into a matrix with a row for each tap and a
/// column for each channel. It works in squares of 32, and what the weights do not cover becomes zero.
struct WeightKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    SLUICE_BUFFERS(squares, stage);
    SLUICE_ARGUMENTS(input, output, channels, taps, rows, first_square, squares);

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::tiles(2, p.input.dtype), Buffer::scratch(tile_side * any_alignment)};
    }

    template <const Params& p>
    struct Square {
        static constexpr std::uint32_t element = element_bytes(p.input.dtype);
        std::uint32_t top, left;

        explicit Square(std::uint32_t index)
            : top(index / tiles_in(p.output.width) * tile_side), left(index % tiles_in(p.output.width) * tile_side) {}

        /// How many of the 32 places from `first` on lie below `end`.
        static std::uint32_t within(std::uint32_t first, std::uint32_t end) {
            return least(most(end, first) - first, tile_side);
        }

        static std::uint32_t offset(std::uint32_t row, std::uint32_t col) {
            const bool tiled = p.output.layout == Layout::tile;
            return (tiled ? l1::face_row(row, col) * 16 + col % 16 : row * tile_side + col) * element;
        }
    };

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const auto stage = scratch_address(cb.stage);
        repeat(cb, args.squares, [=](auto i) {
            produce(cb.squares, 1, [=](auto to) {
                const Square<p> square(args.first_square + i);
                const std::uint32_t channels = square.within(square.left, args.channels);
                const std::uint32_t taps = channels == 0 ? 0 : square.within(square.top, args.taps);
                l1::start_zeroing(to, tile_bytes(p.input.dtype));
                for (std::uint32_t t = 0; t < taps; ++t) {
                    const std::uint32_t tap = square.top + t;
                    const std::uint32_t byte = tap % p.input.width * square.element;
                    const std::uint32_t shift = byte % any_alignment;
                    for (std::uint32_t c = 0; c < channels; ++c) {
                        input.read(((square.left + c) * args.taps + tap) / p.input.width, stage + c * any_alignment,
                                   shift + square.element, byte - shift);
                    }
                    l1::read_barrier();
                    copy_each<Square<p>::element>(
                        channels, [&](std::uint32_t c) { return stage + c * any_alignment + shift; },
                        [&](std::uint32_t c) { return to + square.offset(t, c); });
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.squares, [=](auto i) {
            consume(cb.squares, 1, [=](auto from) {
                if constexpr (p.output.layout == Layout::tile) {
                    output.write(args.first_square + i, from);
                } else {
                    const Square<p> square(args.first_square + i);
                    const std::uint32_t bytes = square.within(square.left, p.output.width) * square.element;
                    for (std::uint32_t t = 0; t < square.within(square.top, args.rows); ++t) {
                        output.write(square.top + t, from + square.offset(t, 0), bytes, square.left * square.element);
                    }
                }
            });
        });
    }
};

/// Repeats each channel of each stick, for a depthwise convolution with several filters to a channel.
struct RepeatKernels {
    struct Params {
        TensorMap input;
        TensorMap output;
    };

    /// A stick is written in pieces of this many elements.
    static constexpr std::uint32_t piece = 256;

    SLUICE_BUFFERS(source, repeated);
    SLUICE_ARGUMENTS(input, output, first_stick, sticks);

    static constexpr Buffers buffers(const Params& /*p*/) {
        return {Buffer::scratch(piece * 4 + any_alignment), Buffer::scratch(piece * 4)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const TensorAccessor<p, &Params::output> output(args.output);
        const auto source = scratch_address(cb.source);
        const auto repeated = scratch_address(cb.repeated);
        transfer(cb, [=] {
            constexpr std::uint32_t element = element_bytes(p.input.dtype);
            constexpr std::uint32_t times = p.output.width / p.input.width;
            const std::uint32_t end = args.first_stick + args.sticks;
            for (std::uint32_t stick = args.first_stick; stick < end; ++stick) {
                for (std::uint32_t first = 0; first < p.output.width; first += piece) {
                    const std::uint32_t count = least(p.output.width - first, piece);
                    const std::uint32_t start = first / times * element / any_alignment * any_alignment;
                    input.read_row(stick, source, ceil_div(first + count, times) * element - start, start);
                    l1::read_barrier();
                    copy_each<element>(
                        count, [&](std::uint32_t c) { return source + ((first + c) / times * element - start); },
                        [&](std::uint32_t c) { return repeated + c * element; });
                    output.write(stick, repeated, count * element, first * element);
                    l1::write_flush();
                }
            }
        });
    }
};

/// Multiplies sticks by a matrix of tiles. A unit of work is 32 sticks, a slice of their channels and a group of the
/// matrix's columns. Each slice has its own run of sticks in the output, and the engine adds those up.
struct PointwiseKernels {
    struct Params {
        TensorMap input;
        TensorMap weights;  ///< Padded with zeros to whole slices and groups.
        TensorMap bias;
        TensorMap output;
        std::uint32_t slice;  ///< In tiles.
        std::uint32_t group;
        Fidelity fidelity;

        constexpr bool has_bias() const { return bias.width != 0; }
        constexpr std::uint32_t slices() const { return ceil_div(tiles_in(input.width), slice); }
        constexpr std::uint32_t groups() const { return ceil_div(tiles_in(output.width), group); }
    };

    SLUICE_BUFFERS(in, tiled, weights, bias, tiled_bias, product, out);
    SLUICE_ARGUMENTS(input, weights, bias, output, sticks, first_unit, units);

    static constexpr ComputeConfig compute_config(const Params& p) { return {/*fp32_dest=*/true, false, p.fidelity}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.in = Buffer::row_major(p.slice, p.input.dtype);
        cb.tiled = Buffer::tiles(p.slice, p.input.dtype);
        cb.weights = Buffer::tiles(p.slice * p.group, p.weights.dtype);
        cb.bias = Buffer::row_major(p.has_bias() ? p.group : 0, p.bias.dtype);
        cb.tiled_bias = Buffer::tiles(cb.bias.pages, p.bias.dtype);
        cb.product = Buffer::tiles(p.group, DataType::float32);
        cb.out = Buffer::row_major(2 * p.group, p.output.dtype);
        return cb;
    }

    /// Units are numbered by group, then by slice, and then by their sticks.
    template <const Params& p, class Index>
    struct Unit {
        Index first_col, slice, first_stick;

        constexpr explicit Unit(const Index& index)
            : first_col(index % p.groups() * p.group),
              slice(index / p.groups() % p.slices()),
              first_stick(index / (p.groups() * p.slices()) * tile_side) {}
    };

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const TensorAccessor<p, &Params::weights> weights(args.weights);
        repeat(cb, args.units, [=](auto i) {
            const Unit<p, decltype(i)> unit(args.first_unit + i);
            read_sticks(cb.in, p.slice, input, unit.first_stick, args.sticks - unit.first_stick, unit.slice * p.slice);
            repeat(cb, p.slice, [=](auto k) {
                read_pages(cb.weights, p.group, weights,
                           (unit.slice * p.slice + k) * p.weights.columns + unit.first_col);
            });
            if constexpr (p.has_bias()) {
                read_sticks(cb.bias, p.group, TensorAccessor<p, &Params::bias>(args.bias), 0U, 1U, unit.first_col);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.units, [=] {
            tilize(cb.in, p.slice, cb.tiled);
            matmul(cb.tiled, cb.weights, cb.product, {1, p.slice, p.group});
            if constexpr (p.has_bias()) {
                tilize(cb.bias, p.group, cb.tiled_bias);
                add<ROW, Consumed, Consumed, OutputRowMajor<p.group>>(cb.product, cb.tiled_bias, cb.out,
                                                                      TileShape::row(p.group));
            } else {
                untilize<p.group>(cb.product, cb.out);
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.units, [=](auto i) {
            const Unit<p, decltype(i)> unit(args.first_unit + i);
            write_sticks(cb.out, p.group, output, unit.slice * args.sticks + unit.first_stick,
                         args.sticks - unit.first_stick, unit.first_col);
        });
    }
};

}  // namespace sluice::ops::windows
