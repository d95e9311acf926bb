// Lets the ops use `sluice::integers` unqualified.
#pragma once

#include <sluice/kernel/integers.hpp>

namespace sluice::ops {

// Declarations hide tt-metal's global functions of the same names. A using-directive would be ambiguous with them.
using integers::ceil_div;
using integers::least;
using integers::most;
using integers::round_up;

}  // namespace sluice::ops
