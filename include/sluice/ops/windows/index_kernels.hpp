// The kernels that tell where the maximum of each window lies. The reader gathers the taps as the engine does, and then
// compares them itself, since compute has no way to keep an index beside each element.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/windows/gather.hpp>
#include <sluice/ops/windows/pass.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::ops::windows {

struct IndexKernels : PassKernels {
    SLUICE_BUFFERS(out, taps, largest, scratch);

    static constexpr Buffers buffers(const Params& p) {
        return {Buffer::sticks(2, tile_bytes(DataType::int32)),
                Buffer::scratch(p.step_taps * tile_bytes(p.input.dtype)), Buffer::scratch(tile_bytes(DataType::int32)),
                Buffer::scratch(tile_bytes(p.input.dtype) + p.gather_bytes)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const auto taps = scratch_address(cb.taps);
        const auto largest = scratch_address(cb.largest);
        const auto scratch = scratch_address(cb.scratch);
        transfer(cb, [=] { Gatherer<p>::make_neutral(scratch); });
        repeat(cb, args.blocks, [=](auto i) {
            produce(cb.out, 1, [=](auto to) {
                const Work work = Work::at<p>(args, i);
                const Gatherer<p> gatherer(work, args.input, args.samples, scratch);
                fill_words(to, tile_elements, no_tap);
                fill_words(largest, tile_elements, 0 - infinity);
                for (std::uint32_t tap = 0; tap < work.y.taps * work.x.taps; ++tap) {
                    if (tap % p.step_taps == 0) {
                        gatherer.step(tap / p.step_taps, taps);
                        l1::read_barrier();
                    }
                    compare<p>(work, tap, taps + tap % p.step_taps * tile_bytes(p.input.dtype), largest, to);
                }
                place_winners(work, gatherer, to);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        write_blocks<p>(cb, args);
    }

private:
    static constexpr std::uint32_t infinity = 0x7f800000;

    /// As in PyTorch, the first of equal elements wins, and the last NaN.
    template <const Params& p>
    static void compare(const Work& work, std::uint32_t tap, std::uint32_t from, std::uint32_t largest_at,
                        std::uint32_t winners_at) {
        using Element = std::conditional_t<element_bytes(p.input.dtype) == 2, std::uint16_t, std::uint32_t>;
        volatile std::int32_t* const largest = l1::pointer<std::int32_t>(largest_at);
        for (std::uint32_t lane = 0; lane < work.block.rows * work.block.cols; ++lane) {
            for (std::uint32_t c = 0, i = lane * work.blocking.lane; c < work.block.channels; ++c, ++i) {
                const std::uint32_t bits = std::uint32_t{l1::pointer<Element>(from)[i]} << (32 - 8 * sizeof(Element));
                const auto magnitude = static_cast<std::int32_t>(bits & 0x7fffffffU);
                const bool is_nan = magnitude > std::int32_t{infinity};
                const std::int32_t value = bits >> 31U != 0 && !is_nan ? -magnitude : magnitude;
                if (is_nan || value > largest[i]) {
                    largest[i] = value;
                    l1::pointer<std::uint32_t>(winners_at)[i] = tap;
                }
            }
        }
    }

    /// Turns each winning tap into its place in the image. Where all are minus infinity, the first in the image wins.
    template <const Params& p>
    static void place_winners(const Work& work, const Gatherer<p>& gatherer, std::uint32_t to) {
        const auto& [y, x, blocking, block, index, is_first] = work;
        volatile std::uint32_t* lane = l1::pointer<std::uint32_t>(to);
        for (std::uint32_t row = block.row; row < block.row + block.rows; ++row) {
            const auto down = gatherer.starts(y, 1, row % y.outputs);
            for (std::uint32_t col = block.col; col < block.col + block.cols; ++col, lane += blocking.lane) {
                const auto across = gatherer.starts(x, 0, col);
                for (std::uint32_t c = 0; c < block.channels; ++c) {
                    const std::uint32_t tap = lane[c];
                    const auto place = [&](const Axis& axis, const auto& starts, std::uint32_t along) {
                        std::uint32_t at =
                            starts.first + starts.offset(c) + (tap == no_tap ? 0 : along * axis.dilation);
                        while (at < axis.padding) {
                            at += axis.dilation;
                        }
                        return at - axis.padding;
                    };
                    lane[c] = place(y, down, tap / x.taps) * x.size + place(x, across, tap % x.taps);
                }
                [[maybe_unused]] const std::uint32_t landed = lane[block.channels - 1];  // stores to L1 are posted
            }
        }
    }
};

}  // namespace sluice::ops::windows
