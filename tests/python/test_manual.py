"""The ops that the manual shows whole, loaded from their headers as its reader would."""

from pathlib import Path

import pytest
import sluice
import torch
from harness import ARITHMETIC, Form, offset_noise

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

pytestmark = pytest.mark.timeout(600)


def test_two_stages(stack):
    gaussian = sluice.load(EXAMPLES / "two_stages/op.hpp")
    x = offset_noise(45, 70) / 2
    stack.check(gaussian, x, form=Form(layout="tile"), within=ARITHMETIC, golden=lambda x: torch.exp(-x * x))


@pytest.mark.parametrize(
    ("shape", "form"),
    [
        ((2, 3, 5, 7), Form()),
        pytest.param((3, 37, 40), Form("float32", "tile", "height"), marks=pytest.mark.full),
        pytest.param((3, 1, 40), Form(), marks=pytest.mark.full),
        pytest.param((3, 40, 64), Form(memory="width"), marks=pytest.mark.full),
    ],
)
def test_centralize_hw(stack, shape, form):
    op = sluice.load(EXAMPLES / "centralize_hw/op.hpp")
    stack.check(op, offset_noise(*shape), form=form, within=ARITHMETIC, golden=lambda x: x - x.mean((-2, -1), True))
