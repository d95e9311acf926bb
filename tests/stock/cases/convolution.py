"""Pools, upsampling and convolutions. TT-NN keeps channels last."""

import torch.nn.functional as F
import ttnn

from .common import EXACT, ULP, group, precise, uniform

case = group("Pools, upsample and convolution")
IMAGE = (1, 32, 16, 16)


def channels_last(x):
    return x.permute(0, 2, 3, 1)


def flat(x):
    return channels_last(x).reshape(1, 1, -1, x.shape[1])


def add_pool(name, reference, options, **bounds):
    @case(name, **bounds)
    def _(on):
        x, window = uniform(*IMAGE), {"kernel_size": [3, 3], "stride": [2, 2], "padding": [1, 1]}
        actual = getattr(ttnn, name)(on.rows(flat(x)), 1, 16, 16, 32, **window, **options)
        return actual, flat(reference(x, **window))


add_pool("max_pool2d", F.max_pool2d, {"dilation": [1, 1]}, **EXACT, marks="sample")
add_pool("avg_pool2d", F.avg_pool2d, {}, atol=ULP, marks="sample")


@case("global_avg_pool2d", atol=ULP)
def _(on):
    x = uniform(*IMAGE)
    return ttnn.global_avg_pool2d(on.tiles(channels_last(x))), x.mean((2, 3))


@case("upsample", **EXACT)
def _(on):
    x = uniform(*IMAGE)
    return ttnn.upsample(on.rows(channels_last(x)), 2), channels_last(F.interpolate(x, scale_factor=2))


@case("upsample-bilinear", atol=2 * ULP, marks="sample")
def _(on):
    x = uniform(*IMAGE)
    expected = F.interpolate(x, scale_factor=2, mode="bilinear")
    return ttnn.upsample(on.rows(channels_last(x)), 2, mode="bilinear"), channels_last(expected)


def add_convolution(name, channels, layout, groups=1, **more):
    @case(name, atol=0.1, **more)
    def _(on):
        x, weight, bias = uniform(1, channels, 16, 16), uniform(64, channels // groups, 3, 3), uniform(1, 1, 1, 64)
        actual = ttnn.conv2d(
            input_tensor=on.rows(flat(x)),
            weight_tensor=ttnn.from_torch(weight.bfloat16()),
            bias_tensor=ttnn.from_torch(bias.bfloat16()),
            device=on.device,
            in_channels=channels,
            out_channels=64,
            batch_size=1,
            input_height=16,
            input_width=16,
            kernel_size=(3, 3),
            stride=(1, 1),
            padding=(1, 1),
            groups=groups,
            conv_config=ttnn.Conv2dConfig(shard_layout=getattr(ttnn.TensorMemoryLayout, f"{layout}_SHARDED")),
            compute_config=precise(packer_l1_acc=True),
        )
        return actual, flat(F.conv2d(x, weight, bias.flatten(), padding=1, groups=groups))


add_convolution("conv2d", 32, "HEIGHT", marks="sample")
add_convolution("conv2d-block-sharded", 64, "BLOCK")
add_convolution("conv2d-width-sharded", 64, "WIDTH")
add_convolution("conv2d-depthwise", 64, "HEIGHT", groups=64)
