// The verdict on one variant of one protocol, in the compiler's own words. test_protocols.py gives the defines.
#include "attention.hpp"
#include "branches.hpp"
#include "counts.hpp"
#include "grid.hpp"

#include <sluice/check/entry.hpp>

#ifndef PROTOCOL
#define PROTOCOL Causal
#define VARIANT right
#endif

inline constexpr protocols::Params params{protocols::Variant::VARIANT};
SLUICE_KERNEL(protocols::PROTOCOL, params)
