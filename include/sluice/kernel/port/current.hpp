// The compute calls of current tt-metal, which the emulator shares.
#pragma once

#include <sluice/kernel/port/target.hpp>

#if SLUICE_COMPUTE_KERNEL && SLUICE_DETAIL_CURRENT_METAL

#include "api/compute/bcast.h"
#include "api/compute/binary_max_min.h"
#include "api/compute/cb_api.h"
#include "api/compute/common.h"
#include "api/compute/compute_kernel_api.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/eltwise_binary.h"
#include "api/compute/eltwise_binary_sfpu.h"
#include "api/compute/eltwise_unary/binop_with_scalar.h"
#include "api/compute/eltwise_unary/exp.h"
#include "api/compute/eltwise_unary/fill.h"
#include "api/compute/eltwise_unary/recip.h"
#include "api/compute/eltwise_unary/rsqrt.h"
#include "api/compute/eltwise_unary/sqrt.h"
#include "api/compute/matmul.h"
#include "api/compute/pack_untilize.h"
#include "api/compute/reconfig_data_format.h"
#include "api/compute/reduce.h"
#include "api/compute/tile_move_copy.h"
#include "api/compute/tilize.h"
#include "api/compute/transpose.h"

#ifdef SLUICE_EMULATOR  // the chips run Sluice's own programs for these
#include "api/compute/eltwise_unary/comp.h"
#include "api/compute/eltwise_unary/erf_erfc.h"
#include "api/compute/eltwise_unary/gelu.h"
#include "api/compute/eltwise_unary/where.h"
#endif

#include <sluice/kernel/port/blackhole_packer.hpp>
#include <sluice/kernel/port/compute.hpp>
#include <sluice/kernel/port/functions.hpp>

#include <cstdint>

namespace sluice::detail::port {

/// The first word that was waited for, on all three processors.
SLUICE_INLINE inline std::uint32_t front_word(std::uint32_t cb) { return ckernel::read_tile_value(cb, 0, 0); }

SLUICE_INLINE inline void start(std::uint32_t a, std::uint32_t b, std::uint32_t out) {
    ckernel::compute_kernel_hw_startup(a, b, out);
}

SLUICE_INLINE inline void format_a(std::uint32_t cb) { ckernel::reconfig_data_format_srca(cb); }
SLUICE_INLINE inline void format_b(std::uint32_t cb) { ckernel::reconfig_data_format_srcb(cb); }

/// Blackhole tilizes and untilizes with the rows of DEST remapped, which harms nothing else. Each init would set that
/// again, and first wait for the packer to run dry. So an op sets it once, here, and its inits pass `Remapped`.
SLUICE_INLINE inline void remap_dest() {
#if defined(ARCH_BLACKHOLE) && !defined(SLUICE_EMULATOR)
    MATH((llk_math_reconfig_remap(true)));
#endif
}

SLUICE_INLINE constexpr bool tilizes_fast(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
    return width < 256 && !full_sync && has_format(in, DataFormat::Float16_b) && !has_format(out, DataFormat::Float32);
}

SLUICE_INLINE constexpr bool tilize_uses_b(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
    return !on_blackhole && tilizes_fast(in, width, out);
}

template <bool Remapped>
SLUICE_INLINE inline void tilize_init(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)
    if (tilizes_fast(in, width, out) && blackhole::packs_tiles(out, width)) {
        return blackhole::tiles_init(out);
    }
#endif
    if (!tilizes_fast(in, width, out)) {
        ckernel::tilize_init(in, width, out);
    } else if constexpr (Remapped) {
        ckernel::fast_tilize_init_skip_remap(in, width, out);
    } else {
        ckernel::fast_tilize_init(in, width, out);
    }
}

SLUICE_INLINE inline void tilize(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
    if (tilizes_fast(in, width, out)) {
        ckernel::fast_tilize_block(in, width, out);
    } else {
        ckernel::tilize_block(in, width, out);
    }
}

SLUICE_INLINE inline void tilize_uninit(std::uint32_t in, std::uint32_t width, std::uint32_t out) {
#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)
    if (tilizes_fast(in, width, out) && blackhole::packs_tiles(out, width)) {
        return blackhole::tiles_uninit(out);
    }
#endif
    if (tilizes_fast(in, width, out)) {
        ckernel::fast_tilize_uninit(in, out, width);
    } else {
        ckernel::tilize_uninit(in, out);
    }
}

SLUICE_INLINE inline void load_init(std::uint32_t cb) { ckernel::copy_init(cb); }

// Blackhole's experimental fast_untilize is left alone: it gives wrong values on Wolfpine, so CI could not cover it.
template <std::uint32_t Block, std::uint32_t Width, bool Remapped>
SLUICE_INLINE inline void pack_rows_init(std::uint32_t out) {
#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)
    if (blackhole::packs_rows(out, Width)) {
        return blackhole::rows_init<Block, Width>(out);
    }
#endif
    ckernel::pack_untilize_dest_init<Block, Width, false, tile_side, false, !Remapped>(out);
}

