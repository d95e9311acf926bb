"""`sluice run` beside ttsim, on the same TT-NN program, for Wormhole."""

import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import ROOT, Build, on_ttsim, output_of

PROGRAM = ROOT / "bench/stock_program.py"

Command = tuple[str | Path, ...]
SLUICE: Command = (sys.executable, "-m", "sluice", "run")


def timed(build: Build, work: str, *starters: Command) -> list[tuple[float, float]]:
    """The seconds and the peak bytes under each of the commands that start the program. Each has an empty cache."""
    figures = []
    for starter in starters:
        with tempfile.TemporaryDirectory() as cache:
            places = dict.fromkeys(("SLUICE_CACHE_DIR", "TT_METAL_CACHE", "TT_METAL_LOGS_PATH"), cache)
            output = output_of(*starter, PROGRAM, work, env=places | {"PYTHONPATH": str(build.path / "python")})
        seconds, peak = re.findall(r"seconds: (\S+), bytes: (\S+)", output)[0]
        figures.append((float(seconds), float(peak)))
    return figures


def both_sides(build: Build, work: str) -> tuple[float, float]:
    """Sluice's seconds and then ttsim's."""
    (ours, _), (theirs, _) = timed(build, work, SLUICE, (*on_ttsim("wormhole"), sys.executable))
    return ours, theirs


def race_check(work: str) -> Callable[[Build], tuple[float, str]]:
    def measure(build: Build) -> tuple[float, str]:
        (ours, our_peak), (plain, plain_peak) = timed(build, work, (*SLUICE, "--races"), SLUICE)
        return (
            ours / plain,
            f"{ours * 1000:.0f} ms, plain {plain * 1000:.0f} ms; {our_peak / plain_peak:.2f} times the memory",
        )

    return measure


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
    ("sluice run, matmul of 1024 cubed: time with --races / plain", 5, race_check("matmul"), False),
    ("sluice run, a layer of SmolLM2: time with --races / plain", 5, race_check("layer"), False),
]
