"""The helpers that compute in float32 on the vector unit, and the tilize that loses nothing."""

import math

import pytest
import torch
from harness import EXACT, Form, Tolerance, offset_noise

DIGITS = Tolerance(2e-5, 1e-6, tf32=False)  # a cut to TF32 would be off by a thousand times that


def golden(x, vector, full_sync):
    return ((x.double() - x.double().mean(-1, keepdim=True)) * vector).float(), x.amax(-1, keepdim=True)


@pytest.mark.parametrize(
    ("dtype", "shape", "full_sync"),
    [
        pytest.param("float32", (20, 33), True, marks=pytest.mark.small),
        ("bfloat16", (40, 17), True),
        ("float32", (64, 32 * 9), False),
        ("bfloat16", (33, 32 * 9 + 31), False),
    ],
)
def test_every_digit_and_every_nan_arrives(stack, dtype, shape, full_sync):
    if dtype == "float32":
        stack.skip_unless_it_is_exact()
    x, vector = offset_noise(*shape) + 10, offset_noise(shape[1], seed=1) / 4
    x[1, -1], x[2, 0], x[3, 5], x[4] = math.nan, -math.nan, -math.inf, x[4] - 30
    options = {"form": Form(dtype), "within": (DIGITS, EXACT), "golden": golden}
    stack.check("centre_exactly", x, vector, full_sync, **options)


@pytest.mark.parametrize(("precision", "kept"), [("exact", True), ("fast", False)])
def test_a_plain_load_makes_a_nan_an_infinity(stack, precision, kept):
    x = torch.tensor([[math.nan, math.inf, 1]]).bfloat16()
    inverses = stack.run("evaluate", x, "x reciprocal", form=Form(layout="tile"), precision=precision).values
    assert (inverses == 0).tolist() == [[not kept, True, False]]
