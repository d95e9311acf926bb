// Carries out the policies, for the inputs and the output of a compute helper.
#pragma once

#include <sluice/kernel/buffers/policy.hpp>
#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/port/target.hpp>
#include <sluice/kernel/problem.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>
#include <type_traits>

namespace sluice::detail {

/// Carries out an input policy over `total` tiles that are read in order, chunk by chunk. With no tiles it makes no
/// call, so the buffer need not exist.
template <class Policy, class Core, class Cb>
struct Input {
    Core core;
    Cb cb;
    std::uint32_t total;

    static constexpr When waits = Policy::waits;
    static constexpr When pops = Policy::pops;
    static constexpr When finest = Policy::finest;
    static constexpr bool pops_on_the_way = pops == When::per_tile || pops == When::per_chunk;
    static constexpr bool suits_run_time_row = waits == pops && waits != When::once;

    SLUICE_INLINE constexpr void begin() const {
        if (waits == When::once && total != 0) {
            core.wait(cb, total);
        }
    }

    SLUICE_INLINE constexpr void begin_chunk(std::uint32_t first, std::uint32_t size) const {
        if (waits == When::per_chunk && size != 0) {
            core.wait(cb, pops_on_the_way ? size : first + size);
        }
    }

    /// Where tile `i` of the chunk that starts at `first` lies in the buffer, after the pops so far.
    SLUICE_INLINE constexpr std::uint32_t begin_tile(std::uint32_t first, std::uint32_t i) const {
        const std::uint32_t index = pops == When::per_tile ? 0 : (pops_on_the_way ? i : first + i);
        if constexpr (waits == When::per_tile) {
            core.wait(cb, index + 1);
        }
        return index;
    }

    SLUICE_INLINE constexpr void end_tile() const {
        if constexpr (pops == When::per_tile) {
            core.pop(cb, 1);
        }
    }

    SLUICE_INLINE constexpr void end_chunk(std::uint32_t size) const {
        if (pops == When::per_chunk && size != 0) {
            core.pop(cb, size);
        }
    }

    SLUICE_INLINE constexpr void end() const {
        if (pops == When::once && total != 0) {
            core.pop(cb, total);
        }
    }

    /// Whether it pops before its last read, if the helper works in `one_chunk` or in several.
    SLUICE_INLINE constexpr bool pops_early(bool one_chunk) const {
        return pops == When::per_tile ? total > 1 : pops == When::per_chunk && !one_chunk;
    }
};

/// Carries out an output policy over `total` tiles. With no tiles it makes no call. The results take one of `Parts`
/// equal parts of DEST.
template <class Policy, std::uint32_t Parts, class Core, class Cb>
struct Output {
    Core core;
    Cb cb;
    std::uint32_t total;

    /// The tiles in a row of the output, or zero if any will do.
    static constexpr std::uint32_t row_width = 0;
    static constexpr bool suits_run_time_row = Policy::pushes != When::once;

    SLUICE_INLINE constexpr std::uint32_t chunk() const { return core.dest_tiles() / Parts; }

    SLUICE_INLINE constexpr void begin() const {
        if (total != 0) {
            core.pack_init(cb);
            if constexpr (Policy::pushes == When::once) {
                core.reserve(cb, total);
            }
        }
    }

    /// Calls `make(first, size)` for each chunk of a row of `cols` tiles. That ends in `pack_chunk`.
    template <class Cols, class Make>
    SLUICE_INLINE constexpr void row(const Cols& cols, const Make& make) const {
        core.chunks(cols, chunk(), make);
    }

    /// Packs the first `size` tiles of DEST, which are the output's from `first` on, and gives DEST back.
    SLUICE_INLINE constexpr void pack_chunk(std::uint32_t first, std::uint32_t size) const {
        core.hand_over();
        if constexpr (Policy::pushes == When::per_chunk) {
            core.reserve(cb, size);
        }
        core.loop(size, [&](std::uint32_t slot) SLUICE_INLINE {
            if constexpr (Policy::pushes == When::per_tile) {
                core.reserve(cb, 1);
                core.pack(slot, cb, 0);
                core.push(cb, 1);
            } else {
                core.pack(slot, cb, Policy::pushes == When::once ? first + slot : slot);
            }
        });
        core.release();
        if constexpr (Policy::pushes == When::per_chunk) {
            core.push(cb, size);
        }
    }

