// Fills the tiles that the engine combines: one for each tap, with a lane for each position of the block.
#pragma once

#include <sluice/ops/integers.hpp>
#include <sluice/ops/windows/linear.hpp>
#include <sluice/ops/windows/pass.hpp>

#include <cstdint>

namespace sluice::ops::windows {

/// The scratch memory of `Gather::per_channel`. The windows of two channels start at most one place apart, and
/// rounding can add one place on each side.
struct ChannelScratch {
    static constexpr std::uint32_t max_lane = 128;
    static constexpr std::uint32_t max_spread = 4;
    static constexpr std::uint32_t sample_stride = 64;

    static constexpr std::uint32_t samples = 0;
    static constexpr std::uint32_t firsts = samples + max_lane * sample_stride;
    static constexpr std::uint32_t sticks = firsts + 2 * max_lane * 4;
    static constexpr std::uint32_t bytes = sticks + max_spread * max_spread * max_lane * 4;
};

/// Starts to repeat the first `done` bytes at `address` until they fill `bytes`, in each of `count` pages.
inline void replicate(std::uint32_t address, std::uint32_t done, std::uint32_t bytes, std::uint32_t count = 1,
                      std::uint32_t page_bytes = 0) {
    for (; done < bytes; done *= 2) {
        l1::read_barrier();
        for (std::uint32_t page = address, i = 0; i < count; ++i, page += page_bytes) {
            l1::start_copy(page, page + done, least(done, bytes - done));
        }
    }
}

template <const PassParams& p>
class Gatherer {
public:
    static constexpr std::uint32_t element = element_bytes(p.input.dtype);
    static constexpr std::uint32_t tile = tile_bytes(p.input.dtype);

    /// The scratch memory starts with a tile of the value that changes no result, which stands for `no_tap`.
    static void make_neutral(std::uint32_t scratch) {
        if constexpr (constexpr std::uint32_t bits = p.neutral_bits(); bits != 0) {
            constexpr std::uint32_t stored = 64;
            fill_words(scratch, stored / 4, element == 2 ? bits | bits >> 16U : bits);
            replicate(scratch, stored, tile);
        } else {
            l1::start_zeroing(scratch, tile);
        }
    }

    Gatherer(const Work& work, std::uint32_t input, std::uint32_t samples, std::uint32_t scratch)
        : work_(work), input_(input), samples_(samples), neutral_(scratch), scratch_(scratch + tile) {}

    /// Starts to fill the tiles at `to` with the taps of one step. The last step may have tiles to spare.
    void step(std::uint32_t step, std::uint32_t to) const {
        const std::uint32_t first = step * p.step_taps;
        Taps taps{{}, {}, least(work_.y.taps * work_.x.taps - first, p.step_taps)};
        for (std::uint32_t t = 0, y = first / work_.x.taps, x = first - y * work_.x.taps; t < p.step_taps; ++t) {
            taps.y[t] = y;
            taps.x[t] = x;
            if (++x == work_.x.taps) {
                x = 0;
                ++y;
            }
            if (t >= taps.count) {
                l1::start_copy(neutral_, to + t * tile, tile);
            }
        }
        if constexpr (p.gather == Gather::direct) {
            read_taps(taps, to);
        } else if constexpr (p.gather == Gather::runs) {
            read_runs(taps, to);
        } else if constexpr (p.gather == Gather::patch) {
            const Patch patch(work_.y, work_.x, work_.blocking);
            if (step == 0) {
                read_patch(patch);
            }
            copy_taps(patch, taps, to);
        } else {
            if (step == 0 && (work_.is_first || work_.block.opens_plane)) {
                read_samples();
            }
            pick_taps(taps, to);
        }
    }

    /// Where the channels' windows start along one axis: at `first`, plus each channel's offset, below `spread`.
    struct Starts {
        volatile std::uint32_t* firsts;
        std::uint32_t first, spread;

        std::uint32_t offset(std::uint32_t channel) const {
            return spread == 1 ? 0 : least(firsts[channel] - first, spread - 1);
        }
    };

