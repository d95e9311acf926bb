// Runs an op's kernels at compile time, on handles that record, and hands the trace to the prover.
#pragma once

#include <sluice/check/prove.hpp>
#include <sluice/check/recorder.hpp>
#include <sluice/kernel/buffers/declare.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::detail {

template <class Kernels, const typename Kernels::Params& Params, class Mode, Processor On, std::uint32_t... Buffers>
constexpr void record(Recording& to, std::integer_sequence<std::uint32_t, Buffers...> /*buffers*/) {
    static_assert(argument_names<Kernels>.words <= max_argument_words,
                  "sluice: an op has at most 254 words of arguments");
    to.trace.begin_kernel(static_cast<std::uint32_t>(On));
    const Mode mode{{&to, nobody}};
    const typename Kernels::template Handles<Mode> handles{Probe{&to, Buffers}..., mode};
    const auto unknown = [&mode](std::uint32_t word) {
        return Unknown<decltype(mode.watch(0))>({0, Bounds::unbounded, word + 1},
                                                mode.watch(static_cast<std::uint8_t>(word)));
    };
    call_kernel<Kernels, Params, On>(handles, read_arguments<Kernels>(unknown));
}

/// The host has the last word on this, since only it knows the firmware's share and the tensors in L1.
constexpr void check_l1_budget(Trace& trace) {
    std::uint64_t total = 0;
    std::uint64_t largest = 0;
    std::uint32_t culprit = 0;
    for (std::uint32_t b = 0; b < trace.buffers.count; ++b) {
        const std::uint64_t bytes = std::uint64_t{trace.buffers.at[b].pages} * trace.buffers.at[b].page_bytes;
        total += bytes;
        culprit = bytes > largest ? b : culprit;
        largest = most(largest, bytes);
    }
    if (total > port::l1_bytes) {
        trace.refuse(Problem::l1_budget, culprit, Site("", 0), static_cast<std::int64_t>(total), port::l1_bytes);
    }
}

/// The first fault of the kernels, or none.
template <class Kernels, const typename Kernels::Params& Params, class Mode = Proving>
constexpr Fault prove() {
    constexpr std::make_integer_sequence<std::uint32_t, buffer_count<Kernels>> buffers{};
    Recording recording;
    recording.trace.buffers = Kernels::buffers(Params).sluice_table();
    recording.config = compute_config_of<Kernels>(Params);
    recording.watched = std::is_same_v<Mode, Watching>;
    check_l1_budget(recording.trace);
    // Compute comes last, so that it finds the scalers written.
    record<Kernels, Params, Mode, Processor::reader>(recording, buffers);
    record<Kernels, Params, Mode, Processor::writer>(recording, buffers);
    record<Kernels, Params, Mode, Processor::compute>(recording, buffers);
    return recording.watched ? recording.trace.fault : Prover(recording.trace).verdict();
}

template <class Kernels, const typename Kernels::Params& Params, class Mode>
std::integral_constant<Problem, prove<Kernels, Params, Mode>().problem> find_problem(int /*preferred*/);
template <class Kernels, const typename Kernels::Params& Params, class Mode>
std::integral_constant<Problem, Problem::not_constant> find_problem(...);

template <class Kernels, const typename Kernels::Params& Params, class Mode = Proving>
inline constexpr Problem problem_of = decltype(find_problem<Kernels, Params, Mode>(0))::value;

template <class Kernels, const typename Kernels::Params& Params>
constexpr Fault find_fault() {
    if constexpr (problem_of<Kernels, Params> != Problem::not_constant) {
        return prove<Kernels, Params>();
    } else if constexpr (problem_of<Kernels, Params, Watching> == Problem::none) {
        return {Problem::no_proof};  // The kernels ran, so the prover met the compiler's limit.
    } else if constexpr (problem_of<Kernels, Params, Watching> != Problem::not_constant) {
        return prove<Kernels, Params, Watching>();
    } else {
        return {Problem::not_constant};
    }
}

/// For kernels that have a problem, all that is known of it.
template <class Kernels, const typename Kernels::Params& Params>
inline constexpr Fault fault_of = find_fault<Kernels, Params>();

}  // namespace sluice::detail
