"""matmul and attention against TT-NN's, on bfloat16 tiles in DRAM, at HiFi4 with float32 sums on both sides."""

# The stubs of the ops are made by the build.
# mypy: disable-error-code="attr-defined"

from collections.abc import Callable, Iterator
from typing import Any

import sluice
import sluice.golden
import torch
import ttnn
from one_core import Core
from table import Row

TARGET = 0.95
PRECISE = ttnn.WormholeComputeKernelConfig(
    math_fidelity=ttnn.MathFidelity.HiFi4, math_approx_mode=False, fp32_dest_acc_en=True, packer_l1_acc=True
)

Op = Callable[..., Any]


def cost(core: Core, op: Op, golden: Op, shapes: list[tuple[int, ...]], scale: float = 1) -> tuple[int, float]:
    """The cycles of a whole call, and its largest error as a share of one plus PyTorch's result."""
    torch.manual_seed(0)
    values = [(torch.randn(shape) * scale).bfloat16() for shape in shapes]
    tensors = [ttnn.to_device(ttnn.from_torch(each, layout=ttnn.TILE_LAYOUT), core.device) for each in values]
    measured, expected = core.measure(lambda: op(*tensors)), golden(*values)
    return measured.cycles, float(((ttnn.to_torch(measured.result) - expected).abs() / (1 + expected.abs())).max())


def row(name: str, ours: tuple[int, float], theirs: tuple[int, float], tolerance: float) -> Row:
    if not ours[1] <= tolerance:
        raise AssertionError(f"{name}: Sluice's error is {ours[1]:.2g}")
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
        shapes: list[tuple[int, ...]] = [(m, k), (k, n)]
        both.append([cost(core, op, sluice.golden.matmul, shapes, k**-0.25) for op in (sluice.matmul, peer)])
        yield row(f"matmul {m} x {k} x {n} / TT-NN's", both[-1][0], both[-1][1], tolerance=1e-2)
    ours, theirs = map(added, both[1], both[0])
    yield row("matmul 128 x K x 128, K from 128 to 256 / TT-NN's", ours, theirs, tolerance=1e-2)


def compare_attention(core: Core) -> Iterator[Row]:
    def ours(*tensors: Any) -> Any:
        return sluice.scaled_dot_product_attention(*tensors, is_causal=True)

    def golden(*tensors: Any) -> Any:
        return sluice.golden.scaled_dot_product_attention(*tensors, is_causal=True)

    def peer(chunk: int, rough: bool) -> Op:
        config = ttnn.SDPAProgramConfig(
            compute_with_storage_grid_size=(1, 1), q_chunk_size=chunk, k_chunk_size=chunk, exp_approx_mode=rough
        )
        attend = ttnn.transformer.scaled_dot_product_attention
        return lambda *tensors: attend(*tensors, program_config=config, compute_kernel_config=PRECISE)

    for length, chunks in ((128, (64, 128)), (512, (128, 256))):
        shapes: list[tuple[int, ...]] = [(1, 1, length, 64)] * 3
        mine = cost(core, ours, golden, shapes)
        for rough in (False, True):
            best = min(cost(core, peer(chunk, rough), golden, shapes) for chunk in chunks)
            name = f"causal attention, {length} x 64 / TT-NN's" + ", with its rough exp" * rough
            yield row(name, mine, best, tolerance=2e-2)
