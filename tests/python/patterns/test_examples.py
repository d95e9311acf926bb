"""The three examples on the patterns, which must take every layout, placement and width."""

from pathlib import Path

import pytest
import sluice
import sluice_test_ops
import torch
from harness import ARITHMETIC, Form, offset_noise
from torch.nn import functional

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def add_rms_norm(input, residual, weight=None, eps=1e-6, inplace=False):
    total = input + residual
    return functional.rms_norm(total, total.shape[-1:], weight, eps), total


GOLDENS = {
    "swiglu": lambda input, up: functional.silu(input) * up,
    "l2_normalize": lambda input, eps=1e-12: functional.normalize(input, dim=-1, eps=eps),
    "add_rms_norm": add_rms_norm,
}
FORMS = [
    Form("float32", "tile", "height"),
    Form("bfloat16", memory="width"),
    Form("bfloat8_b", "tile", "block", padding=0),
    Form("float32", memory="l1"),
    Form("bfloat16", "tile", "width", orientation="col_major"),
    Form("bfloat16", memory="height"),
]


def check(stack, op, shape, form=Form(), **options):  # noqa: B008 - it is frozen
    values = offset_noise(*shape)
    values[..., 0] += shape[-1] ** 0.5  # or a wide row's L2 norm would leave nothing above the tolerance
    others = [stack.put(offset_noise(*shape, seed=1), form)] * (op != "l2_normalize")
    others += [offset_noise(shape[-1], seed=2)] * (op == "add_rms_norm")
    return stack.check(op, values, *others, form=form, within=ARITHMETIC, golden=GOLDENS[op], **options)


@pytest.mark.parametrize("op", ["swiglu", "l2_normalize", pytest.param("add_rms_norm", marks=pytest.mark.small)])
def test_a_few_ragged_rows(stack, op):
    check(stack, op, (3, 40))


@pytest.mark.parametrize(
    ("op", "form"),
    [
        pytest.param(op, form, id=f"{op}-{form}", marks=[pytest.mark.full] * (i != j))
        for i, op in enumerate(GOLDENS)
        for j, form in enumerate(FORMS)
    ],
)
def test_forms(stack, op, form):
    check(stack, op, (2, 3, 37, 72), form)


@pytest.mark.full
@pytest.mark.parametrize("op", GOLDENS)
@pytest.mark.parametrize("layout", ["row_major", "tile"])
@pytest.mark.parametrize("width", [1, 1000, 4128, 24001, 131072])
def test_widths(stack, op, layout, width):
    check(stack, op, (33 if width < 100_000 else 2, width), Form(layout=layout), cores=2)


def test_a_row_of_zeros_is_divided_by_eps(stack):
    values = torch.tensor([[0.0, 0.0], [3.0, 4.0], [0.3, 0.4]])
    stack.check("l2_normalize", values, 1.0, within=ARITHMETIC, golden=GOLDENS["l2_normalize"])


def test_the_sum_may_replace_the_residual(stack):
    x, residual = stack.put(offset_noise(3, 40)), stack.put(offset_noise(3, 40, seed=1))
    stack.check("add_rms_norm", x, residual, inplace=True, within=ARITHMETIC, golden=add_rms_norm)
    assert sluice_test_ops.add_rms_norm(x, residual, inplace=True)[1] is residual


@pytest.mark.parametrize(("example", "most"), [("swiglu", 25), ("l2_normalize", 30)])
def test_an_example_is_short(example, most):
    lines = [line for file in (EXAMPLES / example).iterdir() for line in file.read_text().splitlines() if line.strip()]
    assert 0 < len(lines) <= most


def test_an_example_loads_from_its_one_header(stack):
    swiglu = sluice.load(EXAMPLES / "swiglu/swiglu.hpp")
    stack.check(swiglu, offset_noise(3, 40), offset_noise(40, seed=1), within=ARITHMETIC, golden=GOLDENS["swiglu"])
