"""Large means, all of float32's digits, and NaN and infinity, in the row ops and the pools."""

import math
import warnings

import numpy as np
import pytest
import sluice
import torch
from harness import ARITHMETIC, ROWS, SELECTION, SOFTMAX, Form, offset_noise

NAN, INF = math.nan, math.inf
OPS = ("centralize_w", "row_variance", "layer_norm", "rms_norm", "softmax")
VECTORS = {"layer_norm": ("weight", "bias"), "rms_norm": ("weight",)}
DTYPES = ("bfloat16", "float32")


def need_digits(stack, dtype):
    if dtype == "float32":
        stack.skip_unless_it_is_exact()


def noise(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


def with_negative_nans(values):
    """PyTorch's own casts give bfloat16 NaNs of either sign, so these are set in their bits."""
    bits = values.bfloat16().view(torch.int16)
    return torch.where(values.isnan() & values.signbit(), -64, torch.where(values.isnan(), 0x7FC0, bits)).view(
        torch.bfloat16
    )


def check(stack, op, values, dtype, *args, layout="row_major", **options):
    need_digits(stack, dtype)
    within = SOFTMAX if op == "softmax" else ROWS if op in OPS else SELECTION if "max" in op else ARITHMETIC
    values = torch.as_tensor(values)
    values = with_negative_nans(values) if dtype == "bfloat16" else values
    return stack.check(op, values, *args, within=within, form=Form(dtype, layout), **options).values


REPORTS = [
    ("layer_norm", "bfloat16", [[100.5] + [100.0] * 32], {}),
    ("layer_norm", "bfloat16", noise(32, 768) + 32, {}),
    ("layer_norm", "bfloat16", noise(64, 768), {"weight": 3 * noise(768, seed=1), "bias": 3 * noise(768, seed=2)}),
    ("centralize_w", "bfloat16", [[256.0, 256, 258]], {}),
    ("layer_norm", "float32", [[2000, 2000.5]], {}),
    ("row_variance", "float32", [[1e6 - 1, 1e6 + 1]], {}),
    ("softmax", "float32", [[-199, -199.12]], {}),
    ("max_pool2d", "float32", [[[[1.0009], [0]]]], {"kernel_size": (1, 2)}),
]


@pytest.mark.parametrize(
    ("op", "dtype", "values", "options"), REPORTS, ids=[f"{op}-{dtype}" for op, dtype, *_ in REPORTS]
)
def test_inputs_like_those_of_public_reports(stack, op, dtype, values, options):
    check(stack, op, values, dtype, **options)


# Each kind of element that is not finite, alone and in company, at both ends of a row and around a tile's edge.
SPECIAL_ROWS = noise(16, 40)
for row, (place, values) in enumerate(
    (place, values) for place in (0, 31, 38) for values in ([NAN, 1], [-NAN, 1], [INF, 1], [-INF, 1])
):
    SPECIAL_ROWS[row, place : place + 2] = torch.tensor(values)
SPECIAL_ROWS[12, 3], SPECIAL_ROWS[12, 35], SPECIAL_ROWS[13], SPECIAL_ROWS[14] = INF, -INF, -INF, INF


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
def test_nan_and_infinity_spread_along_a_row(stack, op, dtype):
    layout = "tile" if (OPS.index(op) + DTYPES.index(dtype) + (stack.arch == "blackhole")) % 2 else "row_major"
    check(stack, op, SPECIAL_ROWS, dtype, layout=layout)


@pytest.mark.small
@pytest.mark.stacks("ttnn")  # Wolfpine is far slower under 0.59, where test_exact.py covers the helpers
@pytest.mark.parametrize("dtype", DTYPES)
def test_digits_and_nans_survive_a_real_stack(stack, dtype):
    values = torch.cat([SPECIAL_ROWS[:4], noise(2, 40) + {"bfloat16": 64, "float32": 1000}[dtype]])
    check(stack, "layer_norm" if dtype == "float32" else "rms_norm", values, dtype, weight=noise(40))


@pytest.mark.full
@pytest.mark.parametrize("layout", ["row_major", "tile"])
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize(("width", "cores"), [(40, 1), (600, 2), (9000, 1), (24001, 1)])
def test_they_spread_whichever_way_a_row_goes_through_l1(stack, op, dtype, layout, width, cores):
    values = noise(16, width)
    values[:, :20], values[:, -20:] = SPECIAL_ROWS[:, :20], SPECIAL_ROWS[:, 20:]
    values[13:15] = SPECIAL_ROWS[13:15, :1]
    check(stack, op, values, dtype, layout=layout, cores=cores)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_weight_or_a_bias_that_is_not_finite_spoils_its_own_column(stack, dtype):
    weight, bias = noise(40, seed=1), noise(40, seed=2)
    weight[3], weight[33], bias[5], bias[39] = NAN, INF, NAN, -INF
    assert check(stack, "layer_norm", noise(3, 40), dtype, weight=weight, bias=bias).isfinite().sum() == 3 * 36


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_constant_row_has_no_spread(stack, dtype):
    values = (noise(33, 1) * 1e4).expand(33, 72).contiguous()
    assert not check(stack, "layer_norm", values, dtype, rejects=["input"]).any()
    assert not stack.run("layer_norm", values, eps=0, form=Form(dtype)).values.isfinite().any()


@pytest.mark.parametrize(
    "width", [4001, pytest.param(16384, marks=pytest.mark.full), pytest.param(99999, marks=pytest.mark.full)]
)
def test_one_element_that_differs_in_its_last_place(stack, width):
    values = torch.tensor([100.0, 255, 129]).reshape(3, 1).repeat(1, width)
    values[:, 7] += torch.tensor([0.5, -1, 1])
    weight = torch.full((width,), 10.0)
    check(stack, "layer_norm", values, "bfloat16", weight=weight, eps=0.0, golden=in_float64("layer_norm"))


POOLS = [
    ("max_pool2d", (2,)),
    ("avg_pool2d", (2,)),
    ("lp_pool2d", (2.33, 2)),
    *(
        pytest.param(*case, marks=pytest.mark.full)
        for case in [
            *(("lp_pool2d", (p, 2)) for p in (0.5, 1, 2, 3, INF)),
            ("max_pool2d", (3, 1, 1)),
            ("global_max_pool2d", ()),
            ("global_avg_pool2d", ()),
            ("adaptive_max_pool2d", ((3, 4),)),
            ("multi_scale_pool2d", ((1, 3), "max")),
            ("fractional_max_pool2d", (2, 4)),
        ]
    ),
]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("op", "args"), POOLS)
def test_nan_and_infinity_spread_over_a_window(stack, op, args, dtype):
    x = noise(1, 10, 8, 9).abs() + 0.1
    for channel, value in enumerate([NAN, -NAN, INF, -INF, -1.0, 0.0]):
        x[0, channel, channel, channel] = x[0, 9, 7, channel] = value
    x[0, 4, 4:6, 6], x[..., 7] = torch.tensor([INF, -INF]), 0
    check(stack, op, x, dtype, *args)


