// Single transfers over the network on chip (NoC) and their barriers, for a pipeline of your own in a reader or a
// writer. The namespace `l1` has what ordinary code needs to work in the core's own memory.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/movement/slips.hpp>
#include <sluice/kernel/port/local.hpp>

#include <cstdint>

namespace sluice {

/// Starts to read one page of `tensor` into page `index` of those reserved in `buffer`. It does not block.
/// Buffers: neither reserves nor pushes. Reserve before it, and call `read_barrier` before the push.
/// Cost: one NoC read.
/// Example:
///     reserve(cb.in, 1);
///     start_read(cb.in, 0, input, args.first);
///     read_barrier(cb.in);
///     push(cb.in, 1);
template <class Cb, class Index, class Tensor, class Page, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void start_read(const Cb& buffer, const Index& index, const Tensor& tensor, const Page& page,
                                        detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.moves_pages(cb, Tensor::map);
    core.fill(cb, index, 1, [&](auto address) SLUICE_INLINE { tensor.read(page, address + index * cb.page_bytes()); });
}

/// Starts to write page `index` of those waited for in `buffer` to one page of `tensor`. It does not block.
/// Buffers: neither waits nor pops. Wait before it, and call `write_flush` before the pop.
/// Cost: one NoC write.
/// Example:
///     wait(cb.out, 1);
///     start_write(cb.out, 0, output, args.first);
///     write_flush(cb.out);
///     pop(cb.out, 1);
template <class Cb, class Index, class Tensor, class Page, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void start_write(const Cb& buffer, const Index& index, const Tensor& tensor, const Page& page,
                                         detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.moves_pages(cb, Tensor::map);
    core.drain(cb, index, 1,
               [&](auto address) SLUICE_INLINE { tensor.write(page, address + index * cb.page_bytes()); });
}

SLUICE_DETAIL_TENSOR_SLIPS(start_read);
SLUICE_DETAIL_TENSOR_SLIPS(start_write);

/// Blocks until every read that this kernel started has landed, in `buffer` or elsewhere.
/// Buffers: none is touched. `buffer` may be any of the kernel's, and only leads the checker to the call.
/// Cost: polls the NoC until the last read has been answered.
/// Example: read_barrier(cb.in);
template <class Cb>
SLUICE_INLINE constexpr void read_barrier(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).read_barrier();
}

/// Blocks until every write that this kernel started has left its source, which may then be reused.
/// Buffers: as `read_barrier`.
/// Cost: polls the NoC, but does not wait for the targets to answer.
/// Example: write_flush(cb.out);
template <class Cb>
SLUICE_INLINE constexpr void write_flush(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).write_flush();
}

/// Blocks until every write that this kernel started has landed. An op's kernels end with one by themselves.
/// Buffers: as `read_barrier`.
/// Cost: polls the NoC until the last write has been acknowledged.
/// Example: write_barrier(cb.out);
template <class Cb>
SLUICE_INLINE constexpr void write_barrier(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).write_barrier();
}

/// Calls for the ordinary code in the body of `produce`, `consume` or `transfer`. They take addresses in L1, this
/// core's own memory, and never wait for, pop or push a buffer. A call that starts a transfer does not block. Copies
/// and zeroing count as reads, so a read barrier waits for them.
namespace l1 {

/// A pointer to `address` in L1. It is only a cast.
/// Example: *l1::pointer<std::uint32_t>(address) = 0;
template <class T>
volatile T* pointer(std::uint32_t address) {
    return detail::l1_pointer<T>(address);
}

/// Starts a copy within this core. The two addresses must agree modulo 16.
/// Cost: one NoC read.
/// Example: l1::start_copy(address, address + 1024, 64);
SLUICE_INLINE inline void start_copy(std::uint32_t from, std::uint32_t to, std::uint32_t bytes,
                                     detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read(detail::port::on_this_core(from), to, bytes);
}

/// Sets the size, at most 8 KiB, of each `start_prepared_copy` that follows. Any other read or copy undoes it.
/// Cost: a few writes to the NoC's registers, and no transfer.
/// Example: l1::prepare_copies(64);
SLUICE_INLINE inline void prepare_copies(std::uint32_t bytes, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::prepare_copies(bytes);
}

/// Like `start_copy`, for many copies of the size that `prepare_copies` has set.
/// Cost: one NoC read, with half the register writes of `start_copy`.
/// Example: l1::start_prepared_copy(address, address + 1024);
SLUICE_INLINE inline void start_prepared_copy(std::uint32_t from, std::uint32_t to, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::copy_prepared(from, to);
}

/// Starts a read into L1, from an address that `TensorAccessor::noc_address` gave.
/// Cost: one NoC read.
/// Example: l1::start_read(input.noc_address(args.first), address, 64);
SLUICE_INLINE inline void start_read(std::uint64_t from, std::uint32_t to, std::uint32_t bytes,
                                     detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read(from, to, bytes);
}

/// Starts a write from L1, to an address that `TensorAccessor::noc_address` gave.
/// Cost: one NoC write.
/// Example: l1::start_write(address, output.noc_address(args.first), 64);
SLUICE_INLINE inline void start_write(std::uint32_t from, std::uint64_t to, std::uint32_t bytes,
                                      detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::write(from, to, bytes);
}

/// Starts to fill `bytes` bytes with zeros. The address must be a multiple of 16.
/// Cost: as many NoC reads of the firmware's small block of zeros as cover `bytes`.
/// Example: l1::start_zeroing(address, 2048);
SLUICE_INLINE inline void start_zeroing(std::uint32_t address, std::uint32_t bytes, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read_zeros(address, bytes);
}

/// Blocks until the reads so far have landed, so that their data can be used. It costs what `sluice::read_barrier`
/// does.
/// Example: l1::read_barrier();
SLUICE_INLINE inline void read_barrier(detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read_barrier();
}

/// Blocks until the writes so far have left, so that their sources can be reused. It costs what `sluice::write_flush`
/// does.
/// Example: l1::write_flush();
SLUICE_INLINE inline void write_flush(detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::write_flush();
}

}  // namespace l1
}  // namespace sluice
