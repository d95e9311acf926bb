"""The pools against PyTorch. A kernel is compiled for each channel count and format, so the short cases share a few."""

import itertools
import math
import random

import pytest
import sluice
import torch
from harness import ARITHMETIC, SELECTION, Form, offset_noise

C = 8
FLOAT32 = Form("float32")
BOTH_ENDS = torch.linspace(0, 0.99, 2 * C).reshape(1, C, 2)
MODES = ("zeros", "reflect", "replicate", "circular")
emulated = pytest.mark.stacks("emulator")
small, full = pytest.mark.small, pytest.mark.full


def images(*shape, seed=0):
    return offset_noise(*shape, per="channel", seed=seed)


def check(stack, op, input, *args, **kwargs):
    within = SELECTION if "max" in op or kwargs.get("mode") == "max" else ARITHMETIC
    return stack.check(op, input, *args, within=within, **kwargs)


def samples_for(input, seed=1):
    return torch.rand(input.shape[0], input.shape[-1], 2, generator=torch.Generator().manual_seed(seed))


# One block each, which is all that Wolfpine has time for. Together they take each way to gather and to combine.
@small
@pytest.mark.parametrize(
    ("op", "size", "arguments"),
    [
        ("max_pool2d", (2, 9), {"kernel_size": (1, 3), "stride": 1, "padding": (0, 1)}),
        ("avg_pool2d", (3, 3), {"kernel_size": 2, "ceil_mode": True}),
        ("lp_pool2d", (2, 4), {"norm_type": 2, "kernel_size": 2}),
        ("adaptive_avg_pool2d", (3, 3), {"output_size": 2}),
        ("adaptive_max_pool2d", (3, 3), {"output_size": 2}),
        ("global_avg_pool2d", (2, 2), {}),
        ("global_max_pool2d", (2, 2), {}),
        ("multi_scale_pool2d", (2, 2), {"scales": 1}),
        ("fractional_max_pool2d", (2, 7), {"kernel_size": 2, "output_size": (1, 3), "seed": 3}),
        ("fractional_avg_pool2d", (2, 7), {"kernel_size": 2, "output_size": (1, 3), "random_samples": BOTH_ENDS}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_pool(stack, op, size, arguments):
    check(stack, op, images(1, *size, C), cores=1, **arguments)


def strided_case(draw, op):
    """Arguments of which PyTorch refuses some."""

    def pair(low, high):
        return draw.randint(low, high), draw.randint(low, high)

    arguments = {"kernel_size": pair(1, draw.choice((3, 5, 11))), "padding": pair(0, draw.choice((0, 1, 1, 3)))}
    arguments |= {"stride": draw.choice((None, 1, pair(1, 3), pair(1, 6))), "ceil_mode": draw.random() < 0.5}
    if op == "lp_pool2d":
        return arguments | {"norm_type": 2}
    if op == "max_pool2d":
        arguments["dilation"] = pair(1, draw.choice((1, 3)))
    else:
        arguments["count_include_pad"] = draw.random() < 0.5
        arguments["divisor_override"] = draw.choice((None, None, None, 3, -2))
    return arguments | {"padding_mode": draw.choice((None,) * 4 + MODES)}


def sweep_strided(stack, op, cases, channels=C, form=Form(), seed=0):  # noqa: B008
    draw, refused = random.Random(seed), 0
    for case in range(cases):
        x = images(draw.randint(1, 3), draw.randint(1, 23), draw.randint(1, 37), channels, seed=case)
        arguments = strided_case(draw, op)
        try:
            reference = getattr(sluice.golden, op)(x, **arguments)
        except RuntimeError:
            with pytest.raises(ValueError, match=r"padding|kernel_size"):
                stack.run(op, x, **arguments)
            refused += 1
        else:
            rejects = ("zeros",) if reference.any() else ()  # a long stride can leave only windows of padding
            check(stack, op, x, form=form, cores=draw.choice((1, 3, None)), rejects=rejects, **arguments)
    assert 0 < refused < cases / 2


@emulated
@pytest.mark.parametrize("op", ["max_pool2d", "avg_pool2d"])
def test_random_windows_give_or_refuse_what_pytorch_does(stack, op):
    sweep_strided(stack, op, 150)


@full
@emulated
@pytest.mark.timeout(900)
@pytest.mark.parametrize("op", ["max_pool2d", "avg_pool2d", "lp_pool2d"])
@pytest.mark.parametrize(("channels", "form"), [(3, Form()), (131, FLOAT32)])
def test_many_random_windows(stack, op, channels, form):
    sweep_strided(stack, op, 400, channels, form, seed=channels)


@pytest.mark.parametrize("mode", [None, *MODES])
def test_padding_modes(stack, mode):
    x = images(2, 7, 9, C) - 4  # negative, so that zeros show in a maximum
    check(stack, "max_pool2d", x, 3, 2, 1, ceil_mode=True, padding_mode=mode, cores=2)
    check(stack, "avg_pool2d", x, 3, 2, 1, count_include_pad=False, padding_mode=mode, cores=2)


def test_infinities_and_a_window_that_holds_only_padding(stack):
    x = images(1, 2, 6, C)
    x[0, 0, 0], x[0, :, 2:4] = math.inf, -math.inf
    check(stack, "max_pool2d", x, 2)
    result = check(stack, "max_pool2d", images(1, 2, 2, C), 2, 1, 1, (3, 1))
    assert (result.values == -math.inf).all()


@pytest.mark.parametrize("p", [1, 3, 1.5, math.inf])
def test_norms(stack, p):
    x = images(1, 6, 7, C).relu() if p in (3, 1.5) else images(1, 6, 7, C)
    x[0, :3, :3] = 0
    check(stack, "lp_pool2d", x, p, 2, ceil_mode=True, padding=1, cores=2)


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("global_avg_pool2d", {}),
        ("global_max_pool2d", {}),
        ("adaptive_avg_pool2d", {"output_size": (2, 3)}),
        ("max_pool2d", {"kernel_size": 9, "stride": 1, "padding": 4}),
        ("multi_scale_pool2d", {"scales": (1, 2, 3, 6)}),
        pytest.param("multi_scale_pool2d", {"mode": "max"}, marks=full),
        pytest.param("lp_pool2d", {"norm_type": 2, "kernel_size": 9, "ceil_mode": True}, marks=full),
        pytest.param("lp_pool2d", {"norm_type": math.inf, "kernel_size": 9, "ceil_mode": True}, marks=full),
        pytest.param("fractional_avg_pool2d", {"kernel_size": 9, "output_size": (4, 5)}, marks=full),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_large_windows(stack, op, arguments):
    check(stack, op, images(2, 19, 29, C), cores=4, **arguments)


@emulated
def test_adaptive_windows_are_pytorchs_for_all_sizes_up_to_64(stack, pytestconfig):
    """The maxima of a position's number and of its negative are the two ends of the window."""
    sizes = list(itertools.product(range(1, 33), range(1, 65)))  # the width takes the other half of the pairs
    is_whole = pytestconfig.option.full and stack.arch == "wormhole"  # the chips share their geometry
    for height, rows in sizes if is_whole else sizes[::13]:
        y, x = torch.meshgrid(torch.arange(height), torch.arange(65 - height), indexing="ij")
        numbers = torch.stack([y, -y, x, -x] * (C // 4), -1)[None].float()
        result = stack.run("adaptive_max_pool2d", numbers, (rows, 65 - rows), cores=1)
        assert torch.equal(result.values, sluice.golden.adaptive_max_pool2d(numbers, (rows, 65 - rows))), (height, rows)


@pytest.mark.parametrize("output_size", [1, (3, 5), (6, 10), 16], ids=str)
@pytest.mark.parametrize("op", ["adaptive_avg_pool2d", "adaptive_max_pool2d"])
def test_adaptive_sizes(stack, op, output_size):
    check(stack, op, images(3, 13, 7, C), output_size, cores=4)


@pytest.mark.parametrize("op", ["fractional_max_pool2d", "fractional_avg_pool2d"])
def test_fractional_windows_differ_by_channel_and_image(stack, op):
    x = images(2, 11, 13, C)
    check(stack, op, x, 2, (7, 9), random_samples=samples_for(x), cores=3)
    check(stack, op, x, output_size=(6, 7), random_samples=torch.full((2, C, 2), 0.75), cores=3)
    check(stack, op, x, 2, output_ratio=(0.1, 0.7), seed=2**40 + 5, cores=3)


@emulated
def test_a_seed_gives_the_windows_that_pytorch_draws_after_manual_seed(stack):
    x = images(45, 9, 9, C).bfloat16().float()  # more samples than the generator has words
    torch.manual_seed(7)
    expected = torch.nn.functional.fractional_max_pool2d(x.movedim(-1, 1), 2, 6).movedim(1, -1)
    assert torch.equal(stack.run("fractional_max_pool2d", x, 2, 6, seed=7).values, expected)
    assert not torch.equal(stack.run("fractional_max_pool2d", x, 2, 6, seed=8).values, expected)


def test_samples_outside_their_range_count_as_its_ends(stack):
    x = images(1, 11, 13, C)
    wild = torch.tensor([-5, math.inf, 1e30, -math.inf] * (C // 2)).reshape(1, C, 2)
    expected = sluice.golden.fractional_max_pool2d(x.bfloat16(), 2, (7, 9), random_samples=wild.clamp(0, 1))
    assert torch.equal(stack.run("fractional_max_pool2d", x, 2, (7, 9), random_samples=wild).values, expected)


@full
@emulated
@pytest.mark.timeout(600)
@pytest.mark.parametrize("op", ["fractional_max_pool2d", "fractional_avg_pool2d"])
@pytest.mark.parametrize(("channels", "form"), [(3, FLOAT32), (150, Form())])
def test_random_fractional_windows(stack, op, channels, form):
    draw = random.Random(channels)
    for case in range(100):
        x = images(draw.randint(1, 3), draw.randint(1, 40), draw.randint(1, 40), channels, seed=case)
        kernel = [draw.randint(1, min(size, draw.choice((3, 12)))) for size in x.shape[1:3]]
        outputs = [draw.randint(1, size - k + 1) for size, k in zip(x.shape[1:3], kernel, strict=True)]
        samples = samples_for(x, case)
        samples[0, 0] = 1 - 2**-24  # where float32 rounds a window's start up
        check(stack, op, x, kernel, outputs, random_samples=samples, form=form, rejects=("zeros",))


@pytest.mark.parametrize(
    ("op", "values", "size", "expected"),
    [
        ("adaptive_avg_pool2d", range(10), 4, [1, 3, 6, 8]),
        ("adaptive_avg_pool2d", range(7), 5, [0.5, 1.5, 3, 4.5, 5.5]),
        ("adaptive_avg_pool2d", [5, -3], 4, [5, 5, -3, -3]),
        ("adaptive_max_pool2d", [5, -3], 4, [5, 5, -3, -3]),
    ],
)
def test_reported_adaptive_results(stack, op, values, size, expected):
    x = torch.tensor(values).float().reshape(1, 1, -1, 1).repeat(1, 1, 1, C)
    assert stack.run(op, x, (1, size)).values[0, 0].T.tolist() == [expected] * C


def test_reported_sizes_in_ceil_mode(stack):
    result = check(stack, "max_pool2d", images(1, 32, 32, C), 3, 1, dilation=2, ceil_mode=True, cores=4)
    assert result.values.shape[1:3] == (28, 28)
    assert check(stack, "max_pool2d", images(1, 6, 7, C), 1, 2, ceil_mode=True).values.shape[1:3] == (3, 4)


@pytest.mark.parametrize("channels", [4, 48, 280, pytest.param(3, marks=full), pytest.param(2049, marks=full)])
def test_channel_counts(stack, channels):
    check(stack, "max_pool2d", images(1, 9, 11, channels), 3, 2, 1, cores=4)


def test_reported_pool_that_ran_out_of_run_time_arguments(stack):
    shape = (2, 112, 32, 512)
    assert check(stack, "avg_pool2d", images(*shape), 3, 2, ceil_mode=True).values.shape == (2, 56, 16, 512)


def test_a_kernel_far_longer_than_the_input(stack):
    check(stack, "max_pool2d", images(1, 2, 2, C), 2**24, ceil_mode=True)
    check(stack, "avg_pool2d", images(1, 2, 2, C), 2**24, ceil_mode=True)


def test_the_mean_of_many_ones_does_not_drift(stack):
    assert (stack.run("global_avg_pool2d", torch.ones(1, 3, 3200, C)).values == 1).all()


FORMS = [
    Form(dtype, layout, memory)
    for dtype, layout in [*itertools.product(("bfloat16", "float32"), ("row_major", "tile")), ("bfloat8_b", "tile")]
    for memory in ("dram", "height")
]
SHORT_FORMS = [Form("float32", memory="height"), Form("bfloat8_b", "tile")]


@pytest.mark.parametrize(
    "form",
    [
        pytest.param(form, marks=() if form in SHORT_FORMS else full)
        for form in [*FORMS, Form(memory="l1"), Form(memory="width"), Form(layout="tile", memory="block")]
    ],
)
@pytest.mark.parametrize("op", ["max_pool2d", pytest.param("avg_pool2d", marks=full)])
def test_the_result_has_the_form_of_the_input(stack, op, form):
    result = check(stack, op, images(2, 9, 37, 40), 3, 2, 1, ceil_mode=True, form=form, cores=4)
    placement = form.memory_config((2, 9, 37, 40)).placement
    assert (result.dtype, result.layout, result.memory_config.placement) == (form.dtype, form.layout, placement)


# The shards end in the middle of the image's rows, and so do the runs of sticks that the reader takes from each.
@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("max_pool2d", {"kernel_size": 2, "stride": (2, 3), "padding": 1, "dilation": 2}),
        ("avg_pool2d", {"kernel_size": 3, "stride": 2, "padding": 2, "padding_mode": "reflect"}),
    ],
    ids=["apart", "overlapping"],
)
def test_windows_that_cross_shards(stack, op, arguments):
    check(stack, op, images(1, 5, 23, C), form=Form(memory="height", grid=(3, 2)), cores=2, **arguments)


def test_the_result_goes_where_it_is_asked_to(stack):
    result = check(stack, "global_max_pool2d", images(5, 2, 2, C), memory_config=sluice.MemoryConfig("height"), cores=4)
    assert result.memory_config.placement == "height"


POOLS = {
    "max_pool2d": {"kernel_size": 2},
    "avg_pool2d": {"kernel_size": 2},
    "lp_pool2d": {"norm_type": 2, "kernel_size": 2},
    "adaptive_avg_pool2d": {"output_size": (2, 3)},
    "adaptive_max_pool2d": {"output_size": (2, 3)},
    "global_avg_pool2d": {},
    "global_max_pool2d": {},
    "multi_scale_pool2d": {"scales": (1, 2)},
    "fractional_max_pool2d": {"kernel_size": 2, "output_size": (2, 3)},
    "fractional_avg_pool2d": {"kernel_size": 2, "output_size": (2, 3)},
}


@pytest.mark.parametrize("op", POOLS)
def test_flattened_and_unbatched_inputs(stack, op):
    x = images(3, 4, 6, C)
    expected = check(stack, op, x, cores=2, **POOLS[op]).values
    flattened = {"batch_size": 3, "input_h": 4, "input_w": 6, "channels": C}
    result = check(stack, op, x.reshape(1, 1, -1, C), cores=2, **POOLS[op], **flattened)
    assert torch.equal(result.values, expected.reshape(1, 1, -1, C))
    assert torch.equal(check(stack, op, x[0], cores=2, **POOLS[op]).values, expected[0])


@pytest.mark.parametrize(
    "form",
    [pytest.param(form, marks=full) for form in (Form(layout="tile"), Form("bfloat8_b", "tile", "height"))]
    + [Form(memory="height")],
)
def test_the_flattened_form_of_a_model(stack, form):
    x = images(1, 1, 2 * 14 * 14, 64)
    result = check(stack, "max_pool2d", x, 3, 2, 1, batch_size=2, input_h=14, input_w=14, channels=64, form=form)
    assert result.values.shape == (1, 1, 2 * 7 * 7, 64)


IMAGENET = [(1, 224, 224, 3), (8, 112, 112, 64), (4, 56, 56, 256), (8, 7, 7, 2048), (3, 97, 31, 67)]


@full
@emulated
@pytest.mark.timeout(900)
@pytest.mark.parametrize("shape", IMAGENET)
def test_each_pool_at_imagenet_sizes(stack, shape):
    x = stack.put(images(*shape))
    check(stack, "max_pool2d", x, 3, 2, 1)
    check(stack, "avg_pool2d", x, 3, 1, 1, count_include_pad=False)
    for op, arguments in POOLS.items():
        check(stack, op, x, **arguments)
    for size in [(3, 5), (6, 10), 16]:
        check(stack, "adaptive_avg_pool2d", x, size)
        check(stack, "adaptive_max_pool2d", x, size)


@full
@emulated
@pytest.mark.timeout(900)
@pytest.mark.parametrize("form", FORMS)
def test_each_pool_in_each_form(stack, form):
    x = stack.put(images(2, 17, 23, 24), form)
    for op, arguments in POOLS.items():
        check(stack, op, x, **arguments)


@emulated
def test_every_adaptive_average_from_1x1_to_16x16(stack):
    x = stack.put(images(2, 17, 29, C))
    for size in itertools.product(range(1, 17), repeat=2):
        check(stack, "adaptive_avg_pool2d", x, size, cores=2)


@full
@emulated
def test_a_line_too_long_for_32_bit_products(stack):
    check(stack, "adaptive_max_pool2d", images(1, 1, 100003, C), (1, 70001))
    check(stack, "global_avg_pool2d", images(1, 1, 100003, C))


SAMPLES = torch.zeros(2, C, 2)


@emulated
@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("max_pool2d", {"kernel_size": 0}, "kernel_size must be from 1"),
        ("max_pool2d", {"kernel_size": (2, 2, 2)}, "kernel_size takes one or two"),
        ("max_pool2d", {"kernel_size": 2**40}, "kernel_size must be from 1 to 16777216"),
        ("max_pool2d", {"kernel_size": 7}, "kernel_size of 7 .* height is 6"),
        ("max_pool2d", {"kernel_size": 3, "stride": 0}, "stride must be from 1"),
        ("max_pool2d", {"kernel_size": 3, "padding": -1}, "padding must be from 0"),
        ("max_pool2d", {"kernel_size": 3, "padding": 2}, "padding must be at most half of kernel_size"),
        ("max_pool2d", {"kernel_size": 3, "dilation": 0}, "dilation must be from 1"),
        ("max_pool2d", {"kernel_size": 3, "dilation": (1, 5)}, "dilation 5 covers 11, and the input's width is 9"),
        ("max_pool2d", {"kernel_size": 3, "padding_mode": "wrap"}, "padding_mode must be"),
        ("max_pool2d", {"kernel_size": 3, "padding": 6, "padding_mode": "reflect"}, "reflect padding"),
        ("max_pool2d", {"kernel_size": 3, "padding": 7, "padding_mode": "circular"}, "circular padding"),
        ("avg_pool2d", {"kernel_size": 3, "divisor_override": 0}, "divisor_override"),
        ("avg_pool2d", {"kernel_size": 1, "padding": 65535, "padding_mode": "zeros"}, "4 GiB"),
        ("lp_pool2d", {"norm_type": 0, "kernel_size": 2}, "norm_type"),
        ("lp_pool2d", {"norm_type": math.nan, "kernel_size": 2}, "norm_type"),
        ("adaptive_avg_pool2d", {"output_size": -1}, "output_size must be from 1"),
        ("adaptive_max_pool2d", {"output_size": (1, 2, 3)}, "output_size takes one or two"),
        ("adaptive_max_pool2d", {"output_size": 2**24}, "4 GiB"),
        ("multi_scale_pool2d", {"scales": ()}, "scales takes"),
        ("multi_scale_pool2d", {"scales": (1, 0)}, "scales must be from 1"),
        ("multi_scale_pool2d", {"mode": "min"}, "mode must be"),
        ("fractional_max_pool2d", {"kernel_size": 2}, "either output_size or output_ratio"),
        ("fractional_max_pool2d", {"output_size": 2, "output_ratio": 0.5}, "either output_size or output_ratio"),
        ("fractional_max_pool2d", {"output_ratio": 1.5}, "output_ratio must be"),
        ("fractional_max_pool2d", {"output_ratio": math.nan}, "output_ratio must be"),
        ("fractional_avg_pool2d", {"kernel_size": 3, "output_size": 5}, "output_size of 5 with a kernel_size of 3"),
        ("fractional_avg_pool2d", {"output_size": 2, "random_samples": SAMPLES[:1]}, "random_samples must have shape"),
        ("fractional_avg_pool2d", {"output_size": 2, "random_samples": SAMPLES, "seed": 1}, "seed or random_samples"),
        ("global_avg_pool2d", {"batch_size": 2}, "all of batch_size, input_h and input_w"),
        ("global_avg_pool2d", {"batch_size": 2, "input_h": 6, "input_w": 9}, r"shape \[1, 1, N \* H \* W, C\]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_refused_by_name(stack, op, arguments, message):
    with pytest.raises(ValueError, match=message):
        stack.run(op, images(2, 6, 9, C), **arguments)


@emulated
def test_bad_inputs_are_refused(stack):
    with pytest.raises(ValueError, match=r"\[N, H, W, C\] or \[H, W, C\], not \[4, 8\]"):
        stack.run("global_max_pool2d", images(4, C))
    with pytest.raises(ValueError, match="not uint32"):
        stack.run("global_max_pool2d", torch.zeros(1, 2, 2, C, dtype=torch.uint32), form=Form("uint32"))
    flat = images(1, 1, 12, C)
    with pytest.raises(ValueError, match=r"is 2 \* 2 \* 2, and the input has 12 rows"):
        stack.run("global_max_pool2d", flat, batch_size=2, input_h=2, input_w=2)
    with pytest.raises(ValueError, match="channels is 4, and the input has 8"):
        stack.run("global_max_pool2d", flat, batch_size=2, input_h=2, input_w=3, channels=4)


def test_the_manual():
    # [manual]
    x = torch.randn(2, 14, 14, 8, dtype=torch.bfloat16)  # N, H, W, C
    halved = sluice.max_pool2d(x, kernel_size=3, stride=2, padding=1)
    summary = sluice.adaptive_avg_pool2d(x, (6, 10))
    # [/manual]
    # [flattened]
    flat = sluice.max_pool2d(x.reshape(1, 1, -1, 8), 3, 2, 1, batch_size=2, input_h=14, input_w=14, channels=8)
    assert flat.shape == (1, 1, 2 * 7 * 7, 8)
    # [/flattened]
    assert torch.equal(halved.float(), sluice.golden.max_pool2d(x, 3, 2, 1))
    assert torch.equal(flat.flatten(), halved.flatten())
    torch.testing.assert_close(summary.float(), sluice.golden.adaptive_avg_pool2d(x, (6, 10)), rtol=1e-2, atol=1e-2)
