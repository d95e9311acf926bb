// The enums and constants of the compute calls.
#pragma once

#include "api/compute/common_globals.h"
