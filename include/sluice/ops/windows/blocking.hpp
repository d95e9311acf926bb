// Chooses how a pass cuts its output into blocks, and how it gathers their taps.
#pragma once

#include <sluice/host/plan.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/gather.hpp>
#include <sluice/ops/windows/geometry.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace sluice::ops::windows {

/// The windows of a batch of images.
struct Geometry {
    std::uint32_t images = 1;
    Axis y, x;

    std::uint64_t taps() const { return std::uint64_t{y.taps} * x.taps; }
};

struct Schedule {
    Blocking blocking{};
    Gather gather = Gather::direct;
    std::uint32_t gather_bytes = 0;
};

/// Tries each width of lane and shape of block, and keeps the one that a rough count of cycles finds fastest.
class Scheduler {
public:
    Scheduler(const Plan& plan, const Geometry& geometry, const TensorSpec& input, std::uint32_t spare_l1)
        : geometry_(geometry),
          channels_(input.width()),
          element_(element_bytes(input.dtype)),
          cores_(plan.cores().size()),
          spare_l1_(std::min(spare_l1, largest_patch)) {
        // A lane starts on DRAM's alignment in tiles of either format.
        const std::uint32_t step = plan.chip().dram_alignment() / element_bytes(DataType::bfloat16);
        const bool fractional = geometry.y.spacing == Spacing::fractional;
        const std::uint32_t widest = fractional ? ChannelScratch::max_lane : tile_elements;
        for (std::uint32_t lane = std::min(round_up(channels_, step), widest); lane != 0; lane -= step) {
            for (std::uint32_t cols = std::min(tile_elements / lane, geometry.x.outputs); cols != 0; --cols) {
                for (std::uint32_t rows = tile_elements / lane / cols; rows != 0; rows /= 2) {
                    if (geometry.y.spacing == Spacing::strided) {
                        consider(Gather::runs, lane, rows, cols);
                        consider(Gather::patch, lane, rows, cols);
                    } else {
                        consider(fractional ? Gather::per_channel : Gather::direct, lane, rows, cols);
                    }
                }
            }
        }
    }

    const Schedule& best() const { return best_; }

private:
    // A patch's size is part of the kernel, so it takes few values.
    static constexpr std::uint32_t smallest_patch = 32 << 10;
    static constexpr std::uint32_t largest_patch = 128 << 10;

    // In cycles. DRAM is shared, so each core gets few bytes in a cycle.
    static constexpr double per_transfer = 40;
    static constexpr double per_block = 600;
    static constexpr double per_tile = 150;
    static constexpr double per_picked_element = 100;
    static constexpr double per_l1_byte = 1.0 / 32;
    static constexpr double per_dram_byte = 1.0 / 4;

    void consider(Gather gather, std::uint32_t lane, std::uint32_t rows, std::uint32_t cols) {
        const auto& [images, y, x] = geometry_;
        const std::uint32_t planes = gather == Gather::direct || gather == Gather::runs ? 1 : images;
        const std::uint32_t plane_rows = images / planes * y.outputs;
        Schedule schedule{{lane, std::min(rows, plane_rows), cols, planes, plane_rows, x.outputs, channels_}, gather};
        const Blocking& blocking = schedule.blocking;
        const std::uint32_t rounds = ceil_div(blocking.count(), cores_);
        const auto taps = static_cast<double>(geometry_.taps());
        const double bytes = std::min(lane, channels_) * element_;
        const double stick = per_transfer + bytes * per_dram_byte;
        const double lanes = blocking.rows * cols;

        double reading = taps * lanes * stick;
        if (gather == Gather::per_channel) {
            schedule.gather_bytes = ChannelScratch::bytes;
            reading += taps * lanes * bytes / element_ * per_picked_element;
        } else if (gather == Gather::patch) {
            const Patch patch(y, x, blocking);
            const double needed = 1.0 * patch.rows * patch.phases * patch.phase_sticks * lane * element_;
            schedule.gather_bytes = needed <= smallest_patch ? smallest_patch : largest_patch;
            if (needed > schedule.gather_bytes || schedule.gather_bytes > spare_l1_) {
                return;
            }
            // The first block of a strip, or of a core, reads the rows that the others keep.
            const double run = std::min(rounds, ceil_div(plane_rows, blocking.rows));
            const double kept = std::max(y.reach(1), y.stride) - y.stride;
            reading = (patch.rows - kept + kept / run) * x.reach(cols) * stick +
                      taps * blocking.rows * (per_transfer + cols * lane * element_ * per_l1_byte);
        }
        const double block = per_block + std::max({reading, taps * per_tile, lanes * stick});
        // The slowest core decides. A share of the total keeps more cores from being used for next to no gain.
        const double cost = block * (rounds + 0.25 * blocking.count() / cores_);
        if (cost < lowest_cost_) {
            lowest_cost_ = cost;
            best_ = schedule;
        }
    }

    Geometry geometry_;
    std::uint32_t channels_, element_, cores_, spare_l1_;
    Schedule best_;
    double lowest_cost_ = std::numeric_limits<double>::infinity();
};

}  // namespace sluice::ops::windows
