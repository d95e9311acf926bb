"""centralize_w on whole tiles. test_rows.py has the cases that it shares with the other row ops."""

import pytest
import torch
from harness import ARITHMETIC, offset_noise

SMALL = [(32, 64), (64, 64)]
LARGER = [(32, 128), (64, 128), (2, 3, 96, 384), (4096, 1024)]


def check(stack, values, **options):
    result = stack.check("centralize_w", values, within=ARITHMETIC, **options)
    assert result.values.mean(-1).abs().max() <= ARITHMETIC.absolute


@pytest.mark.parametrize("shape", [pytest.param(shape, marks=pytest.mark.small) for shape in SMALL] + LARGER)
def test_on_one_core(stack, shape):
    check(stack, offset_noise(*shape), cores=1)


@pytest.mark.parametrize("shape", SMALL + LARGER)
def test_on_64_cores(stack, shape):
    check(stack, offset_noise(*shape), cores=64)


@pytest.mark.parametrize("shape", [(64, 128), (96, 384)])
def test_zeros_and_uniform_rows_give_zeros(stack, shape):
    for values in (torch.zeros(shape), offset_noise(shape[0], 1).expand(shape)):
        assert torch.equal(stack.run("centralize_w", values).values, torch.zeros(shape))


def test_the_mean_of_a_wide_row_of_ones_is_exactly_one(stack):
    assert torch.equal(stack.run("centralize_w", torch.ones(12, 3200)).values, torch.zeros(12, 3200))


@pytest.mark.full
@pytest.mark.parametrize("width", [3, 1000, 6752, 40001, 131072])
def test_uniform_rows_give_zeros_at_any_width(stack, width):
    values = offset_noise(32, 1).expand(32, width)
    assert torch.equal(stack.run("centralize_w", values).values, torch.zeros(32, width))


def test_no_call_gets_the_program_of_another(stack):
    for seed, shape in enumerate([(4, 1, 32, 64), (1, 4, 32, 64), (4, 1, 32, 64), (2, 32, 128)]):
        for cores in (None, 3):
            check(stack, offset_noise(*shape, seed=seed), cores=cores)
