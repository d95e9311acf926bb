"""What the proof and the patterns add to a kernel's compilation, in CPU seconds, with no compiler limit raised."""

import importlib
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from measure import ROOT, Absent, Build, Case, seconds_of

sys.path.append(str(ROOT / "tools"))
import compile_kernel

ROUNDS = 7  # A difference of two times is noisier than either.
LIMIT = 0.3
EXPRESSIONS_LIMIT = 0.5  # for kernels whose counts are expressions
LAUNCH_LIMIT = 0.05
FREE_L1 = 1_300_000
ALL_CORES = ("blackhole", tuple(range(1, 14)), tuple(range(2, 12)), FREE_L1, True, 8)
ONE_CORE = ("wormhole", (1,), (1,), FREE_L1, True, 12)


def programs_of(op: Any, values: list[Any], cores: int, chip: tuple[Any, ...]) -> list[dict[str, Any]]:
    """Plans a call afresh."""
    core = importlib.import_module("sluice._core")
    programs: list[dict[str, Any]] = core.CallCache().plan(core.Call(op, values, None, cores), chip, FREE_L1)[
        "programs"
    ]
    return programs


@dataclass(frozen=True)
class Call:
    """An op on 32 rows of bfloat16. Among its further `fields`, `...` stands for a vector of the same width."""

    op: str
    tiles: int
    fields: tuple[Any, ...] = ()
    module: str = "sluice"

    def program(self, build: Build) -> dict[str, Any]:
        build.function(Case("softmax", ()))  # this finds the package
        sluice = importlib.import_module("sluice")
        memory = sluice._memory.plain_memory(sluice.MemoryConfig())
        rows, vector = (
            (shape, "bfloat16", "row_major", memory) for shape in ((32, 32 * self.tiles), (32 * self.tiles,))
        )
        values = [rows, *(vector if field is ... else field for field in self.fields)]
        op = getattr(importlib.import_module(self.module), self.op)._op
        return programs_of(op, values, 1, ONE_CORE)[0]


def cpu_seconds(compiler: str, program: dict[str, Any], processor: str, proved: bool = True) -> float:
    """It makes no code, since the proof and the patterns' templates end before that."""
    if compiler in compile_kernel.HOSTS and not shutil.which(compiler):
        raise Absent(f"there is no {compiler}")
    kernel = program["kernels"][0]
    unproved = r'struct SluiceKernels : \1 { SLUICE_UNPROVED("to see what the proof costs"); };'
    options = [f"--compile-args={','.join(map(str, kernel['compile_args']))}", "--fp32-dest"]
    options += [f"--format={buffer['index']}={buffer['dtype']}" for buffer in program["buffers"]]
    options += [f"-I{folder}" for folder in kernel["include_dirs"]]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "kernel.cpp"
        source.write_text(
            kernel["source"] if proved else re.sub("using SluiceKernels = (.*);", unproved, kernel["source"])
        )
        command = [sys.executable, compile_kernel.__file__, compiler, processor, str(source), *options]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode == compile_kernel.SKIPPED:
        raise Absent(result.stdout.strip().removeprefix("skipped: "))
    result.check_returncode()
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def added_by_proof(compiler: str, program: dict[str, Any], limit: float, build: Build) -> tuple[float, str]:
    """The proof is the same in all three kernels, so this only checks the reader."""
    seconds = partial(cpu_seconds, compiler, program, "reader")
    proved, unproved = build.side_by_side(seconds, partial(seconds, proved=False), ROUNDS)
    return (proved - unproved) / limit, f"{proved - unproved:.3f} s: {proved:.3f} s, {unproved:.3f} s without"


def proof(compiler: str, call: Call, build: Build) -> tuple[float, str]:
    return added_by_proof(compiler, call.program(build), LIMIT, build)


def pattern(compiler: str, processor: str, build: Build) -> tuple[float, str]:
    """The same op on `RowWise` and as examples/ladder writes it in helpers."""
    on_pattern = Call("evaluate", 8, ("x x max -", None, None, True, False, "fast"), "sluice_test_ops").program(build)
    in_helpers = Call("subtract_max", 8, (), "sluice_test_ops").program(build)
    ours, by_hand = build.side_by_side(
        partial(cpu_seconds, compiler, on_pattern, processor), partial(cpu_seconds, compiler, in_helpers, processor)
    )
    return (ours - by_hand) / LIMIT, f"{ours - by_hand:.3f} s: {ours:.3f} s, {by_hand:.3f} s in helpers"


def protocol(compiler: str, name: str, build: Build) -> tuple[float, str]:
    """One of the protocols of real kernels in the checker's tests."""
    includes = "".join(f'#include "{header}.hpp"\n' for header in ("attention", "branches", "counts", "grid"))
    source = (
        f"{includes}#include <sluice/check/entry.hpp>\nusing SluiceKernels = protocols::{name};\n"
        "inline constexpr protocols::Params params;\nSLUICE_KERNEL(SluiceKernels, params)\n"
    )
    kernel = {"source": source, "compile_args": [0], "include_dirs": [ROOT / "tests/check/protocols"]}
    return added_by_proof(compiler, {"kernels": [kernel], "buffers": []}, EXPRESSIONS_LIMIT, build)


def launch(tiles: int, build: Build) -> tuple[float, str]:
    """The whole plan of the ladder's matmul on 130 cores, without optimisation, once its trace is in the cache."""
    build.function(Case("softmax", ()))
    sluice = importlib.import_module("sluice")
    op = sluice.load(ROOT / "examples/ladder/6_grid_matmul/op.hpp")._op
    memory = sluice._memory.plain_memory(sluice.MemoryConfig())
    values = [(shape, "bfloat16", "tile", memory) for shape in ((320, 32 * tiles), (32 * tiles, 416))]
    first, *later = (seconds_of(lambda: programs_of(op, values, 0, ALL_CORES)) for _ in range(6))
    return min(later) / LAUNCH_LIMIT, f"{1000 * min(later):.0f} ms, and {first:.2f} s the first time"


COMPILERS = (*compile_kernel.HOSTS, *compile_kernel.GENERATIONS)
OPS = {"centralize_w": ("fast",), "layer_norm": (None, ..., ..., 1e-5, "exact")}

# The name, the bound and the measure of each Target.
PROOF_TARGETS = [
    *(
        (f"proof of {op}, {tiles} tiles, {compiler} / {LIMIT} s", 1, partial(proof, compiler, Call(op, tiles, fields)))
        for compiler in COMPILERS
        for op, fields in OPS.items()
        for tiles in (1, 4096)
    ),
    *(
        (f"proof of {name}, {compiler} / {EXPRESSIONS_LIMIT} s", 1, partial(protocol, compiler, name))
        for compiler in COMPILERS
        for name in ("FlashAttention", "MatmulByBranches", "PingPong", "MulticastMatmul")
    ),
    *(
        (f"proof of a launch of {tiles} rounds on 130 cores / {LAUNCH_LIMIT} s", 1, partial(launch, tiles))
        for tiles in (2, 128, 100_000)
    ),
    *(
        (f"pattern in the {processor} kernel, {compiler} / {LIMIT} s", 1, partial(pattern, compiler, processor))
        for compiler in COMPILERS
        for processor in ("reader", "math")
    ),
]
