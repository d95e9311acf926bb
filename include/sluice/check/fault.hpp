// The checker's diagnostics, as data. wording.hpp puts them into words.
#pragma once

#include <sluice/check/counts/expressions.hpp>
#include <sluice/check/verb.hpp>
#include <sluice/kernel/problem.hpp>

#include <cstdint>

namespace sluice::detail {

inline constexpr std::uint32_t max_parties = 4;  // the places that one message names
inline constexpr std::uint8_t nobody = 0xff;

/// A source location in a diagnostic: one kernel, at one call on one buffer.
struct Party {
    std::uint8_t kernel = nobody;
    std::uint8_t buffer = nobody;
    Verb verb = Verb::end;
    const char* file = "";
    std::uint32_t line = 0;
    std::uint8_t channel = nobody;  ///< For a call on one, its first word among the arguments.
    std::uint8_t x = nobody;        ///< The core, which only the proof of a launch knows.
    std::uint8_t y = nobody;
};

/// One diagnostic: the problem, the calls involved, and for a counterexample the arguments at which it occurs. It
/// converts to `false` if there is no problem.
struct Fault {
    Problem problem = Problem::none;
    Party parties[max_parties] = {Party{}, Party{}, Party{}, Party{}};  ///< The one to blame comes first.
    std::int64_t numbers[3] = {};                                       ///< messages.inc names them for each problem.
    std::uint8_t argument = nobody;                                     ///< The one whose value a kernel needed.
    std::uint32_t witnesses = 0;  ///< It happens when this many of `variables` have their `values`.
    Variable variables[max_variables] = {};
    std::uint32_t values[max_variables] = {};

    constexpr explicit operator bool() const { return problem != Problem::none; }

    /// A copy that names the values in `at` as its counterexample.
    constexpr Fault when(const Expressions& expressions, const Valuation& at) const {
        Fault fault = *this;
        for (std::uint32_t v = 0; v < expressions.variable_count(); ++v) {
            if (expressions.is_used(v)) {
                fault.variables[fault.witnesses] = expressions.variable(v);
                fault.values[fault.witnesses++] = at.of[v];
            }
        }
        return fault;
    }
};

}  // namespace sluice::detail
