// The enums of the compute calls, which data-movement kernels also name.
#pragma once

#include "api/compute/common_globals.h"
