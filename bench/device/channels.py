"""Each kind of channel against its handshake in raw calls, on a row of four cores."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import sluice
import torch
import ttnn
from one_core import HERE, Core
from table import Row

CORES = 4
FEW, MANY = 3, 27  # rounds
KINDS = ("multicast", "link", "gather")


def on_row(core: Core, values: torch.Tensor) -> Any:
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(CORES - 1, 0))])
    shard = ttnn.ShardSpec(cores, [values.shape[1] * 32, 32], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    return ttnn.from_torch(values.reshape(-1, 32), layout=ttnn.TILE_LAYOUT, device=core.device, memory_config=memory)


def cycles_a_round(core: Core, kind: str, pages: int, raw: bool) -> float:
    """Raises if the tiles that arrived are wrong."""
    op = sluice.load(HERE / "channel_op.hpp")
    slots = CORES - 1 if kind == "gather" else 1
    tiles = torch.randn(CORES, pages, 32, 32, generator=torch.Generator().manual_seed(0)).bfloat16()
    expected = torch.zeros(CORES, pages * slots, 32, 32).bfloat16()
    sent, got = on_row(core, tiles.repeat(1, slots, 1, 1)), on_row(core, expected)
    few, many = (core.measure(partial(op, sent, got, kind, pages, rounds, raw)).cycles for rounds in (FEW, MANY))
    if kind == "gather":
        expected[0] = tiles[1:].flatten(0, 1)
    elif kind == "link":
        expected = tiles.roll(1, 0)
    else:
        expected[1:] = tiles[0]
    torch.testing.assert_close(ttnn.to_torch(got).reshape(expected.shape), expected, rtol=0, atol=0)
    return (many - few) / (MANY - FEW)


def compare(core: Core, kind: str) -> Iterator[Row]:
    for pages in (1, 8):
        ours, twin = (cycles_a_round(core, kind, pages, raw) for raw in (False, True))
        name = f"{kind} of {pages} {'tile' if pages == 1 else 'tiles'}: cycles / raw twin"
        yield Row(name, ours / twin, 1.05, f"{ours:.0f} and {twin:.0f} cycles a round")
