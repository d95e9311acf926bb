// The entry point of an op's kernel: the proof, and then the kernel for the processor that is being compiled.
#pragma once

#include <sluice/check/proves.hpp>
#include <sluice/kernel.hpp>
#include <sluice/kernel/buffers/outline.hpp>

#include <cstdint>
#include <utility>

/// Makes a source file into all three of an op's kernels. `params` is a `constexpr` object at namespace scope.
/// `ProgramFactory` writes such a file for you.
#define SLUICE_KERNEL(Kernels, params) \
    SLUICE_DETAIL_MAIN(                \
        (::sluice::detail::Verdict<Kernels, params>::check(), ::sluice::detail::run_kernel<Kernels, params>()))

namespace sluice::detail {

template <class Params, std::uint32_t... Words>
constexpr Params params_from(std::integer_sequence<std::uint32_t, Words...> /*words*/) {
    struct Padded {
        std::uint32_t at[sizeof...(Words)];
    };
    const Padded words{{port::compile_time_argument<Words>()...}};
    if constexpr (sizeof(Params) == sizeof words) {
        return __builtin_bit_cast(Params, words);
    } else {
        Bytes<sizeof(Params)> bytes{};
        for (std::uint32_t i = 0; i < sizeof(Params); ++i) {
            bytes.at[i] = static_cast<unsigned char>(words.at[i / 4] >> (i % 4 * 8));
        }
        return __builtin_bit_cast(Params, bytes);
    }
}

/// The parameters, from the compile-time arguments that hold their `Size` bytes.
template <class Params, std::uint32_t Size>
constexpr Params compile_time_params() {
    static_assert(sizeof(Params) == Size,
                  "sluice: Params differs between host and device. Fix: rebuild the program if you have edited it, and "
                  "use only types of a fixed size.");
    return params_from<Params>(std::make_integer_sequence<std::uint32_t, ceil_div(Size, 4U)>{});
}

template <class Kernels>
SLUICE_INLINE inline auto run_time_arguments() {
    return read_arguments<Kernels>([](std::uint32_t word) SLUICE_INLINE { return port::declared_argument(word); });
}

template <class Kernels, const typename Kernels::Params& Params>
constexpr bool is_refused() {
    if constexpr (port::proves) {
        return static_cast<bool>(fault_of<Kernels, Params>);
    } else {
        return false;
    }
}

struct Accepted {
    SLUICE_INLINE static void check() {}
};

template <class Kernels, const typename Kernels::Params& Params>
constexpr auto verdict() {
    if constexpr (is_refused<Kernels, Params>()) {
        return Refused<Kernels, Params>{};
    } else {
        return Accepted{};
    }
}

template <class Kernels, const typename Kernels::Params& Params>
using Verdict = decltype(verdict<Kernels, Params>());

constexpr bool compiler_knows_more(Problem problem) {
    return problem == Problem::not_constant || problem == Problem::kernel_not_constant ||
           problem == Problem::buffers_not_constant;
}

/// A refused kernel is not compiled, so that its fault is the only error.
template <class Kernels, const typename Kernels::Params& Params>
SLUICE_INLINE inline void run_kernel() {
    if constexpr (!is_refused<Kernels, Params>()) {
        using Mode = OnDevice<Kernels, Params>;
        constexpr Processor on =
            SLUICE_COMPUTE_KERNEL ? Processor::compute : (port::is_writer ? Processor::writer : Processor::reader);
        if constexpr (on == Processor::compute && first_for_compute(Mode::table) != max_buffers) {
            const typename Mode::template Handle<first_for_compute(Mode::table)> any{};
            start_compute(any, any);
        }
        call_kernel<Kernels, Params, on>(typename Kernels::template Handles<Mode>{}, run_time_arguments<Kernels>());
        if constexpr (on != Processor::compute) {
            port::write_barrier();
            if constexpr (has_channels<Kernels>) {
                port::signal_barrier();
            }
        }
    } else if constexpr (compiler_knows_more(fault_of<Kernels, Params>.problem)) {
        [[maybe_unused]] constexpr Fault the_compiler_shows_why = prove<Kernels, Params>({0});
    }
}

}  // namespace sluice::detail