    /// PyTorch keeps the sample for the width first, so that is axis 0.
    Starts starts(const Axis& axis, std::uint32_t which, std::uint32_t output) const {
        if constexpr (p.gather != Gather::per_channel) {
            return {nullptr, axis.window(output).first, 1};
        }
        auto* const firsts =
            l1::pointer<std::uint32_t>(scratch_ + ChannelScratch::firsts) + which * ChannelScratch::max_lane;
        std::uint32_t lowest = no_tap;
        std::uint32_t highest = 0;
        for (std::uint32_t c = 0; c < work_.block.channels; ++c) {
            const std::uint32_t address = scratch_ + ChannelScratch::samples + c * ChannelScratch::sample_stride;
            const std::int32_t bits = l1::pointer<std::int32_t>(address)[which];
            constexpr std::int32_t one = 0x3f800000;
            const std::int32_t clamped = least(most(bits, 0), one);
            const std::uint32_t first = axis.fractional_first(output, __builtin_bit_cast(float, clamped));
            firsts[c] = first;
            lowest = least(lowest, first);
            highest = most(highest, first);
        }
        return {firsts, lowest, least(highest - lowest + 1, ChannelScratch::max_spread)};
    }

private:
    struct Taps {
        std::uint32_t y[p.step_taps], x[p.step_taps];
        std::uint32_t count;
    };

    std::uint32_t lane_bytes() const { return work_.blocking.lane * element; }

    /// The bound always holds. It tells the compiler that a stick takes one packet, which saves a loop in each read.
    std::uint32_t stick_bytes() const { return least(work_.block.channels * element, tile); }

    /// Starts to fetch the block's channels at `row` and `col`, which come from `Axis::source`.
    SLUICE_INLINE void fetch(std::uint32_t image, std::uint32_t row, std::uint32_t col, std::uint32_t to) const {
        const std::uint32_t bytes = stick_bytes();
        const std::uint32_t outside = most(row, col);
        if (outside < zero_tap) {
            input_.read_row((image * work_.y.size + row) * work_.x.size + col, to, bytes,
                            work_.block.channel * element);
        } else if (outside == no_tap) {
            l1::start_copy(neutral_, to, bytes);
        } else {
            l1::start_zeroing(to, bytes);
        }
    }

    /// Starts to fill `count` lanes from a row, which comes from `Axis::source`: with the stick at `place`, and those
    /// that follow it at the windows' stride.
    void fetch_run(std::uint32_t image, std::uint32_t row, std::uint32_t place, std::uint32_t count,
                   std::uint32_t to) const {
        const Axis& x = work_.x;
        while (count != 0) {
            std::uint32_t done = 1;
            if (const std::uint32_t col = place - x.padding; row < zero_tap && col < x.size) {
                done = steps_within(x.size - col, count);
                done = read_sticks((image * work_.y.size + row) * x.size + col, done, to);
            } else {
                fetch(image, row, x.source(place), to);
            }
            count -= done;
            place += done * x.stride;
            to += done * lane_bytes();
        }
    }

    /// How many of `count` sticks, a stride apart, lie within `room` sticks from the first. It seldom has to divide.
    SLUICE_INLINE std::uint32_t steps_within(std::uint32_t room, std::uint32_t count) const {
        return (count - 1) * work_.x.stride < room ? count : ceil_div(room, work_.x.stride);
    }

    /// Starts to read up to `count` sticks of the tensor, a stride apart, and tells how many. The reader spends most of
    /// its time here, so the loops use only local values, which can stay in registers.
    SLUICE_INLINE std::uint32_t read_sticks(std::uint32_t stick, std::uint32_t count, std::uint32_t to) const {
        const std::uint32_t stride = work_.x.stride;
        const std::uint32_t lane = lane_bytes();
        const std::uint32_t bytes = stick_bytes();
        const auto input = input_;
        std::uint32_t offset = work_.block.channel * element;
        if constexpr (!p.input.is_interleaved() && p.input.columns == 1) {
            // The sticks of one shard lie one after another, so the shard is looked up only once.
            count = steps_within(p.input.shard_rows - stick % p.input.shard_rows, count);
            for (const std::uint32_t end = to + count * lane; to != end; to += lane) {
                l1::start_read(input.noc_address(stick, offset), to, bytes);
                offset += stride * p.input.page_stride;
            }
        } else {
            for (const std::uint32_t end = to + count * lane; to != end; to += lane, stick += stride) {
                input.read_row(stick, to, bytes, offset);
            }
        }
        return count;
    }

