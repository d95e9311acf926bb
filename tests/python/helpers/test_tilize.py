"""tilize and untilize at any width, with a short last block."""

import pytest
from harness import ARITHMETIC, EXACT, Form, offset_noise
from harness.helper_cases import Case, check_cases

COPIES = [Case("copy"), Case("copy", output="RowMajor")]
FULL = pytest.mark.full


@pytest.mark.parametrize(
    ("tiles", "fp32_dest", "plain"),
    [(1, False, False), (7, True, True), (12, False, False)]
    + [pytest.param(tiles, tiles % 3 == 0, tiles == 9, marks=FULL) for tiles in (2, 3, 5, 8, 9, 13, 16, 33, 53)],
)
def test_there_and_back(stack, tiles, fp32_dest, plain):
    x = offset_noise(45, tiles * 32 - 5)
    check_cases(stack, COPIES, x, form=Form(), out_layout="row_major", fp32_dest=fp32_dest, plain=plain, within=EXACT)


def test_tilize_alone(stack):
    check_cases(stack, COPIES[:1], offset_noise(64, 96), form=Form(), within=EXACT)


@pytest.mark.parametrize(
    ("source", "tiled", "target"),
    [("float32", "float32", "float32"), ("float32", "bfloat16", "bfloat16"), ("bfloat16", "float32", "float32")],
)
def test_formats_change_on_the_way(stack, source, tiled, target):
    options = {"tiled_dtype": tiled, "out_dtype": target, "out_layout": "row_major", "within": ARITHMETIC}
    check_cases(stack, COPIES, offset_noise(33, 160), form=Form(source), **options)


def test_into_and_out_of_bfloat8(stack):
    check_cases(stack, COPIES[:1], offset_noise(64, 96), form=Form(), tiled_dtype="bfloat8_b", out_dtype="bfloat8_b")
    form = Form("bfloat8_b", "tile")
    check_cases(stack, COPIES, offset_noise(64, 96), form=form, out_layout="row_major", within=EXACT)


@FULL
@pytest.mark.parametrize(("tiles", "dtype"), [(128, "bfloat16"), (132, "bfloat16"), (64, "float32"), (66, "float32")])
def test_around_the_widest_row_that_blackholes_packer_steps_through(stack, tiles, dtype):
    x = offset_noise(32, tiles * 32)
    form = Form("bfloat16", "tile")
    check_cases(
        stack, COPIES[1:], x, offset_noise(32, 32), form=form, out_layout="row_major", out_dtype=dtype, within=EXACT
    )


@pytest.mark.small
def test_rows_are_packed_straight_after_a_tilize(stack):
    check_cases(stack, COPIES[1:], offset_noise(32, 64), form=Form(), out_layout="row_major", within=EXACT)
