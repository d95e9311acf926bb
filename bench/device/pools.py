"""max_pool2d and avg_pool2d against TT-NN's, in bfloat16, with the default options on both sides.

Both get the same row-major input, and all launches count: TT-NN shards an input in DRAM, copies it with a halo, and
then pools. Wolfpine computes TT-NN's maximum wrongly, so this file also runs itself under `sluice run`, for its errors.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from one_core import Core, Cost
from table import Row

TARGET = 1.0
TOLERANCES = {"max_pool2d": 0, "avg_pool2d": 1e-2}
FEW, MANY, WIDTH = 16, 32, 32  # the input's heights, and its width at 64 channels
STRIDE = 2
TILE = 1024  # elements


@dataclass(frozen=True)
class Case:
    op: str
    kernel: int
    padding: int
    channels: int
    is_sharded: bool

    def __str__(self) -> str:
        place = "sharded" if self.is_sharded else "DRAM"
        return f"{self.op} {self.kernel}x{self.kernel}, {self.channels} channels, {place}"

    def image(self, height: int) -> torch.Tensor:
        """Unit noise on a mean for each channel. More channels get a narrower image, which is as quick to simulate."""
        torch.manual_seed(0)
        shape = (1, height, WIDTH * 64 // self.channels, self.channels)
        return (torch.randn(shape) + 4 * torch.rand(self.channels) - 2).bfloat16()

    def put(self, device: Any, image: torch.Tensor) -> Any:
        """Both sides take TT-NN's flattened form."""
        flat = image.reshape(1, 1, -1, self.channels)
        place = ttnn.DRAM_MEMORY_CONFIG
        if self.is_sharded:
            place = ttnn.create_sharded_memory_config(flat.shape, ttnn.CoreGrid(y=1, x=1), ttnn.ShardStrategy.HEIGHT)
        return ttnn.to_device(ttnn.from_torch(flat), device, memory_config=place)

    def ours(self, x: Any, height: int, width: int) -> Any:
        return getattr(sluice, self.op)(
            x, self.kernel, STRIDE, self.padding, batch_size=1, input_h=height, input_w=width
        )

    def theirs(self, x: Any, height: int, width: int) -> Any:
        window = [[self.kernel] * 2, [STRIDE] * 2, [self.padding] * 2] + [[1, 1]] * (self.op == "max_pool2d")
        return getattr(ttnn, self.op)(x, 1, height, width, self.channels, *window)

    def error(self, image: torch.Tensor, result: Any) -> float:
        """The largest difference from PyTorch, as a share of one plus PyTorch's result."""
        expected = getattr(sluice.golden, self.op)(image, self.kernel, STRIDE, self.padding)
        return float(((ttnn.to_torch(result).reshape(expected.shape) - expected).abs() / (1 + expected.abs())).max())


CASES = tuple(
    Case(op, kernel, padding, channels, is_sharded)
    for op, (kernel, padding), channels, is_sharded in product(TOLERANCES, ((2, 0), (3, 1)), (64, 256), (True, False))
)


@dataclass(frozen=True)
class Added:
    """What more rows add for each tile's worth of results, and the larger image's error."""

    cycles: float
    floor: float  # the cycles for which the busiest unit works
    busiest: str
    error: float


def cost(core: Core, case: Case, pool: Callable[[Any, int, int], Any]) -> Added:
    def run(height: int) -> tuple[Cost, float]:
        image = case.image(height)
        x = case.put(core.device, image)
        measured = core.measure(lambda: pool(x, height, image.shape[2]))
        return measured, case.error(image, measured.result)

    (few, _), (many, error) = run(FEW), run(MANY)
    tiles = case.image(MANY - FEW).numel() / STRIDE**2 / TILE
    [(unit, busy)] = (many.busy - few.busy).most_common(1)
    return Added((many.cycles - few.cycles) / tiles, busy / tiles, unit, error)


def their_errors() -> dict[str, float]:
    command = [sys.executable, "-m", "sluice", "run", "--arch", "blackhole", __file__]
    home = sluice.__path__[0] + "/.."  # `-m` looks in the working directory
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=home).stdout
    errors: dict[str, float] = json.loads(next(line for line in printed.splitlines() if line.startswith("{")))
    return errors


def compare(core: Core) -> Iterator[Row]:
    emulated = their_errors()
    for case in CASES:
        ours, theirs = cost(core, case, case.ours), cost(core, case, case.theirs)
        if not ours.error <= TOLERANCES[case.op]:
            raise AssertionError(f"{case}: Sluice's error is {ours.error:.2g}")
        their_error = f"{theirs.error:.2g}"
        if not theirs.error <= 2 * emulated[str(case)]:
            their_error = f"{emulated[str(case)]:.2g} (under `sluice run`; on Wolfpine it is wrong)"
        figures = (
            f"{ours.cycles:.0f} and {theirs.cycles:.0f} cycles a tile of results",
            f"errors {ours.error:.2g} and {their_error}",
            f"floor {ours.floor:.0f} ({ours.busiest}), {ours.floor / ours.cycles:.0%} of ours",
        )
        yield Row(f"{case} / TT-NN's", ours.cycles / theirs.cycles, TARGET, ", ".join(figures))


def main() -> None:
    device = ttnn.open_device(device_id=0, l1_small_size=16384)  # for the tables of its pools
    errors = {}
    for case in CASES:
        image = case.image(MANY)
        errors[str(case)] = case.error(image, case.theirs(case.put(device, image), *image.shape[1:3]))
    ttnn.close_device(device)
    print(json.dumps(errors), flush=True)


if __name__ == "__main__":
    main()
