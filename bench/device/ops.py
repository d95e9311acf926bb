"""Whole ops in fast precision against the same job in TT-NN's ops, from row-major bfloat16 in DRAM to the same."""

from functools import partial
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from contests import Contest, Op
from tiles import NARROW, SIZES, noise


def as_rows(device: Any, values: torch.Tensor) -> Any:
    return ttnn.from_torch(values, layout=ttnn.ROW_MAJOR_LAYOUT, device=device)


def on_rows(name: str, target: float, ours: Op, theirs: Op, golden: Op) -> Contest:
    return Contest(name, target, ours, theirs, golden, noise, SIZES[NARROW], put=as_rows)


def less_mean(tiles: Any) -> Any:
    mean = ttnn.mean(tiles, -1, keepdim=True)
    return ttnn.bcast(tiles, mean, ttnn.BcastOpMath.SUB, ttnn.BcastOpDim.W)


def contest(op: str, peer: str, on_tiles: Op, target: float) -> Contest:
    return on_rows(
        f"{op}: cycles / TT-NN's tilize, {peer}, untilize",
        target,
        partial(getattr(sluice, op), precision="fast"),
        lambda x: ttnn.to_layout(on_tiles(ttnn.tilize(x)), ttnn.ROW_MAJOR_LAYOUT),
        getattr(sluice.golden, op),
    )


CONTESTS = (
    contest("centralize_w", "mean and bcast", less_mean, 0.5),
    contest("row_variance", "var", lambda tiles: ttnn.var(tiles, -1, keepdim=True, correction=False), 0.5),
    contest("layer_norm", "layer_norm", ttnn.layer_norm, 1),
)