    SLUICE_INLINE static Span window(const Axis& axis, std::uint32_t output) {
        if constexpr (p.combine == Combine::interpolation) {
            return Between(axis, output).span();
        } else {
            return axis.window(output);
        }
    }

    void read_taps(const Taps& taps, std::uint32_t to) const {
        const auto& [y, x, blocking, block, index, is_first] = work_;
        for (std::uint32_t row = block.row; row < block.row + block.rows; ++row) {
            const std::uint32_t image = row / y.outputs;
            const Span down = window(y, row - image * y.outputs);
            for (std::uint32_t col = 0; col < block.cols; ++col, to += lane_bytes()) {
                const Span across = window(x, block.col + col);
                for (std::uint32_t t = 0; t < taps.count; ++t) {
                    fetch(image, y.source(down, taps.y[t]), x.source(across, taps.x[t]), to + t * tile);
                }
            }
        }
    }

    void read_runs(const Taps& taps, std::uint32_t to) const {
        const auto& [y, x, blocking, block, index, is_first] = work_;
        for (std::uint32_t row = block.row; row < block.row + block.rows; ++row, to += block.cols * lane_bytes()) {
            const std::uint32_t image = row / y.outputs;
            const std::uint32_t top = (row - image * y.outputs) * y.stride;
            for (std::uint32_t t = 0; t < taps.count; ++t) {
                fetch_run(image, y.source(top + taps.y[t] * y.dilation), block.col * x.stride + taps.x[t] * x.dilation,
                          block.cols, to + t * tile);
            }
        }
    }

    void read_patch(const Patch& patch) const {
        const auto& [y, x, blocking, block, index, is_first] = work_;
        const std::uint32_t image = block.row / y.outputs;
        const std::uint32_t top = block.row % y.outputs * y.stride;
        const std::uint32_t kept = is_first || block.opens_strip ? 0 : most(y.reach(1), y.stride) - y.stride;
        const std::uint32_t left = block.col * x.stride;
        const std::uint32_t reach = x.reach(block.cols);
        for (std::uint32_t place = top + kept; place < top + y.reach(block.rows); ++place) {
            const std::uint32_t row = y.source(place);
            std::uint32_t to = scratch_ + patch.row_start(place) * lane_bytes();
            for (std::uint32_t phase = 0; phase < least(patch.phases, reach); ++phase) {
                fetch_run(image, row, left + phase, ceil_div(reach - phase, x.stride), to);
                to += patch.phase_sticks * lane_bytes();
            }
        }
        l1::read_barrier();
    }

    void copy_taps(const Patch& patch, const Taps& taps, std::uint32_t to) const {
        const auto& [y, x, blocking, block, index, is_first] = work_;
        const std::uint32_t top = block.row % y.outputs * y.stride;
        const std::uint32_t bytes = least(block.cols * lane_bytes(), tile);  // as in stick_bytes
        for (std::uint32_t t = 0; t < taps.count; ++t) {
            const std::uint32_t from = scratch_ + patch.in_row(taps.x[t] * x.dilation) * lane_bytes();
            for (std::uint32_t row = 0; row < block.rows; ++row) {
                const std::uint32_t place = top + row * y.stride + taps.y[t] * y.dilation;
                l1::start_copy(from + patch.row_start(place) * lane_bytes(), to + t * tile + row * bytes, bytes);
            }
        }
    }

    void read_samples() const {
        const std::uint32_t first = work_.block.row / work_.y.outputs * p.input.width + work_.block.channel;
        for (std::uint32_t c = 0; c < work_.block.channels; ++c) {
            samples_.read(first + c, scratch_ + ChannelScratch::samples + c * ChannelScratch::sample_stride);
        }
        l1::read_barrier();
    }

    void pick_taps(const Taps& taps, std::uint32_t to) const {
        const Block& block = work_.block;
        const std::uint32_t image = block.row / work_.y.outputs;
        for (std::uint32_t row = 0; row < block.rows; ++row) {
            const Starts down = starts(work_.y, 1, block.row % work_.y.outputs + row);
            for (std::uint32_t col = 0; col < block.cols; ++col, to += lane_bytes()) {
                const Starts across = starts(work_.x, 0, block.col + col);
                for (std::uint32_t t = 0; t < taps.count; ++t) {
                    pick(image, down, across, taps.y[t], taps.x[t], to + t * tile);
                }
            }
        }
    }

