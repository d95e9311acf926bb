// The compute calls that both generations spell alike. Each generation's file includes this after tt-metal's headers.
#pragma once

#include <sluice/kernel/compute/operations.hpp>
#include <sluice/kernel/format.hpp>
#include <sluice/kernel/port/target.hpp>
#include <sluice/kernel/shape.hpp>

#include <cstdint>

#if SLUICE_COMPUTE_KERNEL

namespace sluice::detail::port {

inline constexpr bool full_sync = DST_SYNC_MODE == ckernel::DstSync::SyncFull;
inline constexpr std::uint32_t dest_tiles = (DST_ACCUM_MODE ? 4U : 8U) * (full_sync ? 2U : 1U);

#ifdef ARCH_BLACKHOLE
inline constexpr bool on_blackhole = true;
#else
inline constexpr bool on_blackhole = false;
#endif

// The packer sees only its own tables, and the unpacker and math only theirs.
#if defined(UCK_CHLKC_PACK) && !defined(UCK_CHLKC_UNPACK)
inline constexpr const auto& formats_in_l1 = pack_dst_format;
inline constexpr const auto& formats_in_registers = pack_src_format;
#else
inline constexpr const auto& formats_in_l1 = unpack_src_format;
inline constexpr const auto& formats_in_registers = unpack_dst_format;
#endif

constexpr bool has_format(std::uint32_t cb, DataFormat format) {
    return static_cast<std::uint8_t>(formats_in_l1[cb]) == static_cast<std::uint8_t>(format);
}

/// Whether the unpacker takes the tiles of `cb` past the source registers. The packer cannot tell.
constexpr bool goes_to_dest(std::uint32_t cb) {
    const auto format = static_cast<DataFormat>(formats_in_registers[cb]);
    return format == DataFormat::Float32 || format == DataFormat::UInt32 || format == DataFormat::Int32;
}

/// Stops the kernel at a format that `dtype_formats` lacks. The search is unrolled, so that it folds for a constant CB.
template <std::uint32_t Row = 0>
SLUICE_INLINE constexpr DataType dtype_of(std::uint32_t cb) {
    constexpr DataTypeFormat format = dtype_formats[Row];
    if (has_format(cb, static_cast<DataFormat>(format.metal_code))) {
        return format.dtype;
    }
    if constexpr (Row + 1 < dtype_count) {
        return dtype_of<Row + 1>(cb);
    } else {
        __builtin_trap();
    }
}

/// Whether all CBs of the program share one format, so that nothing ever needs to be reconfigured.
template <class Late>
constexpr bool all_formats_equal() {
    constexpr std::uint32_t count = sizeof formats_in_l1 / sizeof formats_in_l1[0];
    std::uint32_t first = count;
    for (std::uint32_t cb = 0; cb < count; ++cb) {
        if (!has_format(cb, DataFormat::Invalid)) {
            first = least(first, cb);
            if (formats_in_l1[cb] != formats_in_l1[first] || formats_in_registers[cb] != formats_in_registers[first]) {
                return false;
            }
        }
    }
    return true;
}

/// A template, so that it is worked out on first use: the emulator precompiles this file before it knows the formats.
template <class Late>
inline constexpr bool one_format = all_formats_equal<Late>();

SLUICE_INLINE inline void format_output(std::uint32_t cb) { ckernel::pack_reconfig_data_format(cb); }

/// Where the matrix unit takes the format of both sources from source A, as on Wolfpine, a float32 in B beside
/// anything narrower in A is cut to bfloat16. Every format is also valid as TF32, so while `Widen` holds, A is that.
template <bool Widen>
SLUICE_INLINE inline void widen_sources([[maybe_unused]] std::uint32_t a, [[maybe_unused]] std::uint32_t b) {
#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)
    if (DST_ACCUM_MODE && has_format(b, DataFormat::Float32) && !has_format(a, DataFormat::Float32)) {
        TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::MATH);
#ifdef ARCH_BLACKHOLE
        TTI_SETC16(DISABLE_IMPLIED_SRCA_FMT_Base_ADDR32, Widen ? 1 : 0);
#endif
        ckernel::cfg_reg_rmw_tensix<ALU_FORMAT_SPEC_REG0_SrcA_RMW>(
            Widen ? static_cast<std::uint32_t>(DataFormat::Tf32) : static_cast<std::uint32_t>(formats_in_registers[a]));
    }
#endif
}

/// tt-metal brings a tile from source A to a float32 DEST by adding zero, which turns a NaN into an infinity. After the
/// init of a copy or a tilize, this makes it a plain move, in `runs` of rows that source A holds at once.
SLUICE_INLINE inline void move_without_adding([[maybe_unused]] std::uint32_t runs) {
#if defined(TRISC_MATH) && !defined(SLUICE_EMULATOR)
    using ckernel::p_setrwc;
    if (DST_ACCUM_MODE) {
        ckernel::ckernel_template move(runs, 8 / runs,
                                       TT_OP_MOVA2D(0, 0, ckernel::ADDR_MOD_2, ckernel::p_mova2d::MOV_8_ROWS, 0));
        move.set_end_op(TT_OP_SETRWC(p_setrwc::CLR_AB, 0, 0, 0, 0, p_setrwc::SET_AB));
#if SLUICE_DETAIL_CURRENT_METAL
        move.program();
#else
        move.program(ckernel::instrn_buffer);
#endif
    }
#endif
}

