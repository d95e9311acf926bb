"""The process that runs the doctor's cases: `python -m sluice._doctor.examine DESCRIPTOR STACK OP...`.

It writes a line to the descriptor for the chip, and then one for each op: "ok", or what is wrong.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch

import sluice

from .cases import CASES, Noise

Put = Callable[[torch.Tensor], Any]
Get = Callable[[Any], torch.Tensor]


@contextlib.contextmanager
def opened(stack: Any) -> Iterator[tuple[str, Put, Get]]:
    """Gives the chip's name, and the functions that take a tensor to the device and back."""
    if stack != "ttnn":
        ours = sluice.Device(stack)
        yield ours.arch, lambda values: sluice.Tensor(values, ours), lambda tensor: torch.from_numpy(tensor.numpy())
        return
    import ttnn

    from .._ttnn.tensors import describe_chip

    device = ttnn.open_device(device_id=0)
    try:
        yield describe_chip(device)[0], lambda values: ttnn.to_device(ttnn.from_torch(values), device), ttnn.to_torch
    finally:
        ttnn.close_device(device)


def verdict(op: str, put: Put, get: Get) -> str:
    torch.manual_seed(0)
    shape, (absolute, relative), listed = CASES[op]
    # The offsets keep an op that returns its input, or zeros, from passing.
    given = (torch.randn(shape) + torch.rand(*shape[:-1], 1) * 4 - 2).bfloat16()
    arguments = {
        name: (torch.randn(value.shape) / 2).bfloat16() if isinstance(value, Noise) else value
        for name, value in listed.items()
    }
    if "memory_config" in arguments:
        arguments["memory_config"] = sluice.MemoryConfig(buffer_type=arguments["memory_config"])
    expected = getattr(sluice.golden, op)(given, **arguments)
    try:
        actual = get(getattr(sluice, op)(put(given), cores=2, **arguments)).float()
    except RuntimeError as error:
        lines = str(error).splitlines()
        return "FAILED: " + next((line for line in lines if "error:" in line), lines[0])[:300]
    wrong = int((~torch.isclose(actual, expected, relative, absolute)).sum())
    return f"WRONG in {wrong} of {expected.numel()} elements" if wrong else "ok"


def main(descriptor: str, stack: str, *ops: str) -> None:
    with os.fdopen(int(descriptor), "w", buffering=1, encoding="utf-8") as report, opened(stack) as (arch, put, get):
        print(arch, file=report)
        for op in ops:
            print(verdict(op, put, get), file=report)


if __name__ == "__main__":
    main(*sys.argv[1:])
