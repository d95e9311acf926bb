// A shipped op's kernels for rows of TILES tiles, with the proof or, if UNPROVED is defined, without.
#include <sluice/check/entry.hpp>
#include <sluice/ops/rows/centralize_w_kernels.hpp>
#include <sluice/ops/rows/norm_kernels.hpp>

#include <cstdint>

#ifndef OP
#define OP LayerNormKernels
#define TILES 4096
#endif

namespace bench {

using sluice::detail::rows::RowParams;

struct Kernels : sluice::detail::rows::OP {
#ifdef UNPROVED
    SLUICE_UNPROVED("to see what the proof costs");
#endif
};

/// As the factory plans them: a narrow row stays in L1, and a wide one streams through it.
constexpr RowParams plan() {
    RowParams p;
    p.input.alignment = 32;
    p.input.width = TILES * sluice::tile_side;
    p.input.page_bytes = p.input.page_stride = 2 * p.input.width;
    p.input.columns = 1;
    p.output = p.input;
#ifdef AFFINE
    p.weight = p.bias = p.input;
#endif
    p.streams = TILES > 32;
    p.cols = p.streams ? 32 : TILES;
    p.blocks = TILES / p.cols;
    return p;
}

inline constexpr RowParams params = plan();

}  // namespace bench

SLUICE_KERNEL(bench::Kernels, bench::params)
