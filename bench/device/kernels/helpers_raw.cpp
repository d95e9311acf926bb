// The twins of helpers.cpp, in tt-metal's raw calls with the same waits, pops and pushes.
#include "api/compute/bcast.h"
#include "api/compute/binary_max_min.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/matmul.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"

#include <cstdint>

namespace cases {

constexpr std::uint32_t a = 0, b = 1, out = 2, width = 8;

ALWI void push_together(std::uint32_t tiles) {
    tile_regs_commit();
    cb_reserve_back(out, tiles);
    tile_regs_wait();
    for (std::uint32_t i = 0; i < tiles; ++i) {
        pack_tile(i, out);
    }
    tile_regs_release();
    cb_push_back(out, tiles);
}

ALWI void push_one_by_one(std::uint32_t tiles) {
    tile_regs_commit();
    tile_regs_wait();
    for (std::uint32_t i = 0; i < tiles; ++i) {
        cb_reserve_back(out, 1);
        pack_tile(i, out);
        cb_push_back(out, 1);
    }
    tile_regs_release();
}

inline void to_tiles(std::uint32_t rows) {
    fast_tilize_init(a, width, out);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        cb_reserve_back(out, width);
        fast_tilize_block(a, width, out);
        cb_push_back(out, width);
        cb_pop_front(a, width);
    }
    fast_tilize_uninit(a, out, width);
}

inline void from_tiles(std::uint32_t rows) {
    pack_untilize_init<width, width>(a, out);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        cb_reserve_back(out, width);
        pack_untilize_block<width, width>(a, 1, out, 0);
        cb_push_back(out, width);
        cb_pop_front(a, width);
    }
    pack_untilize_uninit(out);
}

inline void sum_rows(std::uint32_t rows) {
    reduce_init<PoolType::SUM, ReduceDim::REDUCE_ROW>(a, b, out);
    cb_wait_front(b, 1);
    for (std::uint32_t row = 0; row < rows; ++row) {
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            cb_wait_front(a, 1);
            reduce_tile<PoolType::SUM, ReduceDim::REDUCE_ROW>(a, b, 0, 0, 0);
            cb_pop_front(a, 1);
        }
        push_together(1);
    }
    reduce_uninit(a);
}

inline void max_rows(std::uint32_t rows) {
    reduce_init<PoolType::MAX, ReduceDim::REDUCE_ROW>(a, b, out);
    cb_wait_front(b, 1);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            reduce_tile<PoolType::MAX, ReduceDim::REDUCE_ROW>(a, b, i, 0, 0);
        }
        cb_pop_front(a, width);
        push_together(1);
    }
    reduce_uninit(a);
}

template <ReduceDim Dim, std::uint32_t Results>
ALWI void sum_down(std::uint32_t rows) {
    reduce_init<PoolType::SUM, Dim>(a, b, out);
    cb_wait_front(b, 1);
    tile_regs_acquire();
    for (std::uint32_t row = 0; row < rows; ++row) {
        for (std::uint32_t i = 0; i < width; ++i) {
            cb_wait_front(a, 1);
            reduce_tile<PoolType::SUM, Dim>(a, b, 0, 0, i % Results);
            cb_pop_front(a, 1);
        }
    }
    push_one_by_one(Results);
    reduce_uninit(a);
}

inline void sum_columns(std::uint32_t rows) { sum_down<ReduceDim::REDUCE_COL, width>(rows); }
inline void sum_all(std::uint32_t rows) { sum_down<ReduceDim::REDUCE_SCALAR, 1>(rows); }

inline void add_streaming(std::uint32_t rows) {
    add_init(a, b);
    for (std::uint32_t row = 0; row < rows; ++row) {
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            cb_wait_front(a, 1);
            cb_wait_front(b, 1);
            add_tiles(a, b, 0, 0, i);
            cb_pop_front(a, 1);
            cb_pop_front(b, 1);
        }
        push_one_by_one(width);
    }
}

inline void sub_column(std::uint32_t rows) {
    sub_bcast_cols_init(a, b);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(b, 1);
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            sub_tiles_bcast_cols(a, b, i, 0, i);
        }
        cb_pop_front(a, width);
        cb_pop_front(b, 1);
        push_together(width);
    }
}

inline void mul_row(std::uint32_t rows) {
    bcast_init<EltwiseBinaryType::ELWMUL, BroadcastType::ROW>(a, b);
    cb_wait_front(b, width);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            mul_tiles_bcast_rows(a, b, i, i, i);
        }
        cb_pop_front(a, width);
        push_together(width);
    }
    cb_pop_front(b, width);
}

inline void squares(std::uint32_t rows) {
    mul_init(a, a);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            mul_tiles(a, a, i, i, i);
        }
        cb_pop_front(a, width);
        push_together(width);
    }
}

inline void copy_abs(std::uint32_t rows) {
    copy_init(a);
    abs_tile_init();
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            copy_tile(a, i, i);
        }
        cb_pop_front(a, width);
        for (std::uint32_t i = 0; i < width; ++i) {
            abs_tile(i);
        }
        push_together(width);
    }
}

inline void larger(std::uint32_t rows) {
    copy_init(a);
    binary_max_tile_init();
    for (std::uint32_t i = 0; i < rows * width; ++i) {
        tile_regs_acquire();
        cb_wait_front(a, 1);
        cb_wait_front(b, 1);
        copy_tile(a, 0, 0);
        copy_tile(b, 0, 1);
        binary_max_tile(0, 1, 0);
        cb_pop_front(a, 1);
        cb_pop_front(b, 1);
        push_together(1);
    }
}

inline void larger_in_op(std::uint32_t rows) { larger(rows); }

inline void folded(std::uint32_t rows) {
    mul_init(a, a);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t i = 0; i < width; ++i) {
            mul_tiles(a, a, i, i, 0);
        }
        cb_pop_front(a, width);
        push_together(1);
    }
}

inline void product(std::uint32_t rows) {
    constexpr std::uint32_t columns = 2;
    matmul_block_init(a, b, 0, columns, 1, width);
    cb_wait_front(b, width * columns);
    for (std::uint32_t row = 0; row < rows; ++row) {
        cb_wait_front(a, width);
        tile_regs_acquire();
        for (std::uint32_t k = 0; k < width; ++k) {
            matmul_block(a, b, k, k * columns, 0, 0, columns, 1, width);
        }
        cb_pop_front(a, width);
        push_together(columns);
    }
}

}  // namespace cases

void kernel_main() {
    compute_kernel_hw_startup(cases::a, cases::b, cases::out);
    cases::CASE(get_arg_val<std::uint32_t>(0));
}