/// Such a move fills 32 bits of DEST only from TF32. While `On` holds, source A counts as that, and no other step of
/// the matrix unit may run.
template <bool On>
SLUICE_INLINE inline void move_as_tf32() {
#ifdef SLUICE_EMULATOR
    sluice_emu::keep_nans(On);
#elif defined(TRISC_MATH)
    if (DST_ACCUM_MODE) {
        constexpr std::uint32_t tf32 = static_cast<std::uint32_t>(DataFormat::Tf32)
                                       << ALU_FORMAT_SPEC_REG_SrcA_val_SHAMT;
        TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::MATH);
#ifdef ARCH_BLACKHOLE
        TTI_SETC16(DISABLE_IMPLIED_SRCA_FMT_Base_ADDR32, On ? 1 : 0);
#endif
        ckernel::cfg_reg_rmw_tensix<ALU_FORMAT_SPEC_REG_SrcA_val_ADDR32, 0,
                                    ALU_FORMAT_SPEC_REG_SrcA_val_MASK | ALU_FORMAT_SPEC_REG_SrcA_override_MASK>(
            On ? tf32 | ALU_FORMAT_SPEC_REG_SrcA_override_MASK : 0);
    }
#endif
}

SLUICE_INLINE inline void acquire_dest() { ckernel::tile_regs_acquire(); }
SLUICE_INLINE inline void hand_dest_to_packer() {
    ckernel::tile_regs_commit();
    ckernel::tile_regs_wait();
}
SLUICE_INLINE inline void release_dest() { ckernel::tile_regs_release(); }

SLUICE_INLINE inline void load(std::uint32_t cb, std::uint32_t tile, std::uint32_t slot) {
    ckernel::copy_tile(cb, tile, slot);
}

SLUICE_INLINE inline void pack(std::uint32_t slot, std::uint32_t cb, std::uint32_t tile) {
    ckernel::pack_tile<true>(slot, cb, tile);
}

/// While `on`, the packer adds to what L1 holds. tt-metal 0.59 does not wait for the packs before the change.
SLUICE_INLINE inline void packer_adds(bool on) {
#if defined(TRISC_PACK) && !SLUICE_DETAIL_CURRENT_METAL
    TTI_STALLWAIT(ckernel::p_stall::STALL_CFG, ckernel::p_stall::PACK);
#endif
    ckernel::pack_reconfig_l1_acc(on ? 1 : 0);
}

/// Calls `edit(address)` with the place in L1 of a tile that was waited for, before the unpacker reads it.
template <class Edit>
SLUICE_INLINE inline void edit_tile([[maybe_unused]] std::uint32_t cb, [[maybe_unused]] std::uint32_t tile,
                                    [[maybe_unused]] const Edit& edit) {
    UNPACK((edit((get_local_cb_interface(cb).fifo_rd_ptr + tile * get_local_cb_interface(cb).fifo_page_size) << 4U)));
}

template <ReduceOp Op>
inline constexpr ckernel::PoolType pool_type = Op == ReduceOp::MAX ? ckernel::PoolType::MAX : ckernel::PoolType::SUM;

template <ReduceAxis Axis>
inline constexpr ckernel::ReduceDim reduce_dim = Axis == ReduceAxis::REDUCE_ROW   ? ckernel::ReduceDim::REDUCE_ROW
                                                 : Axis == ReduceAxis::REDUCE_COL ? ckernel::ReduceDim::REDUCE_COL
                                                                                  : ckernel::ReduceDim::REDUCE_SCALAR;

/// A row's sum is a product with the scaler, which then takes source A, and the input source B.
template <ReduceOp Op, ReduceAxis Axis>
inline constexpr bool scaler_in_a = Op != ReduceOp::MAX&& Axis == ReduceAxis::REDUCE_ROW;

template <Broadcast Kind>
inline constexpr ckernel::BroadcastType broadcast_type = Kind == Broadcast::NONE  ? ckernel::BroadcastType::NONE
                                                         : Kind == Broadcast::ROW ? ckernel::BroadcastType::ROW
                                                         : Kind == Broadcast::COL ? ckernel::BroadcastType::COL
                                                                                  : ckernel::BroadcastType::SCALAR;

template <Arithmetic Op>
inline constexpr ckernel::EltwiseBinaryType binary_type = Op == Arithmetic::add   ? ckernel::EltwiseBinaryType::ELWADD
                                                          : Op == Arithmetic::sub ? ckernel::EltwiseBinaryType::ELWSUB
                                                                                  : ckernel::EltwiseBinaryType::ELWMUL;

template <Arithmetic Op, Broadcast Kind>
SLUICE_INLINE inline void binary(std::uint32_t a, std::uint32_t tile_a, std::uint32_t b, std::uint32_t tile_b,
                                 std::uint32_t slot) {
    if constexpr (Kind != Broadcast::NONE) {
        ckernel::any_tiles_bcast<binary_type<Op>, broadcast_type<Kind>>(a, b, tile_a, tile_b, slot);
    } else if constexpr (Op == Arithmetic::add) {
        ckernel::add_tiles(a, b, tile_a, tile_b, slot);
    } else if constexpr (Op == Arithmetic::sub) {
        ckernel::sub_tiles(a, b, tile_a, tile_b, slot);
    } else {
        ckernel::mul_tiles(a, b, tile_a, tile_b, slot);
    }
}

/// Adds the product of a column of `step.rows` tiles and a row of `step.cols` tiles to DEST, from `slot` on.
SLUICE_INLINE inline void matmul(std::uint32_t a, std::uint32_t tile_a, std::uint32_t b, std::uint32_t tile_b,
                                 std::uint32_t slot, MatmulShape step) {
    ckernel::matmul_block(a, b, tile_a, tile_b, slot, step.transposes_b ? 1 : 0, step.cols, step.rows, step.inner);
}

}  // namespace sluice::detail::port

#endif
