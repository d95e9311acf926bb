"""How a case is declared, and the tensors that it works on."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import ttnn

ULP = 2**-7  # of bfloat16, at its coarsest
EXACT = {"rtol": 0, "atol": 0}
TORCH_TYPES = {ttnn.float32: torch.float32, ttnn.int32: torch.int32, ttnn.uint32: torch.int32}
TORCH_TYPES |= {ttnn.uint16: torch.int16, ttnn.uint8: torch.uint8}


@dataclass
class Case:
    name: str
    group: str
    run: Callable
    rtol: float
    atol: float
    marks: tuple[str, ...]
    uncovered: str  # what the emulator must name as it refuses the op


CASES: list[Case] = []


def group(title):
    """Gives the decorator for its cases. A case takes a `Bench`, and gives TT-NN's result and then PyTorch's."""

    def case(name, rtol=2 * ULP, atol=1e-6, marks="", uncovered=""):
        return lambda run: CASES.append(Case(name, title, run, rtol, atol, tuple(marks.split()), uncovered))

    return case


def uniform(*shape, low=-1.0, high=1.0):
    """Values that bfloat16 holds exactly."""
    return (torch.rand(shape) * (high - low) + low).bfloat16().float()


def grid(x, y):
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(x - 1, y - 1))])


def sharded(layout, cores, shard, buffer=ttnn.BufferType.L1):
    spec = ttnn.ShardSpec(cores, shard, ttnn.ShardOrientation.ROW_MAJOR)
    return ttnn.MemoryConfig(getattr(ttnn.TensorMemoryLayout, f"{layout.upper()}_SHARDED"), buffer, spec)


def precise(**more):
    options = {"math_fidelity": ttnn.MathFidelity.HiFi4, "math_approx_mode": False, "fp32_dest_acc_en": True}
    return ttnn.WormholeComputeKernelConfig(**options | more)


class Bench:
    def __init__(self, device):
        self.device = device

    def tiles(self, values, dtype=ttnn.bfloat16, memory=None, layout=ttnn.TILE_LAYOUT, **more):
        values = values.to(TORCH_TYPES.get(dtype, torch.bfloat16))
        on_host = ttnn.from_torch(values, dtype=dtype, layout=layout, **more)
        return ttnn.to_device(on_host, self.device, memory_config=memory or ttnn.DRAM_MEMORY_CONFIG)

    def rows(self, values, dtype=ttnn.bfloat16, memory=None):
        return self.tiles(values, dtype, memory, ttnn.ROW_MAJOR_LAYOUT)

    def results_of(self, case):
        def listed(result):
            many = result if isinstance(result, list | tuple) else [result]
            return [(one if isinstance(one, torch.Tensor) else ttnn.to_torch(one)).double() for one in many]

        return map(listed, case.run(self))
