"""What the proof adds to a kernel's compilation, in CPU seconds, with no limit of the compiler raised."""

import resource
import shutil
import subprocess
import sys
from functools import partial

from measure import ROOT, Absent, Build

sys.path.append(str(ROOT / "tools"))
import compile_kernel

LIMIT = 0.3
OPS = {
    "centralize_w": ["OP=CentralizeKernels"],
    "affine layer_norm": ["OP=LayerNormKernels", "AFFINE"],
}


def cpu_seconds(compiler: str, defines: list[str]) -> float:
    """The proof ends before any code is made, and is the same in all three kernels, so this only checks the reader."""
    if compiler in compile_kernel.HOSTS and not shutil.which(compiler):
        raise Absent(f"there is no {compiler}")
    source = ROOT / "bench/proof_kernel.cpp"
    command = [sys.executable, compile_kernel.__file__, compiler, "reader", str(source), *(f"-D{d}" for d in defines)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode == compile_kernel.SKIPPED:
        raise Absent(result.stdout.strip().removeprefix("skipped: "))
    result.check_returncode()
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(compiler: str, defines: list[str], build: Build) -> tuple[float, str]:
    proved, unproved = build.side_by_side(
        lambda: cpu_seconds(compiler, defines), lambda: cpu_seconds(compiler, [*defines, "UNPROVED"])
    )
    return (proved - unproved) / LIMIT, f"{proved - unproved:.3f} s: {proved:.3f} s, {unproved:.3f} s without"


# The name, the bound and the measure of each Target.
PROOF_TARGETS = [
    (
        f"proof of {op}, {tiles} tiles, {compiler} / {LIMIT} s",
        1,
        partial(measure, compiler, [*defines, f"TILES={tiles}"]),
    )
    for compiler in (*compile_kernel.HOSTS, *compile_kernel.GENERATIONS)
    for op, defines in OPS.items()
    for tiles in (1, 4096)
]
