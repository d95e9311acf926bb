// Copies some pages of a tensor through L1, with one barrier for all reads and one for all writes.
// Arguments: the two addresses, the size of a page, the count, and then the pages in the order of their transfers.
void kernel_main() {
    const auto bytes = get_arg_val<uint32_t>(2);
    const auto each_page = [&](int tensor, auto move) {
        const InterleavedAddrGen<true> pages{get_arg_val<uint32_t>(tensor), bytes};
        for (int i = 0; i < get_arg_val<int>(3); ++i) {
            const auto page = get_arg_val<uint32_t>(4 + i);
            move(pages.get_noc_addr(page), get_write_ptr(0) + page * bytes);
        }
    };
    each_page(0, [&](uint64_t far, uint32_t near) { noc_async_read(far, near, bytes); });
    noc_async_read_barrier();
    each_page(1, [&](uint64_t far, uint32_t near) { noc_async_write(near, far, bytes); });
    noc_async_write_barrier();
}
