// From DEST into CBs, and the tilize and untilize that go all the way from one CB to another.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/math_step.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace sluice::detail::emu {

/// The bytes from the back of `buffer`, which the kernel must have reserved.
[[gnu::always_inline]] inline std::byte* back_bytes(Kernel& kernel, Buffer& buffer, u64 offset, u64 bytes) {
    check_format(kernel, Port::pack, buffer);
    const End& back = buffer.back;
    const u32 granted =
        buffer.spec->tensor ? buffer.pages - buffer.level() : (back.owner == &kernel ? back.granted : 0);
    if (offset + bytes > u64{granted} * buffer.page_bytes) {
        breach(kernel, Rule::push_without_reserve, "page ", (offset + bytes - 1) / buffer.page_bytes, " of ", buffer,
               " is packed with ", counted(granted, "page"), " reserved; call cb_reserve_back first");
    }
    if (u64{back.position} * buffer.page_bytes + offset + bytes > buffer.bytes()) {
        fault_ring_end(kernel, buffer, back, ceil_div(offset + bytes, buffer.page_bytes), "a pack");
    }
    end_loans(kernel.core->tensix, buffer);
    note_written(buffer, u64{back.position} * buffer.page_bytes + offset, bytes);
    return buffer.page(back.position) + offset;
}

[[gnu::always_inline]] inline std::byte* back_tile(Kernel& kernel, Buffer& buffer, u32 tile) {
    const Tensix& tensix = kernel.core->tensix;
    if (tensix.untilize_width != 0) {
        breach(kernel, Rule::wrong_init,
               "a tile is packed while the packer still untilizes; call pack_untilize_uninit first");
    }
    check_tile_pages(kernel, buffer);
    std::byte* to = back_bytes(kernel, buffer, u64{tile} * buffer.page_bytes, tile_bytes(buffer.format.dtype));
    show_compute(kernel, races::Act::pack, to, tile_bytes(buffer.format.dtype));
    if (tensix.mask != Part::whole || !buffer.parts.empty()) {
        buffer.parts.resize(buffer.pages, Part::whole);
        buffer.parts[buffer.back.position + tile] = tensix.mask;
    }
    return to;
}

/// After `reduce_init` the packer writes zeros outside the reduce's result.
inline const float* masked(Kernel& kernel, const float* values, bool reduced) {
    Tensix& tensix = kernel.core->tensix;
    float* kept = tensix.spare.data();
    tile_math().fill(kept, 0);
    for (std::size_t i = 0; i < (tensix.mask == Part::scalar ? 1 : 32); ++i) {
        const std::size_t place = tensix.mask == Part::column ? place_in_tile(i, 0) : place_in_tile(0, i);
        kept[place] = values[place];
    }
    if (!reduced && !std::equal(kept, kept + tile_size, values, [](float a, float b) { return a == b || a != a; })) {
        breach(kernel, Rule::wrong_init, "the packer still masks for a reduce, and would drop part of this tile; ",
               "call reduce_uninit first");
    }
    return kept;
}

/// `setting` is a `ReluType` with a bfloat16 threshold above it.
inline const float* rectified(Tensix& tensix, const float* values) {
    const u32 type = tensix.relu & 3U;
    const auto threshold = std::bit_cast<float>(tensix.relu & 0xffff0000U);
    std::transform(values, values + tile_size, tensix.spare.data(), [&](float value) {
        const float kept = value <= (type == 2 ? threshold : 0) ? 0 : value;
        return type == 3 ? std::min(kept, threshold) : kept;
    });
    return tensix.spare.data();
}

inline bool packs_plainly(const Tensix& tensix) {
    return tensix.mask == Part::whole && tensix.relu == 0 && !tensix.accumulate && !tensix.keeps_poison;
}

/// The packer has made infinities of these NaNs.
[[gnu::noinline]] inline void restore_poison(const float* values, std::byte* to) {
    auto* halves = reinterpret_cast<std::uint16_t*>(to);
    for (std::size_t i = 0; i < tile_size; ++i) {
        halves[i] = is_poison(values[i]) ? static_cast<std::uint16_t>(poison_word) : halves[i];
    }
}

inline void pack_values(Kernel& kernel, const float* values, bool reduced, DataType dtype, std::byte* to) {
    Tensix& tensix = kernel.core->tensix;
    values = tensix.mask != Part::whole ? masked(kernel, values, reduced) : values;
    values = tensix.relu != 0 ? rectified(tensix, values) : values;
    if (tensix.accumulate) {
        const Format whole{dtype, dtype == DataType::float32 ? Format::Route::float32_to_dest : Format::Route::usual};
        widened(as_source(to, whole, true, tensix.b), tensix.b);
        tile_math().pack(values, dtype, to);
        widened(as_source(to, whole, true, tensix.spare), tensix.spare);
        vector_math(VectorOp::add)(whole_floats(tensix.b.data()), whole_floats(tensix.spare.data()), 0, tensix.b.data(),
                                   tile_size);
        values = tensix.b.data();
    }
    tile_math().pack(values, dtype, to);
    if (tensix.keeps_poison && dtype == DataType::bfloat16) {
        restore_poison(values, to);
    }
}

