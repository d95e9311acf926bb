// Both tiers of the proof against a brute-force search, over several cores: test_sound_launches [LAUNCHES
// [FIRST_SEED]].
#include "judge.hpp"
#include "search_cores.hpp"
#include "tally.hpp"

#include <sluice/host/proof/launch_proof.hpp>

#include <set>
#include <string>
#include <vector>

namespace soundness {
namespace {

constexpr std::size_t state_budget = 2000;

sluice::CoreCoord place_of(unsigned core) { return {core % 3, core / 3}; }

/// Without `cores_proved` it is the verdict under `SLUICE_PROVED_AT_LAUNCH`.
detail::Fault second_tier(const Launch& launch, const detail::Trace& trace, bool cores_proved) {
    std::vector<detail::Wiring> channels;
    for (const Channel& channel : launch.channels) {
        detail::GroupList list{static_cast<detail::ChannelKind>(channel.kind)};
        for (const auto& [hub, members] : channel.groups) {
            list.groups.push_back({place_of(hub), {}});
            std::ranges::transform(members, std::back_inserter(list.groups.back().members), place_of);
        }
        channels.emplace_back("a channel", sends_word(static_cast<unsigned>(channels.size())));
        channels.back().add(std::make_shared<detail::GroupList>(list));
    }
    detail::LaunchProof::Arguments arguments;
    for (unsigned core = 0; core < launch.cores.size(); ++core) {
        arguments[place_of(core)].assign(launch.cores[core].begin(), launch.cores[core].end());
    }
    return detail::LaunchProof(trace, channels, arguments, cores_proved).verdict();
}

void run(unsigned seed, Tally& tally) {
    const Launch launch = LaunchGenerator(seed).make_launch();
    LaunchSearch search(launch);
    const std::set<std::string> broken = search.run(state_budget);
    const auto recording = record(launch.program);
    const detail::Fault first = detail::Prover(recording->trace).verdict();
    const detail::Fault fault = recording->trace.fault ? first : second_tier(launch, recording->trace, !first);
    if (!fault && !broken.empty()) {
        tally.complain(seed, launch, "was accepted, and the search finds " + *broken.begin());
    }
    if (fault && !recording->trace.fault && !broken.contains(rule_of(fault))) {
        tally.complain(seed, launch,
                       std::string("the search does not find that ") + detail::wording_of(fault.problem).cause);
    }
    // The first tier speaks of all arguments, so a fault that it names need not be one of this launch.
    const bool undecided = first && rule_of(first) == "undecidable";
    const std::string kind = broken.empty() ? "safe" : "faulty";
    ++tally[kind];
    ++tally[search.tried_every_schedule() ? "searches of every schedule" : "searches of four schedules"];
    if (broken.empty()) {
        ++tally[fault || undecided ? "safe, refused"
                : first            ? "safe, but not at other arguments"
                                   : "safe, accepted by both tiers"];
    } else {
        ++tally[(first ? "faulty, on one core too: " : "faulty, only between cores: ") + rule_of(fault)];
    }
}

}  // namespace
}  // namespace soundness

int main(int argc, char** argv) {
    soundness::Tally tally;
    const unsigned launches = soundness::for_each_seed(argc, argv, [&](unsigned seed) { soundness::run(seed, tally); });
    tally.require(50 * tally["safe, refused"] <= tally["safe"], "over 2% of the safe launches are refused");
    tally.require(4 * std::min(tally["safe"], tally["faulty"]) >= launches, "safe or faulty launches are too few");
    for (const char* rule : {"deadlock", "imbalance", "channel"}) {
        tally.require(100 * tally[std::string("faulty, only between cores: ") + rule] >= launches,
                      std::string("too few launches break the rule ") + rule);
    }
    return tally.report();
}
