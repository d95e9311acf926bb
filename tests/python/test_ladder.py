"""The steps of examples/ladder, on shapes with padding."""

import pytest
import torch
from harness import ARITHMETIC, EXACT, Form, offset_noise

X = offset_noise(2, 45, 70)
TILES = Form(layout="tile")


def test_copy(stack):
    stack.check("copy_tiles", X, form=TILES, within=EXACT, golden=torch.clone, rejects=("zeros",))


def test_scaled_exp(stack):
    stack.check("scaled_exp", X, 0.5, form=TILES, within=ARITHMETIC, golden=lambda x, scale: torch.exp(scale * x))


def test_add_bias(stack):
    stack.check("add_bias", X, offset_noise(70, seed=1), form=TILES, within=ARITHMETIC, golden=torch.add, cores=3)


def test_subtract_max(stack):
    stack.check("subtract_max", X, within=ARITHMETIC, golden=lambda x: x - x.amax(-1, keepdim=True), cores=2)


@pytest.mark.parametrize("dtype", ["bfloat16", pytest.param("float32", marks=pytest.mark.full)])
def test_scale_rows(stack, dtype):
    stack.check("scale_rows", X, form=Form(dtype), within=ARITHMETIC, golden=lambda x: x / x.abs().amax(-1, True))


@pytest.mark.parametrize("shape", [pytest.param((45, 64, 40), marks=pytest.mark.small), (20, 32, 9), (300, 96, 500)])
def test_grid_matmul(stack, shape):
    rows, inner, cols = shape
    a, b = offset_noise(rows, inner) / 8, stack.put(offset_noise(inner, cols, seed=1) / 8, TILES)
    stack.check("grid_matmul", a, b, form=TILES, within=ARITHMETIC, golden=torch.matmul, rejects=("zeros",))
