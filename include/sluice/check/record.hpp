// Runs an op's kernels at compile time, on handles that record, and hands the trace to the prover.
#pragma once

#include <sluice/check/prove.hpp>
#include <sluice/check/recorder.hpp>
#include <sluice/kernel/declare.hpp>

#include <cstdint>
#include <utility>

namespace sluice::detail {

template <class Kernels, const typename Kernels::Params& Params, Processor On, std::uint32_t... Buffers,
          std::uint32_t... Arguments>
constexpr void record(Recording& to, std::integer_sequence<std::uint32_t, Buffers...> /*buffers*/,
                      std::integer_sequence<std::uint32_t, Arguments...> /*arguments*/) {
    to.trace.begin_kernel(static_cast<std::uint32_t>(On));
    const typename Kernels::template Handles<Probe> handles{Probe{&to, Buffers}..., Probe{&to, nobody}};
    const typename Kernels::template Arguments<Opaque> arguments{Opaque::argument(Arguments)...};
    call_kernel<Kernels, Params, On>(handles, arguments);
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
template <class Kernels, const typename Kernels::Params& Params>
constexpr Fault prove() {
    constexpr std::make_integer_sequence<std::uint32_t, buffer_count<Kernels>> buffers{};
    constexpr std::make_integer_sequence<std::uint32_t, argument_count<Kernels>> arguments{};
    Recording recording;
    recording.trace.buffers = Kernels::buffers(Params).sluice_table();
    recording.config = compute_config_of<Kernels>(Params);
    check_l1_budget(recording.trace);
    // Compute comes last, so that it finds the scalers written.
    record<Kernels, Params, Processor::reader>(recording, buffers, arguments);
    record<Kernels, Params, Processor::writer>(recording, buffers, arguments);
    record<Kernels, Params, Processor::compute>(recording, buffers, arguments);
    return Prover(recording.trace).verdict();
}

}  // namespace sluice::detail
