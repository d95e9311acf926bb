"""How a test's tensor lies on the device, and what comes back from it."""

import math
from dataclasses import dataclass

import sluice
import torch


@dataclass(frozen=True)
class Form:
    """`memory` is "dram", "l1", a MemoryConfig, or "height", "width" or "block" for the smallest shards on `grid`."""

    dtype: str = "bfloat16"
    layout: str = "row_major"
    memory: str | sluice.MemoryConfig = "dram"
    grid: tuple = (2, 2)
    orientation: str = "row_major"
    padding: float = math.nan

    def memory_config(self, shape):
        if isinstance(self.memory, sluice.MemoryConfig):
            return self.memory
        if self.memory in ("dram", "l1"):
            return sluice.MemoryConfig(buffer_type=self.memory)
        return sluice.create_sharded_memory_config(shape, self.grid, self.memory, self.orientation, self.layout)

    def __str__(self):
        memory = self.memory if isinstance(self.memory, str) else self.memory.placement
        return "-".join([self.dtype, self.layout, memory] + ["col_major"] * (self.orientation == "col_major"))


@dataclass(frozen=True)
class Values:
    """A device tensor's elements, as float32 or as their own integers, and its description."""

    values: torch.Tensor
    dtype: str
    layout: str
    memory_config: sluice.MemoryConfig
