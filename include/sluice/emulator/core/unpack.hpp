// From CBs into DEST: the steps of the matrix unit and the vector unit.
#pragma once

#include <sluice/emulator/core/breach.hpp>
#include <sluice/emulator/core/dest.hpp>
#include <sluice/emulator/core/settings.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::detail::emu {

inline Precision precision_of(const Tensix& tensix) {
    return {tensix.config.fp32_dest, static_cast<u32>(tensix.config.fidelity) + 1};
}

/// Tells the race check what an unpacker reads or a packer writes.
inline void show_compute(Kernel& kernel, races::Act act, const std::byte* at, u64 bytes) {
    if (kernel.core->races != nullptr) [[unlikely]] {
        bool& keeps_poison = kernel.core->tensix.keeps_poison;
        keeps_poison =
            kernel.core->races->compute(kernel, act, at, static_cast<u32>(bytes), keeps_poison) || keeps_poison;
    }
}

/// The bytes from the front of `buffer`, which the kernel must have waited for.
[[gnu::always_inline]] inline const std::byte* front_bytes(Kernel& kernel, const Buffer& buffer, u64 offset,
                                                           u64 bytes) {
    const End& front = buffer.front;
    // A shard that nobody pushes is simply there.
    const bool given = buffer.spec->tensor && buffer.back.moved == 0;
    const u32 granted = given ? buffer.pages : (front.owner == &kernel ? front.granted : 0);
    if (offset + bytes > u64{granted} * buffer.page_bytes) {
        breach(kernel, Rule::use_without_wait, "page ", (offset + bytes - 1) / buffer.page_bytes, " of ", buffer,
               " is read with ", counted(granted, "page"), " waited for; waits count from the front and do not add up");
    }
    if (u64{front.position} * buffer.page_bytes + offset + bytes > buffer.bytes()) {
        fault_ring_end(kernel, buffer, front, ceil_div(offset + bytes, buffer.page_bytes), "a read");
    }
    if (buffer.had_unwritten) {
        check_written(kernel, buffer, u64{front.position} * buffer.page_bytes + offset, bytes);
    }
    show_compute(kernel, races::Act::unpack, buffer.page(front.position) + offset, bytes);
    return buffer.page(front.position) + offset;
}

inline void check_tile_pages(Kernel& kernel, const Buffer& buffer) {
    if (buffer.page_bytes < tile_bytes(buffer.format.dtype)) {
        fault(kernel, Rule::page_unit, buffer, " is used for tiles, but its pages have ", buffer.page_bytes,
              " bytes and a tile of ", format_name(stored(buffer.format)), " has ", tile_bytes(buffer.format.dtype));
    }
}

[[gnu::always_inline]] inline const std::byte* front_tile(Kernel& kernel, Port port, const Buffer& buffer, u32 tile) {
    check_format(kernel, port, buffer);
    check_tile_pages(kernel, buffer);
    return front_bytes(kernel, buffer, u64{tile} * buffer.page_bytes, tile_bytes(buffer.format.dtype));
}

inline bool skips_sources(Format format) {
    return format.route == Format::Route::float32_to_dest || !format_of(format.dtype).is_float;
}

/// A source register holds 19 bits, and only a bfloat16 when DEST does. Shared exponents are unpacked to `spare`.
inline Source as_source(const std::byte* tile, Format format, bool fp32_dest, Tile& spare) {
    switch (format.dtype) {
        case DataType::bfloat16: return {tile, 0};
        case DataType::float32: return {tile, skips_sources(format) ? ~0U : (fp32_dest ? tf32_bits : bfloat16_bits)};
        case DataType::uint32:
        case DataType::int32: return {tile, ~0U};
        case DataType::bfloat8_b:
        case DataType::bfloat4_b:
            tile_math().unpack_blocks(tile, format_of(format.dtype).bits, spare.data());
            return {bytes_of(spare.data()), ~0U};
        case DataType::uint16: break;  // check_format refuses it
    }
    __builtin_trap();
}

inline float* widened(Source source, Tile& to) {
    tile_math().widen(source, to.data());
    return to.data();
}