def in_float64(op):
    """PyTorch's own float32 result is no reference where its mean is too coarse."""
    compute = {
        "centralize_w": lambda x: x - x.mean(-1, keepdim=True),
        "row_variance": lambda x: x.var(-1, correction=0, keepdim=True),
        "layer_norm": lambda x, **given: torch.nn.functional.layer_norm(x, x.shape[-1:], **given),
        "rms_norm": lambda x, **given: torch.nn.functional.rms_norm(x, x.shape[-1:], **given),
        "softmax": lambda x: x.softmax(-1),
    }[op]
    return lambda x, **given: compute(
        x.double(), **{k: v.double() if torch.is_tensor(v) else v for k, v in given.items()}
    )


def draw(op, dtype, width, seed):
    """Rows that each have their own scale and mean. A quarter of them hold something that is not finite."""
    generator = torch.Generator().manual_seed(seed)

    def uniform(*shape):
        return torch.rand(shape, generator=generator) * 2 - 1

    height = max(32, min(256, 2**17 // width))
    scales = 10 ** (6 * uniform(height, 1))
    means = uniform(height, 1) ** 3 * {"bfloat16": 64, "float32": 1000}[dtype]
    means[:8] = means[:8].sign() * means.abs().max()
    x = (torch.randn(height, width, generator=generator) + means) * scales
    for _ in range(height // 3):
        row, col, kind = (int(torch.randint(n, (), generator=generator)) for n in (height - 8, width, 4))
        x[8 + row, col] = (NAN, -NAN, INF, -INF)[kind]
    options = {name: (10 * uniform(width)).to(getattr(torch, dtype)).float() for name in VECTORS.get(op, ())}
    return with_negative_nans(x) if dtype == "bfloat16" else x, options | ({"eps": 1e-5} if options else {})


def check_draw(stack, op, dtype, width, seed):
    need_digits(stack, dtype)
    x, options = draw(op, dtype, width, seed)
    form = Form(dtype, ("row_major", "tile")[seed % 2])
    actual = stack.run(op, x, form=form, cores=(1, None)[seed // 2 % 2], **options).values.double()
    reference, truth = getattr(sluice.golden, op)(x, **options).double(), in_float64(op)(x, **options)

    within = SOFTMAX if op == "softmax" else ROWS
    within = within.float32 if dtype == "float32" else within
    spread = x.double().nan_to_num(0, 0, 0).std(-1, correction=0, keepdim=True)
    absolute = within.absolute * spread ** {"centralize_w": 1, "row_variance": 2}.get(op, 0)
    theirs = (reference - truth).nan_to_num(0, 0, 0).abs().amax(-1, keepdim=True)
    allowed = torch.maximum(absolute + within.relative * reference.abs(), 2 * theirs)
    not_finite = ~actual.isfinite() if dtype == "bfloat16" else actual.isnan()
    right = torch.where(reference.isfinite(), (actual - reference).abs() <= allowed, actual == reference)
    wrong = (~torch.where(reference.isnan(), not_finite, right)).nonzero()
    assert reference.isfinite().any() and not reference.isfinite().all()
    assert not len(wrong), (
        f"{len(wrong)} are wrong: {[(at, actual[at], reference[at]) for at in map(tuple, wrong[:3].tolist())]}"
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
def test_any_mean_scale_and_weight(stack, op, dtype):
    for seed in (0, 4, 8):  # one form, and so one compilation
        check_draw(stack, op, dtype, 200, seed + OPS.index(op) % 2)


@pytest.mark.full
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("width", [2, 3, 33, 768, 4100, 20000])
def test_any_mean_scale_and_weight_at_any_width(stack, op, dtype, width):
    for seed in range(40) if stack.simulator is None else [width % 4]:
        check_draw(stack, op, dtype, width, seed)


def test_float64_gets_its_own_epsilon():
    x = noise(3, 40).double() * 1e-5
    expected = torch.nn.functional.rms_norm(x, [40])
    for function in (sluice.rms_norm, sluice.golden.rms_norm):
        for given in (x, x.numpy()):
            np.testing.assert_allclose(function(given), expected, rtol=1e-5)
    assert sluice.rms_norm(x, eps=1e-7).abs().max() < 0.2


def test_only_a_chip_that_cannot_keep_float32_warns(stack):
    def count(dtype, **options):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            stack.check("centralize_w", offset_noise(3, 40), within=ROWS, form=Form(dtype), **options)
        return sum("cuts float32 to TF32" in str(each.message) for each in caught)

    assert [count("float32"), count("float32")] == [0 if stack.is_exact() else 1] * 2
    assert count("float32", precision="fast") == count("bfloat16") == 0
