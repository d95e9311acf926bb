// Puts a program to the checker, whose `constexpr` code runs here at run time, and holds the verdict against the
// search.
#pragma once

#include "program.hpp"
#include "search.hpp"

#include <sluice/check/record.hpp>
#include <sluice/check/wording.hpp>
#include <sluice/kernel.hpp>

#include <map>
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
    for (unsigned word = 0; word < Counts{}.size(); ++word) {
        recording->ranges[word] = word < 2 ? sluice::ValueRange{program.ranges[word].low, program.ranges[word].high}
                                           : sluice::ValueRange{0, 1};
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
class Performer {
public:
    explicit Performer(detail::Recording* recording) : recording_(recording) {}

    void perform(const Kernel& nodes) {
        for (const Node& node : nodes) {
            perform(node);
        }
    }

    // The arithmetic of `evaluate`.
    static detail::Opaque word(const detail::Opaque& truth) { return truth.as_type_of(0U); }
    static detail::Opaque smaller(const detail::Opaque& a, const detail::Opaque& b) { return sluice::smaller(a, b); }
    static detail::Opaque larger(const detail::Opaque& a, const detail::Opaque& b) { return sluice::larger(a, b); }
    static detail::Opaque choose(const detail::Opaque& condition, const detail::Opaque& a, const detail::Opaque& b) {
        return sluice::choose(condition, a, b);
    }

private:
    /// All that the checker's engine needs of a channel.
    struct Channel {
        detail::Opaque word;
        const detail::Opaque& sends() const { return word; }
    };

    detail::Opaque leaf(const Term& term) const {
        if (term.op == 'v') {
            const auto [low, high] = recording_->ranges[term.number];
            return {{low, high}, {}, detail::Formula::leaf(detail::Operator::variable, term.number)};
        }
        const unsigned constant = term.op == 'c' ? term.number : 0;
        return term.op == 'i' && indices_.contains(term.number) ? indices_.at(term.number)
                                                                : detail::Opaque({constant, constant}, {});
    }

    detail::Opaque value_of(const Node& node) const {
        const Term term = node.term ? *node.term : node.count < 0 ? Term(node.number) : Term('v', node.count);
        return evaluate<detail::Opaque>(
            term, [this](const Term& it) { return leaf(it); }, *this);
    }

    void perform(const Node& node) {
        const detail::Probe cb{recording_, node.buffer};
        const detail::Site site("", node.line);
        const detail::MovementRecorder mover(recording_, site);
        const auto pass = [this, it = &node](auto index) {
            indices_.insert_or_assign(it->name, index);
            perform(it->body);
            indices_.erase(it->name);
        };
        const auto arm = [this](const Kernel* nodes) { return [this, nodes] { perform(*nodes); }; };
        const auto channel = [&] { return Channel{leaf({'v', sends_word(node.name)})}; };
        const auto role = [&](detail::Role alone) { return node.both ? detail::Role::both : alone; };
        switch (node.call) {
            case Call::reserve: sluice::reserve(cb, node.number, site); break;
            case Call::push: sluice::push(cb, node.number, site); break;
            case Call::wait: sluice::wait(cb, node.number, site); break;
            case Call::pop: sluice::pop(cb, node.number, site); break;
            case Call::store: recording_->trace.add(detail::Verb::store, node.buffer, node.number + 1, site); break;
            case Call::load: recording_->trace.add(detail::Verb::load, node.buffer, node.number + 1, site); break;
            case Call::read: mover.fill(cb, node.number, 1, nullptr); break;
            case Call::write: mover.drain(cb, node.number, 1, nullptr); break;
            case Call::barrier: mover.read_barrier(); break;
            case Call::flush: mover.write_flush(); break;
            case Call::loop: sluice::repeat(Handles{{cb}}, value_of(node), pass, site); break;
            case Call::when:
                sluice::when(Handles{{cb}}, value_of(node), arm(&node.body), arm(&node.otherwise), site);
                break;
            case Call::offer: mover.offer(channel(), role(detail::Role::receiver), cb, node.number, node.slots); break;
            case Call::deliver: mover.deliver(channel(), role(detail::Role::sender), cb, node.number); break;
            case Call::collect: mover.collect(channel(), cb); break;
        }
    }

    detail::Recording* recording_;
    std::map<unsigned, detail::Opaque> indices_;
};

inline std::unique_ptr<detail::Recording> record(const Program& program) {
    auto recording = recording_for(program);
    for (const unsigned k : {0, 2, 1}) {
        recording->trace.begin_kernel(k);
        Performer(recording.get()).perform(program.kernels[k]);
    }
    return recording;
}

inline detail::Fault check(const Program& program) { return detail::Prover(record(program)->trace).verdict(); }

inline std::string rule_of(const detail::Fault& fault) { return detail::wording_of(fault.problem).rule; }

/// The counts that the checker names. It names none for what is wrong as soon as a loop runs at all.
inline Counts counts_of(const detail::Fault& fault, Counts counts = {1, 1}) {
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
