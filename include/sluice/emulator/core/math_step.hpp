// One step of the matrix unit, and the poison that it hands on under the race check.
#pragma once

#include <sluice/emulator/core/unpack.hpp>

#include <algorithm>
#include <bit>

namespace sluice::detail::emu {

[[gnu::always_inline]] inline void plain_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    switch (mode.op) {
        case Op::add:
        case Op::sub:
        case Op::mul: elementwise_step(kernel, mode, operands, slot); break;
        case Op::sum:
        case Op::max: reduce_step(kernel, mode, operands, slot); break;
        case Op::matmul: matmul_step(kernel, operands, slot); break;
        default: copy_step(kernel, mode, operands, slot);
    }
}

inline bool is_poison(float value) { return (std::bit_cast<u32>(value) ^ poison_word) << 1U >> 17U == 0; }

/// Calls `spoil(row, column)` for each result into which poison goes. The unit takes a NaN for a large number, so a
/// factor of zero masks it.
template <class Spoil>
void for_each_spoiled(Mode mode, u32 b_row, const float* a, const float* b, const Spoil& spoil) {
    const auto spoils = [](float x, float y) { return (is_poison(x) && y != 0) || (is_poison(y) && x != 0); };
    for (std::size_t row = 0; row < 32; ++row) {
        for (std::size_t column = 0; column < 32; ++column) {
            const std::size_t place = place_in_tile(row, column);
            const bool is_along_row = mode.part == Part::column;
            if (mode.op == Op::matmul) {
                for (std::size_t k = 0; k < 32; ++k) {
                    if (spoils(a[place_in_tile(row, k)],
                               b[mode.flag ? place_in_tile(column, k) : place_in_tile(k, column)])) {
                        spoil(row, column);
                    }
                }
            } else if (mode.op == Op::sum || mode.op == Op::max) {
                const float factor = b[place / face_size * face_size + (is_along_row ? column : row) % face_width];
                const bool is_masked = mode.part == Part::scalar && b[3 * face_size + column % face_width] == 0;
                if (spoils(a[place], factor) && !is_masked) {
                    spoil(is_along_row ? row : 0, mode.part == Part::row ? column : 0);
                }
            } else {
                const float other = b[place_in_tile(mode.part == Part::whole || is_along_row ? row : b_row % 32,
                                                    mode.part == Part::whole || mode.part == Part::row ? column : 0)];
                if (mode.op == Op::mul ? spoils(a[place], other) : is_poison(a[place]) || is_poison(other)) {
                    spoil(row, column);
                }
            }
        }
    }
}

/// The unit makes no NaN, so poison is put back into each result that came from it.
[[gnu::noinline]] inline void tracing_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const bool had_poison = tensix.keeps_poison && is_live(tensix, slot);
    Tile copy;
    float* before = copy.data();
    if (had_poison) {
        std::copy_n(dest_values(tensix, slot), tile_size, before);
    }
    plain_step(kernel, mode, operands, slot);
    if (!tensix.keeps_poison) {
        return;
    }
    if (!had_poison) {
        tile_math().fill(before, 1);
    }
    const auto source = [&](bool is_dest, u32 cb, u32 tile, Tile& to) {
        if (!is_dest) {
            const Buffer& buffer = kernel.core->buffers[cb];
            widened(as_source(buffer.page(buffer.front.position + tile), buffer.format, true, to), to);
        }
        return is_dest ? before : to.data();
    };
    const float* a = source(mode.reuse == Reuse::a, operands.a, operands.a_tile, tensix.a);
    const float* b = source(mode.reuse == Reuse::b, operands.b, operands.b_tile, tensix.b);
    const auto has_poison = [](const float* tile) {
        return find_poison(bytes_of(tile), 4 * tile_size) < 4 * tile_size;
    };
    const auto spoil = [&](std::size_t row, std::size_t column) {
        dest_values(tensix, slot)[place_in_tile(row, column)] = std::bit_cast<float>(poison_word & bfloat16_bits);
    };
    if (has_poison(a) || has_poison(b)) {
        for_each_spoiled({mode.op, mode.part, mode.reuse, tensix.mode.flag}, operands.b_row, a, b, spoil);
    }
    const bool adds_to_dest = mode.reuse == Reuse::none && (mode.op > Op::sub || tensix.mode.flag);
    for (std::size_t i = 0; had_poison && adds_to_dest && i < tile_size; ++i) {
        if (is_poison(before[place_in_tile(i / 32, i % 32)])) {
            spoil(i / 32, i % 32);
        }
    }
}

inline void math(Kernel& kernel, Mode mode, const Operands& operands) {
    check_mode(kernel, mode);
    const u32 slot = math_slot(kernel, operands.dest);
    kernel.core->look_ahead();
    if (kernel.core->races != nullptr && mode.op >= Op::add) [[unlikely]] {
        return tracing_step(kernel, mode, operands, slot);
    }
    plain_step(kernel, mode, operands, slot);
}

}  // namespace sluice::detail::emu
