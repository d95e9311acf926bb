"""What exact precision costs beside fast, in the row ops and the pools."""

from collections.abc import Iterator

import torch
from one_core import Core
from peers import CASES as CASES
from peers import Case, Op
from table import Row

FEW, MANY = 128, 256  # rows, and so whole passes


def cycles_of(core: Core, case: Case, op: Op, dtype: torch.dtype) -> float:
    """What 32 more rows add. errors.py checks the results, on a simulator that gets their bits right."""
    few, many = (core.measure(case.call(core.device, op, *case.inputs(dtype, n, 2))).cycles for n in (FEW, MANY))
    return (many - few) * 32 / (MANY - FEW)


def compare(core: Core, case: Case) -> Iterator[Row]:
    for dtype in (torch.bfloat16, torch.float32):
        exact, fast = (cycles_of(core, case, case.function(precision=each), dtype) for each in ("exact", "fast"))
        name = f"{case.op}, {str(dtype).removeprefix('torch.')}: cycles, exact / fast"
        yield Row(name, exact / fast, 1.05, f"{exact:.0f} and {fast:.0f} cycles for 8 tiles")
