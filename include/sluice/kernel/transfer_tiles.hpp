// Release 0.1 had this header here.
#pragma once

#include <sluice/kernel/movement/transfer_tiles.hpp>
