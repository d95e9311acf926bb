"""matmul under each policy that it accepts."""

import itertools

import pytest
from harness import Form, offset_noise
from harness.helper_cases import OUTPUTS, POPS, WAITS, Case, batches, check_cases, covering_pairs

CASES = [
    Case("matmul", "NONE", *policies, post="scalars" if accumulates else "none", accumulates=accumulates)
    for *policies, accumulates in itertools.product(
        WAITS[1:], POPS[1:], WAITS[2:], POPS[2:], OUTPUTS[:3], (False, True)
    )
]


def operands(rows, inner, columns):
    return offset_noise(rows * 32, inner * 32) / 4, offset_noise(inner * 32, columns * 32, seed=1) / 4


@pytest.mark.parametrize("cases", batches(covering_pairs(CASES), 6))
def test_each_pair_of_options(stack, cases):
    check_cases(stack, cases, *operands(2, 3, 6))


@pytest.mark.full
@pytest.mark.stacks("emulator")
@pytest.mark.parametrize("cases", batches(CASES, 18))
def test_every_accepted_combination(stack, cases):
    check_cases(stack, cases, *operands(2, 3, 6))


@pytest.mark.parametrize(
    ("shape", "dtype", "dtype_b", "plain"),
    [
        ((4, 2, 2), "bfloat8_b", "bfloat16", False),
        ((3, 1, 5), "bfloat16", "bfloat8_b", True),
        ((2, 2, 2), "bfloat16", "bfloat4_b", True),
        ((2, 2, 3), "float32", "bfloat16", False),
    ],
)
def test_shapes_and_formats(stack, shape, dtype, dtype_b, plain):
    check_cases(stack, CASES[:2], *operands(*shape), form=Form(dtype, "tile"), dtype_b=dtype_b, plain=plain)


@pytest.mark.parametrize("post", ["exp", "reciprocal"])
def test_a_heavy_post_op_leaves_the_next_piece_right(stack, post):
    a, b = operands(3, 2, 3)
    check_cases(
        stack, [Case("matmul", "NONE", WAITS[2], POPS[2], WAITS[2], POPS[2], post=post)], a / 4, b, fp32_dest=True
    )
