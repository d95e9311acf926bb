"""The emulator's targets for speed, memory, traffic and waiting. To add one, add a line to TARGETS."""

import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from decoding import DECODING_TARGETS
from measure import Build, Case, Peer, clean_build_seconds, mean_milliseconds
from proof import PROOF_TARGETS

from stock import STOCK_TARGETS


@dataclass(frozen=True)
class Target:
    name: str
    bound: float
    measure: Callable[[Build], tuple[float, str]]  # the ratio, and the figures behind it
    at_least: bool = False


def against_pytorch(case: Case, bound: float, peer: Peer) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        counters = build.emulate(case)
        x = torch.randn(case.shape).bfloat16()
        ours, theirs = build.side_by_side(
            lambda: build.emulate(case)["real_time"], lambda: mean_milliseconds(lambda: peer(x))
        )
        source, copy = torch.ones(2, int(counters["input_bytes"] + counters["output_bytes"]) // 2, dtype=torch.uint8)
        floor = mean_milliseconds(lambda: copy.copy_(source))
        return ours / theirs, f"{ours:.1f} ms, PyTorch {theirs:.1f} ms, a copy of as many bytes {floor:.1f} ms"

    return Target(f"{case}{', fast' if FAST in case.options else ''}: time / PyTorch", bound, measure)


def peak_memory(case: Case) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        counters = build.emulate(case)
        allowed = 3 * (counters["input_bytes"] + counters["output_bytes"]) + 200e6
        return counters["peak_bytes"] / allowed, f"{counters['peak_bytes'] / 1e6:.0f} MB of {allowed / 1e6:.0f} MB"

    return Target(f"{case}: peak memory / (3 x tensors + 200 MB)", 1, measure)


def traffic(case: Case, name: str, bound: float, moved: tuple[str, ...], held: tuple[str, ...]) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        counters = build.emulate(case)
        top, bottom = (sum(counters[key] for key in keys) for keys in (moved, held))
        return top / bottom, f"{top:.0f} B for {bottom:.0f} B"

    return Target(f"{case}: {name}", bound, measure)


def dram_reads(case: Case, bound: float) -> Target:
    return traffic(case, "DRAM reads / input", bound, ("dram_read",), ("input_bytes",))


def dram_traffic(case: Case, bound: float, name: str = "DRAM traffic / tensors") -> Target:
    return traffic(case, name, bound, ("dram_read", "dram_written"), ("input_bytes", "output_bytes"))


def square_matmul_reads(side: int) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        with tempfile.NamedTemporaryFile(suffix=".npy") as other:
            np.save(other.name, np.ones((side, side), np.float16))
            counters = build.emulate(Case("matmul", (side, side), f"--other {shlex.quote(other.name)}"))
        read, held = counters["dram_read"], 2 * counters["input_bytes"]
        return read / held, f"{read:.0f} B for {held:.0f} B, on {counters['busy_cores']:.0f} cores"

    return Target(f"matmul of {side} cubed: DRAM reads / operands", 1, measure)


def busy_cores(case: Case, cores: int) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        busy = build.emulate(case)["busy_cores"]
        return busy / cores, f"{busy:.0f} cores"

    return Target(f"{case}: busy cores / {cores}", 1, measure, at_least=True)


def scaling(case: Case, axis: int) -> Target:
    shape = list(case.shape)
    shape[axis] *= 10
    larger = Case(case.op, tuple(shape), case.options)

    def measure(build: Build) -> tuple[float, str]:
        long, short = build.side_by_side(
            lambda: build.emulate(larger)["real_time"], lambda: build.emulate(case)["real_time"]
        )
        return long / short, f"{long:.1f} ms, {short:.1f} ms"

    return Target(f"{larger}: time / a tenth of the {'width' if axis == -1 else 'rows'}", 12, measure)


def two_threads(case: Case) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        two, one = build.side_by_side(
            lambda: build.emulate(case, 2)["real_time"], lambda: build.emulate(case, 1)["real_time"]
        )
        return one / two, f"{two:.1f} ms, {one:.1f} ms"

    return Target(f"{case}: speed on two threads / one", 1.7, measure, at_least=True)


def race_check(case: Case) -> list[Target]:
    checked = Case(case.op, case.shape, f"{case.options} --races")

    def cost(counter: str, unit: str, scale: float) -> Callable[[Build], tuple[float, str]]:
        def measure(build: Build) -> tuple[float, str]:
            ours, plain = build.side_by_side(
                lambda: build.emulate(checked)[counter], lambda: build.emulate(case)[counter]
            )
            return ours / plain, f"{ours / scale:.1f} {unit}, plain {plain / scale:.1f} {unit}"

        return measure

    return [
        Target(f"{case}: time with --races / plain", 5, cost("real_time", "ms", 1)),
        Target(f"{case}: peak memory with --races / plain", 2, cost("peak_bytes", "MB", 1e6)),
    ]


def against_ttsim(case: Case) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        theirs = build.ttsim_milliseconds(case)
        ours = build.emulate(case)["real_time"]
        return theirs / ours, f"{ours:.1f} ms, ttsim {theirs:.0f} ms"

    return Target(f"{case}: speed / ttsim", 100, measure, at_least=True)


def python_overhead(case: Case) -> Target:
    """Python's time includes copying the array to the device and back, and that of C++ does not."""

    def measure(build: Build) -> tuple[float, str]:
        op, x = build.function(case), torch.randn(case.shape).bfloat16()
        python, cpp = build.side_by_side(
            lambda: 1000 * mean_milliseconds(lambda: op(x)), lambda: 1000 * build.emulate(case)["real_time"]
        )
        return (python - cpp) / 100, f"{python:.0f} us from Python, {cpp:.0f} us from C++"

    return Target(f"{case}: time that Python adds / 100 us", 1, measure)


def waiting(name: str, limit: float, seconds: Callable[[Build], float]) -> Target:
    def measure(build: Build) -> tuple[float, str]:
        taken = seconds(build)
        return taken / limit, f"{taken:.3f} s"

    return Target(f"{name} / {limit:g} s", 1, measure)


def starts(case: Case) -> list[Target]:
    return [
        waiting(f"{case}: first run", 2, lambda build: build.start_seconds(case)[0]),
        waiting(f"{case}: cached run", 0.05, lambda build: build.start_seconds(case)[1]),
    ]


def channels_first(x: torch.Tensor) -> torch.Tensor:
    """A view, so that PyTorch runs its channel-last kernels on the same bytes."""
    return x.movedim(-1, 1)


def centralize(x: torch.Tensor) -> torch.Tensor:
    return x - x.mean(-1, keepdim=True)


FAST = "--precision fast"
ROWS = (32768, 256)
ROW_OPS = ("centralize_w", "row_variance", "layer_norm", "rms_norm", "softmax")
CENTRALIZE = Case("centralize_w", ROWS)
UPSAMPLE = Case("upsample3d", (1, 16, 64, 64, 64), "--scale-factor 2")
UPSAMPLE_SHARDED = Case("upsample3d", (1, 8, 16, 16, 64), "--scale-factor 2 --memory height")
MAX_POOL = Case("max_pool2d", (8, 112, 112, 64), "--kernel-size 3 --stride 2")
AVG_POOL = Case("avg_pool2d", (8, 112, 112, 64), "--kernel-size 3 --stride 2")
GLOBAL_POOL = Case("global_avg_pool2d", (1, 224, 224, 512))
RACE_CASES = (CENTRALIZE, Case("layer_norm", ROWS, "--layout tile"), Case("softmax", (32768, 250)), UPSAMPLE, MAX_POOL)

# No slower than PyTorch, or twice its time where it has one fused kernel; four times for pooling.
TARGETS = [
    against_pytorch(CENTRALIZE, 1, centralize),
    peak_memory(CENTRALIZE),
    against_pytorch(Case("row_variance", ROWS), 2, lambda x: x.var(-1, correction=0, keepdim=True)),
    *(against_pytorch(Case("layer_norm", ROWS, how), 2, lambda x: F.layer_norm(x, x.shape[-1:])) for how in ("", FAST)),
    *(against_pytorch(Case("softmax", ROWS, how), 2, lambda x: x.softmax(-1)) for how in ("", FAST)),
    against_pytorch(UPSAMPLE, 2, lambda x: F.interpolate(channels_first(x), scale_factor=2)),
    against_pytorch(MAX_POOL, 4, lambda x: F.max_pool2d(channels_first(x), 3, 2)),
    against_pytorch(AVG_POOL, 4, lambda x: F.avg_pool2d(channels_first(x), 3, 2)),
    against_pytorch(GLOBAL_POOL, 4, lambda x: F.adaptive_avg_pool2d(channels_first(x), 1)),
    two_threads(CENTRALIZE),
    against_ttsim(CENTRALIZE),
    *(scaling(Case(op, (2048, 1024)), axis) for op in ROW_OPS for axis in (0, -1)),
    *(dram_traffic(Case(op, (2048, 1024)), 1) for op in ROW_OPS),
    dram_reads(UPSAMPLE, 1),
    dram_traffic(UPSAMPLE_SHARDED, 0, "DRAM traffic / tensors, sharded"),
    *(dram_reads(case, 1.6) for case in (GLOBAL_POOL, MAX_POOL)),
    *(busy_cores(case, 32) for case in (GLOBAL_POOL, MAX_POOL)),
    square_matmul_reads(2048),
    busy_cores(Case("rms_norm", (32, 4096), "--layout tile"), 16),
    *(target for case in RACE_CASES for target in race_check(case)),
    python_overhead(Case("centralize_w", (32, 64))),
    *starts(Case("centralize_w", (64, 128))),
    *starts(Case("layer_norm", (64, 128))),
    *starts(Case("max_pool2d", (1, 16, 16, 32), "--kernel-size 3")),
    waiting("clean build of the examples", 240, lambda _: clean_build_seconds()),
    *(Target(*row) for row in STOCK_TARGETS + DECODING_TARGETS),
    *(Target(*row) for row in PROOF_TARGETS),
]