    SLUICE_INLINE constexpr void end() const {
        if (Policy::pushes == When::once && total != 0) {
            core.push(cb, total);
        }
    }
};

template <std::uint32_t Width, std::uint32_t Parts, class Core, class Cb>
struct Output<OutputRowMajor<Width>, Parts, Core, Cb> {
    Core core;
    Cb cb;
    std::uint32_t total;

    static constexpr std::uint32_t row_width = Width;
    static constexpr bool suits_run_time_row = false;

    SLUICE_INLINE constexpr std::uint32_t chunk() const { return largest_divisor(Width, core.dest_tiles() / Parts); }

    SLUICE_INLINE constexpr void begin() const {
        if (total != 0) {
            core.template pack_rows_init<Width, Parts>(cb);
        }
    }

    template <class Make>
    SLUICE_INLINE constexpr void row(std::uint32_t cols, const Make& make) const {
        core.refuse_if(cols % Width != 0, Problem::wrong_width, cb, cols, Width);
        core.loop(cols / Width, [&](std::uint32_t block) SLUICE_INLINE {
            core.reserve(cb, Width);
            core.chunks(Width, chunk(), [&](std::uint32_t first, std::uint32_t size) SLUICE_INLINE {
                make(block * Width + first, size);
            });
            core.push(cb, Width);
        });
    }

    /// This is refused, as `suits_run_time_row` says.
    template <class Cols, class Make>
    SLUICE_INLINE constexpr void row(const RunTimeRow<Cols>& /*row*/, const Make& /*make*/) const {}

    SLUICE_INLINE constexpr void pack_chunk(std::uint32_t first, std::uint32_t size) const {
        core.hand_over();
        core.template pack_rows<Width, Parts>(cb, first % Width / size);
        core.release();
    }

    SLUICE_INLINE constexpr void end() const {
        if (total != 0) {
            core.pack_rows_uninit(cb, Width);
        }
    }
};

template <class Policy, class = void>
inline constexpr bool is_input_policy = false;
template <class Policy>
inline constexpr bool is_input_policy<Policy, std::enable_if_t<Policy::is_input_policy>> = true;

template <class Policy, class = void>
inline constexpr bool is_output_policy = false;
template <class Policy>
inline constexpr bool is_output_policy<Policy, std::void_t<decltype(Policy::pushes)>> = true;
template <std::uint32_t Width>
inline constexpr bool is_output_policy<OutputRowMajor<Width>> = true;

/// Refuses an operand of `Shape` whose policy needs a width that is known at compile time.
template <class Shape, class Operand>
SLUICE_INLINE constexpr void check_width(const Operand& operand) {
    constexpr bool suits = !is_run_time_row<Shape> || Operand::suits_run_time_row;
    operand.core.template forbid<suits ? Problem::none : Problem::run_time_policy>(operand.cb);
}

// A type that is no policy is refused, and then replaced by one, so that no second error follows.

template <class Policy, class Core, class Cb>
SLUICE_INLINE constexpr auto input(Core core, Cb cb, std::uint32_t total) {
    core.template forbid<is_input_policy<Policy> ? Problem::none : Problem::input_policy>(cb);
    return Input<std::conditional_t<is_input_policy<Policy>, Policy, Consumed>, Core, Cb>{core, cb, total};
}

template <class Policy, std::uint32_t Parts = 1, class Core, class Cb>
SLUICE_INLINE constexpr auto output(Core core, Cb cb, std::uint32_t total) {
    core.template forbid<is_output_policy<Policy> ? Problem::none : Problem::output_policy>(cb);
    return Output<std::conditional_t<is_output_policy<Policy>, Policy, OutputPerTile>, Parts, Core, Cb>{core, cb,
                                                                                                        total};
}

}  // namespace sluice::detail
