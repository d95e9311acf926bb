"""The ops that the manual shows whole, loaded from their headers as its reader would."""

from pathlib import Path

import pytest
import sluice
import torch
import torch.nn.functional as F
from harness import ARITHMETIC, Form, offset_noise

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

pytestmark = pytest.mark.timeout(600)


def test_two_stages(stack):
    gaussian = sluice.load(EXAMPLES / "two_stages/op.hpp")
    x = offset_noise(45, 70) / 2
    stack.check(gaussian, x, form=Form(layout="tile"), within=ARITHMETIC, golden=lambda x: torch.exp(-x * x))


def test_sum_of_tiles(stack):
    op = sluice.load(EXAMPLES / "sum_of_tiles/op.hpp")
    stack.check(op, offset_noise(3, 32, 32), form=Form(layout="tile"), within=ARITHMETIC, golden=lambda x: x.sum(0))


@pytest.mark.parametrize(
    ("shape", "form"),
    [
        ((2, 3, 5, 7), Form()),
        pytest.param((1, 3, 37, 40), Form("float32", "tile", "height"), marks=pytest.mark.full),
        pytest.param((2, 33, 1, 40), Form("bfloat8_b", "tile", padding=0), marks=pytest.mark.full),
        pytest.param((1, 3, 40, 64), Form(memory="width"), marks=pytest.mark.full),
    ],
)
def test_instance_norm(stack, shape, form):
    def golden(x, eps, weight=None):
        return F.instance_norm(x, weight=weight, eps=eps)

    op = sluice.load(EXAMPLES / "instance_norm/op.hpp")
    for given in ({}, {"weight": torch.linspace(-2, 3, shape[1])}):
        stack.check(op, offset_noise(*shape), 1e-5, **given, form=form, within=ARITHMETIC, golden=golden)
