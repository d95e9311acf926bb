// Between floats and the bits of bfloat16s.
#pragma once

inline constexpr uint16_t NEG_INF_BFLOAT16 = 0xff80;
inline constexpr uint16_t POS_INF_BFLOAT16 = 0x7f80;

inline float bf16_to_fp32(uint16_t bits) { return sluice_emu::cast_bits<float>(uint32_t{bits} << 16U); }
inline uint16_t fp32_to_bf16_truncate(float value) { return sluice_emu::cast_bits<uint32_t>(value) >> 16U; }
inline uint16_t fp32_to_bf16(float value) { return fp32_to_bf16_truncate(sluice_emu::to_bfloat16(value)); }
