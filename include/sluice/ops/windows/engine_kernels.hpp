// The kernels of every sliding-window op.
//
// The reader gathers one tile for each tap, with the channels of a block's positions side by side in lanes. Compute
// combines those tiles element by element, and the writer stores the lanes. Where an element lies in a tile then means
// nothing to compute, so nothing is tilized, and a tile is nearly full whatever the window and the channels.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/windows/gather.hpp>
#include <sluice/ops/windows/pass.hpp>

#include <cstdint>

namespace sluice::ops::windows {

struct EngineKernels {
    using Params = PassParams;

    SLUICE_BUFFERS(taps, start, weights, counts, out, scratch);
    SLUICE_ARGUMENTS(input, output, weights, bias, samples, first_block, blocks, steps, scale,  //
                     lane, block_rows, block_cols, planes, plane_rows, first_stick, image_sticks, spacing, border,
                     height, out_h, taps_h, stride_h, dilation_h, pad_h,  //
                     width, out_w, taps_w, stride_w, dilation_w, pad_w);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.taps = Buffer::tiles(2 * p.step_taps, p.input.dtype);
        // These three go round once for each block, so a page comes back with what the next block needs in it.
        cb.start = Buffer::tiles(1, p.has_bias() ? p.bias.dtype : p.input.dtype).recycled();
        cb.weights = Buffer::tiles(p.weight_steps * p.step_taps, p.weights.dtype).recycled();
        cb.counts = Buffer::tiles(p.divides ? 1 : 0, DataType::float32).recycled();
        cb.out = Buffer::tiles(2, p.output.dtype);
        cb.scratch = Buffer::scratch(tile_bytes(p.input.dtype) + p.gather_bytes);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto scratch = scratch_address(cb.scratch);
        transfer(cb, [=] { Gatherer<p>::make_neutral(scratch); });
        repeat(cb, args.blocks, [=](auto i) {
            produce(cb.start, 1, [=](auto to) {
                if constexpr (p.has_bias()) {
                    if (const Work work = Work::at<p>(args, i); work.opens_chunk()) {
                        spread_rows(work, TensorAccessor<p, &Params::bias>(args.bias), 0, 1, to);
                    }
                } else if (i == 0) {
                    l1::start_copy(scratch, to, tile_bytes(p.input.dtype));
                }
            });
            repeat(cb, args.steps, [=](auto step) {
                produce(cb.taps, p.step_taps, [=](auto to) {
                    Gatherer<p>(Work::at<p>(args, i), args.input, args.samples, scratch).step(step, to);
                });
                if constexpr (p.combine == Combine::weighted_sum) {
                    produce(cb.weights, p.step_taps, [=](auto to) {
                        const TensorAccessor<p, &Params::weights> weights(args.weights);
                        if (const Work work = Work::at<p>(args, i);
                            args.steps != p.weight_steps || work.opens_chunk()) {
                            spread_rows(work, weights, step * p.step_taps, p.step_taps, to);
                        }
                    });
                }
            });
            if constexpr (p.divides) {
                produce(cb.counts, 1, [=](auto to) { write_counts(Work::at<p>(args, i), to); });
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        const auto steps = args.steps;  // compute has too little stack for copies of all the arguments
        const auto scale = args.scale;
        repeat(cb, args.blocks, [=] {
            in_dest(cb.out, 1, [=](auto dest) {
                take(dest, 0, cb.start);
                repeat(cb, steps, [=] { repeat(cb, p.step_taps, [=] { fold_tap<p>(dest, cb); }); });
                if constexpr (p.divides) {
                    dest[0].mul(take(dest, 1, cb.counts).reciprocal());
                }
                if constexpr (p.combine == Combine::sum) {
                    raise(dest[0].mul(Number::from_bits(scale)), p.root);
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, args.blocks, [=](auto i) {
            consume(cb.out, 1, [=](auto from) {
                constexpr std::uint32_t element = element_bytes(p.output.dtype);
                const auto [y, x, blocking, block, index, is_first] = Work::at<p>(args, i);
                for (std::uint32_t row = block.row; row < block.row + block.rows; ++row) {
                    const std::uint32_t first =
                        args.first_stick + row / y.outputs * args.image_sticks + row % y.outputs * x.outputs;
                    for (std::uint32_t col = 0; col < block.cols; ++col, from += blocking.lane * element) {
                        output.write_row(first + block.col + col, from, block.channels * element,
                                         block.channel * element);
                    }
                }
            });
        });
    }

private:
    template <class Dest, class Cb>
    SLUICE_INLINE static constexpr auto take(Dest dest, std::uint32_t slot, Cb buffer) {
        wait(buffer, 1);
        const auto tile = dest.load(slot, buffer);
        pop(buffer, 1);
        return tile;
    }

    template <const Params& p, class Dest, class Cb>
    SLUICE_INLINE static constexpr void fold_tap(Dest dest, Cb cb) {
        const auto tap = take(dest, 1, cb.taps);
        if constexpr (p.combine == Combine::max) {
            dest[0].max(p.power == 1 ? tap : tap.abs());
        } else if constexpr (p.combine == Combine::sum) {
            dest[0].add(raise(tap, p.power));
        } else {
            dest[0].add(tap.mul(take(dest, 2, cb.weights)));
        }
    }

    template <class Tile>
    SLUICE_INLINE static constexpr Tile raise(Tile tile, float exponent) {
        if (exponent == 1) {
            return tile;
        }
        return exponent == 2 ? tile.square() : (exponent == 0.5F ? tile.sqrt() : tile.power(exponent));
    }
};

}  // namespace sluice::ops::windows
