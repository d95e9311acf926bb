// How an op's kernels name their buffers, once for host, device and checker.
#pragma once

#include <sluice/kernel/buffers/arguments.hpp>
#include <sluice/kernel/buffers/buffer.hpp>
#include <sluice/kernel/buffers/for_each.hpp>
#include <sluice/kernel/processor.hpp>

#include <cstdint>
#include <type_traits>

// On the device the handles take no room, or each body that captures them would copy them on a small stack.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member
#define SLUICE_DETAIL_HANDLE(name) \
    [[no_unique_address]] typename SluiceMode::template Handle<static_cast<std::uint32_t>(buffer::name)> name;
// NOLINTEND(bugprone-macro-parentheses)

/// Names an op's circular buffers, inside the struct of its kernels. It declares the struct `Buffers`, with a `Buffer`
/// under each name, which `buffers(params)` fills in. Each kernel gets a handle under each name, as in `cb.in`. A
/// buffer's place in the list is its CB index.
/// Example: SLUICE_BUFFERS(in, scaler, out);
#define SLUICE_BUFFERS(...)                                                           \
    enum class buffer : std::uint8_t { __VA_ARGS__ };                                 \
    struct Buffers {                                                                  \
        ::sluice::Buffer __VA_ARGS__;                                                 \
        constexpr ::sluice::detail::BufferTable sluice_table() const {                \
            return {SLUICE_DETAIL_COUNT(__VA_ARGS__), {__VA_ARGS__}};                 \
        }                                                                             \
    };                                                                                \
    template <class SluiceMode>                                                       \
    struct Handles {                                                                  \
        SLUICE_DETAIL_EACH(SLUICE_DETAIL_HANDLE, __VA_ARGS__)                         \
        [[no_unique_address]] SluiceMode sluice_mode;                                 \
    };                                                                                \
    [[maybe_unused]] static constexpr const char* sluice_buffer_names = #__VA_ARGS__; \
    [[maybe_unused]] static constexpr std::uint32_t sluice_line = __LINE__;           \
    [[maybe_unused]] static constexpr const char* sluice_header = __FILE__

/// Turns the proof off for the struct of kernels in which it stands. The kernels can then hang, and only the emulator
/// will say why.
/// Example: SLUICE_UNPROVED("the number of pages is worked out from the data");
#define SLUICE_UNPROVED(reason)        \
    void sluice_unproved_in() const {} \
    static constexpr const char* sluice_unproved = reason

/// Moves the proof of these kernels' counts from compile time, where it covers all arguments, to the host, which makes
/// it before each new launch for the real arguments. It suits kernels that are safe only because the plan relates their
/// arguments, as when `all` is always `rows * cols`.
/// Example: SLUICE_PROVED_AT_LAUNCH;
#define SLUICE_PROVED_AT_LAUNCH static constexpr bool sluice_proved_at_launch = true

namespace sluice::detail {

/// Blackhole has this many CBs. The host refuses a program with more than its chip has.
inline constexpr std::uint32_t max_buffers = 64;

struct BufferTable {
    std::uint32_t count;
    Buffer at[max_buffers];
};

template <class Kernels>
inline constexpr std::uint32_t buffer_count = sizeof(typename Kernels::Buffers) / sizeof(Buffer);

template <class Kernels, class = void>
inline constexpr bool is_proved = true;
template <class Kernels>
inline constexpr bool is_proved<Kernels, std::void_t<decltype(Kernels::sluice_unproved)>> = false;

template <class Kernels, class = void>
inline constexpr bool defers_counts = false;
template <class Kernels>
inline constexpr bool defers_counts<Kernels, std::void_t<decltype(Kernels::sluice_proved_at_launch)>> = true;

template <class Kernels>
inline constexpr bool has_channels = argument_names<Kernels>.channels != 0;

template <class Kernels>
inline constexpr typename Kernels::Params blank_params{};

template <class Kernels, class = void>
inline constexpr bool has_compute_config = false;
template <class Kernels>
inline constexpr bool
    has_compute_config<Kernels, std::void_t<decltype(Kernels::compute_config(blank_params<Kernels>))>> = true;

template <class Kernels>
constexpr ComputeConfig compute_config_of([[maybe_unused]] const typename Kernels::Params& params) {
    if constexpr (has_compute_config<Kernels>) {
        return Kernels::compute_config(params);
    } else {
        return {};
    }
}

// A call inside decltype finds a kernel, and does not instantiate its body.
template <class Kernels, Processor On, class = void>
inline constexpr bool has_kernel = false;
template <class Kernels>
inline constexpr bool has_kernel<Kernels, Processor::reader,
                                 std::void_t<decltype(Kernels::template reader<blank_params<Kernels>>(0, 0))>> = true;
template <class Kernels>
inline constexpr bool has_kernel<Kernels, Processor::compute,
                                 std::void_t<decltype(Kernels::template compute<blank_params<Kernels>>(0, 0))>> = true;
template <class Kernels>
inline constexpr bool has_kernel<Kernels, Processor::writer,
                                 std::void_t<decltype(Kernels::template writer<blank_params<Kernels>>(0, 0))>> = true;

/// Calls the kernel for one processor, if the op has one.
template <class Kernels, const typename Kernels::Params& Params, Processor On, class Handles, class Arguments>
constexpr void call_kernel([[maybe_unused]] const Handles& handles, [[maybe_unused]] const Arguments& arguments) {
    if constexpr (!has_kernel<Kernels, On>) {
    } else if constexpr (On == Processor::reader) {
        Kernels::template reader<Params>(handles, arguments);
    } else if constexpr (On == Processor::compute) {
        Kernels::template compute<Params>(handles, arguments);
    } else {
        Kernels::template writer<Params>(handles, arguments);
    }
}

}  // namespace sluice::detail
