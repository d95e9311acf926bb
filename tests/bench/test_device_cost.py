"""The benchmark of device cost still runs. Its figures repeat exactly, so they can be held to their targets."""

import subprocess
import sys
from pathlib import Path

import pytest

COSTS = Path(__file__).resolve().parents[2] / "bench/device/costs.py"


def test_centralize_w_takes_no_more_code_than_its_twin():
    command = (sys.executable, COSTS, "code 0.59 64")
    result = subprocess.run(command, capture_output=True, text=True, timeout=400, check=False)
    if skipped := [line for line in result.stdout.splitlines() if line.startswith("skipped: ")]:
        pytest.skip(skipped[0])
    assert result.returncode == 0, result.stderr
    rows = [line for line in result.stdout.splitlines() if "code / raw twin" in line]
    assert rows
    assert all(" ok " in row for row in rows), result.stdout
