// The reciprocal.
#pragma once

#include "sluice_vector.h"

namespace ckernel {

enum class ReciprocalDestAcc { BF16, FP32 };
enum class ReciprocalApproxMode { Default, Precise, Approximate };

SLUICE_VECTOR_OP(recip, true)

}  // namespace ckernel
