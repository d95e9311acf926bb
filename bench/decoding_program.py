"""The TT-NN program that decoding.py starts. It prints one figure, and a line about it."""

import importlib
import itertools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import torch
import ttnn

sluice: Any = importlib.import_module("sluice")  # the stub of its ops is made by the build


def tiles(device: Any, *shape: int) -> Any:
    return ttnn.to_device(ttnn.from_torch(torch.randn(shape).bfloat16(), layout=ttnn.TILE_LAYOUT), device)


def seconds_of(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def widths(device: Any) -> tuple[float, str]:
    """Each of TT-NN's cached programs is at most one compilation."""
    seconds = []
    for width in range(1, 1025):
        x = tiles(device, 1, 8, 1, width)
        seconds.append(seconds_of(sluice.softmax, x))
        torch.testing.assert_close(
            sluice.golden.to_layout(sluice.softmax(x), "tile"), sluice.golden.softmax(x), rtol=5e-2, atol=1e-6
        )
    figures = f"{sum(seconds):.0f} s in all; the median new width takes {statistics.median(seconds) * 1000:.1f} ms"
    return device.num_program_cache_entries(), figures


def cached_call(device: Any) -> tuple[float, str]:
    """All but `generic_op` counts as Sluice's, TT-NN's allocation of the result too. Eight tensors lie in L1."""
    grid = device.compute_with_storage_grid_size()
    inputs = itertools.cycle([tiles(device, 32 * grid.x * grid.y, 64) for _ in range(7)])
    weight = tiles(device, 64)
    in_l1 = [
        ttnn.allocate_tensor_on_device(weight.shape, weight.dtype, weight.layout, device, ttnn.L1_MEMORY_CONFIG)
        for _ in range(8)
    ]

    def call() -> None:
        sluice.layer_norm(next(inputs), weight=weight, bias=weight, eps=time.perf_counter() % 1)

    call()
    ttnn.generic_op = lambda *_: None
    best = min(statistics.mean(seconds_of(call) for _ in range(500)) for _ in range(5))
    return (
        best * 1e6,
        f"layer_norm with a weight, a bias and a new eps, on {grid.x * grid.y} cores, {len(in_l1)} tensors in L1",
    )


if __name__ == "__main__":
    opened = ttnn.open_device(device_id=0)
    print("figure: {} {}".format(*{"widths": widths, "cached_call": cached_call}[sys.argv[1]](opened)))
    ttnn.close_device(opened)
