// The compute calls of tt-metal 0.59.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_COMPUTE_KERNEL && !SLUICE_DETAIL_CURRENT_METAL

// reduce.h needs these for its default template arguments, which Sluice never uses.
#ifndef REDUCE_OP
#define REDUCE_OP ckernel::PoolType::SUM
#endif
#ifndef REDUCE_DIM
#define REDUCE_DIM ckernel::ReduceDim::REDUCE_ROW
#endif

#include "compute_kernel_api.h"
#include "compute_kernel_api/bcast.h"
#include "compute_kernel_api/common.h"
#include "compute_kernel_api/eltwise_binary.h"
#include "compute_kernel_api/eltwise_binary_sfpu.h"
#include "compute_kernel_api/eltwise_unary/binop_with_scalar.h"
#include "compute_kernel_api/eltwise_unary/exp.h"
#include "compute_kernel_api/eltwise_unary/fill.h"
#include "compute_kernel_api/eltwise_unary/recip.h"
#include "compute_kernel_api/eltwise_unary/sqrt.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/pack_untilize.h"
#include "compute_kernel_api/reduce.h"
#include "compute_kernel_api/tile_move_copy.h"
#include "compute_kernel_api/tilize.h"
#include "compute_kernel_api/transpose_wh.h"

#include <sluice/kernel/port/compute.hpp>
#include <sluice/kernel/port/functions.hpp>

#include <cstdint>

