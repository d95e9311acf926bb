// How the vector unit's calls are defined.
#pragma once

#include "api/compute/common.h"

namespace sluice_emu {

constexpr u8 faces_of(VectorMode mode) {
    return mode == VectorMode::RC ? 0xf : (mode == VectorMode::R ? 0x3 : (mode == VectorMode::C ? 0x5 : 0x1));
}

inline void with_scalar(VectorInit init, VectorOp op, u32 dest, float scalar, Site site,
                        VectorMode mode = VectorMode::RC) {
    SLUICE_CALL(vector, init, {op, dest, no_buffer, dest, scalar, faces_of(mode)});
}

/// Replaces each element `x` of a tile of DEST with `function(x)`.
template <class Function>
void map_tile(VectorInit init, u32 dest, Site site, Function function, VectorMode mode = VectorMode::RC) {
    float* values = SLUICE_CALL(dest_tile, init, dest);
    for (u32 i = 0; i < 1024; ++i) {
        if ((faces_of(mode) >> (i / 256) & 1U) != 0) {
            const auto result = static_cast<float>(function(values[i]));
            values[i] = DST_ACCUM_MODE ? result : to_bfloat16(result);
        }
    }
}

}  // namespace sluice_emu

// The template arguments of these calls choose among approximations, which the emulator does not tell apart.

/// Defines `name_tile_init`. With `constants`, the init loads some into the unit, and so undoes other such inits.
#define SLUICE_VECTOR_INIT(name, constants)                                              \
    inline constexpr sluice_emu::VectorInit name##_needs{#name "_tile_init", constants}; \
    template <auto...>                                                                   \
    void name##_tile_init(SLUICE_SITE) {                                                 \
        SLUICE_CALL(vector_init, name##_needs);                                          \
    }

/// Defines `name_tile` and its init, for an op that the runtime computes.
#define SLUICE_VECTOR_OP(name, constants)                                                       \
    SLUICE_VECTOR_INIT(name, constants)                                                         \
    template <auto...>                                                                          \
    void name##_tile(uint32_t dest, VectorMode mode = VectorMode::RC, SLUICE_SITE) {            \
        sluice_emu::with_scalar(name##_needs, sluice_emu::VectorOp::name, dest, 0, site, mode); \
    }

/// The same for an op that is `formula`, in terms of the element `x`.
#define SLUICE_VECTOR_FORMULA(name, constants, formula)                                  \
    SLUICE_VECTOR_INIT(name, constants)                                                  \
    template <auto...>                                                                   \
    void name##_tile(uint32_t dest, SLUICE_SITE) {                                       \
        sluice_emu::map_tile(name##_needs, dest, site, [](float x) { return formula; }); \
    }

/// The same with a parameter `p`, which is given as the bits of a float.
#define SLUICE_VECTOR_FORMULA_OF(name, constants, formula)                                \
    SLUICE_VECTOR_INIT(name, constants)                                                   \
    template <auto...>                                                                    \
    void name##_tile(uint32_t dest, uint32_t parameter, SLUICE_SITE) {                    \
        const auto p = sluice_emu::cast_bits<float>(parameter);                           \
        sluice_emu::map_tile(name##_needs, dest, site, [p](float x) { return formula; }); \
    }

/// Declares a call that upstream's helpers name in branches for other formats. Using it fails, by name.
#define SLUICE_NOT_COVERED(name)                                                                              \
    template <auto... Options, class... Parameters>                                                           \
    void name(Parameters...) {                                                                                \
        static_assert(sizeof...(Options) + sizeof...(Parameters) > 99, "the emulator does not cover " #name); \
    }
