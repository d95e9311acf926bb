// The three axes of a resize. A stick is the channels of one voxel, and a line the sticks along a width.
// Sizes and scales reach the kernels at run time, so that one compiled kernel serves them all.
#pragma once

#include <sluice/ops/integers.hpp>
#include <sluice/ops/resize/axis.hpp>

#include <cstdint>

namespace sluice::ops::resize {

struct Volume {
    Axis d, h, w;

    template <class Args>
    static constexpr Volume of(const Args& args) {
        return {{args.d_in, args.d_out, args.d_step},
                {args.h_in, args.h_out, args.h_step},
                {args.w_in, args.w_out, args.w_step}};
    }

    /// The first stick of a line.
    constexpr std::uint32_t input_line(std::uint32_t n, std::uint32_t z, std::uint32_t y) const {
        return ((n * d.inputs() + z) * h.inputs() + y) * w.inputs();
    }
    constexpr std::uint32_t output_line(std::uint32_t n, std::uint32_t z, std::uint32_t y) const {
        return ((n * d.outputs() + z) * h.outputs() + y) * w.outputs();
    }

    /// Calls `visit(first stick)` for each output line of a run along the depth and one along the height.
    template <class Visit>
    void for_output_lines(std::uint32_t n, std::uint32_t z_run, std::uint32_t y_run, const Visit& visit) const {
        const std::uint32_t back = d.start_of_run(z_run + 1);
        const std::uint32_t top = h.start_of_run(y_run);
        const std::uint32_t bottom = h.start_of_run(y_run + 1);
        for (std::uint32_t z = d.start_of_run(z_run); z < back; ++z) {
            for (std::uint32_t y = top; y < bottom; ++y) {
                visit(output_line(n, z, y));
            }
        }
    }
};

/// The part of a range of sticks that lies in one line. `done` sticks of the range come before it.
struct Segment {
    std::uint32_t n, z, y, x, length, done;
};

/// Cuts `count` sticks, from `first` on, into the lines of volumes of the given sizes.
template <class Visit>
void for_segments(std::uint32_t first, std::uint32_t count, std::uint32_t depth, std::uint32_t height,
                  std::uint32_t width, const Visit& visit) {
    for (std::uint32_t done = 0; done < count;) {
        const std::uint32_t line = (first + done) / width;
        const std::uint32_t x = (first + done) % width;
        const std::uint32_t length = least(width - x, count - done);
        visit(Segment{line / height / depth, line / height % depth, line % height, x, length, done});
        done += length;
    }
}

}  // namespace sluice::ops::resize
