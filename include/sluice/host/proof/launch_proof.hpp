// The second tier of the proof, which the host makes before a new launch. It executes the op's trace concretely on all
// cores, with their real arguments, and so checks what the proof of one core cannot: that the ends of each channel
// agree, and that the cores do not deadlock on each other.
#pragma once

#include <sluice/check/deadlock.hpp>
#include <sluice/check/imbalance.hpp>
#include <sluice/check/witness.hpp>
#include <sluice/check/wording.hpp>
#include <sluice/host/proof/many_cores.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace sluice::detail {

/// Checks each core's roles on its channels and the number of rounds at both ends. It then runs each connected
/// component of cores as one `Flow`.
class LaunchProof {
public:
    using Arguments = std::map<CoreCoord, std::vector<Argument>>;

    /// `cores_proved` says that the proof at compile time has covered each core's own counts. If not, they are checked
    /// here.
    LaunchProof(const Trace& trace, const std::vector<Wiring>& channels, const Arguments& arguments, bool cores_proved)
        : trace_(trace), channels_(channels), arguments_(arguments), cores_proved_(cores_proved) {}

    /// The first fault, or none. Faults that do not depend on the order of the steps come first, as they may be the
    /// cause of a deadlock.
    Fault verdict() {
        Fault fault = unknown_count();
        for (auto entry = arguments_.begin(); entry != arguments_.end() && !fault; ++entry) {
            fault = add_core(entry->first, entry->second);
        }
        for (auto entry = cores_.begin(); entry != cores_.end() && !fault; ++entry) {
            fault = uneven_rounds(entry->second);
        }
        std::set<CoreCoord> done;
        std::set<std::vector<std::uint32_t>> done_alone;
        for (auto entry = cores_.begin(); entry != cores_.end() && !fault; ++entry) {
            const std::vector<LaunchedCore> joined = joined_to(entry->first, done);
            const std::uint32_t* values = entry->second.at.of;
            if (channels_.empty() ? done_alone.emplace(values, values + max_variables).second : !joined.empty()) {
                fault = standstill(joined);
            }
        }
        return !fault || fault.parties[0].x == nobody
                   ? fault
                   : fault.when(trace_.expressions, cores_.at({fault.parties[0].x, fault.parties[0].y}).at);
    }

    /// The cores of the kernels that wait in a circle, if that is the fault.
    const std::vector<CoreCoord>& circle() const { return circle_; }

private:
    static constexpr std::uint64_t max_work = std::uint64_t{1} << 22U;  // for each kernel

    /// A core's rounds at one end of a channel.
    struct Rounds {
        std::uint64_t count = 0;
        Party last{};
    };

    struct Core : LaunchedCore {
        std::vector<std::array<Rounds, 2>> rounds;  ///< For each channel, as a sender and as a receiver.
    };

    /// Refuses a trip count that the plan does not fix: one from the data, an address, or a number that each call sets.
    Fault unknown_count() const {
        const Expressions& all = trace_.expressions;
        for (std::uint32_t v = 0; v < all.variable_count(); ++v) {
            const Variable& variable = all.variable(v);
            const auto is_address = [&](const auto& entry) {
                const Argument& word = entry.second[variable.place];
                return word.tensor || word.per_call;
            };
            const bool unknown = all.is_used(v) && (variable.is_data || std::ranges::any_of(arguments_, is_address));
            for (std::uint32_t k = 0; unknown && k < kernel_count; ++k) {
                for (std::uint32_t i = trace_.starts[k]; i < trace_.stops[k]; ++i) {
                    if ((all[trace_.steps[i].passes.expression].variables >> v & 1U) != 0) {
                        return {variable.is_data ? Problem::data_at_launch : Problem::address_decides,
                                {trace_.party(k, i)}};
                    }
                }
            }
        }
        return {};
    }

    Fault add_core(CoreCoord place, const std::vector<Argument>& arguments) {
        std::vector<std::uint32_t> words(arguments.size());
        std::ranges::transform(arguments, words.begin(), &Argument::value);
        Core& core = cores_[place] = {{place, valuation_of(trace_.expressions, words)}, {}};
        core.at.work_left = max_work;
        core.rounds.resize(channels_.size());
        Valuation at = core.at;
        Fault fault;
        if (!cores_proved_ && proved_.emplace(at.of, at.of + max_variables).second) {
            fault = broken_end(trace_, {{~BufferSet{0}, ~BufferSet{0}}}, at);
            fault = fault ? fault : Totals(trace_, at).first_imbalance();
        }
        for (std::uint32_t k = 0; k < kernel_count && !fault && !channels_.empty(); ++k) {
            fault = count_rounds(core, k, trace_.starts[k], trace_.stops[k], 1, at);
        }
        for (Party& party : fault.parties) {
            party = party_on(core, party);
        }
        return at.work_left == 0 ? Fault{Problem::long_launch} : fault;
    }