/// A tile on its way to a source register.
[[gnu::always_inline]] inline Source source_tile(Kernel& kernel, Port port, u32 cb, u32 tile, Tile& spare) {
    const Buffer& buffer = buffer_of(kernel, cb);
    if (skips_sources(buffer.format)) {
        fault(kernel, Rule::stale_format, buffer, " holds ", format_name(buffer.format),
              ", which cannot enter the matrix unit; only a copy, a tilize or an untilize reads it");
    }
    return as_source(front_tile(kernel, port, buffer, tile), buffer.format, kernel.core->tensix.config.fp32_dest,
                     spare);
}

inline float* unpack_source(Kernel& kernel, Port port, u32 cb, u32 tile, Tile& to) {
    return widened(source_tile(kernel, port, cb, tile, to), to);
}

inline bool loses_nans(const Tensix& tensix, Format format) {
    return tensix.config.fp32_dest && !tensix.keeps_nans && !skips_sources(format);
}

inline void unpack_to_dest(Kernel& kernel, const Buffer& buffer, const std::byte* from, float* to) {
    Tensix& tensix = kernel.core->tensix;
    if (skips_sources(buffer.format) && !tensix.config.fp32_dest) {
        fault(kernel, Rule::stale_format, buffer, " holds ", format_name(buffer.format),
              ", which needs a 32-bit DEST; set ComputeConfig::fp32_dest");
    }
    tile_math().widen(as_source(from, buffer.format, tensix.config.fp32_dest, tensix.a), to);
    if (loses_nans(tensix, buffer.format)) {
        tile_math().saturate_nans(to, poison_word);
    }
}

inline void transpose_tile(const float* from, float* to) {
    tile_math().transpose_faces(from, to);
    std::swap_ranges(to + face_size, to + 2 * face_size, to + 2 * face_size);
}

/// A broadcast may read only what the reduce before it filled.
inline void check_broadcast(Kernel& kernel, const Buffer& buffer, u32 tile, Part read) {
    if (buffer.parts.empty() || read == Part::whole || read == Part::scalar) {
        return;
    }
    const Part filled = buffer.parts[buffer.front.position + tile];
    if (filled != Part::whole && filled != read) {
        constexpr std::array parts{"", "column 0", "row 0", "one element"};
        constexpr std::array fixes{"", "COL", "ROW", "SCALAR"};
        const auto index = static_cast<std::size_t>(filled);
        breach(kernel, Rule::broadcast, "a ", fixes[static_cast<std::size_t>(read)], " broadcast reads ", buffer,
               ", where a reduce left only ", parts[index], " valid; use a ", fixes[index], " broadcast");
    }
}

/// DEST may put off its copy of a tile only if the emulator sees every change to the CB coming. That holds for one that
/// compute fills itself, and whose address no kernel knows: only a pack can write to it.
inline bool may_lend(const Kernel& kernel, const Buffer& buffer) {
    return buffer.back.owner == &kernel && !buffer.exposed && !buffer.spec->tensor;
}

/// Makes the copies that were put off, before `buffer` can change.
inline void end_loans(Tensix& tensix, Buffer& buffer) {
    for (u32 slot = 0; buffer.lent && slot < tensix.dest.size(); ++slot) {
        if (has_form(tensix, slot, Form::borrowed)) {
            widen_dest(tensix, slot);
        }
    }
    buffer.lent = false;
}

/// Calls `Ask` for an address in a CB, through which the kernel may then store.
template <u32 (*Ask)(Kernel&, u32)>
u32 expose(Kernel& kernel, u32 index) {
    Buffer& buffer = buffer_of(kernel, index);
    buffer.exposed = true;
    end_loans(kernel.core->tensix, buffer);
    return Ask(kernel, index);
}

inline void copy_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    float* dest = replace(tensix, slot);
    Buffer& buffer = buffer_of(kernel, operands.a);
    if (mode.part != Part::whole) {
        const float* from = unpack_source(kernel, Port::src_b, operands.a, operands.a_tile, tensix.b);
        check_broadcast(kernel, buffer, operands.a_tile, mode.part);
        for (std::size_t i = 0; i < tile_size; ++i) {
            dest[place_in_tile(i / 32, i % 32)] =
                from[place_in_tile(mode.part == Part::column ? i / 32 : 0, mode.part == Part::row ? i % 32 : 0)];
        }
        return;
    }
    const bool turned = mode.op == Op::transpose || tensix.mode.flag;
    const std::byte* from = front_tile(kernel, Port::src_a, buffer, operands.a_tile);
    if (turned) {
        unpack_to_dest(kernel, buffer, from, tensix.a.data());
        transpose_tile(tensix.a.data(), dest);
    } else if (buffer.format.dtype == DataType::bfloat16) {
        replace(tensix, slot, Form::bfloat16s);
        if (loses_nans(tensix, buffer.format) && !tensix.keeps_poison) {
            tile_math().move_bfloat16(from, reinterpret_cast<std::byte*>(dest));
        } else {
            tile_math().copy(from, tile_bytes(DataType::bfloat16), dest);
        }
    } else if (buffer.format.dtype == DataType::float32 && tensix.config.fp32_dest &&
               !loses_nans(tensix, buffer.format) && may_lend(kernel, buffer)) {
        replace(tensix, slot, Form::borrowed);
        tensix.loans[slot] = as_source(from, buffer.format, true, tensix.a);
        buffer.lent = true;
    } else {
        unpack_to_dest(kernel, buffer, from, dest);
    }
}

