// Single transfers and their barriers, for a pipeline of one's own, and what ordinary code needs to work in L1.
#pragma once

#include <sluice/kernel/buffers/handle.hpp>
#include <sluice/kernel/movement/padding.hpp>
#include <sluice/kernel/movement/slips.hpp>
#include <sluice/kernel/port/local.hpp>

#include <cstdint>

namespace sluice {

/// Starts to read a page of `tensor` into page `index` of those reserved in `buffer`.
template <class Cb, class Index, class Tensor, class Page, detail::IfAccessor<Tensor> = 0>
SLUICE_INLINE constexpr void start_read(const Cb& buffer, const Index& index, const Tensor& tensor, const Page& page,
                                        detail::Site site = {}) {
    const auto cb = detail::handle(buffer);
    const auto core = cb.movement(site);
    core.moves_pages(cb, Tensor::map);
    core.fill(cb, index, 1, [&](auto address) SLUICE_INLINE { tensor.read(page, address + index * cb.page_bytes()); });
}

/// Starts to write page `index` of those waited for in `buffer` to a page of `tensor`.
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
template <class Cb>
SLUICE_INLINE constexpr void read_barrier(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).read_barrier();
}

/// Blocks until every write that this kernel started has left its source, in `buffer` or elsewhere.
template <class Cb>
SLUICE_INLINE constexpr void write_flush(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).write_flush();
}

/// Blocks until every write that this kernel started has landed. An op's kernels end with one by themselves.
template <class Cb>
SLUICE_INLINE constexpr void write_barrier(const Cb& buffer, detail::Site site = {}) {
    detail::handle(buffer).movement(site).write_barrier();
}

/// For the ordinary code in the body of `produce`, `consume` or `transfer`.
namespace l1 {

template <class T>
volatile T* pointer(std::uint32_t address) {
    return detail::l1_pointer<T>(address);
}

/// Starts a read within this core. The two addresses must agree modulo 16.
SLUICE_INLINE inline void start_copy(std::uint32_t from, std::uint32_t to, std::uint32_t bytes,
                                     detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read(detail::port::on_this_core(from), to, bytes);
}

/// Sets the size, at most 8 KiB, of each `start_prepared_copy` that follows. Any other read or copy undoes it.
SLUICE_INLINE inline void prepare_copies(std::uint32_t bytes, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::prepare_copies(bytes);
}

/// As `start_copy`, with half the register writes, for many copies of one size.
SLUICE_INLINE inline void start_prepared_copy(std::uint32_t from, std::uint32_t to, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::copy_prepared(from, to);
}

/// Starts a read from an address that `TensorAccessor::noc_address` gave.
SLUICE_INLINE inline void start_read(std::uint64_t from, std::uint32_t to, std::uint32_t bytes,
                                     detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read(from, to, bytes);
}

/// Starts a write to such an address.
SLUICE_INLINE inline void start_write(std::uint32_t from, std::uint64_t to, std::uint32_t bytes,
                                      detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::write(from, to, bytes);
}

/// Starts reads of zeros. The address must be a multiple of 16.
SLUICE_INLINE inline void start_zeroing(std::uint32_t address, std::uint32_t bytes, detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read_zeros(address, bytes);
}

/// Blocks until the reads so far have landed, so that their data can be used.
SLUICE_INLINE inline void read_barrier(detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::read_barrier();
}

/// Blocks until the writes so far have left, so that their sources can be used again.
SLUICE_INLINE inline void write_flush(detail::Site site = {}) {
    detail::port::called_from(site);
    detail::port::write_flush();
}

}  // namespace l1
}  // namespace sluice
