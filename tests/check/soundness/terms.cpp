// The checker against a brute-force search, on programs with expressions: test_sound_terms [PROGRAMS [FIRST_SEED]].
#include "generate_terms.hpp"
#include "judge.hpp"
#include "tally.hpp"

#include <algorithm>
#include <set>
#include <string>

namespace soundness {
namespace {

constexpr std::size_t state_budget = 3000;
constexpr std::size_t max_passes = 400000;

class Trial {
public:
    void run(unsigned seed) {
        const Program program = TermGenerator(seed).make_with_terms();
        const detail::Fault fault = check(program);
        const bool named = fault && rule_of(fault) != "undecidable";
        const bool faulty = fails(program);
        if (!fault && faulty) {
            tally_.complain(seed, program, "was accepted, and the search finds a fault");
        }
        // A fault that names no counts lies in code that may never run.
        const bool shown = named && is_real(program, fault);
        if (named && !shown && fault.witnesses != 0) {
            tally_.complain(seed, program,
                            detail::Teller(fault, "b0,b1,b2,b3,b4,b5,b6,b7,b8,b9", "v0,v1").tell(" ").data());
        }
        const std::string kind =
            faulty || shown ? "faulty" : (is_beyond_search_ ? "wrapping beyond the search" : "safe");
        ++tally_[kind];
        ++tally_[kind + (!fault                      ? ", accepted"
                         : named && kind == "faulty" ? ", named"
                                                     : ", refused without a witness")];
    }

    int report(unsigned programs) {
        tally_.require(50 * tally_["safe, refused without a witness"] <= tally_["safe"],
                       "over 2% of the safe programs are refused");
        tally_.require(3 * std::min(tally_["safe"], tally_["faulty"]) >= programs,
                       "safe or faulty programs are too few");
        return tally_.report();
    }

private:
    bool is_real(const Program& program, const detail::Fault& fault) {
        const Counts counts =
            counts_of(fault, {std::max(program.ranges[0].low, 1U), std::max(program.ranges[1].low, 1U)});
        try {
            return shows(Search(program, counts, max_passes).run(state_budget), fault);
        } catch (const TooLong&) {
            ++tally_["faulty, at counts too large to unroll"];
            return rule_of(fault) != "imbalance" || fault.numbers[1] > fault.numbers[0] ||
                   totals_differ(program, counts) || !can_add_up(program, counts);
        }
    }

    static bool can_add_up(const Program& program, const Counts& counts) {
        try {
            return Totals(program, counts), true;
        } catch (const TooLong&) {
            return false;
        }
    }

    bool totals_differ(const Program& program, const Counts& counts) {
        try {
            return Totals(program, counts).differ();
        } catch (const TooLong& stop) {
            is_beyond_search_ = is_beyond_search_ || stop.after_wrap;
            return false;
        }
    }

    /// Tries small arguments in full. At large ones, the ends of the ranges among them, it adds up the pages.
    bool fails(const Program& program) {
        is_beyond_search_ = false;
        const auto within = [&](unsigned n, unsigned m) {
            const auto [first, second] = program.ranges;
            return Counts{std::clamp(n, first.low, first.high), std::clamp(m, second.low, second.high)};
        };
        std::set<Counts> small{within(13, 2), within(2, 13), within(7, 9), within(8, 6), within(27, 1), within(1, 27)};
        std::set<Counts> large;
        for (unsigned n = 0; n < 6; ++n) {
            for (unsigned m = 0; m < 6; ++m) {
                small.insert(within(n, m));
            }
            for (const unsigned far : {211U, 65536U, 1U << 31U, ~0U}) {
                large.insert({within(n, far), within(far, n), within(far, far)});
            }
        }
        const auto searched = [&](const Counts& counts) {
            try {
                const Findings found = Search(program, counts, max_passes).run(state_budget);
                ++tally_[found.every_schedule ? "searches of every schedule" : "searches of three schedules"];
                return found.faulty();
            } catch (const TooLong&) {
                return totals_differ(program, counts);
            }
        };
        return std::any_of(small.begin(), small.end(), searched) ||
               std::any_of(large.begin(), large.end(),
                           [&](const Counts& counts) { return totals_differ(program, counts); });
    }

    Tally tally_;
    bool is_beyond_search_ = false;  ///< A count wrapped, and then gave too many passes to follow.
};

}  // namespace
}  // namespace soundness

int main(int argc, char** argv) {
    soundness::Trial trial;
    return trial.report(soundness::for_each_seed(argc, argv, [&](unsigned seed) { trial.run(seed); }));
}
