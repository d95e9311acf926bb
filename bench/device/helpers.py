"""Each compute helper against its twin in raw calls. Operands and results lie in L1, so only compute is measured."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import ttnn
from one_core import HERE, Core, Rate, of_compute
from table import Row, code_row, cycles_row

FEW, MANY = 2, 6  # tile rows
HEIGHT, WIDTH = 32 * MANY, 256
ORIGIN = ttnn.CoreCoord(0, 0)
CORES = ttnn.CoreRangeSet([ttnn.CoreRange(ORIGIN, ORIGIN)])
TILE_BYTES = 2048

Measured = tuple[Rate, dict[str, int]]  # with the bytes of code


@dataclass(frozen=True)
class Case:
    title: str
    function: str  # in kernels/helpers.cpp and kernels/helpers_raw.cpp
    expected: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]  # the top left corner of the result
    b_shape: tuple[int, int] | None = None  # a scaler if there is none
    a_layout: Any = ttnn.TILE_LAYOUT
    out_layout: Any = ttnn.TILE_LAYOUT


CASES = (
    Case("tilize", "to_tiles", lambda a, _: a, a_layout=ttnn.ROW_MAJOR_LAYOUT),
    Case("untilize", "from_tiles", lambda a, _: a, out_layout=ttnn.ROW_MAJOR_LAYOUT),
    Case("reduce SUM of rows", "sum_rows", lambda a, _: a.sum(1, keepdim=True)),
    Case("reduce MAX of rows", "max_rows", lambda a, _: a.amax(1, keepdim=True)),
    Case("reduce SUM of columns", "sum_columns", lambda a, _: a.sum(0, keepdim=True)),
    Case("reduce SUM of all", "sum_all", lambda a, _: a.sum().view(1, 1)),
    Case("add", "add_streaming", lambda a, b: a + b, (HEIGHT, WIDTH)),
    Case("sub COL", "sub_column", lambda a, b: a - b[:, :1], (HEIGHT, 32)),
    Case("mul ROW", "mul_row", lambda a, b: a * b[:1], (32, WIDTH)),
    Case("square", "squares", lambda a, _: a * a),
    Case("copy with a post-op", "copy_abs", lambda a, _: a.abs()),
    Case("in_dest in a plain kernel", "larger", torch.maximum, (HEIGHT, WIDTH)),
    Case("in_dest in an op", "larger_in_op", torch.maximum, (HEIGHT, WIDTH)),
    Case("fold_squares", "folded", lambda a, _: a.square().view(HEIGHT, -1, 32).sum(1)),
    Case("matmul", "product", lambda a, b: a @ b, (WIDTH, 64)),
)


def on_core(core: Core, values: torch.Tensor, layout: Any = ttnn.TILE_LAYOUT) -> Any:
    shard = ttnn.ShardSpec(CORES, list(values.shape), ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shard)
    return ttnn.from_torch(values.bfloat16(), layout=layout, device=core.device, memory_config=memory)


def kernel(name: str, config: Any, args: list[int], defines: dict[str, str]) -> Any:
    return ttnn.KernelDescriptor(
        kernel_source=str(HERE / "kernels" / name),
        core_ranges=CORES,
        defines=list(defines.items()),
        runtime_args=[(ORIGIN, args)],
        config=config,
        compiler_include_paths=[HERE.parents[1] / "include"],
    )


def buffers_on(tensors: list[Any]) -> list[Any]:
    buffers = [ttnn.cb_descriptor_from_sharded_tensor(index, tensor) for index, tensor in enumerate(tensors)]
    for index, buffer in enumerate(buffers):
        buffer.format_descriptors = [ttnn.CBFormatDescriptor(index, ttnn.bfloat16, TILE_BYTES)]
    return buffers


def per_row(core: Core, run: Callable[[int], None]) -> Measured:
    few, many = core.measure(lambda: run(FEW)), core.measure(lambda: run(MANY))
    return Rate.between(few, many, MANY - FEW), few.code


def twin_rows(title: str, ours: Measured, twin: Measured) -> Iterator[Row]:
    yield cycles_row(f"{title}: cycles / raw twin", ours[0], twin[0], 1.02, (0, 0))  # any error has raised by now
    yield code_row(f"{title}: code / raw twin", ours[1], twin[1], 1.05)


def measure(core: Core, case: Case, source: str) -> Measured:
    """The cycles for each tile row, and the code. Raises if the result is not PyTorch's."""
    # Few small whole numbers, so that even a sum of them all is exact in a 16-bit DEST.
    generator = torch.Generator().manual_seed(0)
    a = torch.randint(-3, 4, (HEIGHT, WIDTH), generator=generator) * (
        torch.rand(HEIGHT, WIDTH, generator=generator) < 0.01
    )
    b = torch.randint(-3, 4, case.b_shape or (32, 32), generator=generator)
    if case.b_shape is None:
        b.zero_()[::16] = 1
    expected = case.expected(a.float(), b.float())
    out = torch.full([-(-size // 32) * 32 for size in expected.shape], 99)
    tensors = [on_core(core, a, case.a_layout), on_core(core, b), on_core(core, out, case.out_layout)]
    buffers = buffers_on(tensors)

    def run(rows: int) -> None:
        reader = kernel("offer_shards.cpp", ttnn.ReaderConfigDescriptor(), [a.numel() // 1024, b.numel() // 1024], {})
        config = ttnn.ComputeConfigDescriptor(math_fidelity=ttnn.MathFidelity.HiFi4)
        compute = kernel(source, config, [rows], {"CASE": case.function})
        ttnn.generic_op(tensors, ttnn.ProgramDescriptor(kernels=[reader, compute], semaphores=[], cbs=buffers))

    cycles, code = per_row(core, run)
    result = ttnn.to_torch(tensors[2]).float()[: expected.shape[0], : expected.shape[1]]
    torch.testing.assert_close(result, expected, rtol=0, atol=0, msg=lambda text: f"{case.title} in {source}: {text}")
    return cycles, of_compute(code)


def compare(core: Core, case: Case) -> Iterator[Row]:
    return twin_rows(case.title, measure(core, case, "helpers.cpp"), measure(core, case, "helpers_raw.cpp"))
