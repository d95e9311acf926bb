// The profiler's marks, under their other name.
#pragma once

#include "tools/profiler/kernel_profiler.hpp"
