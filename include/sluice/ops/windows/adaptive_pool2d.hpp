// The pools that are given the size of their result: adaptive, global and multi-scale.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/windows/arguments.hpp>

#include <cstdint>
#include <iomanip>
#include <optional>
#include <string>
#include <vector>

namespace sluice {

namespace ops::windows {

inline void adaptive_pool(Plan& plan, const Images& images, const std::optional<Ints>& output_size,
                          const Reduction& reduction, bool with_indices = false) {
    images.pool(plan, images.adaptive(images.pair("output_size", output_size.value_or(Ints{1}), 1)), reduction,
                with_indices);
}

}  // namespace ops::windows

struct AdaptiveAvgPool2d {
    static constexpr const char* name = "adaptive_avg_pool2d";
    static constexpr const char* doc =
        R"(Averages NHWC images, or NCHW with `channels_first=True`, down or up to `output_size`.

Window `i` runs from `floor(i * in / out)` to `ceil((i + 1) * in / out)`. With no `output_size` the pool is global.

>>> x = torch.arange(10, dtype=torch.bfloat16).reshape(1, 1, 10, 1)
>>> sluice.adaptive_avg_pool2d(x, (1, 4)).flatten().tolist()
[1.0, 3.0, 6.0, 8.0]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> output_size{};
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        adaptive_pool(plan, images_of(*this), output_size, average());
    }
};

struct AdaptiveMaxPool2d {
    static constexpr const char* name = "adaptive_max_pool2d";
    static constexpr const char* doc =
        R"(The maximum of each adaptive window of NHWC images, or NCHW with `channels_first=True`.

The windows are those of `adaptive_avg_pool2d`. With `return_indices`, it also returns where each maximum lies.

>>> sluice.adaptive_max_pool2d(np.array([[[[7.0], [-1.0]]]]), (1, 4)).flatten().tolist()
[7.0, 7.0, -1.0, -1.0]
)";

    Operand input;
    std::optional<std::vector<std::int64_t>> output_size{};
    SLUICE_OPS_POOL_FIELDS;
    SLUICE_OPS_RETURN_INDICES(batch_size);

    void plan(Plan& plan) const {
        using namespace ops::windows;
        adaptive_pool(plan, images_of(*this), output_size, maximum(), return_indices);
    }
};

struct GlobalAvgPool2d {
    static constexpr const char* name = "global_avg_pool2d";
    static constexpr const char* doc =
        R"(The mean of each channel of NHWC images, or NCHW with `channels_first=True`.

The result has a height and a width of one.

>>> sluice.global_avg_pool2d(np.arange(8.0).reshape(1, 2, 2, 2)).tolist()
[[[[3.0, 4.0]]]]
)";

    Operand input;
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        adaptive_pool(plan, images_of(*this), {}, average());
    }
};

struct GlobalMaxPool2d {
    static constexpr const char* name = "global_max_pool2d";
    static constexpr const char* doc =
        R"(The maximum of each channel of NHWC images, or NCHW with `channels_first=True`.

The result has a height and a width of one.

>>> sluice.global_max_pool2d(np.arange(8.0).reshape(1, 2, 2, 2)).tolist()
[[[[6.0, 7.0]]]]
)";

    Operand input;
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        adaptive_pool(plan, images_of(*this), {}, maximum());
    }
};

struct MultiScalePool2d {
    static constexpr const char* name = "multi_scale_pool2d";
    static constexpr const char* doc =
        R"(A spatial pyramid of NHWC images, or NCHW with `channels_first=True`.

It makes an adaptive pool to each of `scales`, and joins their positions into one axis. `mode` is "avg" or "max".

>>> sluice.multi_scale_pool2d(np.arange(4.0).reshape(1, 2, 2, 1), (1, 2)).flatten().tolist()
[1.5, 0.0, 1.0, 2.0, 3.0]
)";

    Operand input;
    std::vector<std::int64_t> scales{1, 2, 4, 8};
    std::string mode = "avg";
    SLUICE_OPS_POOL_FIELDS;

    void plan(Plan& plan) const {
        using namespace ops::windows;
        constexpr std::size_t max_scales = 64;
        constexpr std::int64_t max_scale = 4096;
        const Images images = images_of(*this);
        require(mode == "avg" || mode == "max", name, ": mode must be avg or max, not ", std::quoted(mode));
        require(!scales.empty() && scales.size() <= max_scales, name, ": scales takes from 1 to ", max_scales,
                " numbers, not ", scales.size());
        std::vector<Geometry> levels;
        std::uint32_t total = 0;
        for (const std::int64_t scale : scales) {
            levels.push_back(images.adaptive(images.pair("scales", {scale}, 1, max_scale)));
            total += static_cast<std::uint32_t>(scale * scale);
        }
        const Operand result =
            images.into(plan, images.shape_of({total}, images.channels), [&](const Operand& from, const Operand& to) {
                Target target{to, 0, total};
                for (const Geometry& level : levels) {
                    add_pool(plan, from, level, images.precise(plan, mode == "max" ? maximum() : average()), target);
                    target.first_stick += level.y.outputs * level.x.outputs;
                }
            });
        images.may_split_batch(plan, {result});
        images.may_split_channels(plan, {result});
    }
};

inline Tensor adaptive_avg_pool2d(const Tensor& input, const std::vector<std::int64_t>& output_size = {1},
                                  const RunOptions& options = {}) {
    return run(AdaptiveAvgPool2d{input, output_size}, options);
}

inline Tensor adaptive_max_pool2d(const Tensor& input, const std::vector<std::int64_t>& output_size = {1},
                                  const RunOptions& options = {}) {
    return run(AdaptiveMaxPool2d{input, output_size}, options);
}

inline Tensor global_avg_pool2d(const Tensor& input, const RunOptions& options = {}) {
    return run(GlobalAvgPool2d{input}, options);
}

inline Tensor global_max_pool2d(const Tensor& input, const RunOptions& options = {}) {
    return run(GlobalMaxPool2d{input}, options);
}

inline Tensor multi_scale_pool2d(const Tensor& input, const std::vector<std::int64_t>& scales = {1, 2, 4, 8},
                                 const std::string& mode = "avg", const RunOptions& options = {}) {
    return run(MultiScalePool2d{input, scales, mode}, options);
}

}  // namespace sluice
