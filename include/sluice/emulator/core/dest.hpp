// The tiles of DEST, in the forms in which they are kept.
#pragma once

#include <sluice/emulator/core/math/tile_math.hpp>

#include <algorithm>
#include <utility>

namespace sluice::detail::emu {

inline bool is_live(const Tensix& tensix, u32 slot) { return (tensix.live >> slot & 1U) != 0; }

inline bool has_form(const Tensix& tensix, u32 slot, Form form) {
    return is_live(tensix, slot) && tensix.forms[slot] == form;
}

inline bool is_line(const Tensix& tensix, u32 slot) {
    return has_form(tensix, slot, Form::column) || has_form(tensix, slot, Form::row);
}

/// Where to write a tile of DEST anew.
inline float* replace(Tensix& tensix, u32 slot, Form form = Form::floats) {
    tensix.live |= 1U << slot;
    tensix.forms[slot] = form;
    return tensix.dest[slot];
}

/// Makes what was written to `next` a tile of DEST.
inline float* adopt_next(Tensix& tensix, u32 slot) {
    std::swap(tensix.dest[slot], tensix.next);
    return replace(tensix, slot);
}

inline const std::byte* bytes_of(const float* values) { return reinterpret_cast<const std::byte*>(values); }

inline Source whole_floats(const float* values) { return {bytes_of(values), ~0U}; }

/// Where element `i` of a reduce's results lies in its tile.
constexpr std::size_t place_in_line(Form form, std::size_t i) {
    return form == Form::column ? place_in_tile(i, 0) : place_in_tile(0, i);
}

/// Writes the line in `slot` to a tile that holds `rest` elsewhere.
inline float* spread_line(const Tensix& tensix, u32 slot, float rest, float* to) {
    const float* line = tensix.dest[slot];
    const Form form = tensix.forms[slot];
    tile_math().fill(to, rest);
#pragma GCC unroll 32
    for (std::size_t i = 0; i < line_size; ++i) {
        to[place_in_line(form, i)] = line[i];
    }
    return to;
}

[[gnu::noinline]] inline float* widen_dest(Tensix& tensix, u32 slot) {
    if (has_form(tensix, slot, Form::bfloat16s)) {
        tile_math().widen({bytes_of(tensix.dest[slot]), 0}, tensix.next);
    } else if (has_form(tensix, slot, Form::borrowed)) {
        tile_math().widen(tensix.loans[slot], tensix.dest[slot]);
        return replace(tensix, slot);
    } else if (is_line(tensix, slot)) {
        spread_line(tensix, slot, tensix.dest[slot][line_size], tensix.next);
    } else {
        tile_math().fill(tensix.next, 0);
    }
    return adopt_next(tensix, slot);
}

/// A tile of DEST as floats. A release leaves zeros there.
inline float* dest_values(Tensix& tensix, u32 slot) {
    return has_form(tensix, slot, Form::floats) ? tensix.dest[slot] : widen_dest(tensix, slot);
}

/// A tile of DEST as an operand, which need not be widened first.
inline Source dest_source(Tensix& tensix, u32 slot) {
    if (has_form(tensix, slot, Form::borrowed)) {
        return tensix.loans[slot];
    }
    return has_form(tensix, slot, Form::bfloat16s) ? Source{bytes_of(tensix.dest[slot]), 0}
                                                   : whole_floats(dest_values(tensix, slot));
}

}  // namespace sluice::detail::emu
