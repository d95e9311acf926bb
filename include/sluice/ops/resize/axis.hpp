// Which input index feeds which output index, along one axis of a nearest-neighbour resize.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>

#include <cstdint>

namespace sluice::ops::resize {

/// Rounds a number under 2^56 to the 24 bits of a float32's mantissa: to nearest, ties to even.
constexpr std::uint64_t round_as_float(std::uint64_t value) {
    auto dropped = static_cast<std::uint32_t>(value >> 24U);
    if (dropped == 0) {
        return value;
    }
    dropped |= dropped >> 1U;
    dropped |= dropped >> 2U;
    dropped |= dropped >> 4U;
    dropped |= dropped >> 8U;
    dropped |= dropped >> 16U;
    const bool odd = (value & (std::uint64_t{dropped} + 1)) != 0;
    return (value + dropped / 2 + (odd ? 1 : 0)) & ~std::uint64_t{dropped};
}

/// PyTorch takes input `floorf(output * step)`. The cores have no FPU, so this does the same in integers.
///
/// A run is a range of outputs that one read serves: one output where the axis shrinks, and else all of one input's.
class Axis {
public:
    static constexpr std::uint32_t whole = 0;

    /// `step` is the bits of a float32, or `whole` if each input simply feeds `outputs / inputs` outputs.
    constexpr Axis(std::uint32_t inputs, std::uint32_t outputs, std::uint32_t step)
        : inputs_(inputs), outputs_(outputs), step_(step), copies_(step == whole ? outputs / inputs : 0) {}

    constexpr std::uint32_t inputs() const { return inputs_; }
    constexpr std::uint32_t outputs() const { return outputs_; }
    constexpr std::uint32_t step() const { return step_; }

    constexpr std::uint32_t input_of(std::uint32_t output) const {
        return step_ == whole ? output / copies_ : scaled(output);
    }

    constexpr std::uint32_t runs() const { return run_of(outputs_ - 1) + 1; }
    constexpr std::uint32_t run_of(std::uint32_t output) const { return shrinks() ? output : input_of(output); }
    constexpr std::uint32_t input_of_run(std::uint32_t run) const { return shrinks() ? scaled(run) : run; }

    /// A run ends where the next starts. That of `runs()` starts at `outputs()`.
    constexpr std::uint32_t start_of_run(std::uint32_t run) const {
        if (step_ == whole || shrinks()) {
            return shrinks() ? run : run * copies_;
        }
        std::uint32_t low = 0;
        for (std::uint32_t high = outputs_; low < high;) {
            const std::uint32_t middle = low + (high - low) / 2;
            if (scaled(middle) < run) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /// Calls `visit(run, start, end)` for the part of each run that lies in the outputs from `start` up to `stop`.
    template <class Visit>
    SLUICE_INLINE void for_runs(std::uint32_t start, std::uint32_t stop, const Visit& visit) const {
        for (std::uint32_t run = run_of(start); start < stop; ++run) {
            std::uint32_t end = start;
            if (step_ == whole || shrinks()) {
                end = least(start_of_run(run + 1), stop);
            } else {
                while (end < stop && scaled(end) == run) {
                    ++end;
                }
            }
            if (end != start) {
                visit(run, start, end);
            }
            start = end;
        }
    }

private:
    constexpr bool shrinks() const { return step_ >= 0x3f800000U; }  // 1.0

    /// The step lies between 2^-32 and 2^32, so nothing here overflows.
    [[gnu::noinline]] constexpr std::uint32_t scaled(std::uint32_t output) const {
        constexpr std::uint32_t no_fraction = 150;  // the exponent at which a mantissa's last bit is worth 1
        const std::uint32_t exponent = step_ >> 23U;
        const std::uint32_t mantissa = (step_ & 0x7fffffU) | 0x800000U;
        const auto index = static_cast<std::uint32_t>(round_as_float(output));
        const std::uint64_t product = round_as_float(std::uint64_t{index} * mantissa);
        const std::uint64_t input =
            exponent < no_fraction ? product >> (no_fraction - exponent) : product << (exponent - no_fraction);
        return static_cast<std::uint32_t>(least(input, inputs_ - 1));
    }

    std::uint32_t inputs_, outputs_, step_, copies_;
};

}  // namespace sluice::ops::resize
