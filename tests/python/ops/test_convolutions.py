"""The depthwise and separable convolutions against PyTorch's conv2d."""

import itertools
import random

import pytest
import sluice
import torch
from harness import ARITHMETIC, Form, offset_noise

C = 8
emulated = pytest.mark.stacks("emulator")
small, full = pytest.mark.small, pytest.mark.full


def images(*shape, seed=0):
    return offset_noise(*shape, per="channel", seed=seed)


def weights(*shape, seed=1):
    """Scaled so that a filter keeps the variance of its input, as trained ones roughly do."""
    values = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    return values / values[0].numel() ** 0.5


def depthwise(stack, shape, kernel, multiplier=1, bias=True, **arguments):
    filters = shape[-1] * multiplier
    given = weights(filters, 1, *kernel), weights(filters, seed=2) if bias else None
    return stack.check("depthwise_conv2d", images(*shape), *given, within=ARITHMETIC, **arguments)


def separable(stack, shape, kernel, outputs, multiplier=1, bias=True, **arguments):
    filters = shape[-1] * multiplier
    given = weights(filters, 1, *kernel), weights(outputs, filters, 1, 1, seed=3)
    if bias:
        arguments |= {"bias": weights(outputs, seed=4), "depthwise_bias": weights(filters, seed=5)}
    return stack.check("separable_conv2d", images(*shape), *given, within=ARITHMETIC, **arguments)


@small
def test_depthwise(stack):
    depthwise(stack, (1, 2, 5, C), (1, 3), padding=(0, 1), cores=1)


@small
def test_separable(stack):
    separable(stack, (1, 2, 5, C), (1, 3), 5, padding=(0, 1), cores=1)


@pytest.mark.parametrize("mode", ["zeros", "reflect", "replicate", "circular"])
def test_stride_padding_and_dilation(stack, mode):
    depthwise(stack, (2, 13, 11, C), (3, 3), stride=(2, 1), padding=(3, 2), dilation=(1, 2), padding_mode=mode, cores=3)


def test_a_kernel_whose_weights_do_not_stay_in_l1(stack):
    depthwise(stack, (1, 12, 40, C), (2, 35), bias=False, cores=2)


def test_several_filters_for_each_channel(stack):
    depthwise(stack, (1, 5, 6, 100), (2, 2), multiplier=3, cores=4)


def test_reported_10240_channels(stack):
    depthwise(stack, (1, 4, 4, 10240), (3, 3), padding=1)


def test_a_pointwise_step_of_several_slices_and_groups(stack):
    separable(stack, (1, 7, 7, 530), (2, 2), 150, cores=4)


@full
@pytest.mark.parametrize("memory", ["dram", "height"])
@pytest.mark.parametrize(
    ("dtype", "layout"), [*itertools.product(("bfloat16", "float32"), ("row_major", "tile")), ("bfloat8_b", "tile")]
)
def test_each_form(stack, dtype, layout, memory):
    form = Form(dtype, layout, memory)
    for result in (
        depthwise(stack, (2, 9, 11, 40), (3, 3), stride=2, padding=1, form=form, cores=4),
        separable(stack, (2, 9, 11, 40), (3, 3), 70, bias=form.memory == "dram", stride=2, form=form, cores=4),
    ):
        assert (result.dtype, result.layout) == (form.dtype, form.layout)


@full
def test_weights_in_other_forms_and_an_input_with_no_batch(stack):
    weight = stack.put(weights(C, 1, 3, 3), Form("float32", "tile"))
    bias = stack.put(weights(C), Form("bfloat8_b", "tile"))
    stack.check("depthwise_conv2d", images(6, 7, C), weight, bias, within=ARITHMETIC, cores=2)


@full
@emulated
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("shape", "outputs"),
    [((1, 224, 224, 3), 32), ((2, 112, 112, 32), 64), ((4, 56, 56, 144), 24), ((8, 7, 7, 2048), 1000)],
)
def test_imagenet_sizes(stack, shape, outputs):
    depthwise(stack, shape, (7, 7), padding=3)
    separable(stack, shape, (3, 3), outputs, stride=2, padding=1)


@full
@emulated
@pytest.mark.timeout(900)
@pytest.mark.parametrize("channels", [3, 200])
def test_random_windows_give_or_refuse_what_pytorch_does(stack, channels):
    draw, refused = random.Random(channels), 0
    for _ in range(80):
        shape = (draw.randint(1, 3), draw.randint(1, 23), draw.randint(1, 37), channels)
        kernel = draw.choice([(3, 3), (1, 4), (5, 2), (9, 9)])
        arguments = {name: (draw.randint(1, 3), draw.randint(1, 2)) for name in ("stride", "padding", "dilation")}
        arguments["padding_mode"] = draw.choice(["zeros", "reflect", "replicate", "circular"])
        try:
            sluice.golden.depthwise_conv2d(images(*shape), weights(channels, 1, *kernel), **arguments)
        except RuntimeError:
            with pytest.raises(ValueError, match=r"padding|kernel_size"):
                depthwise(stack, shape, kernel, **arguments)
            refused += 1
        else:
            depthwise(stack, shape, kernel, cores=draw.choice((1, 5, None)), **arguments)
    assert 0 < refused < 40


@emulated
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"depthwise_weight": torch.ones(C, 3, 3)}, "depthwise_weight must have shape"),
        ({"depthwise_weight": torch.ones(C + 1, 1, 3, 3)}, "a multiple of 8"),
        ({"depthwise_weight": torch.ones(C, 2, 3, 3)}, "depthwise_weight must have shape"),
        ({"depthwise_weight": torch.ones(C, 1, 7, 3)}, "kernel_size of 7"),
        ({"depthwise_weight": torch.ones(C, 1, 3, 3, dtype=torch.uint32)}, "not uint32"),
        ({"pointwise_weight": torch.ones(4, C)}, r"pointwise_weight must have shape \[outputs, 8, 1, 1\]"),
        ({"bias": torch.ones(C)}, r"bias must have shape \[4\], not \[8\]"),
        ({"depthwise_bias": torch.ones(4)}, r"depthwise_bias must have shape \[8\]"),
        ({"stride": 0}, "stride must be from 1"),
        ({"stride": ()}, "stride takes one or two"),
        ({"padding": -1}, "padding must be from 0"),
        ({"dilation": 0}, "dilation must be from 1"),
        ({"padding_mode": "same"}, "padding_mode must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_refused_by_name(stack, arguments, message):
    good = {"depthwise_weight": torch.ones(C, 1, 3, 3), "pointwise_weight": torch.ones(4, C, 1, 1)}
    with pytest.raises(ValueError, match=message):
        stack.run("separable_conv2d", images(1, 6, 9, C), **good | arguments)
