"""Loops, branches and widths that are decided at run time give the right values."""

import pytest
import torch
from harness import Form

TILES = Form(layout="tile")


def whole_numbers(*shape, limit):
    """The chip adds these exactly."""
    return torch.randint(-limit, limit + 1, shape, generator=torch.Generator().manual_seed(0)).float()


@pytest.mark.parametrize(
    ("cols", "counts"), [pytest.param(2, [1, 0, 9], marks=pytest.mark.small), (11, [9, 0, 11, 70, 3])]
)
def test_a_count_from_the_data_reaches_all_three_kernels(stack, cols, counts):
    x = whole_numbers(len(counts), 32, 32 * cols, limit=50)
    given = stack.put(torch.tensor(counts, dtype=torch.int32).view(-1, 1).expand(-1, 16), Form("int32"))
    expected = x * torch.where(torch.arange(32 * cols) // 32 < torch.tensor(counts).view(-1, 1, 1), 2, 1)
    assert torch.equal(stack.run("count_probe", x, "double_some", given, form=TILES).values, expected)


@pytest.mark.parametrize("tiles", [pytest.param(4, marks=pytest.mark.small), 12])
def test_a_causal_loop_with_ping_pong_buffers_and_a_table(stack, tiles):
    x = whole_numbers(tiles, 32, 32, limit=10)
    order = [4 * (i // 4) + (2, 0, 3, 1)[i % 4] for i in range(tiles)]
    assert torch.equal(stack.run("count_probe", x, "prefix_sum", form=TILES).values, x[order].cumsum(0))


@pytest.mark.parametrize("cols", [1, 4, pytest.param(5, marks=pytest.mark.small), 12])
def test_a_row_of_run_time_width(stack, cols):
    x = whole_numbers(64, 32 * cols, limit=2)
    assert torch.equal(stack.run("count_probe", x, "less_sum", form=TILES).values, x - x.sum(-1, keepdim=True))


def test_an_argument_outside_its_range_is_refused(stack):
    with pytest.raises(
        ValueError, match=r"`cols` of core \(0,0\) is 13, and its kernels declare the range from 1 to 12"
    ):
        stack.run("count_probe", torch.ones(32, 32 * 13), "less_sum", form=TILES)
