"""`sluice run` beside ttsim, on the same TT-NN program, for Wormhole."""

import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import ROOT, Build, on_ttsim, output_of

PROGRAM = ROOT / "bench/stock_program.py"

Command = tuple[str | Path, ...]


def both_sides(build: Build, work: str) -> tuple[float, float]:
    """Sluice's seconds and then ttsim's. Each starts with an empty cache."""
    ours: Command = (sys.executable, "-m", "sluice", "run", PROGRAM, work, "10")
    theirs: Command = (*on_ttsim("wormhole"), sys.executable, PROGRAM, work, "1")
    with tempfile.TemporaryDirectory() as cache:
        places = dict.fromkeys(("SLUICE_CACHE_DIR", "TT_METAL_CACHE", "TT_METAL_LOGS_PATH"), cache)
        places["PYTHONPATH"] = str(build.path / "python")
        first, second = (
            float(re.findall(r"seconds: (\S+)", output_of(*side, env=places))[0]) for side in (ours, theirs)
        )
    return first, second


def warm(work: str) -> Callable[[Build], tuple[float, str]]:
    def measure(build: Build) -> tuple[float, str]:
        ours, theirs = both_sides(build, work)
        return theirs / ours, f"{ours * 1000:.0f} ms, ttsim {theirs * 1000:.0f} ms"

    return measure


def first_call(build: Build) -> tuple[float, str]:
    ours, theirs = both_sides(build, "first")
    return ours / theirs, f"{ours:.1f} s, SFPI and ttsim {theirs:.1f} s"


STOCK_TARGETS: list[tuple[str, float, Callable[[Build], tuple[float, str]], bool]] = [
    ("sluice run, matmul of 1024 cubed, warm: speed / ttsim", 30, warm("matmul"), True),
    ("sluice run, a layer of SmolLM2 on 64 tokens, warm: speed / ttsim", 30, warm("layer"), True),
    ("sluice run, opening and a first softmax: time / real compiler", 1, first_call, False),
]
