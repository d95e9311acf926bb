"""reduce: each op, axis and mode, with accumulation, post-ops and poisoned padding."""

import itertools
import math

import pytest
import torch
from harness import Form, offset_noise
from harness.helper_cases import AXES, MODES, OPS, POSTS, batches, check_cases, reduce_case

EACH_REDUCE = pytest.mark.parametrize("reduce", list(itertools.product(OPS, AXES)), ids="-".join)


def operand(height, width):
    """Below zero nearly everywhere, so that padding that counted as zero would show in a maximum too."""
    return offset_noise(height, width) / 4 + offset_noise(height, width, per="channel", seed=2) / 4 - 4


@EACH_REDUCE
def test_each_mode_with_and_without_accumulation(stack, reduce):
    cases = [
        reduce_case(mode, accumulates=accumulates, post="scalars" if (number + accumulates) % 2 else "none")
        for number, mode in enumerate(MODES)
        for accumulates in (False, True)
    ]
    check_cases(stack, cases, operand(37, 53), reduce=reduce)


@pytest.mark.full
@EACH_REDUCE
@pytest.mark.parametrize(
    ("height", "width", "dtype", "padding", "plain"),
    [
        (64, 256, "bfloat16", 0, False),
        (1, 1, "bfloat16", math.inf, True),
        (79, 209, "float32", math.nan, True),
        (49, 72, "bfloat8_b", 1, False),
        (49, 71, "bfloat4_b", 1, False),
    ],
)
def test_shapes_and_formats(stack, reduce, height, width, dtype, padding, plain):
    modes = MODES[1:] if reduce[1] == "COL" and width > 64 else MODES
    cases = [reduce_case(mode, accumulates=mode == "PRELOADED") for mode in modes]
    form = Form(dtype, "tile", padding=padding)
    check_cases(stack, cases, operand(height, width), form=form, reduce=reduce, plain=plain, out_dtype="float32")


@pytest.mark.small
def test_a_row_maximum_over_all_minus_one(stack):
    check_cases(stack, [reduce_case("STREAMING")], torch.full((32, 4), -1.0), reduce=("MAX", "ROW"))


def test_a_sum_over_ones_ignores_the_padding(stack):
    form = Form(layout="tile", padding=1e30)
    check_cases(stack, [reduce_case("PERSISTENT")], torch.ones(37, 72), form=form, reduce=("SUM", "ROW"), plain=True)


# After a reduce along rows some functions take the 32 results as one vector, and the others find them in column 0.
@pytest.mark.parametrize("fp32_dest", [True, False])
@pytest.mark.parametrize("posts", batches(list(POSTS)[1:], 5), ids="-".join)
def test_each_post_op_gets_each_rows_own_result(stack, posts, fp32_dest):
    cases = [reduce_case("STREAMING", post=post) for post in posts]
    check_cases(stack, cases, offset_noise(64, 70) / 2, reduce=("MAX", "ROW"), fp32_dest=fp32_dest)


@pytest.mark.parametrize("width", [32, 33, 90, 160])
def test_a_rows_maximum_is_found_in_any_column(stack, width):
    x = operand(width, width) + 8 * torch.eye(width)
    check_cases(stack, [reduce_case("STREAMING"), reduce_case("PERSISTENT")], x, reduce=("MAX", "ROW"))


def test_a_heavy_post_op_leaves_the_next_row_right(stack):
    check_cases(stack, [reduce_case("STREAMING", post="exp")], offset_noise(96, 64) / 4, reduce=("AVG", "ROW"))
