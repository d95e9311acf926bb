// One pass of the sliding-window engine, as its kernels see it.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/windows/geometry.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::ops::windows {

SLUICE_USING_NAMES;

inline constexpr std::uint32_t tile_elements = tile_side * tile_side;

enum class Gather : std::uint8_t {
    direct,       ///< Each tap is read from the tensor.
    runs,         ///< The same for strided windows, where a tap's sticks for a row of the block are evenly spaced.
    patch,        ///< The windows overlap, so the input is read once into a `Patch`, and taps are copied from there.
    per_channel,  ///< Each channel has fractional windows of its own.
};

/// What is done with the taps of a window. Each may first be raised to a power, and the result is then the root.
enum class Combine : std::uint8_t { max, sum, weighted_sum, interpolation };

/// What needs a kernel of its own. The geometry arrives at run time, so one kernel serves images of all sizes.
struct PassParams {
    TensorMap input;
    TensorMap output;
    TensorMap weights;  ///< A row for each tap, and rows of zeros up to the end of the last step.
    TensorMap bias;
    TensorMap samples;
    float power = 1;  ///< With `Combine::max`, any other than 1 takes magnitudes.
    float root = 1;
    std::uint32_t step_taps = 0;     ///< The taps that are fetched behind one barrier.
    std::uint32_t weight_steps = 0;  ///< If a window has just this many steps, its weights stay in L1.
    std::uint32_t gather_bytes = 0;
    Gather gather = Gather::direct;
    Combine combine = Combine::sum;
    bool divides = false;            ///< The windows count different numbers of taps, and each is divided by its own.
    bool is_exact = false;           ///< NaN spreads.
    bool has_exact_buffers = false;  ///< Float32 goes past the source registers.

    constexpr bool has_bias() const { return bias.width != 0; }

    /// The float32 that changes no result: minus infinity for a maximum of signed values, and otherwise zero.
    constexpr std::uint32_t neutral_bits() const { return combine == Combine::max && power == 1 ? 0xff800000U : 0; }
};

/// A core's run-time arguments in their structure, at one of its blocks.
struct Work {
    Axis y, x;
    Blocking blocking;
    Block block;
    std::uint32_t index;
    bool is_first;  ///< On this core, so nothing in L1 is of use yet.

    template <const PassParams& p, class Args>
    static Work at(const Args& args, std::uint32_t i) {
        const auto spacing = static_cast<Spacing>(std::uint32_t{args.spacing});
        const auto border = static_cast<Border>(std::uint32_t{args.border});
        const Axis y{args.height, args.out_h, args.taps_h, args.stride_h,  args.dilation_h,
                     args.pad_h,  spacing,    border,      args.pad_bottom};
        const Axis x{args.width, args.out_w, args.taps_w, args.stride_w, args.dilation_w,
                     args.pad_w, spacing,    border,      args.pad_right};
        const Blocking blocking{args.lane,       args.block_rows, args.block_cols, args.planes,
                                args.plane_rows, x.outputs,       p.input.width};
        const std::uint32_t index = args.first_block + i;
        return {y, x, blocking, blocking[index], index, i == 0};
    }

    bool opens_chunk() const { return is_first || index % blocking.per_chunk() == 0; }
};

/// What the kernels of all passes share.
struct PassKernels {
    using Params = PassParams;

    SLUICE_ARGUMENTS(input, output, weights, bias, samples, first_block, blocks, steps, scale,  //
                     lane, block_rows, block_cols, planes, plane_rows, first_stick, image_sticks, spacing, border,
                     height, out_h, taps_h, stride_h, dilation_h, pad_h, pad_bottom,  //
                     width, out_w, taps_w, stride_w, dilation_w, pad_w, pad_right);

    /// Stores the lanes of each page of `cb.out`.
    template <const Params& p, class Cb, class Args>
    static constexpr void write_blocks(Cb cb, Args args) {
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
};

/// Stores to L1 are posted. Reading the last one back keeps a transfer or a push from overtaking them.
inline void fill_words(std::uint32_t address, std::uint32_t count, std::uint32_t bits) {
    volatile std::uint32_t* const words = l1::pointer<std::uint32_t>(address);
    for (std::uint32_t i = 0; i < count; ++i) {
        words[i] = bits;
    }
    [[maybe_unused]] const std::uint32_t landed = words[count - 1];
}

/// Copies `count` elements of `Bytes` bytes by loads and stores: `from(i)` is the address of the one for `to(i)`.
template <std::uint32_t Bytes, class From, class To>
void copy_each(std::uint32_t count, const From& from, const To& to) {
    using Element = std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>;
    for (std::uint32_t i = 0; i < count; ++i) {
        *l1::pointer<Element>(to(i)) = Element{*l1::pointer<Element>(from(i))};
    }
    [[maybe_unused]] const Element landed = *l1::pointer<Element>(to(count - 1));
}

}  // namespace sluice::ops::windows
