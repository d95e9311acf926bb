// From PyTorch's arguments to a geometry. What PyTorch refuses is refused here, under the argument's name.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/integers.hpp>
#include <sluice/ops/layout/sticks.hpp>
#include <sluice/ops/windows/engine.hpp>
#include <sluice/ops/windows/index_kernels.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sluice::ops::windows {

using Ints = std::vector<std::int64_t>;
using Pair = std::array<std::uint32_t, 2>;  ///< For the height, and for the width.

// With these no place along an axis needs more than 32 bits.
inline constexpr std::int64_t max_extent = 1 << 24;
inline constexpr std::int64_t max_padding = 65535;

/// TT-NN's description of a tensor of shape [1, 1, N * H * W, C].
struct Flattened {
    std::optional<std::int64_t> batch_size, input_h, input_w, channels;
};

struct StridedArguments {
    Pair kernel_size{};
    Ints stride{};  ///< Empty for the kernel's size.
    Ints padding{0};
    Ints dilation{1};
    bool ceil_mode = false;
    std::optional<std::string> padding_mode{};  ///< With one, the padding is part of the input.
    Border own_border = Border::none;           ///< Without one, what the pool makes of its padding.
};

/// The input of one call, as a batch of channel-last images.
class Images {
public:
    Images(const char* op, const Operand& input, bool channels_first, const Flattened& flat = {},
           Precision precision = Precision::fast)
        : op_(op), input_(input), sticks_(input, channels_first, 2), precision_(precision) {
        require_floats(op, "input", input);
        require(input.shape().size() == 3 || input.shape().size() == 4, op, " takes an input of shape ",
                channels_first ? "[N, C, H, W] or [C, H, W]" : "[N, H, W, C] or [H, W, C]", ", not ",
                shape_text(input.shape()));
        const Shape shape = sticks_.shape();
        count = shape.size() == 4 ? shape[0] : 1;
        size = {shape[shape.size() - 3], shape[shape.size() - 2]};
        channels = shape.back();
        flattened_ = flat.batch_size || flat.input_h || flat.input_w || flat.channels;
        if (flattened_) {
            require(!channels_first, op, ": a flattened input has its channels last, so it takes no channels_first");
            unflatten(flat);
        }
    }

    std::uint32_t count = 0;
    Pair size{};
    std::uint32_t channels = 0;

    const char* op() const { return op_; }

    /// The shape of a result with these dimensions between the batch and the channels, in the input's form.
    Shape shape_of(Shape middle, std::uint32_t width) const {
        Shape shape = std::move(middle);
        shape.insert(shape.begin(), input_.shape().size() - 3, count);
        shape.push_back(width);
        const TensorSpec spec{shape};
        spec.paging();  // refuses a result that is too large, before its rows are counted in 32 bits
        return flattened_ ? Shape{1, 1, static_cast<std::uint32_t>(spec.rows()), width} : shape;
    }

    /// One number stands for both axes.
    Pair pair(const char* name, const Ints& values, std::int64_t lowest, std::int64_t highest = max_extent) const {
        require(values.size() == 1 || values.size() == 2, op_, ": ", name, " takes one or two numbers, not ",
                values.size());
        for (const std::int64_t value : values) {
            require(value >= lowest && value <= highest, op_, ": ", name, " must be from ", lowest, " to ", highest,
                    ", not ", value);
        }
        return {static_cast<std::uint32_t>(values.front()), static_cast<std::uint32_t>(values.back())};
    }

    Geometry strided(const StridedArguments& given) const {
        const Pair stride = given.stride.empty() ? given.kernel_size : pair("stride", given.stride, 1);
        const Ints& sides = given.padding;
        require(sides.size() == 1 || sides.size() == 2 || sides.size() == 4, op_,
                ": padding takes one or two numbers, or four for the top, bottom, left and right, not ", sides.size());
        const bool each_side = sides.size() == 4;
        const Pair padding = pair("padding", each_side ? Ints{sides[0], sides[2]} : sides, 0, max_padding);
        const Pair after = each_side ? pair("padding", {sides[1], sides[3]}, 0, max_padding) : padding;
        const Pair dilation = pair("dilation", given.dilation, 1);
        const Border border = given.padding_mode ? border_named(*given.padding_mode) : given.own_border;
        const auto axis = [&](std::size_t i) {
            Axis made{size[i], 0,       given.kernel_size[i], stride[i], dilation[i], padding[i], Spacing::strided,
                      border,  after[i]};
            made.outputs = strided_outputs(made, given, i == 0 ? "height" : "width");
            // With ceil_mode a kernel may be far longer than the input.
            made.taps = std::min(made.taps, ceil_div(made.size + made.padding + made.padding_after, made.dilation));
            return made;
        };
        return {count, axis(0), axis(1)};
    }

    Geometry adaptive(Pair outputs) const {
        TensorSpec{{count, outputs[0], outputs[1], channels}}.paging();  // refuses a result that is too large
        const auto axis = [&](std::size_t i) {
            Axis made{.size = size[i], .outputs = outputs[i], .spacing = Spacing::adaptive};
            for (std::uint32_t output = 0; output < made.outputs; ++output) {
                made.taps = std::max(made.taps, made.window(output).taps);
            }
            return made;
        };
        return {count, axis(0), axis(1)};
    }

    /// Adds a result of `shape` in the input's format, and calls `add(from, to)` with the two as rows of sticks.
    template <class Add>
    Operand into(Plan& plan, const Shape& shape, const Add& add) const {
        return sticks_.into(plan, shape, add);
    }

