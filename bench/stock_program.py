"""A TT-NN program that times one piece of work and prints the seconds. stock.py runs it on both simulators."""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import ttnn

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples/smollm2"))

ROUNDS = 3  # of warm work, of which the best counts


def random_tiles(device: Any, *shape: int) -> Any:
    return ttnn.to_device(ttnn.from_torch(torch.randn(shape).bfloat16(), layout=ttnn.TILE_LAYOUT), device)


def matmul(device: Any) -> Callable[[], Any]:
    a, b = random_tiles(device, 1024, 1024), random_tiles(device, 1024, 1024)
    return lambda: ttnn.matmul(a, b)


def layer(device: Any) -> Callable[[], Any]:
    import smollm2
    from transformers import AutoModelForCausalLM

    smollm2.PRECISE.fp32_dest_acc_en = False  # ttsim's Wormhole stops where float32 sums are unpacked to DEST
    model = AutoModelForCausalLM.from_pretrained(smollm2.MODEL)
    first = smollm2.Layer(model.model.layers[0], device)
    x, rotations = (
        random_tiles(device, 1, 1, smollm2.PADDED, model.config.hidden_size),
        smollm2.rotations(model, device),
    )
    return lambda: first(x, *rotations)


def seconds(work: Callable[[], Any], device: Any) -> float:
    start = time.perf_counter()
    work()
    ttnn.synchronize_device(device)
    return time.perf_counter() - start


def main() -> None:
    start = time.perf_counter()
    device = ttnn.open_device(device_id=0)
    if sys.argv[1] == "first":
        # Each side compiles a shared header once, and one does so while the device opens. So that counts too.
        ttnn.to_torch(ttnn.softmax(random_tiles(device, 64, 128), -1))
        taken = time.perf_counter() - start
    else:
        work = {"matmul": matmul, "layer": layer}[sys.argv[1]](device)
        seconds(work, device)
        taken = min(seconds(work, device) for _ in range(ROUNDS))
    ttnn.close_device(device)
    print(f"seconds: {taken}, bytes: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024}")


if __name__ == "__main__":
    main()
