// The checker's front end. It executes an op's kernels symbolically during constant evaluation, with handles that
// record each call and with symbols for the run-time arguments. It then hands the trace to the prover.
#pragma once

#include <sluice/check/compute_recorder.hpp>
#include <sluice/check/handed_counts.hpp>
#include <sluice/check/movement_recorder.hpp>
#include <sluice/check/prove.hpp>
#include <sluice/kernel/buffers/declare.hpp>
#include <sluice/kernel/buffers/misdeclared.hpp>
#include <sluice/kernel/buffers/ranges.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace sluice::detail {

template <class Kernels>
inline constexpr Site site_of = {Kernels::sluice_header, Kernels::sluice_line};

template <class Kernels, const typename Kernels::Params& Params, class Mode, Processor On, std::uint32_t... Buffers>
constexpr void record_kernel(Recording& to, std::integer_sequence<std::uint32_t, Buffers...> /*buffers*/) {
    static_assert(argument_names<Kernels>.words <= max_argument_words,
                  "sluice: an op has at most 254 words of arguments");
    to.trace.begin_kernel(static_cast<std::uint32_t>(On));
    const Mode mode{{&to, nobody}};
    const typename Kernels::template Handles<Mode> handles{Probe{&to, Buffers}..., mode};
    const auto unknown = [&](std::uint32_t word) {
        return RunTimeValue<decltype(mode.watch(0))>({to.ranges[word].low, to.ranges[word].high},
                                                     mode.watch(static_cast<std::uint8_t>(word)),
                                                     Formula::leaf(Operator::variable, word));
    };
    if constexpr (lacks_static<Kernels, On>) {
        // It runs only so that its first call can give the message a line.
        to.trace.refuse_nearby(Problem::not_static, site_of<Kernels>);
        AsMember<On>::template call<Kernels, Params>(handles, read_arguments<Kernels>(unknown));
    } else if (has_kernel<Kernels, On> && to.enters(Site("", 0))) {
        call_kernel<Kernels, Params, On>(handles, read_arguments<Kernels>(unknown));
    }
}

/// The host has the last word on L1, since only it knows the firmware's share and the tensors there.
constexpr void check_sizes(Trace& trace) {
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
    for (std::uint32_t b = 0; b < trace.buffers.count; ++b) {
        if (trace.buffers.at[b].pages > Buffer::max_pages) {
            trace.refuse(Problem::too_many_pages, b, Site("", 0), trace.buffers.at[b].pages, Buffer::max_pages);
        }
    }
}

template <class Kernels, const typename Kernels::Params& Params, class Mode>
constexpr void record(Recording& to, Trial trial) {
    constexpr std::make_integer_sequence<std::uint32_t, buffer_count<Kernels>> buffers{};
    to.trace.buffers = Kernels::buffers(Params).sluice_table();
    to.config = compute_config_of<Kernels>(Params);
    const auto ranges = ranges_of<Kernels>(Params);
    for (std::uint32_t word = 0; word < least(ranges.size, max_argument_words); ++word) {
        const ValueRange range = ranges.of[word];
        if (range.low > range.high) {
            to.trace.refuse(Problem::empty_range, nobody, site_of<Kernels>, range.low, range.high);
        }
        to.ranges[word] = {range.low, most(range.low, range.high)};
    }
    to.trial = trial;
    to.watched = std::is_same_v<Mode, Watching>;
    check_sizes(to.trace);
    record_kernel<Kernels, Params, Mode, recording_order[0]>(to, buffers);
    record_kernel<Kernels, Params, Mode, recording_order[1]>(to, buffers);
    record_kernel<Kernels, Params, Mode, recording_order[2]>(to, buffers);
    check_handed_counts(to.trace);
}

/// A buffer with an end that no kernel has, in an op that lacks a kernel, points to a kernel with a misspelt name.
/// What a reader leaves over, though, is more likely compute's to pop than an absent writer's.
template <class Kernels>
constexpr Fault blame_missing_kernel(const Trace& trace, Fault fault) {
    if (fault.problem == Problem::left_over || fault.problem == Problem::runs_short) {
        const std::uint8_t* owners = trace.owners[fault.parties[0].buffer];
        if (owners[0] == 0 && !has_kernel<Kernels, Processor::reader>) {
            fault.problem = Problem::no_reader;
        } else if (owners[1] == 0 && !has_kernel<Kernels, Processor::writer> &&
                   (owners[0] != 1 || !has_kernel<Kernels, Processor::compute>)) {
            fault.problem = Problem::no_writer;
        } else if ((owners[0] == 0 || owners[1] == 0) && !has_kernel<Kernels, Processor::compute>) {
            fault.problem = Problem::no_compute;
        }
    }
    return fault;
}

/// Names the buffers that lie on a tensor's shard and cover only its start. `ProgramFactory` specialises it in the
/// kernels' source. `buffers` has a bit for each, and `arguments` has the run-time arguments of each core.
template <class Kernels>
struct PartialShards {
    static constexpr BufferSet buffers = 0;
    static constexpr std::uint32_t arguments[1][1] = {};
};

/// Refuses such a buffer if it wraps: its ring would come back to the shard's first pages, and never reach the others.
template <class Shards>
constexpr Fault wrap_on_shard(const Trace& trace) {
    for (std::uint32_t b = 0; b < max_buffers && Shards::buffers >> b != 0; ++b) {
        for (const auto& words : Shards::arguments) {
            Valuation counts = valuation_of(trace.expressions, words);
            const std::int64_t pushed = (Shards::buffers >> b & 1U) != 0 ? total(trace, b, false, counts).change : 0;
            if (pushed > trace.buffers.at[b].pages) {
                return {Problem::wraps_on_shard,
                        {trace.party(trace.first_step_on(b, false))},
                        {pushed, trace.buffers.at[b].pages}};
            }
        }
    }
    return {};
}

/// Records the kernels and proves the trace. It returns the first fault, or none.
template <class Kernels, const typename Kernels::Params& Params>
constexpr Fault prove(Trial trial = {}) {
    Recording recording;
    record<Kernels, Params, Proving>(recording, trial);
    const Fault fault = Prover(recording.trace).verdict(!defers_counts<Kernels>);
    return fault ? blame_missing_kernel<Kernels>(recording.trace, fault)
                 : wrap_on_shard<PartialShards<Kernels>>(recording.trace);
}

}  // namespace sluice::detail
