"""Where a tensor's pages live."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from . import _core
from ._types import (
    BufferType,
    Cores,
    Layout,
    Memory,
    Orientation,
    Pair,
    Placement,
    bounded,
    choice,
    integer,
    pair,
    sizes,
    type_name,
)

CoresLike = Pair | Sequence[tuple[Pair, Pair]]


def _ranges(cores: Any) -> Cores:
    if not isinstance(cores, Sequence) or isinstance(cores, str):
        raise TypeError(f"cores must be (columns, rows) or a list of ((x0, y0), (x1, y1)), not {type_name(cores)}")
    if cores and not isinstance(cores[0], Sequence):
        columns, rows = pair("cores", cores, 1)
        return (((0, 0), (columns - 1, rows - 1)),)
    cores = bounded("cores", cores)
    if not all(isinstance(corners, Sequence) and len(corners) == 2 for corners in cores):
        raise ValueError("each rectangle of cores must be two corners, ((x0, y0), (x1, y1))")
    return tuple((pair("a core", start), pair("a core", end)) for start, end in cores)


@dataclass(frozen=True, init=False)
class MemoryConfig:
    """Pages dealt to all banks in turn, or one shard in the L1 of each core or in each bank of DRAM.

    `buffer_type` defaults to DRAM for interleaved pages. `cores` is a grid, as (columns, rows), or a list of
    rectangles, as ((x0, y0), (x1, y1)) with both corners inside. Shards with no shape get the smallest that fits, and
    with no cores the input's, or all. The banks of DRAM count as one row of cores.

    >>> sluice.MemoryConfig("height", cores=(2, 1), shard_shape=(32, 64)).cores
    (((0, 0), (1, 0)),)
    """

    placement: Placement
    buffer_type: BufferType
    cores: Cores
    shard_shape: Pair | None
    orientation: Orientation

    def __init__(
        self,
        placement: Placement = "interleaved",
        buffer_type: BufferType | None = None,
        cores: CoresLike = (),
        shard_shape: Pair | None = None,
        orientation: Orientation = "row_major",
    ) -> None:
        sharded = choice("placement", placement, Placement) != "interleaved"
        if buffer_type is None:
            buffer_type = "l1" if sharded else "dram"
        vars(self).update(
            placement=placement,
            buffer_type=choice("buffer_type", buffer_type, BufferType),
            cores=_ranges(cores),
            shard_shape=None if shard_shape is None else pair("shard_shape", shard_shape, 1),
            orientation=choice("orientation", orientation, Orientation),
        )
        if not sharded and (self.cores or self.shard_shape or self.orientation != "row_major"):
            raise ValueError("an interleaved memory config has no cores, shard shape or orientation")
        if self.shard_shape and not self.cores:
            raise ValueError("a shard shape needs cores")


def create_sharded_memory_config(
    shape: Sequence[int],
    cores: CoresLike,
    placement: Placement,
    orientation: Orientation = "row_major",
    layout: Layout = "row_major",
) -> MemoryConfig:
    """The smallest shards that spread a tensor of `shape` over `cores`. The last may be partly filled.

    >>> sluice.create_sharded_memory_config((13, 13, 128), (8, 8), "height").shard_shape
    (3, 128)
    """
    if placement == "interleaved":
        raise ValueError("a sharded memory config needs height, width or block placement")
    memory = plain_memory(MemoryConfig(placement, cores=cores, orientation=orientation))
    return MemoryConfig(*_core.resolve((sizes("shape", shape), "bfloat16", choice("layout", layout, Layout), memory)))


def plain_cores(cores: Any) -> int | Cores:
    """An op's `cores`, as a count or as rectangles. Zero stands for all."""
    if cores is None:
        return 0
    if isinstance(cores, list | tuple):
        return _ranges(cores)
    ttnn = sys.modules.get("ttnn")
    if ttnn is not None and isinstance(cores, ttnn.CoreRangeSet | ttnn.CoreRange | ttnn.CoreGrid):
        from ._ttnn.tensors import describe_cores

        return describe_cores(cores)
    return integer("cores", cores, 1, 2**32 - 1)


def plain_memory(config: object) -> Memory:
    """From our memory config or TT-NN's."""
    if isinstance(config, MemoryConfig):
        return config.placement, config.buffer_type, config.cores, config.shard_shape, config.orientation
    ttnn = sys.modules.get("ttnn")
    if ttnn is not None and isinstance(config, ttnn.MemoryConfig):
        from ._ttnn.tensors import describe_memory

        return describe_memory(config)
    raise TypeError(f"memory_config must be a sluice.MemoryConfig or a ttnn.MemoryConfig, not {type_name(config)}")
