// From CBs into DEST: the steps of the matrix unit and the vector unit.
#pragma once

#include <sluice/emulator/math/tile_math.hpp>
#include <sluice/emulator/settings.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace sluice::detail::emu {

inline Precision precision_of(const Tensix& tensix) {
    return {tensix.config.fp32_dest, static_cast<u32>(tensix.config.fidelity) + 1};
}

/// The bytes from the front of `buffer`, which the kernel must have waited for.
inline const std::byte* front_bytes(Kernel& kernel, const Buffer& buffer, u64 offset, u64 bytes) {
    const End& front = buffer.front;
    // A shard that nobody pushes is simply there.
    const bool given = buffer.spec->tensor && buffer.back.moved == 0;
    const u32 granted = given ? buffer.pages : (front.owner == &kernel ? front.granted : 0);
    if (offset + bytes > u64{granted} * buffer.page_bytes) {
        fault(kernel, Rule::use_without_wait, "page ", (offset + bytes - 1) / buffer.page_bytes, " of ", buffer,
              " is read with ", counted(granted, "page"), " waited for; waits count from the front and do not add up");
    }
    if (u64{front.position} * buffer.page_bytes + offset + bytes > buffer.bytes()) {
        fault_ring_end(kernel, buffer, front, ceil_div(offset + bytes, buffer.page_bytes), "a read");
    }
    return buffer.page(front.position) + offset;
}

inline void check_tile_pages(Kernel& kernel, const Buffer& buffer) {
    if (buffer.page_bytes < bytes_of_tile(buffer.format)) {
        fault(kernel, Rule::page_unit, buffer, " is used for tiles, but its pages have ", buffer.page_bytes,
              " bytes and a tile of ", format_name(stored(buffer.format)), " has ", bytes_of_tile(buffer.format));
    }
}

inline const std::byte* front_tile(Kernel& kernel, Port port, const Buffer& buffer, u32 tile) {
    check_format(kernel, port, buffer);
    check_tile_pages(kernel, buffer);
    return front_bytes(kernel, buffer, u64{tile} * buffer.page_bytes, bytes_of_tile(buffer.format));
}

inline bool skips_sources(Format format) { return format == Format::float32_to_dest || format == Format::uint32; }

/// A tile on its way to a source register.
inline const std::byte* source_tile(Kernel& kernel, Port port, const Buffer& buffer, u32 tile) {
    if (skips_sources(buffer.format)) {
        fault(kernel, Rule::stale_format, buffer, " holds ", format_name(buffer.format),
              ", which cannot enter the matrix unit; only a copy, a tilize or an untilize reads it");
    }
    return front_tile(kernel, port, buffer, tile);
}

inline float* unpack_source(Kernel& kernel, Port port, u32 cb, u32 tile, Tile& to) {
    const Buffer& buffer = buffer_of(kernel, cb);
    tile_math().unpack(source_tile(kernel, port, buffer, tile), buffer.format, kernel.core->tensix.config.fp32_dest,
                       to.data());
    return to.data();
}

inline void unpack_to_dest(Kernel& kernel, const Buffer& buffer, const std::byte* from, float* to) {
    const bool fp32_dest = kernel.core->tensix.config.fp32_dest;
    if (skips_sources(buffer.format) && !fp32_dest) {
        fault(kernel, Rule::stale_format, buffer, " holds ", format_name(buffer.format),
              ", which needs a 32-bit DEST; set ComputeConfig::fp32_dest");
    }
    tile_math().unpack(from, buffer.format, fp32_dest, to);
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
        fault(kernel, Rule::broadcast, "a ", fixes[static_cast<std::size_t>(read)], " broadcast reads ", buffer,
              ", where a reduce left only ", parts[index], " valid; use a ", fixes[index], " broadcast");
    }
}

