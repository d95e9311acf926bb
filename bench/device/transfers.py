"""Each helper for data movement against its twin in raw calls, between DRAM and a buffer that holds all the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
import ttnn
from helpers import HEIGHT, MANY, WIDTH, Measured, buffers_on, kernel, on_core, per_row, twin_rows
from one_core import Core
from table import Row


@dataclass(frozen=True)
class Case:
    title: str
    function: str  # in kernels/transfers.cpp and kernels/transfers_raw.cpp
    layout: Any
    writes: bool = False


SCALER = Case("write_scaler", "scaler_in", ttnn.TILE_LAYOUT)
CASES = (
    Case("read_sticks", "sticks_in", ttnn.ROW_MAJOR_LAYOUT),
    Case("write_sticks", "sticks_out", ttnn.ROW_MAJOR_LAYOUT, writes=True),
    Case("read_pages", "pages_in", ttnn.TILE_LAYOUT),
    Case("write_pages", "pages_out", ttnn.TILE_LAYOUT, writes=True),
    SCALER,
)


def measure(core: Core, case: Case, source: str) -> Measured:
    """The cycles for each tile row, and the code. Raises if the result is wrong."""
    expected = torch.randn(HEIGHT, WIDTH, generator=torch.Generator().manual_seed(0)).bfloat16()
    stale = torch.full_like(expected, 99)
    dram = ttnn.from_torch(stale if case.writes else expected, layout=case.layout, device=core.device)
    local = on_core(core, expected if case.writes else stale, case.layout)
    if case is SCALER:
        expected = stale.clone()
        expected[:32, : 32 * MANY] = (torch.arange(32) % 16 == 0).view(32, 1)

    def run(rows: int) -> None:
        config = ttnn.WriterConfigDescriptor() if case.writes else ttnn.ReaderConfigDescriptor()
        kernels = [kernel(source, config, [rows, dram.buffer_address()], {"CASE": case.function})]
        if case.writes:
            kernels.append(kernel("offer_shards.cpp", ttnn.ReaderConfigDescriptor(), [local.volume() // 1024, 0], {}))
        ttnn.generic_op([dram, local], ttnn.ProgramDescriptor(kernels=kernels, semaphores=[], cbs=buffers_on([local])))

    cycles, code = per_row(core, run)
    result = ttnn.to_torch(dram if case.writes else local)
    torch.testing.assert_close(result, expected, rtol=0, atol=0, msg=lambda text: f"{case.title} in {source}: {text}")
    processor = "brisc" if case.writes else "ncrisc"
    return cycles, {processor: code[processor]}


def compare(core: Core, case: Case) -> Iterator[Row]:
    return twin_rows(case.title, measure(core, case, "transfers.cpp"), measure(core, case, "transfers_raw.cpp"))
