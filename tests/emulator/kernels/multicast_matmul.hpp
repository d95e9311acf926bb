// A matmul whose first column of cores multicasts blocks of `a`, and whose first row those of `b`. Its handshake is in
// raw calls, and the argument `left_out` drops one of them.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace multicast_matmul {
SLUICE_USING_NAMES;

enum Call : std::uint32_t { read_barrier, wait_for_receivers, write_barrier, wait_for_data, calls };

/// The NoC coordinates of a sender, and of the first and the last of its receivers.
struct Group {
    std::uint32_t x, y, first_x, first_y, last_x, last_y;
};

inline void share([[maybe_unused]] bool sends, [[maybe_unused]] std::uint32_t address,
                  [[maybe_unused]] std::uint32_t bytes, [[maybe_unused]] std::uint32_t semaphore,
                  [[maybe_unused]] std::uint32_t receivers, [[maybe_unused]] Group group,
                  [[maybe_unused]] std::uint32_t left_out) {
#if SLUICE_MOVEMENT_KERNEL
    const auto word = [](std::uint32_t at) { return reinterpret_cast<volatile std::uint32_t*>(at); };
    const auto on_all = [&](std::uint32_t at) {
        return get_noc_multicast_addr(group.first_x, group.first_y, group.last_x, group.last_y, at);
    };
    const std::uint32_t ready = get_semaphore(semaphore);
    const std::uint32_t valid = get_semaphore(semaphore + 1);
    if (sends) {
        left_out == read_barrier ? void() : noc_async_read_barrier();
        left_out == wait_for_receivers ? void() : noc_semaphore_wait(word(ready), receivers);
        noc_semaphore_set(word(ready), 0);
        noc_async_write_multicast(address, on_all(address), bytes, receivers, true);
        noc_semaphore_set(word(valid), 1);
        noc_semaphore_set_multicast(valid, on_all(valid), receivers);
        left_out == write_barrier ? void() : noc_async_write_barrier();
    } else {
        noc_semaphore_set(word(valid), 0);
        noc_semaphore_inc(get_noc_addr(group.x, group.y, ready), 1);
        left_out == wait_for_data ? void() : noc_semaphore_wait(word(valid), 1);
    }
#endif
}

/// Each of `side` by `side` cores makes one tile of the result.
struct Kernels {
    struct Params {
        TensorMap a, b, output;
        std::uint32_t side;
    };
    SLUICE_BUFFERS(a, b, partial, out);
    SLUICE_ARGUMENTS(a, b, output, x, y, own_x, own_y, x0, x1, x2, y0, y1, y2, left_out);

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.a = Buffer::tiles(2, p.a.dtype);
        cb.b = Buffer::tiles(2, p.b.dtype);
        cb.partial = Buffer::tiles(1, DataType::float32).exact();
        cb.out = Buffer::tiles(1, p.output.dtype);
        return cb;
    }
    static constexpr ComputeConfig compute_config(const Params&) { return {true}; }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        const TensorAccessor<p, &Params::a> a(args.a);
        repeat(cb, p.a.columns, [=](auto block) {
            produce(cb.a, 1, [=](auto address) {
                if (args.x == 0) {
                    a.read(args.y * p.a.columns + block, address);
                }
                share(args.x == 0, address, p.a.page_bytes, 0, p.side - 1,
                      {args.x0, args.own_y, args.x1, args.own_y, args.x2, args.own_y}, args.left_out);
            });
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args) {
        constexpr MatmulShape shape{1, 1, 1};
        matmul(cb.a, cb.b, cb.partial, shape);
        repeat(cb, p.a.columns - 2, [=] { matmul(cb.a, cb.b, cb.partial, shape, accumulate(cb.partial)); });
        matmul(cb.a, cb.b, cb.out, shape, accumulate(cb.partial));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        const TensorAccessor<p, &Params::b> b(args.b);
        const TensorAccessor<p, &Params::output> output(args.output);
        repeat(cb, p.a.columns, [=](auto block) {
            produce(cb.b, 1, [=](auto address) {
                if (args.y == 0) {
                    b.read(block * p.b.columns + args.x, address);
                }
                // On NoC 1 a rectangle starts at its far corner.
                share(args.y == 0, address, p.b.page_bytes, 2, p.side - 1,
                      {args.own_x, args.y0, args.own_x, args.y2, args.own_x, args.y1}, args.left_out - calls);
            });
        });
        write_tiles(cb.out, TileShape::grid(1, 1), output, args.y, 1, args.x);
    }
};

}  // namespace multicast_matmul
