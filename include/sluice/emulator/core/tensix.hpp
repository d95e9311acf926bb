// The state of a core's compute engine.
#pragma once

#include <sluice/emulator/core/abi.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/processor.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <vector>

namespace sluice::detail::emu {

/// A CB's format as the unpacker sees it. By default there is none.
struct Format {
    enum class Route : u8 { none, usual, float32_to_dest };

    DataType dtype{};
    Route route = Route::none;

    bool operator==(const Format&) const = default;
};

constexpr const char* format_name(Format format) {
    if (format.route == Format::Route::usual) {
        return name_of(format.dtype);
    }
    return format.route == Format::Route::none ? "no format" : "float32 unpacked to DEST";
}

/// The packer knows nothing of how a CB will be unpacked.
constexpr Format stored(Format format) { return {format.dtype, Format::Route::usual}; }

inline constexpr std::size_t face_width = 16;
inline constexpr std::size_t face_size = 256;
inline constexpr std::size_t tile_size = 1024;

/// Four faces of float32. Narrower registers hold values that are already cut to their width.
struct alignas(64) Tile {
    std::array<float, tile_size> values;

    float* data() { return values.data(); }
};

/// Where row `row` and column `column` of a tile are stored.
constexpr std::size_t place_in_tile(std::size_t row, std::size_t column) {
    return (row / face_width * 2 + column / face_width) * face_size + row % face_width * face_width +
           column % face_width;
}

/// A tile as a register takes it: bfloat16s, or floats of which it keeps the bits in `mask`.
struct Source {
    const std::byte* tile;
    u32 mask;  ///< Zero for bfloat16s.

    bool is_bfloat16() const { return mask == 0; }
    Source from(std::size_t element) const { return {tile + element * (is_bfloat16() ? 2 : 4), mask}; }

    float at(std::size_t element) const {
        std::uint16_t half = 0;
        u32 whole = 0;
        is_bfloat16() ? std::memcpy(&half, tile + 2 * element, 2) : std::memcpy(&whole, tile + 4 * element, 4);
        return std::bit_cast<float>(u32{half} << 16U | (whole & mask));
    }
};

/// All that inits and reconfigs set.
struct Settings {
    ComputeConfig config;
    bool started = false;
    std::array<Format, 3> formats{};  ///< By `Port`.
    Mode mode{};
    Site mode_site{};
    u32 tilize_width = 0;    ///< Not zero from a tilize's init to its uninit.
    u32 untilize_width = 0;  ///< The same for the packer: the block's width, and the full width above 16 bits.
    Part mask = Part::whole;
    bool accumulate = false;
    u32 relu = 0;
    bool keeps_nans = false;    ///< A copy to a float32 DEST is a plain move, and not the sum with zero of tt-metal.
    bool keeps_poison = false;  ///< DEST may hold some, which the race check is to follow.
    const char* constants = nullptr;  ///< The init whose constants the vector unit holds.

    // Math and pack hand sections of DEST to each other.
    bool math_holds = false;
    bool pack_holds = false;
    u32 committed = 0;  ///< Sections committed, less those released.
    u32 math_base = 0;
    u32 pack_base = 0;
    u32 live = 0;     ///< One bit for each tile of DEST that was written since its release.
    u32 reduced = 0;  ///< One bit for each that a reduce wrote.
};

/// The results of a reduce: a column or a row of its tile.
inline constexpr std::size_t line_size = 2 * face_width;
using Line = std::array<float, line_size>;

/// How a tile of DEST is kept. The short forms are widened to floats only if something needs that.
/// A column or a row is its `Line`, and then a face row of the one value that the rest of the tile has.
/// A borrowed tile has not been copied yet, and is read from its CB.
enum class Form : u8 { floats, bfloat16s, column, row, borrowed };

struct Tensix : Settings {
    Tensix() {
        next = store_[0].data();
        for (std::size_t i = 0; i < dest.size(); ++i) {
            dest[i] = store_[i + 1].data();
        }
    }
    Tensix(const Tensix&) = delete;
    Tensix& operator=(const Tensix&) = delete;
    ~Tensix() = default;

    std::vector<const char*> vector_inits;
    std::array<Form, 16> forms{};
    std::array<float*, 16> dest{};
    std::array<Source, 16> loans{};  ///< Where each borrowed tile lies.
    float* next = nullptr;           ///< A step that reads a tile of DEST may write here, and then swap the two.
    Tile a;
    Tile b;
    Tile spare;
    Tile packed;

private:
    std::array<Tile, 17> store_;
};

}  // namespace sluice::detail::emu
