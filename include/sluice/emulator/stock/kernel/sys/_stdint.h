// A header of the chip's C library, which tt-metal includes by name.
#pragma once

#include <stdint.h>