inline void copy_step(Kernel& kernel, Mode mode, const Operands& operands, float* dest) {
    Tensix& tensix = kernel.core->tensix;
    const Buffer& buffer = buffer_of(kernel, operands.a);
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
    unpack_to_dest(kernel, buffer, front_tile(kernel, Port::src_a, buffer, operands.a_tile),
                   turned ? tensix.a.data() : dest);
    if (turned) {
        transpose_tile(tensix.a.data(), dest);
    }
}

inline void elementwise_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const auto source = [&](Reuse from_dest, Port port, u32 cb, u32 tile, Tile& to) -> const float* {
        if (mode.reuse != from_dest) {
            return unpack_source(kernel, port, cb, tile, to);
        }
        tile_math().unpack(reinterpret_cast<const std::byte*>(dest_values(tensix, slot)), Format::float32, true,
                           to.data());
        tensix.live &= ~(1U << slot);
        return to.data();
    };
    const float* a = source(Reuse::a, Port::src_a, operands.a, operands.a_tile, tensix.a);
    const float* b = source(Reuse::b, Port::src_b, operands.b, operands.b_tile, tensix.b);
    if (mode.part != Part::whole) {
        check_broadcast(kernel, kernel.core->buffers[operands.b], operands.b_tile, mode.part);
        b += mode.part == Part::row ? place_in_tile(operands.b_row % 32, 0) : 0;
    }
    // A product always adds to DEST.
    const bool live = make_live(tensix, slot) && (mode.op == Op::mul || tensix.mode.flag);
    tile_math().elementwise(mode.op, a, b, mode.part, tensix.dest[slot].data(), live, precision_of(tensix));
}

inline void reduce_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const bool swapped = mode.op == Op::sum && mode.part == Part::column;
    const float* data =
        unpack_source(kernel, swapped ? Port::src_b : Port::src_a, operands.a, operands.a_tile, tensix.a);
    const float* scaler =
        unpack_source(kernel, swapped ? Port::src_a : Port::src_b, operands.b, operands.b_tile, tensix.b);
    for (std::size_t face = 0; face < 4; ++face) {
        if ((std::bit_cast<u32>(scaler[face * face_size]) ^ poison_word) >> 16U == 0) {
            fault(kernel, Rule::scaler, "row 0 of face ", face, " of the scaler in ", kernel.core->buffers[operands.b],
                  " was never written; a scaler is zeros, with its value in row 0 of each face");
        }
    }
    if (mode.part == Part::column) {
        tile_math().transpose_faces(data, tensix.spare.data());
        data = tensix.spare.data();
    }
    tensix.reduced |= 1U << slot;
    tile_math().reduce(mode.op, mode.part, data, scaler, tensix.dest[slot].data(), make_live(tensix, slot),
                       precision_of(tensix));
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

inline void math(Kernel& kernel, Mode mode, const Operands& operands) {
    check_mode(kernel, mode);
    Tensix& tensix = kernel.core->tensix;
    const u32 slot = math_slot(kernel, operands.dest);
    switch (mode.op) {
        case Op::add:
        case Op::sub:
        case Op::mul: elementwise_step(kernel, mode, operands, slot); break;
        case Op::sum:
        case Op::max: reduce_step(kernel, mode, operands, slot); break;
        case Op::matmul: matmul_step(kernel, operands, slot); break;
        default: make_live(tensix, slot); copy_step(kernel, mode, operands, tensix.dest[slot].data());
    }
}

inline float* dest_tile(Kernel& kernel, VectorInit which, u32 index) {
    check_vector_init(kernel, which);
    return dest_values(kernel.core->tensix, math_slot(kernel, index));
}

inline void vector_step(Kernel& kernel, VectorInit which, const VectorStep& step) {
    Tensix& tensix = kernel.core->tensix;
    const float* a = dest_tile(kernel, which, step.a);
    const float* b = step.b == no_buffer ? nullptr : dest_values(tensix, math_slot(kernel, step.b));
    tile_math().vector(step, a, b, dest_values(tensix, math_slot(kernel, step.out)), tensix.config.fp32_dest);
}

}  // namespace sluice::detail::emu
