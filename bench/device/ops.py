"""Whole ops in fast precision against the same job in TT-NN's ops, from row-major bfloat16 in DRAM to the same."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from one_core import Core
from table import Row, cycles_row

FEW, MANY = 8, 12  # tile rows: whole passes, and enough of them that the buffers have filled
WIDTH = 256

Golden = Callable[[torch.Tensor], torch.Tensor]


def rows_on_device(core: Core, tile_rows: int, width: int = WIDTH) -> tuple[torch.Tensor, Any]:
    torch.manual_seed(0)
    values = (torch.randn(32 * tile_rows, width) + 4 * torch.rand(32 * tile_rows, 1) - 2).bfloat16()
    return values.float(), ttnn.from_torch(values, layout=ttnn.ROW_MAJOR_LAYOUT, device=core.device)


def per_tile_row(core: Core, op: Callable[[Any], Any], golden: Golden | None = None) -> float:
    """What one more tile row costs. With `golden`, raises if a result is not PyTorch's."""
    cycles = []
    for tile_rows in (FEW, MANY):
        values, tensor = rows_on_device(core, tile_rows)
        cost = core.measure(lambda: op(tensor))  # noqa: B023
        if golden is not None:
            torch.testing.assert_close(ttnn.to_torch(cost.result).float(), golden(values), rtol=1e-2, atol=1e-2)
        cycles.append(cost.cycles)
    return (cycles[1] - cycles[0]) / (MANY - FEW)


def less_mean(tiles: Any) -> Any:
    mean = ttnn.mean(tiles, -1, keepdim=True)
    return ttnn.bcast(tiles, mean, ttnn.BcastOpMath.SUB, ttnn.BcastOpDim.W)


@dataclass(frozen=True)
class Case:
    op: str
    peer: str
    on_tiles: Callable[[Any], Any]
    target: float


CASES = (
    Case("centralize_w", "mean and bcast", less_mean, 0.5),
    Case("row_variance", "var", lambda tiles: ttnn.var(tiles, -1, keepdim=True, correction=False), 0.5),
    Case("layer_norm", "layer_norm", ttnn.layer_norm, 1),
)


def compare(core: Core, case: Case) -> Iterator[Row]:
    ours = per_tile_row(core, partial(getattr(sluice, case.op), precision="fast"), getattr(sluice.golden, case.op))
    theirs = per_tile_row(core, lambda x: ttnn.to_layout(case.on_tiles(ttnn.tilize(x)), ttnn.ROW_MAJOR_LAYOUT))
    yield cycles_row(f"{case.op}: cycles / TT-NN's tilize, {case.peer}, untilize", ours, theirs, case.target)
