"""matmul and attention against TT-NN's, on bfloat16 tiles in DRAM, at HiFi4 with float32 sums on both sides."""

# The stubs of the ops are made by the build.
# mypy: disable-error-code="attr-defined"

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from contests import Op, as_tiles, check_error, largest_error
from one_core import Core
from table import Row

TARGET = 0.95
ATTENTION_TOLERANCE = 2e-2
PRECISE = ttnn.WormholeComputeKernelConfig(
    math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False, fp32_dest_acc_en=True, packer_l1_acc=True
)


def operands(shapes: list[tuple[int, ...]], scale: float = 1) -> list[torch.Tensor]:
    torch.manual_seed(0)
    return [(torch.randn(shape) * scale).bfloat16() for shape in shapes]


def cost(core: Core, op: Op, golden: Op, values: list[torch.Tensor]) -> tuple[int, float]:
    """The cycles of a whole call, and its error on Wolfpine."""
    tensors = [as_tiles(core.device, each) for each in values]
    measured = core.measure(lambda: op(*tensors))
    return measured.cycles, largest_error(measured.result, golden(*values))


def row(name: str, ours: tuple[int, float], theirs: tuple[int, float], tolerance: float) -> Row:
    check_error(name, ours[1], tolerance)
    figures = f"{ours[0]} and {theirs[0]} cycles, errors {ours[1]:.2g} and {theirs[1]:.2g}"
    return Row(name, ours[0] / theirs[0], TARGET, figures)


def added(larger: tuple[int, float], smaller: tuple[int, float]) -> tuple[int, float]:
    return larger[0] - smaller[0], larger[1]


def compare_matmul(core: Core) -> Iterator[Row]:
    def peer(a: Any, b: Any) -> Any:
        return ttnn.matmul(a, b, compute_kernel_config=PRECISE)

    both = []
    for m, k, n in (
        (128, 128, 128),
        (128, 256, 128),
        (256, 256, 256),
        (256, 1024, 256),
        (512, 512, 512),
        (32, 1024, 256),
    ):
        values = operands([(m, k), (k, n)], k**-0.25)
        both.append([cost(core, op, sluice.golden.matmul, values) for op in (sluice.matmul, peer)])
        yield row(f"matmul {m} x {k} x {n} / TT-NN's", both[-1][0], both[-1][1], tolerance=1e-2)
    ours, theirs = map(added, both[1], both[0])
    yield row("matmul 128 x K x 128, K from 128 to 256 / TT-NN's", ours, theirs, tolerance=1e-2)


def attend(*tensors: Any) -> Any:
    return sluice.scaled_dot_product_attention(*tensors, is_causal=True)


def attend_in_pytorch(*tensors: Any) -> Any:
    return sluice.golden.scaled_dot_product_attention(*tensors, is_causal=True)


@dataclass(frozen=True)
class Attention:
    """One causal head. TT-NN gets the fastest of its chunk sizes."""

    length: int
    chunks: tuple[int, ...]
    rough: bool

    @property
    def name(self) -> str:
        return f"attention, causal, {self.length} x 64 / TT-NN's" + ", with its rough exp" * self.rough

    def peer(self, chunk: int) -> Op:
        config = ttnn.SDPAProgramConfig(
            compute_with_storage_grid_size=(1, 1), q_chunk_size=chunk, k_chunk_size=chunk, exp_approx_mode=self.rough
        )
        theirs = ttnn.transformer.scaled_dot_product_attention
        return lambda *tensors: theirs(*tensors, program_config=config, compute_kernel_config=PRECISE)

    def inputs(self) -> list[torch.Tensor]:
        return operands([(1, 1, self.length, 64)] * 3)

    def errors(self, device: Any) -> list[float]:
        """Sluice's, and then TT-NN's with each chunk size."""
        values = self.inputs()
        tensors = [as_tiles(device, each) for each in values]
        expected = attend_in_pytorch(*values)
        return [largest_error(op(*tensors), expected) for op in (attend, *map(self.peer, self.chunks))]

    def compare(self, core: Core, emulated: Callable[[str], list[float]]) -> Iterator[Row]:
        values = self.inputs()
        own_error, *errors = emulated(self.name)
        ours, on_wolfpine = cost(core, attend, attend_in_pytorch, values)
        check_error(f"{self.name}, on Wolfpine", on_wolfpine, ATTENTION_TOLERANCE)
        theirs = [cost(core, self.peer(chunk), attend_in_pytorch, values)[0] for chunk in self.chunks]
        yield row(self.name, (ours, own_error), min(zip(theirs, errors, strict=True)), ATTENTION_TOLERANCE)


CONTESTS = [
    Attention(length, chunks, rough)
    for length, chunks in ((128, (64, 128)), (512, (128, 256)))
    for rough in (False, True)
]
