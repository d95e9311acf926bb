"""Current tt-metal on one simulated Blackhole core, or a row of them, with the cycles and the code of what runs."""

import importlib
import json
import os
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "tools"))
import stack as stack  # noqa: E402 - the other modules take it from here

COMPUTE = ("trisc0", "trisc1", "trisc2")
SMALL_L1 = 16384  # bytes, for the tables of TT-NN's pools


def code_bytes(elf: Path) -> int:
    with elf.open("rb") as file:
        return sum(part["p_filesz"] for part in ELFFile(file).iter_segments("PT_LOAD") if part["p_flags"] & 1)


def kernel_binaries(cache: Path) -> set[Path]:
    return set(cache.glob("**/kernels/*/*/*/*risc*.elf")) - set(cache.glob("**/*.xip.elf"))


def code_by_processor(binaries: set[Path]) -> dict[str, int]:
    return {elf.parent.name: code_bytes(elf) for elf in binaries}


def of_compute(code: dict[str, int]) -> dict[str, int]:
    return {processor: code[processor] for processor in COMPUTE}


@dataclass(frozen=True)
class Cost:
    cycles: int  # of all launches
    code: dict[str, int]  # for each processor, the bytes of the kernel that was compiled, if one was
    result: Any
    busy: Counter[str]  # the cycles for which each of the unpacker, the math unit, the packer and the NoC worked


@dataclass(frozen=True)
class Rate:
    """What each further unit of work costs."""

    cycles: float
    floor: float  # the cycles for which the busiest unit works
    busiest: str

    @staticmethod
    def between(few: Cost, many: Cost, units: int) -> "Rate":
        busiest, busy = max((many.busy - few.busy).items(), key=lambda entry: entry[1], default=("no unit", 0))
        return Rate((many.cycles - few.cycles) / units, busy / units, busiest)


@dataclass(frozen=True)
class Core:
    device: Any
    folder: Path

    def measure(self, action: Callable[[], Any]) -> Cost:
        log = self.folder / "cycles"
        log.write_text("")
        before = kernel_binaries(self.folder)
        result = action()
        importlib.import_module("ttnn").synchronize_device(self.device)
        code = code_by_processor(kernel_binaries(self.folder) - before)
        launches = [json.loads(line) for line in log.read_text().splitlines()]
        busy = sum((Counter[str](launch["busy"]) for launch in launches), Counter[str]())
        return Cost(sum(launch["cycles"] for launch in launches), code, result, busy)


@contextmanager
def open_core(keep: Path | None = None, cores: int = 1) -> Iterator[Core]:
    """Call it before ttnn is imported. The compiled kernels stay in `keep`, which must be empty."""
    with tempfile.TemporaryDirectory() as name:
        folder = keep or Path(name)
        simulator = folder / "simulator"
        command = shlex.join(map(str, (stack.PYTHON, HERE / "timed_wolfpine.py", folder / "cycles")))
        stack.write(simulator / "run.sh", f"#!/bin/sh\nexec {command}\n".encode(), 0o755)
        stack.link(simulator / "soc_descriptor.yaml", stack.SIMULATORS / "wolfpine-current/soc_descriptor.yaml")
        os.environ.update(
            TT_METAL_SIMULATOR=str(simulator),
            TT_METAL_SLOW_DISPATCH_MODE="1",
            TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE=f"{cores - 1},0",  # so TT-NN's ops take no more either
            TT_METAL_CACHE=f"{folder}/",
            TT_METAL_LOGS_PATH=str(folder),
            TT_LOGGER_LEVEL="error",
            LOGURU_LEVEL="ERROR",
            TT_METAL_DISABLE_SFPLOADMACRO="1",  # Wolfpine does not model it
            TT_SIM_COST_MODEL="1",
            # Wolfpine can let a polling core sleep through another core's signal. Staying awake changes no cycle.
            TT_SIM_FIRMWARE_IDLE="1" if cores == 1 else "0",
        )
        ttnn = importlib.import_module("ttnn")
        device = ttnn.open_device(device_id=0, l1_small_size=SMALL_L1)
        try:
            yield Core(device, folder)
        finally:
            ttnn.close_device(device)
