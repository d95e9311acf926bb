// What the kernels of every op include. The emulator precompiles it.
#include "sluice_base.h"

#include <sluice/check/entry.hpp>
