// Which processor, chip and generation of tt-metal this file is being compiled for.
#pragma once

#include <cstdint>

#if defined(COMPILE_FOR_TRISC) || defined(TRISC_UNPACK) || defined(TRISC_MATH) || defined(TRISC_PACK)
#define SLUICE_COMPUTE_KERNEL 1
/// Keeps its argument only in the compute kernel. An op's header is also read by the host and by the other kernels.
#define SLUICE_ON_COMPUTE(...) __VA_ARGS__
#else
#define SLUICE_COMPUTE_KERNEL 0
#define SLUICE_ON_COMPUTE(...)
#endif

#if defined(COMPILE_FOR_NCRISC) || defined(COMPILE_FOR_BRISC)
#define SLUICE_MOVEMENT_KERNEL 1
#else
#define SLUICE_MOVEMENT_KERNEL 0
#endif

/// True where the host's program is being compiled, and false in a kernel. It lets one header hold an op and a vector
/// function of its own.
#define SLUICE_HOST (!SLUICE_COMPUTE_KERNEL && !SLUICE_MOVEMENT_KERNEL)

#if __has_include("api/dataflow/dataflow_api.h")
#define SLUICE_DETAIL_CURRENT_METAL 1
#else
#define SLUICE_DETAIL_CURRENT_METAL 0
#endif

#if SLUICE_COMPUTE_KERNEL && !SLUICE_DETAIL_CURRENT_METAL
#define SLUICE_DETAIL_MAIN(body) \
    namespace NAMESPACE {        \
    void MAIN { body; }          \
    }
#else
#define SLUICE_DETAIL_MAIN(body) \
    void kernel_main() { body; }
#endif

// Define SLUICE_STOCK_PACKER to leave Blackhole's packer to tt-metal's own, slower calls.
#if defined(ARCH_BLACKHOLE) && SLUICE_DETAIL_CURRENT_METAL && !defined(SLUICE_EMULATOR) && !defined(SLUICE_STOCK_PACKER)
#define SLUICE_DETAIL_DIRECT_PACKER 1
#else
#define SLUICE_DETAIL_DIRECT_PACKER 0
#endif

/// Makes a function or a lambda inline, as tt-metal's own calls are, so that its counts and indices fold to constants.
#define SLUICE_INLINE __attribute__((always_inline))

// All uses of a vector function share one copy of it under tt-metal 0.59. That gives the math processor only 24 KB of
// code, and its compiler may crash on a function with a run-time number that is inlined into a loop.
#if defined(TRISC_MATH) && !SLUICE_DETAIL_CURRENT_METAL
#define SLUICE_DETAIL_SHARED __attribute__((noinline, noclone))
#else
#define SLUICE_DETAIL_SHARED SLUICE_INLINE
#endif

/// Ends the declaration of an overload that only a slip can reach. The error is then `message`, at the caller's line.
#if __has_attribute(unavailable)
#define SLUICE_DETAIL_SLIP(message) __attribute__((unavailable("sluice [usage]: " message)))
#else
#define SLUICE_DETAIL_SLIP(message) = delete
#endif

namespace sluice::detail::port {

#ifdef ARCH_BLACKHOLE
inline constexpr std::uint32_t l1_bytes = 1572864;
#else
inline constexpr std::uint32_t l1_bytes = 1499136;
#endif

#ifdef COMPILE_FOR_BRISC
inline constexpr bool is_writer = true;
#else
inline constexpr bool is_writer = false;
#endif

// One proof is enough. tt-metal compiles a compute kernel three times, and the emulator all of an op's kernels at once.
#if defined(UCK_CHLKC_MATH) != defined(UCK_CHLKC_PACK) || defined(SLUICE_DETAIL_PROVED_BY_PEER)
inline constexpr bool proves = false;
#else
inline constexpr bool proves = true;
#endif

}  // namespace sluice::detail::port
