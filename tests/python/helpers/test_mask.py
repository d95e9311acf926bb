"""`l1::write_mask`, for each way in which a ragged end can meet the diagonal."""

import itertools

import torch


def test_it_hides_the_end_and_the_future(stack):
    tiles = stack.put(torch.zeros(64, 96))
    ends = range(99) if stack.simulator is None else (0, 17, 47, 96)
    for columns, diagonal in itertools.product(ends, (0, 1, 2, 3, None)):
        shown = (torch.arange(96) < columns).expand(64, 96).tril(96 if diagonal is None else 32 * diagonal)
        expected = torch.zeros(64, 96).where(shown, -torch.inf)
        assert torch.equal(stack.run("written_mask", tiles, columns, diagonal).values, expected), (columns, diagonal)
