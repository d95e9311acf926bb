"""The benchmark's rows that plan calls through the package's private interface still run. No time is judged here."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    "name",
    ["proof of layer_norm, 1 tiles, g++", "proof of a launch of 2 rounds", "pattern in the reader kernel, g++"],
)
def test_a_row_is_printed_with_a_verdict(name):
    command = (
        sys.executable,
        ROOT / "bench/compare.py",
        "--build",
        os.environ.get("SLUICE_BUILD", ROOT / "build"),
        name,
    )
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    [row] = (line for line in result.stdout.splitlines() if line.startswith(name))
    if " skipped " in row:
        pytest.skip(row)
    assert {"ok", "short"} & set(row.split())
