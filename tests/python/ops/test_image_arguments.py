"""What PyTorch's users pass to the pools and the resizes: NCHW tensors, uneven padding, indices and linear modes."""

import math
import random

import pytest
import sluice
import torch
import torch.nn.functional as F
from harness import ARITHMETIC, EXACT, SELECTION, Form, Tolerance, offset_noise

C = 8
small, full = pytest.mark.small, pytest.mark.full
WEIGHT = offset_noise(C, 1, 3, 3) / 4
CALLS = {
    "max_pool2d": (3, 2, 1),
    "avg_pool2d": (2,),
    "lp_pool2d": (2, 2),
    "adaptive_avg_pool2d": ((3, 4),),
    "adaptive_max_pool2d": ((3, 4),),
    "global_avg_pool2d": (),
    "global_max_pool2d": (),
    "multi_scale_pool2d": ((1, 2),),
    "fractional_max_pool2d": (2, (3, 4)),
    "fractional_avg_pool2d": (2, (3, 4)),
    "depthwise_conv2d": (WEIGHT,),
    "separable_conv2d": (WEIGHT, offset_noise(5, C, 1, 1) / 4),
    "interpolate": ((9, 4),),
    "upsample3d": (2,),
}


def images(*shape, seed=0):
    return offset_noise(*shape, per="channel", seed=seed)


@pytest.mark.parametrize(
    "op", [pytest.param(op, marks=[full] * (op not in ("max_pool2d", "multi_scale_pool2d"))) for op in CALLS]
)
def test_channels_first(stack, op):
    x = images(2, *[3] * (op == "upsample3d"), 7, 9, C).movedim(-1, 1).contiguous()
    first = stack.check(op, x, *CALLS[op], channels_first=True, within=ARITHMETIC).values
    assert torch.equal(first, stack.run(op, x.movedim(1, -1).contiguous(), *CALLS[op]).values.movedim(-1, 1))


@full
@pytest.mark.parametrize("form", [Form("float32", "tile"), Form(memory="height"), Form("bfloat8_b", "tile", padding=0)])
@pytest.mark.parametrize("shape", [(70, 9, 11), (2, 3, 80, 90)])
def test_channels_first_in_any_form(stack, shape, form):
    stack.check("max_pool2d", offset_noise(*shape), 2, channels_first=True, within=SELECTION, form=form)


@pytest.mark.parametrize("op", CALLS)
def test_the_first_line_of_each_docstring_names_both_orders(op):
    line = getattr(sluice, op).__doc__.partition("\n")[0]
    assert "channels_first=True" in line and "HWC" in line


