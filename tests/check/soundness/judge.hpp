// Puts a program to the checker, whose `constexpr` code runs here at run time, and holds the verdict against the
// search.
#pragma once

#include "program.hpp"
#include "search.hpp"

#include <sluice/check/record.hpp>
#include <sluice/check/wording.hpp>
#include <sluice/kernel.hpp>

#include <memory>
#include <string>

namespace soundness {

namespace detail = sluice::detail;

inline std::unique_ptr<detail::Recording> recording_for(const Program& program) {
    auto recording = std::make_unique<detail::Recording>();
    detail::BufferTable& table = recording->trace.buffers;
    for (const Ring& ring : program.rings) {
        const sluice::Buffer buffer = sluice::Buffer::tiles(ring.capacity);
        table.at[table.count++] = ring.constant ? buffer.constant() : buffer;
    }
    return recording;
}

struct Handles {
    detail::Proving sluice_mode;
};

inline detail::Opaque argument(int index) {
    return {{}, {}, detail::Formula::leaf(detail::Operator::variable, static_cast<std::uint32_t>(index))};
}

/// Makes the steps that a user's kernel would. Any kernel here may make any of them.
inline void perform(const Kernel& nodes, detail::Recording* recording) {
    for (const Node& node : nodes) {
        const detail::Probe cb{recording, node.buffer};
        const detail::Site site("", node.line);
        const detail::MovementRecorder mover(recording, site);
        const auto body = [inner = &node.body, recording] { perform(*inner, recording); };
        switch (node.call) {
            case Call::reserve: sluice::reserve(cb, node.number, site); break;
            case Call::push: sluice::push(cb, node.number, site); break;
            case Call::wait: sluice::wait(cb, node.number, site); break;
            case Call::pop: sluice::pop(cb, node.number, site); break;
            case Call::store: recording->trace.add(detail::Verb::store, node.buffer, node.number + 1, site); break;
            case Call::load: recording->trace.add(detail::Verb::load, node.buffer, node.number + 1, site); break;
            case Call::read: mover.fill(cb, node.number, 1, nullptr); break;
            case Call::write: mover.drain(cb, node.number, 1, nullptr); break;
            case Call::barrier: mover.read_barrier(); break;
            case Call::flush: mover.write_flush(); break;
            case Call::loop:
                node.count < 0 ? sluice::repeat(Handles{{cb}}, node.number, body, site)
                               : sluice::repeat(Handles{{cb}}, argument(node.count), body, site);
        }
    }
}

inline detail::Fault check(const Program& program) {
    const auto recording = recording_for(program);
    for (const unsigned k : {0, 2, 1}) {
        recording->trace.begin_kernel(k);
        perform(program.kernels[k], recording.get());
    }
    return detail::Prover(recording->trace).verdict();
}

inline std::string rule_of(const detail::Fault& fault) { return detail::wording_of(fault.problem).rule; }

/// The counts that the checker names. It names none for what is wrong as soon as a loop runs at all.
inline Counts counts_of(const detail::Fault& fault) {
    Counts counts{1, 1};
    for (unsigned i = 0; i < fault.witnesses; ++i) {
        counts.at(fault.variables[i].place) = fault.values[i];
    }
    return counts;
}

/// Whether the search found just this fault: the rule, the buffer, and the line or the totals.
inline bool shows(const Findings& found, const detail::Fault& fault) {
    const std::string rule = rule_of(fault);
    const unsigned b = fault.parties[0].buffer;
    if (rule == "deadlock") {
        return !found.ends && std::all_of(fault.parties, fault.parties + 3, [&](const detail::Party& party) {
            return party.kernel == detail::nobody || found.blocked.count({rule, party.buffer, party.line}) != 0;
        });
    }
    if (rule == "imbalance") {
        const bool runs_short = fault.numbers[1] > fault.numbers[0];
        return fault.numbers[0] == found.pushed[b] &&
               fault.numbers[1] == (runs_short ? found.needed : found.popped)[b] &&
               (runs_short ? !found.blocked.empty() : found.left_over);
    }
    return found.breaks.count({rule, b, rule == "two-owners" ? 0 : fault.parties[0].line}) != 0;
}

}  // namespace soundness
