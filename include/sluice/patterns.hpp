// Ops that are written as their arithmetic alone. docs/patterns.md describes them.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/patterns/row_kernels.hpp>

#if SLUICE_HOST
#include <sluice/host.hpp>
#include <sluice/patterns/pattern.hpp>
#endif
