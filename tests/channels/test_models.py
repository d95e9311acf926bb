"""Spin tries every order of events in a model of each handshake, and finds the fault when a step is left out."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

MODELS = Path(__file__).resolve().parent / "models"
RIGHT = [("multicast",), ("multicast", "WITH_SELF"), ("link",), ("gather",)]
WRONG = [
    ("multicast", "BLACKHOLE", "NO_FLUSH_BEFORE_WORD"),
    ("multicast", "NO_FLUSH_AT_END"),
    ("multicast", "LATE_CLEAR"),
    ("link", "NO_BARRIER_BEFORE_SIGNAL"),
    ("link", "LATE_CLEAR"),
    ("gather", "NO_BARRIER_BEFORE_SIGNAL"),
    ("gather", "LATE_CLEAR"),
]


def errors_in(folder, model, *defines):
    """How many failed assertions and deadlocks a full search finds. It stops at the first."""
    if not shutil.which("spin"):
        pytest.skip("there is no spin")

    def run(*command):
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True, timeout=600).stdout

    shutil.copytree(MODELS, folder, dirs_exist_ok=True)
    run("spin", "-a", *(f"-D{name}" for name in defines), f"{model}.pml")
    run("cc", "-O1", "-w", "-DSAFETY", "-DCOLLAPSE", "-o", "pan", "pan.c")
    report = run("./pan", "-m100000")
    print(report)
    errors = int(re.search(r"errors: (\d+)", report)[1])
    assert errors or not re.search("not completed|depth too small", report)
    return errors


@pytest.mark.parametrize("chip", ["WORMHOLE", "BLACKHOLE"])
@pytest.mark.parametrize("case", RIGHT, ids="-".join)
def test_a_handshake_ends_and_hands_over_the_right_pages(case, chip, tmp_path):
    assert errors_in(tmp_path, *case, chip) == 0


@pytest.mark.parametrize("case", WRONG, ids="-".join)
def test_each_of_its_precautions_is_needed(case, tmp_path):
    assert errors_in(tmp_path, *case) == 1
