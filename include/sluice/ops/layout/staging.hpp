// Rows that shards cut where the NoC cannot join them. Their pieces pass through a stage in L1, by loads and stores.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/integers.hpp>

#include <cstdint>

namespace sluice::ops::layout {

/// The size of the stage for parts of rows of up to `bytes`. It leaves room to shift them.
constexpr std::uint32_t stage_bytes(std::uint32_t bytes) { return bytes + 64; }

/// No row-major element is smaller than 16 bits.
inline void copy_elements(std::uint32_t from, std::uint32_t to, std::uint32_t bytes) {
    volatile std::uint16_t* const source = l1::pointer<std::uint16_t>(from);
    volatile std::uint16_t* const target = l1::pointer<std::uint16_t>(to);
    for (std::uint32_t i = 0; i < bytes / 2; ++i) {
        target[i] = source[i];
    }
    // Stores to L1 are posted. Reading the last one back keeps a transfer or a push from overtaking them.
    [[maybe_unused]] const std::uint16_t landed = target[bytes / 2 - 1];
}

/// Calls `move(NoC address, bytes before it, bytes)` for each page that holds some of a part of a row.
template <class Tensor, class Move>
void for_cuts(const Tensor& tensor, std::uint32_t row, std::uint32_t bytes, std::uint32_t offset, const Move& move) {
    std::uint32_t page = row * Tensor::map.columns + offset / Tensor::map.page_bytes;
    offset %= Tensor::map.page_bytes;
    for (std::uint32_t done = 0; done < bytes; ++page, offset = 0) {
        const std::uint32_t size = least(bytes - done, Tensor::map.page_bytes - offset);
        move(tensor.noc_address(page, offset), done, size);
        done += size;
    }
}

/// As `TensorAccessor::read_row`, wherever shards cut the row. `to` and `offset` are aligned.
template <class Tensor>
void read_any_row(const Tensor& tensor, std::uint32_t row, std::uint32_t to, std::uint32_t bytes, std::uint32_t offset,
                  [[maybe_unused]] std::uint32_t stage) {
    if constexpr (Tensor::map.has_aligned_cuts()) {
        tensor.read_row(row, to, bytes, offset);
    } else {
        for_cuts(tensor, row, bytes, offset, [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size) {
            const std::uint32_t shifted = stage + static_cast<std::uint32_t>(piece) % Tensor::map.alignment;
            l1::start_read(piece, shifted, size);
            l1::read_barrier();
            copy_elements(shifted, to + done, size);
        });
    }
}

template <class Tensor>
void write_any_row(const Tensor& tensor, std::uint32_t row, std::uint32_t from, std::uint32_t bytes,
                   std::uint32_t offset, [[maybe_unused]] std::uint32_t stage) {
    if constexpr (Tensor::map.has_aligned_cuts()) {
        tensor.write_row(row, from, bytes, offset);
    } else {
        for_cuts(tensor, row, bytes, offset, [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size) {
            const std::uint32_t shifted = stage + static_cast<std::uint32_t>(piece) % 16;
            copy_elements(from + done, shifted, size);
            l1::start_write(shifted, piece, size);
            l1::write_flush();
        });
    }
}

}  // namespace sluice::ops::layout
