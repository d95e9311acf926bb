// Compositional deadlock checking: partitions the buffers into groups that can be proved apart, for kernels whose loops
// do not line up.
//
// In a deadlock, kernels wait in a cycle, or for one that has ended. Take the graph that joins two kernels if they
// share a buffer. If it is acyclic, the kernels terminate provided that they do so on each pair's buffers alone, and on
// each buffer that one kernel has to itself. If it has a cycle, all shared buffers stay in one group.
#pragma once

#include <sluice/check/trace.hpp>

#include <cstdint>

namespace sluice::detail {

/// A list of disjoint sets of buffers, each of which is proved by itself.
struct Parts {
    BufferSet at[max_buffers] = {};
    std::uint32_t size = 0;

    constexpr void add(BufferSet buffers) {
        if (buffers != 0) {
            at[size++] = buffers;
        }
    }
};

/// Constants that a kernel pushes before anything can block it, and that hold all that is ever waited for.
constexpr BufferSet settled_constants(const Trace& trace) {
    BufferSet settled = 0;
    std::uint32_t pushed[max_buffers] = {};
    for (std::uint32_t k = 0; k < kernel_count; ++k) {
        std::uint32_t i = trace.starts[k];
        for (; i < trace.stops[k] && trace.steps[i].verb != Verb::loop; ++i) {
            const Step& step = trace.steps[i];
            if (step.flows == 0) {
                continue;
            }
            const Buffer& buffer = trace.buffers.at[step.buffer];
            if (step.consumer || !buffer.is_constant || pushed[step.buffer] + step.count > buffer.pages) {
                break;
            }
            pushed[step.buffer] += step.verb == Verb::push ? step.count : 0;
            settled |= step.flows;
        }
        for (; i < trace.stops[k]; ++i) {
            const Step& step = trace.steps[i];
            settled &= step.verb == Verb::reserve || step.verb == Verb::push ? ~step.flows : settled;
        }
    }
    for (std::uint32_t i = 0; settled != 0 && i < trace.size; ++i) {
        const Step& step = trace.steps[i];
        if (step.verb == Verb::pop || (step.verb == Verb::wait && step.count > pushed[step.buffer])) {
            settled &= ~step.flows;
        }
    }
    return settled;
}

constexpr Parts parts_of(const Trace& trace) {
    const BufferSet settled = settled_constants(trace);
    Parts parts;
    BufferSet shared[kernel_count][kernel_count] = {};  // by the pair's lower kernel, and then its higher
    for (std::uint32_t b = 0; b < trace.buffers.count; ++b) {
        const std::uint32_t lower = least(trace.owners[b][0], trace.owners[b][1]);
        const std::uint32_t higher = most(trace.owners[b][0], trace.owners[b][1]);
        if (lower != higher && lower != 0) {
            shared[lower - 1][higher - 1] |= only(b) & ~settled;
        } else if (higher != 0) {
            parts.add(only(b) & ~settled);
        }
    }
    BufferSet all_shared = 0;
    unsigned joined[kernel_count] = {};  // a bit for each kernel that the pairs so far connect it to
    bool circular = false;
    for (std::uint32_t pair = 0; pair < kernel_count * kernel_count; ++pair) {
        const std::uint32_t a = pair / kernel_count;
        const std::uint32_t b = pair % kernel_count;
        if (shared[a][b] != 0) {
            all_shared |= shared[a][b];
            circular = circular || (joined[a] >> b & 1U) != 0;
            const unsigned group = joined[a] | joined[b] | 1U << a | 1U << b;
            for (std::uint32_t k = 0; k < kernel_count; ++k) {
                joined[k] = (group >> k & 1U) != 0 ? group : joined[k];
            }
        }
    }
    for (std::uint32_t pair = 0; !circular && pair < kernel_count * kernel_count; ++pair) {
        parts.add(shared[pair / kernel_count][pair % kernel_count]);
    }
    parts.add(circular ? all_shared : 0);
    return parts;
}

}  // namespace sluice::detail
