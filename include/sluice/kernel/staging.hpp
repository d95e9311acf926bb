// Rows whose two addresses may not agree as the NoC needs. Those pass through a piece of L1, by loads and stores.
#pragma once

#include <sluice/kernel/padding.hpp>
#include <sluice/kernel/port/port.hpp>

#include <cstdint>

namespace sluice::detail {

/// The size of the `Buffer::scratch` whose address the calls below take as `stage`.
inline constexpr std::uint32_t stage_bytes = 1024;

/// What is left of a stage once the data is shifted to agree with any address.
inline constexpr std::uint32_t staged_bytes = stage_bytes - 64;

/// No row-major element is smaller than 16 bits.
inline void copy_elements(std::uint32_t from, std::uint32_t to, std::uint32_t bytes) {
    volatile std::uint16_t* const source = l1_pointer<std::uint16_t>(from);
    volatile std::uint16_t* const target = l1_pointer<std::uint16_t>(to);
    for (std::uint32_t i = 0; i < bytes / 2; ++i) {
        target[i] = source[i];
    }
    // Stores to L1 are posted. Reading the last one back keeps a transfer or a push from overtaking them.
    [[maybe_unused]] const std::uint16_t landed = target[bytes / 2 - 1];
}

[[gnu::noinline]] inline void read_staged(std::uint64_t from, std::uint32_t to, std::uint32_t bytes,
                                          std::uint32_t stage) {
    const std::uint32_t shifted = stage + static_cast<std::uint32_t>(from - stage) % 64;
    for (std::uint32_t done = 0; done < bytes; done += staged_bytes) {
        const std::uint32_t size = least(bytes - done, staged_bytes);
        port::read(from + done, shifted, size);
        port::read_barrier();
        copy_elements(shifted, to + done, size);
    }
}

[[gnu::noinline]] inline void write_staged(std::uint32_t from, std::uint64_t to, std::uint32_t bytes,
                                           std::uint32_t stage) {
    const std::uint32_t shifted = stage + static_cast<std::uint32_t>(to) % 16;
    for (std::uint32_t done = 0; done < bytes; done += staged_bytes) {
        const std::uint32_t size = least(bytes - done, staged_bytes);
        copy_elements(from + done, shifted, size);
        port::write(shifted, to + done, size);
        port::write_flush();
    }
}

/// As `TensorAccessor::read_row`, at any alignment and wherever shards cut the row. A staged piece blocks, and is slow.
template <class Tensor>
SLUICE_DETAIL_INLINE inline void read_any_row(const Tensor& tensor, std::uint32_t row, std::uint32_t to,
                                              std::uint32_t bytes, std::uint32_t offset, std::uint32_t stage) {
    tensor.for_pieces(row, bytes, offset,
                      [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size) SLUICE_DETAIL_INLINE {
                          if ((to + done - static_cast<std::uint32_t>(piece)) % Tensor::map.alignment == 0) {
                              port::read(piece, to + done, size);
                          } else {
                              read_staged(piece, to + done, size, stage);
                          }
                      });
}

template <class Tensor>
SLUICE_DETAIL_INLINE inline void write_any_row(const Tensor& tensor, std::uint32_t row, std::uint32_t from,
                                               std::uint32_t bytes, std::uint32_t offset, std::uint32_t stage) {
    tensor.for_pieces(row, bytes, offset,
                      [&](std::uint64_t piece, std::uint32_t done, std::uint32_t size) SLUICE_DETAIL_INLINE {
                          if ((from + done - static_cast<std::uint32_t>(piece)) % 16 == 0) {
                              port::write(from + done, piece, size);
                          } else {
                              write_staged(from + done, piece, size, stage);
                          }
                      });
}

}  // namespace sluice::detail
