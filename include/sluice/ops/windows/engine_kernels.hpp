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
#include <initializer_list>
#include <type_traits>

namespace sluice::ops::windows {

struct EngineKernels : PassKernels {
    SLUICE_BUFFERS(taps, bias, weights, counts, out, scratch);

    static constexpr ComputeConfig compute_config(const Params& /*p*/) { return {/*fp32_dest=*/true}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.taps = Buffer::tiles(2 * p.step_taps, p.input.dtype);
        // These three go round once for each block, so a page comes back with what the next block needs in it.
        cb.bias = Buffer::tiles(p.has_bias() ? 1 : 0, p.bias.dtype).recycled();
        cb.weights = Buffer::tiles(p.weight_steps * p.step_taps, p.weights.dtype).recycled();
        cb.counts = Buffer::tiles(p.divides ? 1 : 0, DataType::float32).recycled();
        if (p.has_exact_buffers) {
            for (Buffer* each : {&cb.taps, &cb.bias, &cb.weights, &cb.counts}) {
                *each = each->exact();
            }
        }
        cb.out = Buffer::tiles(2, p.output.dtype);
        cb.scratch = Buffer::scratch(tile_bytes(p.input.dtype) + p.gather_bytes);
        return cb;
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto scratch = scratch_address(cb.scratch);
        transfer(cb, [=] { Gatherer<p>::make_neutral(scratch); });
        repeat(cb, args.blocks, [=](auto i) {
            if constexpr (p.has_bias()) {
                produce(cb.bias, 1, [=](auto to) {
                    if (const Work work = Work::at<p>(args, i); work.opens_chunk()) {
                        spread_rows(work, TensorAccessor<p, &Params::bias>(args.bias), 0, 1, to);
                    }
                });
            }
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
                } else if constexpr (p.combine == Combine::interpolation) {
                    produce(cb.weights, p.step_taps, [=](auto to) { write_shares<p>(Work::at<p>(args, i), to); });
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
                if constexpr (p.has_bias()) {
                    take(dest, 0, cb.bias);
                } else {
                    dest[0].fill(Number::from_bits(p.neutral_bits()));
                }
                repeat(cb, steps, [=] {
                    wait(cb.taps, p.step_taps);
                    repeat(cb, p.step_taps, [=](auto tap) { fold_tap<p>(dest, cb, tap); });
                    pop(cb.taps, p.step_taps);
                });
                if constexpr (p.divides) {
                    dest[0].mul(take(dest, 1, cb.counts).reciprocal());
                }
                if constexpr (p.combine == Combine::sum) {
                    raise<p>(dest[0].mul(Number::from_bits(scale)), p.root);
                }
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_blocks<p>(cb, args);
    }

private:
    template <class Dest, class Cb>
    SLUICE_INLINE static constexpr auto take(Dest dest, std::uint32_t slot, Cb buffer) {
        wait(buffer, 1);
        const auto tile = dest.load(slot, buffer);
        pop(buffer, 1);
        return tile;
    }

    template <const Params& p, class Dest, class Cb, class Index>
    SLUICE_INLINE static constexpr void fold_tap(Dest dest, Cb cb, Index index) {
        // A bfloat16 NaN that arrives as minus infinity spoils a sum all the same, but would lose a maximum.
        const auto tap =
            p.is_exact && p.combine == Combine::max ? dest.load_exact(1, cb.taps, index) : dest.load(1, cb.taps, index);
        if constexpr (p.combine == Combine::max) {
            using Larger = std::conditional_t<p.is_exact, functions::MaxOrNan, functions::Max>;
            dest[0].apply(Larger{}, p.power == 1 ? tap : tap.abs());
        } else if constexpr (p.combine == Combine::sum) {
            dest[0].add(raise<p>(tap, p.power));
        } else {
            dest[0].add(tap.mul(take(dest, 2, cb.weights)));
        }
    }

    template <const Params& p, class Tile>
    SLUICE_INLINE static constexpr Tile raise(Tile tile, float exponent) {
        if (exponent == 1) {
            return tile;
        }
        using Root = std::conditional_t<p.is_exact, functions::ExactSqrt, functions::Sqrt>;
        return exponent == 2 ? tile.square() : (exponent == 0.5F ? tile.apply(Root{}) : tile.power(exponent));
    }
};

}  // namespace sluice::ops::windows
