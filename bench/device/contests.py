"""One call of Sluice's against a peer's on the same tensors: the cycles of both, their errors, and our floor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import ttnn
from one_core import Core, Cost, Rate
from table import Row, cycles_row

Op = Callable[..., Any]


def as_tiles(device: Any, values: torch.Tensor) -> Any:
    return ttnn.to_device(ttnn.from_torch(values, layout=ttnn.TILE_LAYOUT), device)


def largest_error(result: Any, expected: torch.Tensor, offset: float = 1) -> float:
    """The largest difference from PyTorch's result, as a share of `offset` plus that result's magnitude."""
    actual = ttnn.to_torch(result).reshape(expected.shape)
    return float(((actual - expected).abs() / (offset + expected.abs())).max())


def check_error(name: str, error: float, tolerance: float) -> None:
    if not error <= tolerance:
        raise AssertionError(f"{name}: Sluice's error is {error:.2g}")


@dataclass(frozen=True)
class Contest:
    """Each side runs at two sizes, so that what a launch costs by itself cancels."""

    name: str
    target: float
    ours: Op
    theirs: Op
    golden: Op
    inputs: Callable[[int], list[torch.Tensor]]  # of so many units
    sizes: tuple[int, int]
    unit: str = "a tile row"
    put: Callable[[Any, torch.Tensor], Any] = as_tiles
    tolerance: float = 1e-2  # of our error
    offset: float = 1  # of largest_error

    def call(self, op: Op, device: Any, size: int) -> Callable[[], Any]:
        tensors = [self.put(device, values) for values in self.inputs(size)]
        return lambda: op(*tensors)

    def error(self, result: Any) -> float:
        """The largest, of a result at the larger size."""
        expected = self.golden(*(values.float() for values in self.inputs(self.sizes[1])))
        return largest_error(result, expected, self.offset)

    def errors(self, device: Any) -> list[float]:
        return [self.error(self.call(op, device, self.sizes[1])()) for op in (self.ours, self.theirs)]

    def costs(self, core: Core, op: Op) -> tuple[Cost, Cost]:
        few, many = (core.measure(self.call(op, core.device, size)) for size in self.sizes)
        return few, many

    def compare(self, core: Core, emulated: Callable[[str], list[float]]) -> Iterator[Row]:
        """`emulated` gives both sides' errors on the emulator, for a contest's name."""
        errors = emulated(self.name)
        ours, theirs = self.costs(core, self.ours), self.costs(core, self.theirs)
        for error in (self.error(ours[1].result), errors[0]):
            check_error(self.name, error, self.tolerance)
        mine, other = (Rate.between(*costs, self.sizes[1] - self.sizes[0]) for costs in (ours, theirs))
        yield cycles_row(self.name, mine, other, self.target, errors, self.unit)
