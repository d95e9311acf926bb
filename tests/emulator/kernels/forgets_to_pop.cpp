// A compute kernel that waits for a page of CB 0 and never pops it, and the reader that feeds it.
void kernel_main() {
    for (uint32_t i = 0; i < get_arg_val<uint32_t>(0); ++i) {
#ifdef COMPILE_FOR_TRISC
        cb_wait_front(0, 1);
#else
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
#endif
    }
}