    /// Adds the rounds of some steps that are made `times` times, and checks the role of each.
    Fault count_rounds(Core& core, std::uint32_t kernel, std::uint32_t from, std::uint32_t to, std::uint64_t times,
                       Valuation& at) const {
        Fault fault;
        for (std::uint32_t i = from; i < to && !fault; i = trace_.after(i)) {
            const Step& step = trace_.steps[i];
            const auto signals = [](const Step& each) { return is_signal(each.verb); };
            if (step.verb == Verb::loop && std::any_of(&step, trace_.steps + step.other, signals)) {
                for_each_stretch(trace_, i, at, [&](std::uint32_t passes) {
                    fault = count_rounds(core, kernel, i + 1, step.other, times * passes, at);
                    return !fault;
                });
            } else if (step.verb == Verb::offer || step.verb == Verb::deliver) {
                Rounds& rounds = core.rounds[channel_of(channels_, step)][step.verb == Verb::offer ? 1 : 0];
                rounds = {rounds.count + times, party_on(core, trace_.party(kernel, i))};
                fault = misfit(core.place, step, rounds.last);
            }
        }
        return fault;
    }

    Fault misfit(CoreCoord core, const Step& step, const Party& party) const {
        const Wiring& wiring = channels_[channel_of(channels_, step)];
        const ChannelEnd& end = wiring.end_on(core);
        const bool sends = step.signal.role != Role::receiver;
        const bool receives = step.signal.role != Role::sender;
        if (wiring.kind() == ChannelKind::link ? !(sends ? end.sends : end.receives)
                                               : sends != end.sends || receives != end.receives) {
            return {Problem::wrong_role, {party}, {end.sends ? 1 : 0, end.receives ? 1 : 0}};
        }
        const auto senders = static_cast<std::int64_t>(end.sources.size()) + (sends ? 1 : 0);
        return step.verb == Verb::offer && senders > step.other
                   ? Fault{Problem::too_few_slots, {party}, {senders, step.other}}
                   : Fault{};
    }

    Fault uneven_rounds(const Core& sender) const {
        for (std::size_t c = 0; c < channels_.size(); ++c) {
            for (const CoreCoord target : channels_[c].end_on(sender.place).targets) {
                const Rounds& sent = sender.rounds[c][0];
                const Rounds& taken = cores_.at(target).rounds[c][1];
                if (sent.count != taken.count) {
                    const auto [fewer, more] =
                        std::minmax(sent, taken, [](auto& a, auto& b) { return a.count < b.count; });
                    return {Problem::rounds_differ,
                            {more.last, fewer.last},
                            {static_cast<std::int64_t>(more.count), static_cast<std::int64_t>(fewer.count)}};
                }
            }
        }
        return {};
    }

    /// The connected component of `first`, by a breadth-first search along the channels. It adds those cores to `done`,
    /// and returns nothing if `first` was there already.
    std::vector<LaunchedCore> joined_to(CoreCoord first, std::set<CoreCoord>& done) const {
        std::vector<LaunchedCore> found;
        const auto add = [&](CoreCoord place) {
            if (done.insert(place).second) {
                found.push_back(cores_.at(place));  // NOLINT(cppcoreguidelines-slicing): its rounds are counted
            }
        };
        add(first);
        for (std::size_t i = 0; i < found.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
            for (const Wiring& wiring : channels_) {
                const ChannelEnd& end = wiring.end_on(found[i].place);
                std::ranges::for_each(end.targets, add);
                std::ranges::for_each(end.sources, add);
            }
        }
        std::ranges::sort(found, {}, &LaunchedCore::place);
        return found;
    }

    Fault standstill(const std::vector<LaunchedCore>& cores) {
        ManyCores world(trace_, channels_, cores);
        const auto run = std::make_unique<ManyCores::Run>(world);
        const Outcome outcome = run->run();
        if (outcome != Outcome::stuck) {
            return outcome == Outcome::ended || world.fault() ? world.fault() : Fault{Problem::long_launch};
        }
        const auto name = [&](std::uint32_t kernel) {
            if (std::ranges::find(circle_, world.core_of(kernel).place) == circle_.end()) {
                circle_.push_back(world.core_of(kernel).place);
            }
            return world.party(kernel, run->step_of(kernel));
        };
        Fault fault = deadlock(
            world, *run, [&](std::uint32_t kernel) { return world.blocker(*run, kernel); }, name);
        fault.problem = is_signal(fault.parties[0].verb) ? Problem::cycle_of_cores : fault.problem;
        return fault;
    }

    const Trace& trace_;
    const std::vector<Wiring>& channels_;
    const Arguments& arguments_;
    bool cores_proved_;
    std::map<CoreCoord, Core> cores_;
    std::set<std::vector<std::uint32_t>> proved_;  ///< The values at which a core's own rules hold.
    std::vector<CoreCoord> circle_;
};

/// Throws the launch's first fault, in the words of the proof at compile time. `buffers` and `words` list the names.
inline void prove_launch(LaunchProof proof, const char* buffers, const char* words) {
    if (const Fault fault = proof.verdict()) {
        std::string text = Teller(fault, buffers, words).tell("\n    ").data();
        if (proof.circle().size() > 1) {
            std::string cores;
            for (const CoreCoord core : proof.circle()) {
                cores += concat(cores.empty() ? "" : ", ", core);
            }
            text.insert(text.rfind("Fix: "), concat("The circle goes through the cores ", cores, ".\n    "));
        }
        throw CompileError(text);
    }
}

}  // namespace sluice::detail