    /// Lets the chips of a mesh share the images. `others` are further inputs that are cut with them.
    void may_split_batch(Plan& plan, const std::vector<Operand>& results,
                         const std::vector<MeshCut>& others = {}) const {
        sticks_.may_split_batch(plan, results, others);
        if (flattened_) {  // `batch_size` counts one chip's images, as it does for TT-NN
            sticks_.may_split(plan, 2, results, others);
        }
    }

    void may_split_channels(Plan& plan, const std::vector<Operand>& results,
                            const std::vector<MeshCut>& others = {}) const {
        sticks_.may_split_channels(plan, results, others);
    }

    /// `reduction` in the pool's precision.
    Reduction precise(Plan& plan, const Reduction& reduction) const {
        return reduction.in(plan.precision_for(op_, precision_, input_.spec().dtype), input_.spec().dtype);
    }

    /// Plans a whole pool. With `with_indices`, a second result tells where in its image each maximum lies.
    std::vector<Operand> pool(Plan& plan, const Geometry& geometry, const Reduction& reduction,
                              bool with_indices = false) const {
        const Shape shape = shape_of({geometry.y.outputs, geometry.x.outputs}, channels);
        Operand input;
        std::vector results{into(plan, shape, [&](const Operand& from, const Operand& to) {
            add_pool(plan, input = from, geometry, precise(plan, reduction), {to});
        })};
        if (with_indices) {
            results.push_back(sticks_.result(plan, shape, DataType::int32, [&](const Operand& to) {
                add_pass<IndexKernels>(plan, input, geometry, reduction, {to});
            }));
        }
        if (!reduction.samples) {
            may_split_batch(plan, results);
            may_split_channels(plan, results);
        }
        return results;
    }

private:
    void unflatten(const Flattened& flat) {
        const Shape& shape = input_.shape();
        require(flat.batch_size && flat.input_h && flat.input_w, op_,
                ": a flattened input needs all of batch_size, input_h and input_w");
        require(shape.size() == 4 && shape[0] == 1 && shape[1] == 1, op_,
                ": with batch_size the input has shape [1, 1, N * H * W, C], not ", shape_text(shape));
        require(flat.channels.value_or(channels) == channels, op_, ": channels is ", flat.channels.value_or(0),
                ", and the input has ", channels);
        count = pair("batch_size", {*flat.batch_size}, 1, shape[2])[0];
        size = {pair("input_h", {*flat.input_h}, 1, shape[2])[0], pair("input_w", {*flat.input_w}, 1, shape[2])[0]};
        require(1.0 * count * size[0] * size[1] == shape[2], op_, ": batch_size * input_h * input_w is ", count, " * ",
                size[0], " * ", size[1], ", and the input has ", shape[2], " rows");
    }

    Border border_named(const std::string& mode) const {
        constexpr std::array names{"zeros", "reflect", "replicate", "circular"};
        const auto found = std::find(names.begin(), names.end(), mode);
        require(found != names.end(), op_, ": padding_mode must be zeros, reflect, replicate or circular, not ",
                std::quoted(mode));
        return static_cast<Border>(static_cast<int>(Border::zeros) + (found - names.begin()));
    }

    std::uint32_t strided_outputs(const Axis& axis, const StridedArguments& given, const char* side) const {
        const std::uint32_t padding = std::max(axis.padding, axis.padding_after);
        require(given.padding_mode || padding <= axis.taps / 2, op_,
                ": padding must be at most half of kernel_size, and it is ", padding, " for ", axis.taps);
        require(axis.border != Border::reflect || padding < axis.size, op_, ": reflect padding must be less than ",
                "the input's ", side, " of ", axis.size, ", not ", padding);
        require(axis.border != Border::circular || padding <= axis.size, op_, ": circular padding must be at most ",
                "the input's ", side, " of ", axis.size, ", not ", padding);
        const std::int64_t padded = std::int64_t{axis.size} + axis.padding + axis.padding_after;
        const std::int64_t reach = std::int64_t{axis.taps - 1} * axis.dilation + 1;
        const std::int64_t room = padded - reach + (given.ceil_mode ? axis.stride - 1 : 0);
        require(room >= 0, op_, ": a kernel_size of ", axis.taps, " with dilation ", axis.dilation, " covers ", reach,
                ", and the input's ", side, " is ", padded, " with its padding");
        // The window that ceil_mode adds must start in the input, or in the padding before it.
        const std::int64_t last = room / axis.stride;
        const bool dropped =
            given.ceil_mode && last * axis.stride >= padded - (given.padding_mode ? 0 : axis.padding_after);
        return static_cast<std::uint32_t>(dropped ? last : last + 1);
    }

    const char* op_;
    Operand input_;
    layout::Sticks sticks_;
    Precision precision_;
    bool flattened_ = false;
};

/// The input of a pool, which may be flattened.
template <class Op>
Images images_of(const Op& op) {
    return {Op::name, op.input, op.channels_first, {op.batch_size, op.input_h, op.input_w, op.channels}, op.precision};
}

}  // namespace sluice::ops::windows

/// The fields that every pool has after its own. With the first four it takes TT-NN's flattened form, and gives its
/// result in that form too.
#define SLUICE_OPS_POOL_FIELDS                \
    std::optional<std::int64_t> batch_size{}; \
    std::optional<std::int64_t> input_h{};    \
    std::optional<std::int64_t> input_w{};    \
    std::optional<std::int64_t> channels{};   \
    bool channels_first = false;              \
    Precision precision = Precision::exact

/// The last field of a max pool. PyTorch has it in the place of `field`, so a bool that Python gives there is for it.
#define SLUICE_OPS_RETURN_INDICES(field)                                 \
    static constexpr std::size_t optional_results = 1;                   \
    static constexpr std::string_view flag_for(std::string_view given) { \
        return given == #field ? "return_indices" : "";                  \
    }                                                                    \
    bool return_indices = false
