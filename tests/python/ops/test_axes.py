"""The row ops along other axes than the last, and in another dtype than the input's."""

import pytest
import sluice
import torch
from harness import ROWS, SOFTMAX, Form, offset_noise

SHAPE = (3, 5, 7, 9)
full = pytest.mark.full


@pytest.mark.small
def test_softmax_down_the_columns(stack):
    stack.check("softmax", offset_noise(5, 3), 0, within=SOFTMAX, cores=1)


@pytest.mark.parametrize(
    ("shape", "dim", "form"),
    [
        (SHAPE, 1, Form()),
        (SHAPE, -2, Form("float32", "tile")),
        pytest.param(SHAPE, 0, Form(layout="tile", memory="height"), marks=full),
        pytest.param((2, 130, 70), 1, Form("bfloat8_b", "tile", padding=0), marks=full),
        pytest.param((5000, 3), 0, Form(memory="l1"), marks=full),
        pytest.param((3, 5000), -2, Form("float32", memory="width"), marks=full),
        pytest.param((4, 6, 1), 1, Form(), marks=full),
        pytest.param((4, 1, 6), 1, Form(), marks=full),
    ],
)
def test_softmax_along_any_axis(stack, shape, dim, form):
    result = stack.check("softmax", offset_noise(*shape), dim, within=SOFTMAX, form=form)
    assert (result.dtype, result.layout) == (form.dtype, form.layout)


@pytest.mark.parametrize(
    "dim",
    [(0, 2), *(pytest.param(dim, marks=full) for dim in (0, -2, (3, 1), (1, 2), (2, 3), (0, 1, 2, 3), (0, 1, 3)))],
)
def test_the_variance_over_any_axes(stack, dim):
    stack.check("row_variance", offset_noise(*SHAPE), 1, dim, within=ROWS)


@pytest.mark.parametrize(
    ("op", "axes", "form"),
    [
        ("layer_norm", 2, Form()),
        pytest.param("rms_norm", 3, Form("float32", "tile"), marks=full),
        pytest.param("layer_norm", 4, Form(layout="tile"), marks=full),
    ],
)
def test_a_normalized_shape_of_several_axes(stack, op, axes, form):
    shape = SHAPE[-axes:]
    vectors = {
        name: offset_noise(*shape, seed=seed)
        for seed, name in enumerate(("weight", "bias")[: 1 + (op == "layer_norm")])
    }
    stack.check(op, offset_noise(*SHAPE), shape, within=ROWS, form=form, **vectors)


@pytest.mark.parametrize(
    ("given", "wanted", "dim"),
    [("bfloat16", "float32", -1), ("float32", "bfloat16", -1), pytest.param("bfloat16", "float32", 0, marks=full)],
)
def test_softmax_casts_first(stack, given, wanted, dim):
    stack.skip_unless_it_is_exact()
    x = offset_noise(5, 40) + 100  # where a cast moves each logit by up to a quarter
    x[0, :3] = torch.tensor([257.0, 259, 258])  # ties, which go to the even neighbour
    assert stack.check("softmax", x, dim, getattr(torch, wanted), within=SOFTMAX, form=Form(given)).dtype == wanted


def test_an_array_comes_back_in_the_dtype_that_was_asked_for():
    x = offset_noise(5, 40).half()
    assert sluice.softmax(x, -1, torch.float32).dtype == torch.float32
    assert sluice.softmax(x).dtype == torch.float16
