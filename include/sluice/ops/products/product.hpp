// The plan of `matmul` and `linear`.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/products/matmul_kernels.hpp>
#include <sluice/ops/products/operands.hpp>
#include <sluice/ops/products/teams.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::ops::products {

/// The shape of `torch.matmul` of the two. If `second` is `transposed`, it has a row for each column of the result.
inline Shape product_shape(const char* op, const Operand& first, const Operand& second, bool transposed) {
    const Shape& a = first.shape();
    const Shape& b = second.shape();
    const std::string both = shape_text(a) + " by " + shape_text(b);
    require(!a.empty() && !b.empty(), op, " cannot multiply ", both, ": each needs at least one dimension");
    const std::uint32_t depth = transposed ? b.back() : second.spec().height();
    require(a.back() == depth, op, " cannot multiply ", both, ": input has rows of ", a.back(),
            " elements, and other has columns of ", depth);
    std::optional<Shape> shape = broadcast_shapes(batch_of(a), batch_of(b));
    require(shape.has_value(), op, " cannot multiply ", both, ": the batches ", shape_text(batch_of(a)), " and ",
            shape_text(batch_of(b)), " do not broadcast");
    if (a.size() > 1) {
        shape->push_back(first.spec().height());
    }
    if (b.size() > 1) {
        shape->push_back(transposed ? second.spec().height() : b.back());
    }
    return *shape;
}

/// A product whose operands' shapes were checked. A vector counts as a matrix of one row, so as `b` it is `transposed`.
struct Product {
    const char* op;
    Operand a;
    Operand b;
    bool transposed = false;  ///< `b` has a row for each column of the result.
    Shape shape;              ///< Of the result.
    std::optional<Operand> bias{};
    std::optional<std::string> activation{};
    std::optional<std::string> fidelity{};
    std::optional<DataType> dtype{};  ///< Of the result. The default is float32 if either operand is, and else `a`'s.
    std::optional<Operand> place{};   ///< An input that takes the result, in its own dtype.

    void add_to(Plan& plan) const {
        const TensorSpec input = a.spec();
        const bool wide = input.dtype == DataType::float32 || b.spec().dtype == DataType::float32;
        check_bias();
        require(!place || (place->shape() == shape && format_of(place->spec().dtype).is_float), op,
                " cannot write floating-point numbers of shape ", shape_text(shape), " into ", place.value_or(a));
        const Operand result =
            place ? plan.output_in_place(*place)
                  : plan.output(shape, dtype.value_or(wide ? DataType::float32 : input.dtype), input.layout);
        // A column as the result would fill a tile for every 32 of its elements, so the two change places.
        const bool swaps = b.shape().size() == 1;
        add_to(plan, swaps ? b : a, swaps ? a : b, result);
        allow_splits(plan, result);
    }

private:
    void check_bias() const {
        if (bias) {
            require_floats(op, "bias", *bias);
            const TensorSpec& given = bias->spec();
            const std::uint32_t columns = transposed ? b.spec().height() : b.spec().width();
            require(given.rows() == 1 && (given.width() == columns || given.width() == 1), op,
                    " needs a bias of shape [", columns, "] for a weight of shape ", shape_text(b.shape()), ", not ",
                    shape_text(given.shape));
        }
    }

    /// Cut along the inner axis, each chip's result is a part of the sum. As in TT-NN, it then counts as sharded.
    void allow_splits(Plan& plan, const Operand& result) const {
        const int has_rows = a.shape().size() > 1 ? 1 : 0;
        const int has_columns = b.shape().size() > 1 ? 1 : 0;
        for (int back = 1; back + has_rows + has_columns <= std::ssize(shape); ++back) {
            plan.may_split({{a, -2 - back}, {b, -2 - back}, {result, -has_rows - has_columns - back}});
        }
        if (has_rows != 0) {
            plan.may_split({{a, -2}, {result, -1 - has_columns}});
        }
        if (has_columns != 0) {
            plan.may_split({{b, transposed ? -2 : -1}, {bias, -1}, {result, -1}});
        }
        const std::vector<MeshCut> inner{{a, -1}, {b, transposed ? -1 : -2}, {result, -1}};
        if (bias || activation) {
            plan.refuse_split(inner,
                              "Each chip has only a part of the sum: call it with no bias and no activation, "
                              "then call ttnn.all_reduce, and apply those after that.");
        } else if (!shape.empty()) {
            plan.may_split(inner);
        }
    }

    /// The fewest phases that multiply every bit, as far as the chip allows. A phase takes seven bits of `a` and five
    /// of `b`.
    static Fidelity exact_for(const TensorSpec& a, const TensorSpec& b, const Chip& chip) {
        const bool short_b = b.dtype == DataType::bfloat4_b;
        if (format_of(a.dtype).shares_exponent) {
            return short_b ? Fidelity::lofi : Fidelity::hifi2;
        }
        return short_b ? Fidelity::hifi3 : chip.matmul_fidelity();
    }

    /// Under one matrix of weights, a batch of low matrices becomes one high matrix if that halves its tiles.
    static Shape rows_of(const TensorSpec& left, const TensorSpec& right) {
        const auto rows = static_cast<std::uint32_t>(left.rows());
        const bool halves = 2 * tiles_in(rows) <= left.batches() * tiles_in(left.height());
        const bool joins = right.batches() == 1 && (halves || left.layout == Layout::row_major);
        return joins ? Shape{rows} : joined(batch_of(left.shape), {left.height()});
    }

