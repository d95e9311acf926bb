// The enums, constants and macros of a compute kernel.
#pragma once

// One fiber does the work of all three compute processors.
#define UNPACK(...) __VA_ARGS__
#define MATH(...) __VA_ARGS__
#define PACK(...) __VA_ARGS__

namespace ckernel {

enum class VectorMode : uint8_t { None = 0, R = 1, C = 2, RC = 4 };
enum class ReduceDim : uint8_t { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };
enum class PoolType : uint8_t { SUM, AVG, MAX, MIN };
enum class EltwiseBinaryType : uint8_t { ELWMUL, ELWDIV, ELWADD, ELWSUB, ELWLESS };
enum class EltwiseBinaryReuseDestType { NONE, DEST_TO_SRCA, DEST_TO_SRCB };
enum class DstSync : uint8_t { SyncHalf, SyncFull };
enum class BroadcastType : uint8_t { NONE, COL, ROW, SCALAR };
enum class MathFidelity : uint8_t { LoFi = 0, HiFi2 = 2, HiFi3 = 3, HiFi4 = 4 };
enum class PackMode : uint8_t { Default };
enum class SrcOrder : uint8_t { Regular, Reverse };
enum class DstRoundingMode : uint8_t { Default, NearestEven };
enum class ReluType : uint8_t { NO_RELU, ZERO_RELU, MIN_THRESHOLD_RELU, MAX_THRESHOLD_RELU };

inline constexpr uint32_t FACE_R_DIM = 16;
inline constexpr uint32_t FACE_C_DIM = 16;
inline constexpr uint32_t FACE_HEIGHT = 16;
inline constexpr uint32_t FACE_WIDTH = 16;
inline constexpr uint32_t TILE_R_DIM = 32;
inline constexpr uint32_t TILE_C_DIM = 32;
inline constexpr uint32_t TILE_HEIGHT = 32;
inline constexpr uint32_t TILE_WIDTH = 32;

}  // namespace ckernel

#ifdef COMPILE_FOR_TRISC
#define TRISC_UNPACK 1
#define TRISC_MATH 1
#define TRISC_PACK 1
#define UCK_CHLKC_UNPACK 1
#define UCK_CHLKC_MATH 1
#define UCK_CHLKC_PACK 1

using namespace ckernel;

inline constexpr bool DST_ACCUM_MODE = SLUICE_FP32_DEST;
inline constexpr bool APPROX = SLUICE_APPROXIMATE;
inline constexpr auto MATH_FIDELITY = static_cast<MathFidelity>(SLUICE_FIDELITY == 0 ? 0 : SLUICE_FIDELITY + 1);
#define DST_SYNC_MODE (SLUICE_FULL_SYNC ? ::ckernel::DstSync::SyncFull : ::ckernel::DstSync::SyncHalf)
#endif