/// `tile` is `no_buffer` for the next one in order.
inline void pack(Kernel& kernel, u32 dest, u32 cb, u32 tile) {
    check_started(kernel);
    Tensix& tensix = kernel.core->tensix;
    const u32 slot = pack_slot(kernel, dest);
    Buffer& buffer = buffer_of(kernel, cb);
    kernel.core->look_ahead();
    std::byte* to = back_tile(kernel, buffer, tile == no_buffer ? buffer.packed++ : tile);
    if (has_form(tensix, slot, Form::bfloat16s) && buffer.format.dtype == DataType::bfloat16 && packs_plainly(tensix)) {
        tile_math().move_bfloat16(bytes_of(tensix.dest[slot]), to);
    } else if (tensix.mask == Part::column && has_form(tensix, slot, Form::column) && tensix.relu == 0 &&
               !tensix.accumulate && !tensix.keeps_poison) {
        tile_math().pack(spread_line(tensix, slot, 0, tensix.spare.data()), buffer.format.dtype, to);
    } else {
        pack_values(kernel, dest_values(tensix, slot), (tensix.reduced >> slot & 1U) != 0, buffer.format.dtype, to);
    }
}

inline std::size_t element_size(Kernel& kernel, const Buffer& buffer) {
    const DataType dtype = buffer.format.dtype;
    if (format_of(dtype).shares_exponent) {
        fault(kernel, Rule::layout, buffer, " holds ", name_of(dtype), ", which exists only as tiles and not as rows");
    }
    return element_bytes(dtype);
}

/// Rows that lie on a shard are as wide as the shard.
inline void check_row_bytes(Kernel& kernel, const Buffer& buffer, std::size_t bytes) {
    if (buffer.spec->tensor) {
        const TensorStorage& tensor = kernel.core->launch->tensor(*buffer.spec->tensor);
        if (tensor.spec().layout == Layout::row_major && tensor.stride() != bytes) {
            fault(kernel, Rule::page_unit, buffer, " is taken for rows of ", bytes,
                  " bytes, but those of the shard that it lies on have ", tensor.stride(),
                  "; give the block the shard's width");
        }
    }
}

inline void check_dest_is_free(Kernel& kernel, const char* call) {
    const Tensix& tensix = kernel.core->tensix;
    if (tensix.math_holds || tensix.committed != 0) {
        breach(kernel, Rule::dest_order, call, " takes DEST by itself; call it after tile_regs_release");
    }
}

/// Calls `move(place in the rows, place in the tile)`, in bytes, for each face row of a tile.
template <class Move>
void for_each_face_row(std::size_t stride, std::size_t size, const Move& move) {
    for (std::size_t row = 0; row < 2 * face_width; ++row) {
        move(row * stride, place_in_tile(row, 0) * size);
        move(row * stride + face_width * size, place_in_tile(row, face_width) * size);
    }
}

inline void copy_face_row(std::byte* to, const std::byte* from, std::size_t size) {
    size == 2 ? std::memcpy(to, from, face_width * 2) : std::memcpy(to, from, face_width * 4);
}

