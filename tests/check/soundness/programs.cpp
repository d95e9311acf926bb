// The checker against a brute-force search, on seeded random programs: test_sound_programs [PROGRAMS [FIRST_SEED]].
#include "generate.hpp"
#include "judge.hpp"
#include "tally.hpp"

#include <set>
#include <string>
#include <vector>

namespace soundness {
namespace {

constexpr std::size_t state_budget = 20000;

/// The run-time counts that each kernel's loops go by, from the outside in, with a dash for a constant.
void add_nests(const Kernel& nodes, const std::string& around, std::set<std::string>& nests) {
    for (const Node& node : nodes) {
        if (node.call == Call::loop) {
            const std::string nest = around + (node.count < 0 ? '-' : node.count == 0 ? 'n' : 'm');
            nests.insert(nest.substr(0, nest.find_last_not_of('-') + 1));
            add_nests(node.body, nest, nests);
        }
    }
}

class Trial {
public:
    void run(unsigned seed) {
        const Program program = Generator(seed).make();
        std::set<std::string> nests;
        for (const Kernel& kernel : program.kernels) {
            add_nests(kernel, "", nests);
        }
        const auto uses = [&](const char* part) {
            return std::any_of(nests.begin(), nests.end(), [&](auto& nest) { return nest.find(part) != nest.npos; });
        };
        const Counts used{uses("n"), uses("m")};
        const bool soon = fails(program, used, {0, 1, 2, 3}, {0, 1, 2, 3}) || fails(program, used, {7}, {1, 7});
        const bool faulty = soon || fails(program, used, {160}, {0, 1});
        const bool early = soon || (faulty && fails(program, used, {100}, {0, 1}));
        const detail::Fault fault = check(program);
        const std::string rule = rule_of(fault);
        const bool named = fault && rule != "undecidable";
        if (!fault && faulty) {
            tally_.complain(seed, program, "was accepted, and the search finds a fault");
        }
        if (named && !shows(Search(program, counts_of(fault)).run(state_budget), fault)) {
            tally_.complain(seed, program, detail::Teller(fault, "b0,b1,b2,b3,b4,b5,b6", "n,m").tell(" ").data());
        }
        const std::string kind = faulty || named ? "faulty" : "safe";
        ++tally_[kind];
        ++tally_[kind + (!fault ? ", accepted" : named ? ", named" : ", undecided")];
        tally_["faulty, named " + rule] += named ? 1 : 0;
        tally_["faulty, only after 100 passes"] += !early && (faulty || named) ? 1 : 0;
        tally_[kind + ", with two run-time counts"] += used[0] * used[1];
        tally_[kind + ", with loops nested differently"] += (uses("nm") && uses("mn")) || uses("-n") || uses("-m");
    }

    int report(unsigned programs) {
        tally_.require(20 * tally_["safe, undecided"] <= tally_["safe"], "over 5% of the safe programs are undecided");
        tally_.require(20 * tally_["faulty, undecided"] <= tally_["faulty"],
                       "over 5% of the faulty programs are undecided");
        tally_.require(3 * std::min(tally_["safe"], tally_["faulty"]) >= programs,
                       "safe or faulty programs are too few");
        for (const char* name : {"faulty, only after 100 passes", "safe, with two run-time counts",
                                 "safe, with loops nested differently", "faulty, named deadlock"}) {
            tally_.require(40 * tally_[name] >= programs, std::string("too few programs are ") + name);
        }
        return tally_.report();
    }

private:
    /// Tries each of `values` for one count with each of `others` for the other.
    bool fails(const Program& program, Counts used, const std::vector<unsigned>& values,
               const std::vector<unsigned>& others) {
        std::set<Counts> all;
        for (const unsigned value : values) {
            for (const unsigned other : others) {
                all.insert({{value * used[0], other * used[1]}, {other * used[0], value * used[1]}});
            }
        }
        return std::any_of(all.begin(), all.end(), [&](const Counts& counts) {
            const Findings found = Search(program, counts).run(state_budget);
            ++tally_[found.every_schedule ? "searches of every schedule" : "searches of three schedules"];
            return found.faulty();
        });
    }

    Tally tally_;
};

}  // namespace
}  // namespace soundness

int main(int argc, char** argv) {
    soundness::Trial trial;
    return trial.report(soundness::for_each_seed(argc, argv, [&](unsigned seed) { trial.run(seed); }));
}
