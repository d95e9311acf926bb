// The kernels of exact_probes.hpp, which use the exact helpers as a user's op would.
#pragma once

#include <sluice/kernel.hpp>

#include <cstdint>

namespace exact_probes {

SLUICE_USING_NAMES;

/// Takes a row-major matrix and a vector. It gives `(x - mean(x)) * vector`, and each row's largest element.
struct Kernels {
    struct Params {
        TensorMap input;
        TensorMap vector;
        TensorMap centred;
        TensorMap largest;
        std::uint32_t height;
        std::uint32_t full_sync;

        constexpr TileShape shape() const { return TileShape::covering(height, input.width); }
    };

    SLUICE_BUFFERS(rows, x, weight, mean, centred, largest);
    SLUICE_ARGUMENTS(input, vector, centred, largest);

    static constexpr ComputeConfig compute_config(const Params& p) { return {/*fp32_dest=*/true, p.full_sync != 0}; }

    static constexpr Buffers buffers(const Params& p) {
        const TileShape shape = p.shape();
        const Buffer tiles = Buffer::tiles(shape.tiles(), DataType::float32);
        return {Buffer::row_major(shape.tiles(), p.input.dtype).exact(),
                p.input.dtype == DataType::float32 ? tiles.exact() : tiles,
                Buffer::tiles(shape.cols, p.vector.dtype).exact(),
                Buffer::tiles(shape.rows, DataType::float32),
                tiles,
                Buffer::tiles(shape.rows, DataType::float32)};
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        read_sticks(cb.rows, p.shape(), TensorAccessor<p, &Params::input>(args.input), 0U, p.height);
        read_vector(cb.weight, p.shape().cols, TensorAccessor<p, &Params::vector>(args.vector));
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args /*args*/) {
        constexpr TileShape shape = p.shape();
        constexpr float width = shape.width();
        tilize(cb.rows, shape.cols, cb.x, shape.rows);
        // [centre]
        wait(cb.x, shape.tiles()), wait(cb.weight, shape.cols);
        const auto x = [=](auto dest) { return dest.load(0, cb.x); };
        exact::reduce_rows<SUM>(cb.mean, shape, x, [](auto sum) { sum.div(width).split(); });
        wait(cb.mean, shape.rows);
        exact::map(cb.centred, shape, [=](auto dest) {
            x(dest).sub(dest.operand(1, exact::joined(cb.mean), COL)).mul(dest.operand(1, cb.weight, ROW));
        });
        // [/centre]
        exact::reduce_rows<MAX, 1>(cb.largest, shape, x);
        pop(cb.x, shape.tiles()), pop(cb.weight, shape.cols), pop(cb.mean, shape.rows);
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        constexpr TileShape shape = p.shape();
        write_tiles(cb.centred, shape, TensorAccessor<p, &Params::centred>(args.centred), 0U, shape.rows);
        write_tiles(cb.largest, TileShape::column(shape.rows), TensorAccessor<p, &Params::largest>(args.largest), 0U,
                    shape.rows);
    }
};

}  // namespace exact_probes
