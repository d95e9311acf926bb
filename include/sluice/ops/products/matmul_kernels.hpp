// The kernels of `matmul` and `linear`. A team of cores makes a part of the result together, each core one block of it.
// A row of the team shares its blocks of `a` by multicast, and a column its blocks of `b`.
#pragma once

#include <sluice/kernel.hpp>
#include <sluice/ops/products/stack.hpp>

#include <cstdint>

namespace sluice::ops::products {

SLUICE_USING_NAMES;

enum class Activation : std::uint8_t { none, relu, gelu, silu, sigmoid, tanh };

struct MatmulKernels {
    struct Params {
        StackMap a, b;
        TensorMap bias, output;
        MatmulShape step;  ///< A block of the result, and how deep the blocks of the operands are.
        Activation activation;
        Fidelity fidelity;

        constexpr TileShape block() const { return TileShape::grid(step.rows, step.cols); }
        constexpr std::uint32_t steps() const { return integers::ceil_div(tiles_in(a.width), step.inner); }
        constexpr std::uint32_t bias_tiles() const { return bias.width > 1 ? step.cols : bias.width; }
        constexpr bool ends_in_dest() const {
            return bias.width == 0 && block().tiles() <= compute_config(*this).dest_tiles();
        }
    };

    SLUICE_BUFFERS(a, b, bias, sum, out);

    /// A team's units go through a matrix `across` to a row and `down` to a column, and are `step` tiles apart.
    struct Walk {
        SLUICE_ARGUMENTS(count, first, step);
    };
    SLUICE_ARGUMENTS((Stack)a, (Stack)b, bias, output, rows, width, first_unit, units, (Walk)down, (Walk)across,
                     (Multicast)row, (Multicast)column);

    static constexpr ComputeConfig compute_config(const Params& p) { return {/*fp32_dest=*/true, false, p.fidelity}; }

    static constexpr Buffers buffers(const Params& p) {
        Buffers cb;
        cb.a = Buffer::tiles(2 * p.step.rows * p.step.inner, p.a.dtype);
        cb.b = Buffer::tiles(2 * p.step.inner * p.step.cols, p.b.dtype);
        cb.bias = Buffer::tiles(p.bias_tiles(), p.bias.dtype);
        cb.sum = Buffer::tiles(p.ends_in_dest() ? 0 : p.block().tiles(), DataType::float32);
        cb.out = Buffer::tiles((p.ends_in_dest() ? 2 : 1) * p.block().tiles(), p.output.dtype);
        return cb;
    }

    static constexpr Arguments<ValueRange> ranges(const Params& /*p*/) {
        Arguments<ValueRange> range;
        range.units = range.down.count = range.across.count = ValueRange::at_least(1);
        return range;
    }

    /// Where this core's block lies in its unit number `i`.
    template <class Value>
    struct Place {
        Value batch, row, col;

        template <class Args, class Index>
        constexpr Place(const Args& args, const Index& i)
            : batch((args.first_unit + i) / args.across.count / args.down.count),
              row(args.down.first + (args.first_unit + i) / args.across.count % args.down.count * args.down.step),
              col(args.across.first + (args.first_unit + i) % args.across.count * args.across.step) {}
    };

    template <const Params& p, class Cb, class Args>
    static constexpr void reader(Cb cb, Args args) {
        repeat(cb, args.units, [=](auto i) SLUICE_INLINE {
            const Place<decltype(args.rows)> at(args, i);
            repeat(cb, p.steps(), [=](auto k) SLUICE_INLINE {
                multicast(args.row, cb.a, p.step.rows * p.step.inner,
                          block_reader<p, &Params::a>({p.step.rows, p.step.inner}, args.a, at.batch, at.row,
                                                      k * p.step.inner));
            });
            if constexpr (p.bias_tiles() != 0) {
                const TensorAccessor<p, &Params::bias> bias(args.bias, args.width);
                read_vector(cb.bias, p.bias_tiles(), bias, at.col * (p.bias.width > 1 ? 1U : 0U));
            }
        });
    }

    template <const Params& p, class Cb, class Args>
    static constexpr void compute(Cb cb, Args args) {
        repeat(cb, args.units, [=] {
            const auto activate = []([[maybe_unused]] auto x) {
                switch (p.activation) {
                    case Activation::none: break;
                    case Activation::relu: x.relu(); break;
                    case Activation::gelu: x.gelu(); break;
                    case Activation::silu: x.silu(); break;
                    case Activation::sigmoid: x.sigmoid(); break;
                    case Activation::tanh: x.tanh(); break;
                }
            };
            if constexpr (p.ends_in_dest()) {
                matmul(cb.a, cb.b, cb.out, p.step, InBlocks{p.steps()}, activate);
            } else {
                matmul(cb.a, cb.b, cb.sum, p.step, InBlocks{p.steps()});
                if constexpr (p.bias_tiles() == 0) {
                    copy<Consumed>(cb.sum, cb.out, p.block(), activate);
                } else {
                    add<(p.bias.width > 1 ? ROW : SCALAR), Consumed>(cb.sum, cb.bias, cb.out, p.block(), activate);
                }
            }
        });
    }

    /// It writes a block only after it has brought the next one's operands, so that compute never waits for them.
    template <const Params& p, class Cb, class Args>
    static constexpr void writer(Cb cb, Args args) {
        repeat(cb, args.units, [=](auto i) SLUICE_INLINE {
            const Place<decltype(args.rows)> at(args, i);
            repeat(cb, p.steps(), [=](auto k) SLUICE_INLINE {
                constexpr MatmulShape step = p.step;
                if constexpr (step.transposes_tiles) {
                    multicast(args.column, cb.b, step.inner * step.cols,
                              block_reader<p, &Params::b, by_columns>({step.cols, step.inner}, args.b, at.batch, at.col,
                                                                      k * step.inner));
                } else {
                    multicast(
                        args.column, cb.b, step.inner * step.cols,
                        block_reader<p, &Params::b>({step.inner, step.cols}, args.b, at.batch, k * step.inner, at.col));
                }
            });
            when(cb, i != 0, [=]() SLUICE_INLINE { write<p>(cb, args, i - 1); });
        });
        write<p>(cb, args, args.units - 1);
    }

    template <const Params& p, class Cb, class Args, class Index>
    SLUICE_INLINE static constexpr void write(Cb cb, const Args& args, const Index& i) {
        const Place<decltype(args.rows)> at(args, i);
        repeat(cb, p.step.rows, [=](auto row) SLUICE_INLINE {
            write_tiles(cb.out, TileShape::row(p.step.cols),
                        TensorAccessor<p, &Params::output>(args.output, args.width),
                        at.batch * args.rows + at.row + row, args.rows - smaller(args.rows, at.row + row), at.col);
        });
    }
};

}  // namespace sluice::ops::products