    /// Reads each stick in which some channel has this tap, and takes each channel from its own.
    void pick(std::uint32_t image, const Starts& down, const Starts& across, std::uint32_t tap_y, std::uint32_t tap_x,
              std::uint32_t to) const {
        const std::uint32_t count = down.spread * across.spread;
        const std::uint32_t sticks = count == 1 ? to : scratch_ + ChannelScratch::sticks;
        for (std::uint32_t i = 0; i < count; ++i) {
            fetch(image, down.first + i / across.spread + tap_y, across.first + i % across.spread + tap_x,
                  sticks + i * lane_bytes());
        }
        if (count != 1) {
            l1::read_barrier();
            copy_each<element>(
                work_.block.channels,
                [&](std::uint32_t c) {
                    return sticks + (down.offset(c) * across.spread + across.offset(c)) * lane_bytes() + c * element;
                },
                [&](std::uint32_t c) { return to + c * element; });
        }
    }

    Work work_;
    TensorAccessor<p, &PassParams::input> input_;
    TensorAccessor<p, &PassParams::samples> samples_;
    std::uint32_t neutral_, scratch_;
};

/// Starts to fill `count` tiles with the block's channels of as many rows of `tensor`, each row in all lanes of a tile.
template <class Tensor>
void spread_rows(const Work& work, const Tensor& tensor, std::uint32_t first, std::uint32_t count, std::uint32_t to) {
    constexpr std::uint32_t element = element_bytes(Tensor::map.dtype);
    constexpr std::uint32_t tile = tile_bytes(Tensor::map.dtype);
    for (std::uint32_t t = 0; t < count; ++t) {
        tensor.read(first + t, to + t * tile, work.block.channels * element, work.block.channel * element);
    }
    const std::uint32_t lane_bytes = work.blocking.lane * element;
    replicate(to, lane_bytes, work.blocking.rows * work.blocking.cols * lane_bytes, count, tile);
}

/// Fills each lane of a float32 tile with `bits(row)(col)` of its position. The tile still holds those of the block
/// before, and most of them stay.
template <class Bits>
void fill_lanes(const Work& work, std::uint32_t to, const Bits& bits) {
    const auto& [y, x, blocking, block, index, is_first] = work;
    if (is_first) {
        l1::start_zeroing(to, tile_bytes(DataType::float32));
        l1::read_barrier();
    }
    for (std::uint32_t row = block.row; row < block.row + block.rows; ++row) {
        const auto in_row = bits(row % y.outputs);
        for (std::uint32_t col = 0; col < block.cols; ++col, to += blocking.lane * 4) {
            if (const std::uint32_t word = in_row(block.col + col); *l1::pointer<std::uint32_t>(to) != word) {
                fill_words(to, blocking.lane, word);
            }
        }
    }
}

/// Each lane gets the count of its window's taps.
inline void write_counts(const Work& work, std::uint32_t to) {
    fill_lanes(work, to, [&](std::uint32_t row) {
        return [&, down = work.y.counted(row)](std::uint32_t col) {
            return __builtin_bit_cast(std::uint32_t, static_cast<float>(down * work.x.counted(col)));
        };
    });
}

/// Each lane of a tile for each tap gets that tap's share. One that will be cut to TF32 is rounded instead.
template <const PassParams& p>
void write_shares(const Work& work, std::uint32_t to) {
    for (std::uint32_t tap = 0; tap < p.step_taps; ++tap, to += tile_bytes(DataType::float32)) {
        fill_lanes(work, to, [&](std::uint32_t row) {
            return [&, down = Between(work.y, row).share(tap / work.x.taps)](std::uint32_t col) {
                const float share = down * Between(work.x, col).share(tap % work.x.taps);
                const auto bits = __builtin_bit_cast(std::uint32_t, share);
                return p.has_exact_buffers ? bits : (bits + 0x1000) & ~0x1fffU;
            };
        });
    }
}

}  // namespace sluice::ops::windows
