// centralize_w with its pop left out. It must not compile: missing_pop.txt holds the error, for the docs to quote.
#include <sluice/check/entry.hpp>

#include "cases/centralize.hpp"

namespace user {

struct MissingPop : centralize::Kernels {
    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        // [compute]
        repeat(cb, args.tile_rows, [=] {
            tilize(cb.in, Wt, cb.tiled);
            reduce<AVG, REDUCE_ROW, PERSISTENT>(cb.tiled, cb.scaler, cb.mean, TileShape::row(Wt));
            sub<COL, Preloaded>(cb.tiled, cb.mean, cb.centered, TileShape::row(Wt));
            untilize<Wt>(cb.centered, cb.out);
        });
        // [/compute]
    }
};

inline constexpr Tensors params;

}  // namespace user

SLUICE_KERNEL(user::MissingPop, user::params)
