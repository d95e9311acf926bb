// One step of the matrix unit, and the poison that it hands on under the race check.
#pragma once

#include <sluice/emulator/core/unpack.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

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

/// The unit takes a NaN for a large number, so a factor of zero masks it.
inline bool spoils_product(float a, float b) { return (is_poison(a) && b != 0) || (is_poison(b) && a != 0); }

inline constexpr float poison_value = std::bit_cast<float>(poison_word & bfloat16_bits);

inline void spoil_elements(Mode mode, u32 b_row, const float* a, const float* b, float* dest) {
    const bool has_rows = mode.part == Part::whole || mode.part == Part::column;
    const bool has_columns = mode.part == Part::whole || mode.part == Part::row;
    for (std::size_t half_row = 0; half_row < 64; ++half_row) {
        const std::size_t column = half_row % 2 * face_width;
        const std::size_t at = place_in_tile(half_row / 2, column);
        const float* from = b + place_in_tile(has_rows ? half_row / 2 : b_row % 32, has_columns ? column : 0);
        std::array<float, face_width> others;
        has_columns ? void(std::copy_n(from, face_width, others.begin())) : others.fill(*from);
        for (std::size_t i = 0; i < face_width && mode.op == Op::mul; ++i) {
            dest[at + i] = spoils_product(a[at + i], others[i]) ? poison_value : dest[at + i];
        }
        for (std::size_t i = 0; i < face_width && mode.op != Op::mul; ++i) {
            dest[at + i] = is_poison(a[at + i]) || is_poison(others[i]) ? poison_value : dest[at + i];
        }
    }
}

inline void spoil_reduce(Part part, const float* a, const float* scaler, float* dest) {
    for (std::size_t at = 0; at < tile_size; at += face_width) {
        const std::size_t face = at / face_size;
        const std::size_t row = face / 2 * face_width + at % face_size / face_width;
        if (find_poison(bytes_of(a + at), 4 * face_width) == 4 * face_width) {
            continue;
        }
        for (std::size_t i = 0; i < face_width; ++i) {
            const float factor = scaler[face * face_size + (part == Part::column ? i : row % face_width)];
            if (spoils_product(a[at + i], factor) && (part != Part::scalar || scaler[3 * face_size + i] != 0)) {
                dest[place_in_tile(part == Part::column ? row : 0, part == Part::row ? face % 2 * face_width + i : 0)] =
                    poison_value;
            }
        }
    }
}

inline void spoil_matmul(bool transposes, const float* a, const float* b, float* dest) {
    for (std::size_t row = 0; row < 32; ++row) {
        for (std::size_t k = 0; k < 32; ++k) {
            for (std::size_t column = 0; column < 32; ++column) {
                if (spoils_product(a[place_in_tile(row, k)],
                                   b[transposes ? place_in_tile(column, k) : place_in_tile(k, column)])) {
                    dest[place_in_tile(row, column)] = poison_value;
                }
            }
        }
    }
}

/// The unit makes no NaN, so poison is put back into each result that came from it.
[[gnu::noinline]] inline void tracing_step(Kernel& kernel, Mode mode, const Operands& operands, u32 slot) {
    Tensix& tensix = kernel.core->tensix;
    const bool adds_to_dest = mode.reuse == Reuse::none && (mode.op > Op::sub || tensix.mode.flag);
    const bool had_poison = std::exchange(tensix.keeps_poison, false);
    const bool takes_poison = had_poison && is_live(tensix, slot) && (adds_to_dest || mode.reuse != Reuse::none);
    Tile copy;
    float* before = copy.data();
    if (takes_poison) {
        std::copy_n(dest_values(tensix, slot), tile_size, before);
    }
    plain_step(kernel, mode, operands, slot);
    const bool reads_poison = std::exchange(tensix.keeps_poison, tensix.keeps_poison || had_poison);
    if (reads_poison || (takes_poison && !adds_to_dest)) {
        const auto source = [&](bool is_dest, u32 cb, u32 tile, Tile& to) {
            if (is_dest && !takes_poison) {
                tile_math().fill(before, 1);
            } else if (!is_dest) {
                const Buffer& buffer = kernel.core->buffers[cb];
                widened(as_source(buffer.page(buffer.front.position + tile), buffer.format, true, to), to);
            }
            return is_dest ? before : to.data();
        };
        const float* a = source(mode.reuse == Reuse::a, operands.a, operands.a_tile, tensix.a);
        const float* b = source(mode.reuse == Reuse::b, operands.b, operands.b_tile, tensix.b);
        float* dest = dest_values(tensix, slot);
        mode.op == Op::matmul ? spoil_matmul(tensix.mode.flag, a, b, dest)
        : mode.op >= Op::sum  ? spoil_reduce(mode.part, a, b, dest)
                              : spoil_elements(mode, operands.b_row, a, b, dest);
    }
    if (takes_poison && adds_to_dest) {
        float* dest = dest_values(tensix, slot);
        std::transform(before, before + tile_size, dest, dest,
                       [](float old, float now) { return is_poison(old) ? old : now; });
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