/// Packs the first `Block` tiles of DEST as block `block` of a row-major block that is `Width` tiles wide.
template <std::uint32_t Block, std::uint32_t Width>
SLUICE_INLINE inline void pack_rows(std::uint32_t out, std::uint32_t block) {
#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)
    if (blackhole::packs_rows(out, Width)) {
        return blackhole::rows<Block>(out, block);
    }
#endif
    ckernel::pack_untilize_dest<Block, Width>(out, 1, block);
}

SLUICE_INLINE inline void pack_rows_uninit(std::uint32_t out, [[maybe_unused]] std::uint32_t width) {
#if SLUICE_DETAIL_DIRECT_PACKER && defined(TRISC_PACK)
    if (blackhole::packs_rows(out, width)) {
        return blackhole::rows_uninit(out);
    }
#endif
    ckernel::pack_untilize_uninit(out);
}

template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce_init(std::uint32_t in, std::uint32_t scaler, std::uint32_t out) {
    ckernel::reduce_init<pool_type<Op>, reduce_dim<Axis>>(in, scaler, out);
}

template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce(std::uint32_t in, std::uint32_t tile, std::uint32_t scaler, std::uint32_t scaler_tile,
                                 std::uint32_t slot) {
    ckernel::reduce_tile<pool_type<Op>, reduce_dim<Axis>>(in, scaler, tile, scaler_tile, slot);
}

/// The matrix unit finds the maxima of 16 rows as a row of DEST, and tt-metal's call then transposes that into a
/// column, which takes longer than the rest. This leaves the transposing to the call for the last tile.
SLUICE_INLINE inline void row_maxima(std::uint32_t in, std::uint32_t tile, std::uint32_t scaler, std::uint32_t slot,
                                     [[maybe_unused]] bool more) {
#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)
    if (more) {
        using namespace ckernel;
        constexpr std::uint32_t lower_faces = 32;
        math::set_dst_write_addr<DstTileShape::Tile32x32, UnpackDestination::SrcRegs>(slot);
        TTI_GMPOOL(p_setrwc::CLR_AB, p_gpool::DIM_16X16, ADDR_MOD_0, p_gpool::INDEX_DIS, 0);
        TTI_GMPOOL(p_setrwc::CLR_AB, p_gpool::DIM_16X16, ADDR_MOD_0, p_gpool::INDEX_DIS, 0);
        TTI_GMPOOL(p_setrwc::CLR_AB, p_gpool::DIM_16X16, ADDR_MOD_0, p_gpool::INDEX_DIS, lower_faces);
        TTI_GMPOOL(p_setrwc::CLR_AB, p_gpool::DIM_16X16, ADDR_MOD_0, p_gpool::INDEX_DIS, lower_faces);
        return;
    }
#endif
    reduce<MAX, REDUCE_ROW>(in, tile, scaler, 0, slot);
}

// A row's sum lives in the upper half of the replay buffer, and a long program of the vector unit reaches into that.
template <ReduceOp Op, ReduceAxis Axis>
SLUICE_INLINE inline void reduce_resume([[maybe_unused]] std::uint32_t in, [[maybe_unused]] std::uint32_t scaler) {
#ifndef SLUICE_EMULATOR
    if constexpr (scaler_in_a<Op, Axis>) {
        MATH((llk_math_reduce_init<pool_type<Op>, reduce_dim<Axis>, DST_ACCUM_MODE, MATH_FIDELITY>(in, scaler)));
    }
#endif
}

template <ReduceAxis Axis>
SLUICE_INLINE inline void reduce_uninit(std::uint32_t in, std::uint32_t /*out*/) {
    ckernel::reduce_uninit(in);
}

template <Arithmetic Op, Broadcast Kind>
SLUICE_INLINE inline void binary_init(std::uint32_t a, std::uint32_t b) {
    if constexpr (Op == Arithmetic::mul && Kind != Broadcast::NONE) {
        ckernel::bcast_init<binary_type<Op>, broadcast_type<Kind>>(a, b);
    } else if constexpr (Op == Arithmetic::mul) {
        ckernel::mul_init(a, b);
    } else if constexpr (Kind == Broadcast::NONE) {
        Op == Arithmetic::add ? ckernel::add_init(a, b) : ckernel::sub_init(a, b);
    } else if constexpr (Kind == Broadcast::ROW) {
        Op == Arithmetic::add ? ckernel::add_bcast_rows_init(a, b) : ckernel::sub_bcast_rows_init(a, b);
    } else if constexpr (Kind == Broadcast::COL) {
        Op == Arithmetic::add ? ckernel::add_bcast_cols_init(a, b) : ckernel::sub_bcast_cols_init(a, b);
    } else {
        Op == Arithmetic::add ? ckernel::add_bcast_scalar_init(a, b) : ckernel::sub_bcast_scalar_init(a, b);
    }
}

SLUICE_INLINE inline void matmul_init(std::uint32_t a, std::uint32_t b, MatmulShape step) {
    ckernel::matmul_block_init(a, b, step.transposes_b ? 1 : 0, step.cols, step.rows, step.inner);
}

SLUICE_INLINE inline void transpose_init(std::uint32_t in) { ckernel::transpose_init(in); }
SLUICE_INLINE inline void transpose(std::uint32_t in, std::uint32_t tile, std::uint32_t slot) {
    ckernel::transpose_tile(in, tile, slot);
}

}  // namespace sluice::detail::port

#endif