inline void tilize(Kernel& kernel, Op op, const Operands& operands, u32 width) {
    check_mode(kernel, {op});
    check_dest_is_free(kernel, "tilize_block");
    Tensix& tensix = kernel.core->tensix;
    if (width == 0) {
        fault(kernel, Rule::out_of_bounds, "a tilize of no tiles; leave the call out");
    }
    if (width != tensix.tilize_width) {
        breach(kernel, Rule::wrong_init, "a tilize of ", counted(width, "tile"), " follows an init for ",
               tensix.tilize_width);
    }
    Buffer& in = buffer_of(kernel, operands.a);
    Buffer& out = buffer_of(kernel, operands.b);
    check_format(kernel, Port::src_a, in);
    in.tilized = true;
    tensix.keeps_poison = false;
    const std::size_t size = element_size(kernel, in);
    const std::size_t stride = std::size_t{width} * 32 * size;
    check_row_bytes(kernel, in, stride);
    const std::size_t offset = operands.a_tile / width * 32 * stride + std::size_t{operands.a_tile % width} * 32 * size;
    // With a page for each row, the last block may have fewer than 32, and the rest of the tile is padding.
    const bool short_block = in.page_bytes == stride && in.bytes() >= in.front.position * stride + offset + 32 * stride;
    const std::byte* from = front_bytes(kernel, in, offset, short_block ? stride : 32 * stride);
    for (u32 tile = 0; tile < width; ++tile, from += 32 * size) {
        kernel.core->look_ahead();
        std::byte* to = back_tile(kernel, out, operands.b_tile + tile);
        if (in.format.dtype == DataType::bfloat16 && out.format.dtype == DataType::bfloat16 && packs_plainly(tensix)) {
            tile_math().tilize_bfloat16(from, stride, to);
            continue;
        }
        if (in.format.dtype == DataType::bfloat16 && out.format.dtype == DataType::float32 && packs_plainly(tensix) &&
            !loses_nans(tensix, in.format)) {
            tile_math().tilize_and_widen(from, stride, reinterpret_cast<float*>(to));
            continue;
        }
        auto* faces = reinterpret_cast<std::byte*>(tensix.spare.data());
        for_each_face_row(stride, size,
                          [&](std::size_t row, std::size_t face) { copy_face_row(faces + face, from + row, size); });
        if (op == Op::fast_tilize) {
            widened(as_source(faces, stored(in.format), tensix.config.fp32_dest, tensix.a), tensix.a);
        } else {
            unpack_to_dest(kernel, in, faces, tensix.a.data());
        }
        if (op == Op::fast_tilize && format_of(out.format.dtype).shares_exponent && kernel.core->memory->blackhole &&
            tensix.config.fp32_dest) {
            tile_math().pack_blocks(tensix.a.data(), format_of(out.format.dtype).bits, to, false);
        } else {
            pack_values(kernel, tensix.a.data(), false, out.format.dtype, to);
        }
    }
}

/// Untilizes tiles of the CB `in`, or of DEST if that is `no_buffer`.
inline void untilize(Kernel& kernel, u32 in, u32 cb, const UntilizeBlock& block) {
    check_started(kernel);
    Tensix& tensix = kernel.core->tensix;
    if (tensix.untilize_width != (block.width | block.full_width << 16U)) {
        breach(kernel, Rule::wrong_init, "the packer is not set up to untilize blocks of ", block.width, " in ",
               counted(block.full_width, "tile"), "; call pack_untilize_init with those widths first");
    }
    check_dest_index(kernel, block.width - 1);
    if (in != no_buffer) {
        check_mode(kernel, {Op::copy});
        check_dest_is_free(kernel, "pack_untilize_block");
        tensix.keeps_poison = false;
    }
    Buffer& out = buffer_of(kernel, cb);
    const std::size_t size = element_size(kernel, out);
    const std::size_t stride = std::size_t{block.full_width} * 32 * size;
    check_row_bytes(kernel, out, stride);
    const std::size_t left =
        std::size_t{block.index} * block.width * 32 * size + std::size_t{block.first_page} * out.page_bytes;
    const auto is_plain_bfloat16 = [&] { return out.format.dtype == DataType::bfloat16 && packs_plainly(tensix); };
    for (u32 row = 0; row < block.rows; ++row) {
        // Each row of tiles from a CB is packed afresh at the write pointer, as in tt-metal.
        const std::size_t top = in == no_buffer ? std::size_t{row} * 32 * stride : 0;
        std::byte* to = back_bytes(kernel, out, top + left, 31 * stride + std::size_t{block.width} * 32 * size);
        for (u32 tile = 0; tile < block.width; ++tile, to += 32 * size) {
            kernel.core->look_ahead();
            const float* values = tensix.a.data();
            bool reduced = false;
            if (in == no_buffer) {
                const u32 slot = pack_slot(kernel, block.first + row * block.width + tile);
                if (is_plain_bfloat16() && has_form(tensix, slot, Form::bfloat16s)) {
                    tile_math().untilize_bfloat16(bytes_of(tensix.dest[slot]), to, stride);
                    continue;
                }
                values = dest_values(tensix, slot);
                reduced = (tensix.reduced >> slot & 1U) != 0;
            } else {
                const Buffer& source = buffer_of(kernel, in);
                const std::byte* from = front_tile(kernel, Port::src_a, source, block.first + tile);
                if (is_plain_bfloat16() && source.format.dtype == DataType::bfloat16) {
                    tile_math().untilize_bfloat16(from, to, stride);
                    continue;
                }
                unpack_to_dest(kernel, source, from, tensix.a.data());
            }
            if (is_plain_bfloat16()) {
                tile_math().pack_bfloat16_rows(values, to, stride);
                continue;
            }
            auto* faces = reinterpret_cast<std::byte*>(tensix.packed.data());
            pack_values(kernel, values, reduced, out.format.dtype, faces);
            for_each_face_row(stride, size,
                              [&](std::size_t at, std::size_t face) { copy_face_row(to + at, faces + face, size); });
        }
        // A block is taken for whole rows, which it fills together with those beside it.
        show_compute(kernel, races::Act::pack, out.page(out.back.position) + top + left,
                     31 * stride + std::size_t{block.width} * 32 * size);
    }
}

}  // namespace sluice::detail::emu
