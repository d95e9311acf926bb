// SFPI, the C++ dialect for the vector unit, as ordinary C++. It takes all that SFPI takes, and checks less.
#pragma once

#include "sfpi/conditions.h"
#include "sfpi/constants.h"
#include "sfpi/functions.h"
#include "sfpi/operators.h"
#include "sfpi/registers.h"
#include "sfpi/tables.h"
