"""What Sluice's ops cost the host in a TT-NN model, under `sluice run` on a Blackhole."""

import re
import tempfile
from collections.abc import Callable

from measure import ROOT, Build, output_of

from stock import SLUICE


def figure(work: str) -> Callable[[Build], tuple[float, str]]:
    def measure(build: Build) -> tuple[float, str]:
        with tempfile.TemporaryDirectory() as cache:
            places = {"SLUICE_CACHE_DIR": cache, "PYTHONPATH": str(build.path / "python")}
            output = output_of(*SLUICE, "--arch", "blackhole", ROOT / "bench/decoding_program.py", work, env=places)
        number, words = re.findall(r"figure: (\S+) (.*)", output)[0]
        return float(number), words

    return measure


DECODING_TARGETS: list[tuple[str, float, Callable[[Build], tuple[float, str]], bool]] = [
    ("decoding, softmax over widths 1 to 1024: compilations", 8, figure("widths"), False),
    ("decoding, a cached call with new addresses: microseconds", 100, figure("cached_call"), False),
]
