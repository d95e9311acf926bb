"""The measurements that targets are made of."""

import importlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tools"))
import stack  # noqa: E402

ROUNDS = 3  # The two sides take turns, and each keeps its best round, since noise only ever adds time.
CPUS = sorted(os.sched_getaffinity(0))[:2]

Peer = Callable[[torch.Tensor], object]


class Absent(Exception):
    """This machine or this build lacks what the measurement needs."""


@dataclass(frozen=True)
class Case:
    """One call of an op, in the words of its example program."""

    op: str
    shape: tuple[int, ...]
    options: str = ""

    def arguments(self) -> list[str]:
        return ["--shape", ",".join(map(str, self.shape)), *shlex.split(self.options)]

    def __str__(self) -> str:
        return f"{self.op} {'x'.join(map(str, self.shape))}"


def output_of(*command: str | Path, env: dict[str, str] | None = None) -> str:
    environment = os.environ | (env or {})
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=1800, env=environment).stdout


def on_ttsim(arch: str) -> tuple[str, ...]:
    """The words before a command that send its ttnn to ttsim."""
    if not stack.Setup("ttsim", arch).folder().exists():
        raise Absent("ttsim is not set up")
    return (sys.executable, stack.__file__, "run", "ttsim", "--arch", arch)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def mean_milliseconds(work: Callable[[], object]) -> float:
    """As Google Benchmark does it: the mean of 0.3 s of calls, after one that is not timed."""
    work()
    times = [seconds_of(work)]
    while sum(times) < 0.3:
        times.append(seconds_of(work))
    return 1000 * sum(times) / len(times)


@dataclass(frozen=True)
class Build:
    """A CMake build directory with the example programs and bench_emulator."""

    path: Path

    def program(self, case: Case) -> Path:
        program = self.path / "examples" / case.op
        if not program.exists():
            raise Absent(f"there is no {case.op}")
        return program

    def function(self, case: Case) -> Peer:
        """The op in this build's Python package."""
        if not any(self.path.glob("python/sluice/_ops*.so")):
            raise Absent("the Python package is not built")
        sys.path.insert(0, str(self.path / "python"))
        function: Peer = getattr(importlib.import_module("sluice"), case.op)
        return function

    def emulate(self, case: Case, threads: int = len(CPUS)) -> dict[str, float]:
        """The counters of bench_emulator, and its `real_time` in milliseconds."""
        self.program(case)
        if threads > len(CPUS):
            raise Absent(f"this needs {threads} CPUs")
        pinned = ("taskset", "--cpu-list", ",".join(map(str, CPUS[:threads])), self.path / "bench/bench_emulator")
        report = output_of(*pinned, case.op, *case.arguments(), "--benchmark_format=json")
        counters: dict[str, float] = json.loads(report)["benchmarks"][0]
        return counters

    def side_by_side(
        self, first: Callable[[], float], second: Callable[[], float], rounds: int = ROUNDS
    ) -> tuple[float, float]:
        firsts, seconds = zip(*((first(), second()) for _ in range(rounds)), strict=True)
        return min(firsts), min(seconds)

    def ttsim_milliseconds(self, case: Case) -> float:
        if not (stack.SIMULATORS / "ttsim-0.59").exists():
            raise Absent("ttsim is not set up")
        command: list[str | Path] = [self.program(case), *case.arguments(), "--device", "metalium", "--repeat", "1"]
        simulator = {"SLUICE_SIMULATOR": str(stack.SIMULATORS / "ttsim-0.59"), "SLUICE_METALIUM_TIMEOUT": "600"}
        report = output_of(*command, env=simulator)
        return float(re.findall(r"median: (\S+) ms", report)[0])

    def start_seconds(self, case: Case) -> tuple[float, float]:
        """The example program from start to end, with an empty kernel cache and then with a filled one."""
        with tempfile.TemporaryDirectory() as cache:
            command: list[str | Path] = [self.program(case), *case.arguments()]
            times = [seconds_of(lambda: output_of(*command, env={"SLUICE_CACHE_DIR": cache})) for _ in range(6)]
        return times[0], min(times[1:])


def clean_build_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        fresh = {"SLUICE_BUILD": folder, "SLUICE_JOBS": str(len(CPUS)), "CCACHE_DISABLE": "1"}
        return seconds_of(lambda: output_of(ROOT / "dev", "build", env=fresh))
