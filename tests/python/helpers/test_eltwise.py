"""add, sub, mul, square and copy under every policy, their post-ops, and mixed formats."""

import pytest
from harness import EXACT, Form, offset_noise
from harness.helper_cases import (
    COMBINES,
    OUTPUTS,
    POSTS,
    Case,
    batches,
    binary_cases,
    check_cases,
    covering_pairs,
    unary_cases,
)

# Six tiles across make a full chunk and a short one in a float32 DEST, and two rows make a broadcast move on.
A = offset_noise(64, 192)
TO_TILES, TO_ROWS = OUTPUTS[:3], OUTPUTS[3:]


def programs(choose, size):
    """The largest that fit the 24 KiB of code of tt-metal 0.59 have about ten cases."""
    return [
        pytest.param(batch, layout, id=f"{layout}-{make.__name__}-{number}")
        for layout, outputs in (("tile", TO_TILES), ("row_major", TO_ROWS))
        for make in (binary_cases, unary_cases)
        for number, batch in enumerate(batches(choose(make(outputs)), size))
    ]


@pytest.mark.parametrize(("cases", "layout"), programs(covering_pairs, 10))
def test_each_pair_of_options(stack, cases, layout):
    check_cases(stack, cases, A, out_layout=layout)


@pytest.mark.full
@pytest.mark.stacks("emulator")
@pytest.mark.parametrize(("cases", "layout"), programs(list, 25))
def test_every_accepted_combination(stack, cases, layout):
    check_cases(stack, cases, A, out_layout=layout)


MIXTURE = [
    Case("add", wait_b="PerTile", pop_b="PerTile"),
    Case("copy", post="scalars"),
    Case("sub", "COL", output="Bulk"),
    Case("square"),
    Case("mul", "ROW", output="PerChunk"),
    Case("sub", "SCALAR"),
]


@pytest.mark.small
def test_one_of_each(stack):
    check_cases(stack, MIXTURE[:3], A[:32, :32])


@pytest.mark.parametrize("plain", [False, True], ids=["op", "plain"])
@pytest.mark.parametrize(
    ("a", "b", "out"),
    [("float32", "bfloat16", "bfloat8_b"), ("bfloat8_b", "float32", "bfloat16"), ("bfloat16", "bfloat8_b", "float32")],
)
def test_mixed_formats(stack, a, b, out, plain):
    check_cases(stack, MIXTURE, A, form=Form(a, "tile"), dtype_b=b, out_dtype=out, plain=plain)


@pytest.mark.parametrize(("fp32_dest", "full_sync"), [(False, False), (False, True), (True, True)])
def test_each_size_of_dest(stack, fp32_dest, full_sync):
    check_cases(stack, MIXTURE, offset_noise(32, 17 * 32), fp32_dest=fp32_dest, full_sync=full_sync)


LOGARITHMS = ["log", "power"]


@pytest.mark.parametrize(
    "posts", batches([post for post in list(POSTS)[1:] if post not in LOGARITHMS], 5), ids="-".join
)
def test_post_ops(stack, posts):
    check_cases(stack, [Case("copy", post=post) for post in posts], A[:32, :160] / 2)


@pytest.mark.small
def test_post_ops_that_take_a_logarithm(stack):
    check_cases(stack, [Case("copy", post=post) for post in LOGARITHMS], A[:32, :32] / 2)


@pytest.mark.parametrize("plain", [False, True], ids=["op", "plain"])
def test_in_dest(stack, plain):
    cases = [
        Case("in_dest", combine, "CallerManaged", "Never", "CallerManaged", post="scalars") for combine in COMBINES
    ]
    check_cases(stack, cases, A[:32, :96], plain=plain)


def test_an_exact_buffer_keeps_all_of_float32(stack):
    stack.skip_unless_it_is_exact()
    form = Form("float32", "tile")
    check_cases(stack, [Case("copy")], A, form=form, out_dtype="float32", exact=True, within=EXACT)


@pytest.mark.small
def test_a_kernel_may_open_with_the_vector_unit(stack):
    case = Case("in_dest", "add", "CallerManaged", "Never", "CallerManaged")
    check_cases(stack, [case], A[:32, :32], fp32_dest=True)
