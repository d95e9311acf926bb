// What the protocols share. Each is a way in which real kernels use their buffers, and comes in up to three variants.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace protocols {

SLUICE_USING_NAMES;

enum class Variant : std::uint32_t {
    right,
    faulty,    ///< With the slip that its comment names.
    unranged,  ///< Without its ranges.
};

struct Params {
    Variant variant = Variant::right;
    TensorMap map = TensorMap::in_dram(Layout::tile, 128);

    constexpr bool is_faulty() const { return variant == Variant::faulty; }
    constexpr ValueRange range(ValueRange declared) const {
        return variant == Variant::unranged ? ValueRange{} : declared;
    }
};

inline constexpr TileShape one = TileShape::single();

template <const Params& p, class Cb, class Args, class Page = std::uint32_t>
constexpr void read(Cb buffer, const Args& args, std::uint32_t pages = 1, const Page& first = 0) {
    read_pages(buffer, pages, TensorAccessor<p, &Params::map>(args.input), first);
}

template <const Params& p, class Cb, class Args>
constexpr void write(Cb buffer, const Args& args, std::uint32_t pages = 1) {
    write_pages(buffer, pages, TensorAccessor<p, &Params::map>(args.output), 0);
}

}  // namespace protocols
