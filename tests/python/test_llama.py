"""examples/llama: its own ops, and its layer against Hugging Face's on the real weights."""

import runpy
from pathlib import Path

import pytest
import sluice_test_ops
import torch
from harness import ARITHMETIC, EXACT, Form, offset_noise

LAYER = Path(__file__).resolve().parents[2] / "examples/llama/layer.py"
TILES = Form(layout="tile")


def rotated(x, cos, sin):
    turned = torch.complex(*x.chunk(2, -1)) * torch.complex(cos, sin)
    return torch.cat([turned.real, turned.imag], -1)


@pytest.mark.full
@pytest.mark.parametrize("shape", [(3, 45, 64), (2, 2, 1, 128)])
def test_rotary(stack, shape):
    angles = offset_noise(shape[-2], shape[-1] // 2, seed=1)
    stack.check(
        "rotary", offset_noise(*shape), angles.cos(), angles.sin(), form=TILES, within=ARITHMETIC, golden=rotated
    )


@pytest.mark.full
def test_rows_land_anywhere_in_the_cache(stack):
    def stored(rows, cache, position):
        return cache.slice_scatter(rows, 1, position, position + rows.shape[1])

    cache = stack.put(offset_noise(3, 100, 64, seed=1), TILES)
    stack.check("store_rows", offset_noise(3, 45, 64), cache, 23, form=TILES, within=EXACT, golden=stored)


@pytest.mark.full
def test_merge_heads(stack):
    stack.check(
        "merge_heads", offset_noise(3, 45, 64), form=TILES, within=EXACT, golden=lambda x: x.movedim(0, 1).flatten(1)
    )


@pytest.mark.timeout(1500)
def test_the_layer_matches_hugging_faces_for_a_prompt_and_a_token(stack):
    example = runpy.run_path(str(LAYER))

    def put(values):
        return stack.put(values, TILES)

    try:
        found = list(example["errors"](example["TEXT"], 0, sluice_test_ops, put, lambda x: stack.get(x).values))
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    assert len(found) == 2
    for name, error, _ in found:
        assert error <= example["TOLERANCE"], name