inline void elementwise_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const auto from_dest = [&] { return Source{bytes_of(dest_values(tensix, slot)), tf32_bits}; };
    const Source a =
        mode.reuse == Reuse::a ? from_dest() : source_tile(kernel, Port::src_a, operands.a, operands.a_tile, tensix.a);
    const Source b =
        mode.reuse == Reuse::b ? from_dest() : source_tile(kernel, Port::src_b, operands.b, operands.b_tile, tensix.b);
    if (mode.part != Part::whole) {
        check_broadcast(kernel, kernel.core->buffers[operands.b], operands.b_tile, mode.part);
    }
    const std::size_t first = mode.part == Part::row ? place_in_tile(operands.b_row % 32, 0) : 0;
    // A product always adds to DEST.
    const bool adds = mode.reuse == Reuse::none && is_live(tensix, slot) && (mode.op == Op::mul || tensix.mode.flag);
    const float* before = adds ? dest_values(tensix, slot) : nullptr;
    const bool reads_dest = adds || mode.reuse != Reuse::none;
    if (tile_math().quick_elementwise(mode.op, a, b.from(first), mode.part, before,
                                      reads_dest ? tensix.next : tensix.dest[slot], precision_of(tensix))) {
        reads_dest ? adopt_next(tensix, slot) : replace(tensix, slot);
    } else {
        tile_math().elementwise(mode.op, widened(a, tensix.a), widened(b, tensix.b) + first, mode.part,
                                replace(tensix, slot), adds, precision_of(tensix));
    }
}

inline void reduce_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const bool swapped = mode.op == Op::sum && mode.part == Part::column;
    const Source data = source_tile(kernel, swapped ? Port::src_b : Port::src_a, operands.a, operands.a_tile, tensix.a);
    if (const Buffer& held = buffer_of(kernel, operands.b); held.had_unwritten) {
        check_written(kernel, held, (u64{held.front.position} + operands.b_tile) * held.page_bytes, 1, Rule::scaler);
    }
    const Source scaler =
        source_tile(kernel, swapped ? Port::src_a : Port::src_b, operands.b, operands.b_tile, tensix.b);
    for (std::size_t face = 0; face < 4; ++face) {
        if ((std::bit_cast<u32>(scaler.at(face * face_size)) ^ poison_word) >> 16U == 0) {
            breach(kernel, Rule::scaler, "row 0 of face ", face, " of the scaler in ", kernel.core->buffers[operands.b],
                   " was never written; a scaler is zeros, with its value in row 0 of each face");
        }
    }
    tensix.reduced |= 1U << slot;
    const Form form = mode.part == Part::column ? Form::column : Form::row;
    const std::size_t results = mode.part == Part::scalar ? 1 : line_size;
    // A tile that holds only this reduce's results is kept as their line.
    float* whole = is_live(tensix, slot) && tensix.forms[slot] != form ? dest_values(tensix, slot) : nullptr;
    if (!is_live(tensix, slot)) {
        float* fresh = replace(tensix, slot, form);
        for (std::size_t i = 0; i < line_size + face_width; ++i) {
            fresh[i] = i < results ? start_of_reduce(mode.op) : 0;
        }
    }
    Line before;
    if (whole == nullptr) {
        std::memcpy(before.data(), tensix.dest[slot], sizeof before);
    }
    for (std::size_t i = 0; i < line_size && whole != nullptr; ++i) {
        before[i] = whole[place_in_line(form, i)];
    }
    Line line = before;
    if (results == 1 ||
        !tile_math().quick_reduce(mode.op, mode.part, data, scaler, line.data(), precision_of(tensix))) {
        const float* values = widened(data, tensix.a);
        if (mode.part == Part::column) {
            tile_math().transpose_faces(values, tensix.spare.data());
            values = tensix.spare.data();
        }
        line = before;
        tile_math().reduce(mode.op, mode.part, values, widened(scaler, tensix.b), line.data(), precision_of(tensix));
        std::copy(before.begin() + results, before.end(), line.begin() + results);
    }
    if (whole == nullptr) {
        std::memcpy(tensix.dest[slot], line.data(), sizeof line);
    }
    for (std::size_t i = 0; i < results && whole != nullptr; ++i) {
        whole[place_in_line(form, i)] = line[i];
    }
}