    Operand target_for(Plan& plan, const Operand& result, const Shape& tiled) const {
        // Where 16 elements share an exponent, padding that is no longer zero would cost its neighbours their digits.
        const bool spoils =
            format_of(result.spec().dtype).shares_exponent && tiled.back() % 16 != 0 && (activation || bias);
        return spoils ? plan.scratch({tiled, DataType::bfloat16, Layout::tile}) : tiles_for(plan, result, tiled);
    }

    Activation function() const {
        const std::array<std::string_view, 5> names{"relu", "gelu", "silu", "sigmoid", "tanh"};
        return static_cast<Activation>(activation ? choice(op, "activation", *activation, names) + 1 : 0);
    }

    void add_to(Plan& plan, const Operand& first, const Operand& second, const Operand& result) const {
        const Operand left =
            tiled_input(plan, first, joined(rows_of(first.spec(), second.spec()), {first.spec().width()}));
        const bool one_matrix = second.spec().batches() == 1;
        const Operand right = tiled_input(
            plan, second, one_matrix ? Shape{second.spec().height(), second.spec().width()} : second.shape());
        const Shape batch = broadcast_shapes(batch_of(left.shape()), batch_of(right.shape())).value();
        const std::uint32_t columns = transposed ? right.spec().height() : right.spec().width();
        const Operand output = target_for(plan, result, joined(batch, {left.spec().height(), columns}));
        const auto vector =
            bias && !plan.map(*bias).has_aligned_cuts() ? tiled_input(plan, *bias, bias->shape()) : bias;

        MatmulKernels::Params params{
            .a = stack_map(op, plan, left, batch),
            .b = stack_map(op, plan, right, batch),
            .bias = vector ? plan.map(*vector) : TensorMap{},
            .output = plan.map(output),
            .step = transposed ? MatmulShape{}.with_tiles_transposed() : MatmulShape{},
            .activation = function(),
            .fidelity = fidelity_of(op, fidelity, exact_for(left.spec(), right.spec(), plan.chip()))};
        open_widths(plan, params);
        // Under one `b`, the rows of tiles of all matrices follow each other as those of a single one.
        const std::uint32_t batches = one_matrix ? 1 : count_of(batch);
        const std::uint32_t rows = tiles_in(left.spec().height()) * (count_of(batch) / batches);
        ProgramFactory<MatmulKernels>::Arguments shared{};
        shared.a = stack_of(left, rows * tile_side);
        shared.b = stack_of(right, right.spec().height());
        shared.bias = vector ? vector->address() : Argument{};
        shared.output = output.address();
        shared.rows = rows;
        shared.width = columns;
        add_program(plan, params, batches, rows, shared);
        deliver(plan, output, result);
    }

    /// Where the depth or the width of the result changes from call to call, the kernels serve a range of them.
    void open_widths(const Plan& plan, MatmulKernels::Params& params) const {
        const auto open = [](TensorMap& map, bool varies) {
            map = varies && map.is_interleaved() ? map.up_to(range_of(map.width)) : map;
        };
        const bool depth = plan.varies(a, -1);
        const bool width = plan.varies(b, transposed ? -2 : -1);
        open(params.a, depth);
        open(params.b, transposed ? depth : width);
        open(params.bias, width && params.bias.width > 1);
        open(params.output, width);
    }

    void add_program(Plan& plan, MatmulKernels::Params params, std::uint32_t batches, std::uint32_t rows,
                     ProgramFactory<MatmulKernels>::Arguments arguments) const {
        const std::uint64_t smallest = l1_bytes_of<MatmulKernels>(params);
        require(smallest <= plan.free_l1(), op, " needs ", smallest, " bytes of each core's L1, and tensors leave ",
                plan.free_l1());
        const Teams teams = TeamChooser(plan, params, batches, rows).best;
        params.step = teams.step;
        const std::vector<CoreCoord> cores = plan.cores().cores();
        const auto core = [&](std::uint32_t team, std::uint32_t y, std::uint32_t x) {
            return cores[teams.place(columns_of(plan.cores()), team, y, x)];
        };
        arguments.row = arguments.column = Groups<Multicast>(plan.chip());
        for (std::uint32_t team = 0; team < teams.count; ++team) {
            add_groups(arguments.row, teams.height, teams.width, [&](auto y, auto x) { return core(team, y, x); });
            add_groups(arguments.column, teams.width, teams.height, [&](auto x, auto y) { return core(team, y, x); });
        }
        ProgramFactory<MatmulKernels> factory(params);
        const std::uint64_t units = std::uint64_t{batches} * teams.down * teams.across;
        const auto first_of = [&](std::uint32_t team) {
            return static_cast<std::uint32_t>(units * team / teams.count);
        };
        for (std::uint32_t team = 0; team < teams.count; ++team) {
            arguments.first_unit = first_of(team);
            arguments.units = first_of(team + 1) - first_of(team);
            for (std::uint32_t place = 0; place < teams.height * teams.width; ++place) {
                const std::uint32_t y = place / teams.width;
                const std::uint32_t x = place % teams.width;
                arguments.down = {teams.down, y * teams.step.rows, teams.height * teams.step.rows};
                arguments.across = {teams.across, x * teams.step.cols, teams.width * teams.step.cols};
                factory.on(core(team, y, x), arguments);
            }
        }
        plan.add(factory.program());
    }

    /// The first core of each line sends.
    template <class Core>
    static void add_groups(Groups<Multicast>& groups, std::uint32_t lines, std::uint32_t length, const Core& core) {
        for (std::uint32_t line = 0; line < lines; ++line) {
            std::vector<CoreCoord> cores;
            for (std::uint32_t place = 0; place < length; ++place) {
                cores.push_back(core(line, place));
            }
            groups.add(cores.front(), CoreRangeSet::of(cores));
        }
    }
};

}  // namespace sluice::ops::products