@pytest.mark.stacks("emulator")
@pytest.mark.parametrize("op", ["max_pool2d", "avg_pool2d"])
def test_padding_for_each_side(stack, op):
    draw = random.Random(0)
    for case in range(60):
        kernel = draw.randint(2, 5), draw.randint(2, 5)
        mode = draw.choice((None, None, None, "zeros", "reflect", "replicate", "circular"))
        padding = [draw.randint(0, 4 if mode else kernel[side // 2] // 2) for side in range(4)]
        options = {"stride": draw.randint(1, 3), "ceil_mode": draw.random() < 0.5, "padding_mode": mode}
        if op == "avg_pool2d":
            options["count_include_pad"] = draw.random() < 0.5
        x = images(2, draw.randint(5, 12), draw.randint(5, 12), C, seed=case) - 3
        stack.check(op, x, kernel, padding=padding, within=ARITHMETIC, cores=draw.choice((1, 3)), **options)


def test_the_sides_are_top_bottom_left_and_right(stack):
    def golden(x, *_, **__):
        return F.max_pool2d(F.pad(x.movedim(-1, 1), (2, 0, 0, 1), value=-math.inf), 4, 1).movedim(1, -1)

    stack.check("max_pool2d", images(1, 6, 7, C), 4, 1, (0, 1, 2, 0), within=SELECTION, golden=golden)


def with_ties(*shape):
    x = (images(*shape) * 2).round()
    x[0, 1, 2, 0], x[0, 1, 3, 0], x[0, 2, 2, 1], x[..., 2], x[0, :3, :3, 3] = (
        math.nan,
        math.nan,
        math.inf,
        -math.inf,
        -0.0,
    )
    return x


@pytest.mark.parametrize(
    ("op", "args", "form"),
    [
        pytest.param("max_pool2d", (2,), Form(), marks=small),
        ("max_pool2d", (3, 2, 1, (2, 1), True), Form("float32", "tile")),
        ("fractional_max_pool2d", (2, (3, 4)), Form()),
        pytest.param("max_pool2d", ((3, 4), 1, (0, 1, 2, 1)), Form(), marks=full),
        pytest.param("adaptive_max_pool2d", ((3, 4),), Form(memory="height"), marks=full),
        pytest.param("adaptive_max_pool2d", (1,), Form(), marks=full),
    ],
)
def test_indices(stack, op, args, form):
    if form.dtype == "float32":
        stack.skip_unless_it_is_exact()
    x = with_ties(1, 4, 4, C) if stack.simulator == "wolfpine" else with_ties(2, 9, 11, C)
    options = {"form": form, "within": (SELECTION, EXACT), "rejects": ["zeros"]}
    assert stack.check(op, x, *args, return_indices=True, **options)[1].dtype == "int32"


@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("max_pool2d", (3, 2, 1, 1, False)),
        ("adaptive_max_pool2d", ((3, 4),)),
        ("fractional_max_pool2d", (2, (3, 4), None)),
    ],
)
def test_pytorchs_own_calls_work_as_they_stand(op, args):
    x = images(2, 7, 9, C).bfloat16().movedim(-1, 1).contiguous()
    torch.manual_seed(0)
    values, indices = getattr(F, op)(x.float(), *args, True)
    for module in (sluice, sluice.golden):
        ours = getattr(module, op)(x, *args, True, channels_first=True)
        assert torch.equal(ours[0].float(), values) and torch.equal(ours[1], indices) and ours[1].dtype == torch.int64
        assert torch.equal(getattr(module, op)(x, *args, False, channels_first=True).float(), values)
    with pytest.raises(TypeError, match="return_indices was given twice"):
        getattr(sluice, op)(x, *args, True, return_indices=True)


BLENDED = Tolerance(1e-2, 1e-2, tf32=True, float32=Tolerance(1e-5, 1e-5, tf32=False))


@small
def test_a_small_bilinear_resize(stack):
    stack.check("interpolate", images(1, 2, 2, C), (3, 4), mode="bilinear", within=BLENDED, cores=1)


@pytest.mark.parametrize(
    ("axes", "channels", "form"),
    [
        (2, C, Form()),
        (3, C, Form("float32")),
        pytest.param(2, 131, Form("float32", "tile"), marks=full),
        pytest.param(3, 1100, Form(), marks=full),
        pytest.param(3, 3, Form(memory="height"), marks=full),
    ],
)
def test_linear_modes(stack, axes, channels, form):
    draw = random.Random(channels)
    for case in range(3 if stack.simulator else 30):
        sizes = [draw.choice((1, 2, 5, 9)) for _ in range(axes)]
        how = draw.choice(
            (
                {"size": [draw.choice((1, 3, 5, 16)) for _ in sizes]},
                {"scale_factor": [draw.choice((1, 1.1, 2, 2.5, 0.6 if size > 1 else 3)) for size in sizes]},
            )
        )
        how |= {"mode": ("bilinear", "trilinear")[axes - 2], "align_corners": (None, False, True)[case % 3]}
        x = images(2, *sizes, channels, seed=case)
        stack.check("interpolate", x, within=BLENDED, form=form, rejects=["zeros"], cores=draw.choice((1, 5)), **how)


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        ("max_pool2d", {"kernel_size": 2, "padding": (0, 1, 1)}, "or four for the top, bottom, left and right, not 3"),
        ("avg_pool2d", {"kernel_size": 2, "padding": (0, 1, 0, 2)}, "at most half of kernel_size, and it is 2"),
        ("max_pool2d", {"kernel_size": 2, "padding_mode": "zeros", "return_indices": True}, "not both"),
        (
            "global_avg_pool2d",
            {"batch_size": 1, "input_h": 2, "input_w": 2, "channels_first": True},
            "no channels_first",
        ),
        ("interpolate", {"size": 2, "align_corners": False}, 'align_corners is only for the mode "bilinear"'),
        ("interpolate", {"size": 2, "mode": "trilinear"}, '"nearest" or "bilinear" for 4 dimensions'),
    ],
)
def test_bad_arguments_get_a_clear_error(op, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(sluice, op)(torch.ones(1, 1, 4, C), **arguments)
