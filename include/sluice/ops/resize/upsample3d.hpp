// upsample3d: a volume, enlarged by nearest neighbour.
#pragma once

#include <sluice/host.hpp>
#include <sluice/ops/resize/nearest.hpp>

#include <utility>
#include <vector>

namespace sluice {

struct Upsample3d {
    static constexpr const char* name = "upsample3d";
    static constexpr const char* doc =
        R"(Enlarges NDHWC volumes, or NCDHW with `channels_first=True`, by nearest neighbour.

`scale_factor` is one number, or one each for the depth, the height and the width.

>>> sluice.upsample3d(torch.tensor([1.0, 2.0]).reshape(1, 1, 1, 2, 1), (1, 2, 2)).squeeze().tolist()
[[1.0, 1.0, 2.0, 2.0], [1.0, 1.0, 2.0, 2.0]]
)";

    Operand input;
    Required<std::vector<double>> scale_factor{};
    bool channels_first = false;

    void plan(Plan& plan) const {
        namespace resize = ops::resize;
        require(input.shape().size() == 5, name, " needs 5 dimensions, ",
                channels_first ? "(N, C, D, H, W)" : "(N, D, H, W, C)", ", and ", shape_text(input.shape()), " has ",
                input.shape().size());
        const ops::layout::Sticks volume(input, channels_first, 3);
        const Shape shape = volume.shape();
        const std::vector<double> scales = resize::for_each_axis("scale_factor", *scale_factor, shape);
        resize::plan_nearest(plan, volume, resize::scaled_shape(shape, scales), scales);
    }
};

inline Tensor upsample3d(const Tensor& input, std::vector<double> scale_factor, const RunOptions& options = {}) {
    return run(Upsample3d{input, std::move(scale_factor)}, options);
}

inline Tensor upsample3d(const Tensor& input, double scale_factor, const RunOptions& options = {}) {
    return upsample3d(input, std::vector<double>(1, scale_factor), options);
}

}  // namespace sluice