namespace sluice::detail::port {

SLUICE_INLINE inline void start(std::uint32_t a, std::uint32_t b, std::uint32_t out) {
    ckernel::binary_op_init_common(a, b, out);
    // The unpacker sets the width of DEST, and a first step on the vector unit alone would not wait for it.
    UNPACK((ckernel::tensix_sync(), ckernel::mailbox_write(ckernel::MathThreadId, 1)));
    MATH((ckernel::mailbox_read(ckernel::UnpackThreadId)));
}

/// The first word that was waited for. Only the unpacker waits, so it tells the other two processors.
SLUICE_INLINE inline std::uint32_t front_word([[maybe_unused]] std::uint32_t cb) {
    std::uint32_t word = 0;
    UNPACK((word = *reinterpret_cast<volatile std::uint32_t*>(get_local_cb_interface(cb).fifo_rd_ptr << 4U),
            ckernel::mailbox_write(ckernel::MathThreadId, word), ckernel::mailbox_write(ckernel::PackThreadId, word)));
    MATH((word = ckernel::mailbox_read(ckernel::UnpackThreadId)));
    PACK((word = ckernel::mailbox_read(ckernel::UnpackThreadId)));
    return word;
}

// Only the variant meant for int8 tells the matrix unit of the change. Without it, float32 is read as bfloat16.
SLUICE_INLINE inline void format_a(std::uint32_t cb) { ckernel::reconfig_data_format_srca<DST_ACCUM_MODE>(cb); }
SLUICE_INLINE inline void format_b(std::uint32_t cb) { ckernel::reconfig_data_format_srcb<DST_ACCUM_MODE>(cb); }

inline void remap_dest() {}

constexpr bool tilize_uses_b(std::uint32_t /*in*/, std::uint32_t /*width*/, std::uint32_t /*out*/) { return false; }

#ifdef TRISC_UNPACK
SLUICE_INLINE constexpr bool tilizes_to_dest(std::uint32_t in) {
    return goes_to_dest(in) && has_format(in, DataFormat::Float32);
}

/// This generation tilizes straight into DEST only integers. It then gives the unpacker the address of the lower faces
/// by a store, which can overtake the unpack of the upper ones. Here each address takes its turn among the
/// instructions.
inline void tilize_to_dest(std::uint32_t in, std::uint32_t tile, std::uint32_t width) {
    using namespace ckernel;
    using namespace ckernel::unpacker;
    constexpr std::uint32_t tile_row = tile_side * 4 / 16;  // addresses count in 16 bytes
    reset_config_context();
    set_dst_write_addr(unp_cfg_context, formats_in_registers[in]);
    wait_for_dest_available();
    for (std::uint32_t top = 0; top < tile_side; top += FACE_R_DIM) {
        const std::uint32_t address = get_local_cb_interface(in).fifo_rd_ptr - 1 + (top * width + tile) * tile_row;
        TTI_STALLWAIT(p_stall::STALL_TDMA, p_stall::UNPACK);
        TT_SETADCZW(p_setadc::UNP_A, 0, 0, 0, 0, top == 0 ? 0b1111 : 0b1011);  // the place in DEST counts on
        TT_SETDMAREG(0, LOWER_HALFWORD(address), 0, LO_16(p_gpr_unpack::TMP0));
        TT_SETDMAREG(0, UPPER_HALFWORD(address), 0, HI_16(p_gpr_unpack::TMP0));
        TTI_REG2FLOP(1, 0, 0, 0, THCON_SEC0_REG3_Base_address_ADDR32 - THCON_CFGREG_BASE_ADDR32, p_gpr_unpack::TMP0);
        TTI_STALLWAIT(p_stall::STALL_UNPACK, p_stall::THCON);
        ckernel_template::run(instrn_buffer);
    }
    unpack_to_dest_tile_done(unp_cfg_context);
}
#endif

template <bool Remapped>
SLUICE_INLINE inline void tilize_init(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
    ckernel::tilize_init_short(in, width, out);
    UNPACK((tilizes_to_dest(in) ? _llk_unpack_tilize_mop_config_(/*narrow_tile=*/false, /*unpack_to_dest=*/true)
                                : void()));
}

// tilize_block would tell the math unit the format of CB 0, and hang if only one of the two goes straight to DEST.
SLUICE_INLINE inline void tilize([[maybe_unused]] std::uint32_t in, std::uint32_t width, std::uint32_t out) {
    for (std::uint32_t tile = 0; tile < width; ++tile) {
        UNPACK((tilizes_to_dest(in) ? tilize_to_dest(in, tile, width) : llk_unpack_tilize(in, tile, width)));
        acquire_dest();
        MATH((
            llk_math_eltwise_unary_datacopy<ckernel::A2D, DST_ACCUM_MODE, ckernel::BroadcastType::NONE, UnpackToDestEn>(
                0, in)));
        hand_dest_to_packer();
        ckernel::pack_tile(0, out);
        release_dest();
    }
}

SLUICE_INLINE inline void tilize_uninit(std::uint32_t in, std::uint32_t /*width*/, std::uint32_t out) {
    ckernel::tilize_uninit(in, out);
}

SLUICE_INLINE inline void load_init(std::uint32_t cb) { ckernel::copy_tile_to_dst_init_short(cb); }

// pack_untilize_dst_init_short would also set the math unit to the format of CB 0, whatever that holds.
template <std::uint32_t Block, std::uint32_t Width, bool Remapped>
SLUICE_INLINE inline void pack_rows_init([[maybe_unused]] std::uint32_t out) {
#ifdef ARCH_BLACKHOLE
    ckernel::pack_untilize_dst_init_short<Block, Width>(out);
#else
    PACK((llk_pack_untilize_init<Block, Width>(out)));
    PACK((llk_init_packer_dest_offset_registers<true>()));
#endif
}

SLUICE_INLINE inline void pack_rows_uninit(std::uint32_t out, std::uint32_t /*width*/) {
    ckernel::pack_untilize_uninit(out);
}

/// Packs the first `Block` tiles of DEST as block `block` of a row-major block that is `Width` tiles wide.
template <std::uint32_t Block, std::uint32_t Width>
SLUICE_INLINE inline void pack_rows(std::uint32_t out, std::uint32_t block) {
    ckernel::pack_untilize_dst<Block, Width>(out, 1, block);
}

// This generation's row reduce passes its running sum through a source register after each tile, which cuts it short
// however wide DEST is. A product with the transposed scaler gives the same sum and stays in DEST.
template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce_init(std::uint32_t in, std::uint32_t scaler, std::uint32_t out) {
    if constexpr (scaler_in_a<Op, Axis>) {
        ckernel::mm_init_short(in, scaler, 1);
        PACK((llk_pack_reduce_config_v2<reduce_dim<Axis>, DST_ACCUM_MODE, false, false>(out)));
    } else {
        ckernel::reduce_init_delta<false, pool_type<Op>, reduce_dim<Axis>>(in, scaler, out);
    }
}

template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce(std::uint32_t in, std::uint32_t tile, std::uint32_t scaler, std::uint32_t scaler_tile,
                                 std::uint32_t slot) {
    if constexpr (scaler_in_a<Op, Axis>) {
        ckernel::matmul_tiles(in, scaler, tile, scaler_tile, slot, 1);
    } else {
        ckernel::reduce_tile<pool_type<Op>, reduce_dim<Axis>>(in, scaler, tile, scaler_tile, slot);
    }
}

SLUICE_INLINE inline void row_maxima(std::uint32_t in, std::uint32_t tile, std::uint32_t scaler, std::uint32_t slot,
                                     bool /*more*/) {
    reduce<MAX, REDUCE_ROW>(in, tile, scaler, 0, slot);
}

// The compiler records the vector unit's loops in the replay buffer, over the product's own instructions.
template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce_resume([[maybe_unused]] std::uint32_t in, [[maybe_unused]] std::uint32_t scaler) {
    if constexpr (scaler_in_a<Op, Axis>) {
        MATH((llk_math_matmul_init<MATH_FIDELITY>(in, scaler, 1)));
    }
}

template <ReduceAxis Axis>
SLUICE_INLINE inline void reduce_uninit(std::uint32_t /*in*/, std::uint32_t out) {
    ckernel::reduce_revert_delta<reduce_dim<Axis>>(out);
}

// The compute API has a short init for only some broadcasts, and each is these two calls.
template <Arithmetic Op, Broadcast Kind>
SLUICE_INLINE inline void binary_init([[maybe_unused]] std::uint32_t a, [[maybe_unused]] std::uint32_t b) {
    MATH((llk_math_eltwise_binary_init<binary_type<Op>, broadcast_type<Kind>, MATH_FIDELITY>()));
    UNPACK((llk_unpack_AB_init<broadcast_type<Kind>>(a, b)));
}

// The unpacker steps through a block by tile sizes that only matmul's full init and a change of format would set.
SLUICE_INLINE inline void matmul_init(std::uint32_t a, std::uint32_t b, MatmulShape step) {
#ifdef TRISC_UNPACK
    TT_SETDMAREG(0, LOWER_HALFWORD(get_local_cb_interface(b).fifo_page_size), 0, LO_16(p_gpr_unpack::TILE_SIZE_A));
    TT_SETDMAREG(0, LOWER_HALFWORD(get_local_cb_interface(a).fifo_page_size), 0, LO_16(p_gpr_unpack::TILE_SIZE_B));
#endif
    ckernel::mm_block_init_short(a, b, step.transposes_b ? 1 : 0, step.cols, step.rows, step.inner);
}

SLUICE_INLINE inline void transpose_init(std::uint32_t in) { ckernel::transpose_wh_init_short(in); }
SLUICE_INLINE inline void transpose(std::uint32_t in, std::uint32_t tile, std::uint32_t slot) {
    ckernel::transpose_wh_tile(in, tile, slot);
}

}  // namespace sluice::detail::port

#endif
