// What the kernels of all row ops share: the arguments, the buffers at both ends, the reader and the writer.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/rows/params.hpp>

#include <cstdint>

namespace sluice::detail::rows {

SLUICE_USING_NAMES;

/// `Op` names its buffers, among them `in`, `tiled`, `scaler` and `out`, and gives the arithmetic of one pass twice:
/// `kept` for rows that stay in L1, and `streamed` for a row that it takes in `Op::reads` times.
template <class Op>
struct RowKernels {
    using Params = RowParams;

    // Rows count as the tensor's pages do: in sticks or in tiles. `number` is the op's own float32.
    SLUICE_ARGUMENTS(input, output, weight, bias, first_row, rows, passes, number);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr ReduceOp scaler_for(const Params& /*p*/) { return SUM; }

    /// `rewritten` is the format of what the op writes over a row that it holds in place.
    template <class Buffers>
    static constexpr Buffers ends(const Params& p, DataType rewritten) {
        const auto end = p.row_major() ? Buffer::row_major : Buffer::tiles;
        const Buffer arriving = end(p.depth * p.block().tiles(), p.input.dtype);
        Buffers cb;
        if (p.reader_fills_tiled()) {
            cb.tiled = arriving;
        } else {
            cb.in = arriving;
            cb.tiled = Buffer::tiles(p.held().tiles(), p.in_place() ? rewritten : p.input.dtype);
        }
        cb.scaler = Buffer::scaler();
        cb.out = end(p.depth * p.rows * p.output_cols(), p.output.dtype);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.passes, [=](auto pass) {
            repeat(cb, p.streams ? Op::reads - 1 : 0,
                   [=] { repeat(cb, p.blocks, [=](auto block) { read_block<p>(cb, args, pass, block); }); });
            repeat(cb, p.blocks, [=](auto block) {
                read_block<p>(cb, args, pass, block);
                if constexpr (p.streams) {
                    read_vectors<p>(cb, args, block);
                }
            });
            if constexpr (p.in_place()) {
                repeat(cb, p.blocks, [=](auto block) { read_vectors<p>(cb, args, block); });
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.passes, [=] {
            if constexpr (p.streams) {
                Op::template streamed<p>(cb, Number::from_bits(args.number));
            } else {
                Op::template kept<p>(cb, Number::from_bits(args.number));
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_scaler<Op::scaler_for(p), REDUCE_ROW>(cb.scaler, p.real());
        if constexpr (p.one_block()) {
            read_vectors<p>(cb, args, 0);
        }
        repeat(cb, args.passes, [=](auto pass) {
            repeat(cb, p.output_blocks(), [=](auto block) { write_block<p>(cb, args, pass, block); });
        });
    }

private:
    template <const Params& p, class Cb, class Args, class Index>
    static constexpr void read_block(Cb cb, Args args, Index pass, Index block) {
        const TensorAccessor<p, &Params::input> input(args.input);
        const auto done = pass * p.rows * (p.row_major() ? tile_side : 1);
        const auto first_row = args.first_row + done;
        const auto rows = args.rows - done;
        if constexpr (p.row_major()) {
            read_sticks(cb.in, p.block(), input, first_row, rows, block * p.cols);
        } else if constexpr (p.reader_fills_tiled()) {
            read_tiles(cb.tiled, p.block(), input, first_row, rows, block * p.cols);
        } else {
            read_tiles(cb.in, p.block(), input, first_row, rows, block * p.cols);
        }
    }

    template <const Params& p, class Cb, class Args, class Index>
    static constexpr void write_block(Cb cb, Args args, Index pass, Index block) {
        const TensorAccessor<p, &Params::output> output(args.output);
        const auto done = pass * p.rows * (p.row_major() ? tile_side : 1);
        const auto first_row = args.first_row + done;
        const auto rows = args.rows - done;
        if constexpr (p.row_major()) {
            repeat(cb, p.rows, [=](auto i) {
                write_sticks(cb.out, p.output_cols(), output, first_row + i * tile_side,
                             rows - smaller(rows, i * tile_side), block * p.cols);
            });
        } else {
            write_tiles(cb.out, TileShape::grid(p.rows, p.output_cols()), output, first_row, rows, block * p.cols);
        }
    }

    template <const Params& p, class Cb, class Args, class Index>
    static constexpr void read_vectors([[maybe_unused]] Cb cb, [[maybe_unused]] Args args,
                                       [[maybe_unused]] Index block) {
        if constexpr (p.has_weight()) {
            read_vector(cb.weight, p.cols, TensorAccessor<p, &Params::weight>(args.weight), block * p.cols);
        }
        if constexpr (p.has_bias()) {
            read_vector(cb.bias, p.cols, TensorAccessor<p, &Params::bias>(args.bias), block * p.cols);
        }
    }
};

}  // namespace sluice::detail::rows