inline void matmul_step(Kernel& kernel, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const float* left = unpack_source(kernel, Port::src_b, operands.a, operands.a_tile, tensix.b);
    const float* right = unpack_source(kernel, Port::src_a, operands.b, operands.b_tile, tensix.a);
    if (tensix.mode.flag) {
        transpose_tile(right, tensix.spare.data());
        right = tensix.spare.data();
    }
    tile_math().matmul(left, right, dest_values(tensix, slot), precision_of(tensix));
}

inline float* dest_tile(Kernel& kernel, VectorInit which, u32 index) {
    check_vector_init(kernel, which);
    return dest_values(kernel.core->tensix, math_slot(kernel, index));
}

inline MaskedTile dest_operand(Kernel& kernel, VectorInit which, u32 index) {
    check_vector_init(kernel, which);
    Tensix& tensix = kernel.core->tensix;
    const u32 slot = math_slot(kernel, index);
    // A watched kernel gets no pointer into L1, or each of its loads there would be checked after the unpack has been.
    if (has_form(tensix, slot, Form::borrowed) && !kernel.is_watched) {
        return {reinterpret_cast<const float*>(tensix.loans[slot].tile), tensix.loans[slot].mask};
    }
    return {dest_values(tensix, slot), ~0U};
}

inline auto vector_math(VectorOp op) { return tile_math().vector[static_cast<std::size_t>(op)]; }

[[gnu::always_inline]] inline void vector_span(const Tensix& tensix, const VectorStep& step, Source a, Source b,
                                               float* out, std::size_t count) {
    vector_math(step.op)(a, b, step.scalar, out, count);
    if (!tensix.config.fp32_dest) {
        tile_math().narrow_to_bfloat16(out, count, step.truncate);
    }
}

/// The other faces of the result keep what they hold.
[[gnu::noinline]] inline void vector_faces(Tensix& tensix, const VectorStep& step, u32 first, u32 second, u32 result) {
    float* out = dest_values(tensix, result);
    const Source a = dest_source(tensix, first);
    const Source b = second != no_buffer ? dest_source(tensix, second) : Source{};
    for (std::size_t begin = 0; begin < tile_size; begin += face_size) {
        if ((step.faces >> (begin / face_size) & 1U) != 0) {
            vector_span(tensix, step, a.from(begin), b.tile != nullptr ? b.from(begin) : b, out + begin, face_size);
        }
    }
}

inline void vector_step(Kernel& kernel, VectorInit which, const VectorStep& step) {
    Tensix& tensix = kernel.core->tensix;
    check_vector_init(kernel, which);
    const u32 first = math_slot(kernel, step.a);
    const u32 result = math_slot(kernel, step.out);
    const u32 second = step.b != no_buffer ? math_slot(kernel, step.b) : no_buffer;
    if (step.faces != 0xf) {
        return vector_faces(tensix, step, first, second, result);
    }
    if (second == no_buffer && result == first && is_line(tensix, first)) {
        return vector_span(tensix, step, whole_floats(tensix.dest[first]), {}, tensix.dest[first],
                           line_size + face_width);
    }
    const Source a = dest_source(tensix, first);
    const Source b = second != no_buffer ? dest_source(tensix, second) : Source{};
    // Floats would overwrite the bfloat16s of an operand before those are read.
    const bool in_place = !has_form(tensix, result, Form::bfloat16s);
    vector_span(tensix, step, a, b, in_place ? tensix.dest[result] : tensix.next, tile_size);
    in_place ? replace(tensix, result) : adopt_next(tensix, result);
}

}  // namespace sluice::detail::emu
