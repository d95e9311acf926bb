// Each line that ends in a comment must give one error, at that line, with the comment's words in it.
#pragma once

#include <sluice/patterns.hpp>

#include <optional>

inline void wrong_expressions(sluice::Plan& plan, const sluice::Operand& input) {
    sluice::Elementwise each(plan, "each");
    sluice::RowWise rows(plan, "rows");
    each.compute([](auto x) { return x - mean(x); }, input);      // cannot reduce along a row. Fix: use RowWise
    each.compute([](auto x) { return exp(x - max(x)); }, input);  // cannot reduce along a row. Fix: use RowWise
    rows.compute([](auto x) { return x > 0 ? x : -x; }, input);   // Fix: use where(condition, a, b)
    rows.compute([](auto x, auto y) { return x + y; }, input);    // one `auto` for each tensor and number
    rows.compute([](auto x, double) { (void)x; }, input, 1.0);    // return a value or a tuple
    rows.compute([](auto /*x*/) { return 1.0; }, input);          // return a value or a tuple
    const std::optional<sluice::Operand> given = input;
    each.compute([](auto x, auto y) { return x + y; }, input, given);  // as OptionalOperand{tensor, absent}
}
