// The two usual values of a semaphore.
#pragma once

inline constexpr uint32_t INVALID = 0;
inline constexpr uint32_t VALID = 1;
