// Which sticks of the input feed each output position. Host and kernels share it.
//
// A stick is the channels of one position. A window is a rectangle of sticks, its taps, so each axis is on its own.
#pragma once

#include <sluice/kernel/format.hpp>
#include <sluice/ops/integers.hpp>

#include <cstdint>

namespace sluice::ops::windows {

/// The last two interpolate, and line up the first and the last positions' outer edges or their centres.
enum class Spacing : std::uint8_t { strided, adaptive, fractional, edges, centres };

/// What the padding holds. With `none` it takes no part, in a result or in a divisor.
enum class Border : std::uint8_t { none, zeros, reflect, replicate, circular };

// What a tap gives where it has no stick of the input. Both exceed every index, and the larger wins between two axes.
inline constexpr std::uint32_t zero_tap = 0xfffffffeU;
inline constexpr std::uint32_t no_tap = 0xffffffffU;

/// `a * b / divisor`, rounded down. The device has no instruction to divide 64 bits, so that is the last resort.
constexpr std::uint32_t scaled(std::uint32_t a, std::uint32_t b, std::uint32_t divisor, std::uint32_t round = 0) {
    const std::uint64_t product = std::uint64_t{a} * b + round;
    return product >> 32U == 0 ? static_cast<std::uint32_t>(product) / divisor
                               : static_cast<std::uint32_t>(product / divisor);
}

/// One window along one axis. Places count from the start of the padding.
struct Span {
    std::uint32_t first;
    std::uint32_t taps;
};

struct Axis {
    std::uint32_t size = 1;
    std::uint32_t outputs = 1;
    std::uint32_t taps = 1;    ///< Of the longest window.
    std::uint32_t stride = 1;  ///< For fractional and interpolating windows, the bits of a float32.
    std::uint32_t dilation = 1;
    std::uint32_t padding = 0;  ///< Before the input.
    Spacing spacing = Spacing::strided;
    Border border = Border::none;
    std::uint32_t padding_after = 0;

    /// How many places `windows` strided windows in a row cover.
    constexpr std::uint32_t reach(std::uint32_t windows) const {
        return (windows - 1) * stride + (taps - 1) * dilation + 1;
    }

    constexpr Span window(std::uint32_t output) const {
        if (spacing != Spacing::adaptive) {
            return {output * stride, taps};
        }
        const std::uint32_t first = scaled(output, size, outputs);
        return {first, scaled(output + 1, size, outputs, outputs - 1) - first};
    }

    /// Where a fractional window starts for a sample from 0 to 1. Each step rounds to float32, as PyTorch's does.
    std::uint32_t fractional_first(std::uint32_t output, float sample) const {
        const std::uint32_t last = size - taps;
        if (output + 1 == outputs) {
            return last;
        }
        if (stride == 0) {
            return output;
        }
        const auto step = __builtin_bit_cast(float, stride);
        const volatile float shifted = static_cast<float>(output) + sample;  // -ffast-math must not multiply it out
        return least(static_cast<std::uint32_t>(shifted * step) - static_cast<std::uint32_t>(sample * step), last);
    }

    /// The index of the input that a place stands for, or `zero_tap` or `no_tap`.
    constexpr std::uint32_t source(std::uint32_t place) const {
        if (place - padding < size) {
            return place - padding;
        }
        const bool before = place < padding;
        const std::uint32_t distance = before ? padding - place : place - padding - size + 1;
        switch (!before && distance > padding_after ? Border::none : border) {
            case Border::zeros: return zero_tap;
            case Border::reflect: return before ? distance : size - 1 - distance;
            case Border::replicate: return before ? 0 : size - 1;
            case Border::circular: return before ? size - distance : distance - 1;
            default: return no_tap;
        }
    }

    constexpr std::uint32_t source(Span window, std::uint32_t tap) const {
        return tap < window.taps ? source(window.first + tap * dilation) : no_tap;
    }

    /// How many taps of a window count in an average, which has no dilation.
    constexpr std::uint32_t counted(std::uint32_t output) const {
        if (spacing == Spacing::fractional) {
            return taps;
        }
        const Span span = window(output);
        const bool ignores = border == Border::none;
        return least(span.first + span.taps, padding + size + (ignores ? 0 : padding_after)) -
               most(span.first, ignores ? padding : 0);
    }

    /// The axis of a pass that leaves `length` places as they are.
    constexpr Axis unchanged(std::uint32_t length) const {
        return {length, length, 1, spacing == Spacing::fractional ? 0U : 1U, 1, 0, spacing, border};
    }
};

/// A rectangle of output positions, with a chunk of their channels. It fills at most one tile.
struct Block {
    std::uint32_t channel, channels;
    std::uint32_t row, rows;  ///< The rows of all images are numbered in one run.
    std::uint32_t col, cols;
    bool opens_plane;  ///< It is the first of its plane.
    bool opens_strip;  ///< There is no block above it in its plane.
};

/// How the output is cut into blocks. They are numbered down a strip, and then by strip, plane and chunk of channels.
struct Blocking {
    std::uint32_t lane;  ///< The elements of a tile that each position has.
    std::uint32_t rows, cols;
    std::uint32_t planes, plane_rows;  ///< A plane is one image, or all of them where a block may span several.
    std::uint32_t plane_cols;
    std::uint32_t channels;

    constexpr std::uint32_t per_chunk() const {
        return planes * ceil_div(plane_rows, rows) * ceil_div(plane_cols, cols);
    }
    constexpr std::uint32_t count() const { return ceil_div(channels, lane) * per_chunk(); }

    constexpr Block operator[](std::uint32_t index) const {
        const std::uint32_t down = ceil_div(plane_rows, rows);
        const std::uint32_t across = ceil_div(plane_cols, cols);
        const std::uint32_t strip = index / down;
        const std::uint32_t plane = strip / across;
        const std::uint32_t top = (index - strip * down) * rows;
        const std::uint32_t left = (strip - plane * across) * cols;
        const std::uint32_t channel = plane / planes * lane;
        return {channel,
                least(lane, channels - channel),
                plane % planes * plane_rows + top,
                least(rows, plane_rows - top),
                left,
                least(cols, plane_cols - left),
                top == 0 && left == 0,
                top == 0};
    }
};

/// The input under a block of strided windows, as it lies in L1. Its rows form a ring, so that the next block of the
/// strip keeps those that they share. Within a row, places that are a stride apart lie side by side, so that one copy
/// fetches a tap for a whole row of the block.
struct Patch {
    std::uint32_t rows;
    std::uint32_t phases, phase_sticks;

    constexpr Patch(const Axis& y, const Axis& x, const Blocking& blocking)
        : rows(y.reach(blocking.rows)),
          phases(least(x.stride, x.reach(blocking.cols))),
          phase_sticks(ceil_div(x.reach(blocking.cols), x.stride)) {}

    constexpr std::uint32_t row_start(std::uint32_t place) const { return place % rows * phases * phase_sticks; }
    constexpr std::uint32_t in_row(std::uint32_t offset) const {
        return offset % phases * phase_sticks + offset / phases;
    }
};

}  // namespace sluice::ops::windows
