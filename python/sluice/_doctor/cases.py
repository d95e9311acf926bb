"""A small call of each op. The inputs are row-major bfloat16, since that is where the two packers differ."""

from typing import Any, NamedTuple

EXACT, SOFTMAX, ARITHMETIC, ATTENTION = (0.0, 0.0), (1e-6, 5e-2), (1e-2, 1e-2), (2e-2, 2e-2)
ROWS, IMAGE, VOLUME = (33, 72), (1, 4, 6, 8), (1, 1, 2, 3, 8)


class Noise(NamedTuple):
    """Stands for a random tensor."""

    shape: tuple[int, ...]


class Case(NamedTuple):
    shape: tuple[int, ...]
    within: tuple[float, float]  # the absolute and the relative error that each element may have
    arguments: dict[str, Any]


CASES = {
    "centralize_w": Case(ROWS, ARITHMETIC, {}),
    "row_variance": Case(ROWS, ARITHMETIC, {}),
    "layer_norm": Case(ROWS, ARITHMETIC, {"weight": Noise(ROWS[1:]), "bias": Noise(ROWS[1:])}),
    "rms_norm": Case(ROWS, ARITHMETIC, {"weight": Noise(ROWS[1:])}),
    "softmax": Case(ROWS, SOFTMAX, {}),
    "to_layout": Case(ROWS, EXACT, {"layout": "tile"}),
    "to_memory_config": Case(ROWS, EXACT, {"memory_config": "l1"}),
    "upsample3d": Case(VOLUME, EXACT, {"scale_factor": 2}),
    "interpolate": Case(IMAGE, EXACT, {"size": (5, 7)}),
    "max_pool2d": Case(IMAGE, EXACT, {"kernel_size": 2}),
    "avg_pool2d": Case(IMAGE, ARITHMETIC, {"kernel_size": 2}),
    "lp_pool2d": Case(IMAGE, ARITHMETIC, {"norm_type": 2, "kernel_size": 2}),
    "adaptive_avg_pool2d": Case(IMAGE, ARITHMETIC, {"output_size": 2}),
    "adaptive_max_pool2d": Case(IMAGE, EXACT, {"output_size": 2}),
    "global_avg_pool2d": Case(IMAGE, ARITHMETIC, {}),
    "global_max_pool2d": Case(IMAGE, EXACT, {}),
    "multi_scale_pool2d": Case(IMAGE, ARITHMETIC, {"scales": (1, 2)}),
    "fractional_max_pool2d": Case(IMAGE, EXACT, {"kernel_size": 2, "output_size": (2, 3), "seed": 1}),
    "fractional_avg_pool2d": Case(IMAGE, ARITHMETIC, {"kernel_size": 2, "output_size": (2, 3), "seed": 1}),
    "depthwise_conv2d": Case(IMAGE, ARITHMETIC, {"weight": Noise((8, 1, 1, 3))}),
    "separable_conv2d": Case(
        IMAGE, ARITHMETIC, {"depthwise_weight": Noise((8, 1, 1, 3)), "pointwise_weight": Noise((5, 8, 1, 1))}
    ),
    "matmul": Case((33, 40), ARITHMETIC, {"other": Noise((40, 8))}),
    "linear": Case((33, 40), ARITHMETIC, {"weight": Noise((8, 40)), "bias": Noise((8,))}),
    "scaled_dot_product_attention": Case(
        (3, 8), ATTENTION, {"key": Noise((5, 8)), "value": Noise((5, 8)), "is_causal": True}
    ),
}
