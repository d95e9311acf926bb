"""Prints the errors of the row ops and the pools beside TT-NN's, as a Markdown table. It needs exact bits:

sluice run --arch blackhole bench/device/errors.py
"""

from typing import Any

import sluice.golden
import torch
import ttnn
from contests import largest_error
from one_core import SMALL_L1
from peers import CASES, Case, Op

MEANS = {torch.bfloat16: (2, 64), torch.float32: (2, 1000)}


def error_of(device: Any, case: Case, op: Op, dtype: torch.dtype, mean: float) -> str:
    """The largest difference from PyTorch, as a share of one plus PyTorch's result, or for softmax of that alone."""
    x, vectors = case.inputs(dtype, 256, mean)
    expected = case.function(sluice.golden)(x, **vectors)
    try:
        error = largest_error(case.call(device, op, x, vectors)(), expected, offset=int(case.op != "softmax"))
    except RuntimeError:
        if op is not case.peer:
            raise
        return "refused"
    return f"{error:.2g}"


def main() -> None:
    device = ttnn.open_device(device_id=0, l1_small_size=SMALL_L1)
    print("| op | dtype | mean up to | exact | fast | TT-NN |\n|---|---|---|---|---|---|")
    for case in CASES:
        for dtype, means in MEANS.items():
            for mean in means[: 1 if case.is_pool else 2]:
                ops = (case.function(precision="exact"), case.function(precision="fast"), case.peer)
                errors = [error_of(device, case, op, dtype, mean) for op in ops]
                print(
                    f"| `{case.op}` | {str(dtype).removeprefix('torch.')} | {mean} | {' | '.join(errors)} |", flush=True
                )
    ttnn.close_device(device)


if __name__ == "__main__":
    main()
