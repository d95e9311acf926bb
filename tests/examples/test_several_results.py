"""The program of an op with two results, of which the second is written in place."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ.get("SLUICE_BUILD", Path(__file__).parents[2] / "build")).absolute()
X = np.arange(64, dtype=np.float32).reshape(2, 32)


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)
    np.save("y.npy", -X)


def exchange(arguments):
    command = [BUILD / "tests/examples/exchange_op", "--input", "x.npy", "--other", "y.npy", *arguments.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, check=False)


@pytest.mark.parametrize("repeat", ["", "--repeat 3"])
def test_each_output_gets_its_result_from_the_first_run(repeat):
    result = exchange(f"--output old.npy --output x.npy {repeat}")
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(np.load("old.npy"), X)
    np.testing.assert_array_equal(np.load("x.npy"), -X)


def test_a_result_with_no_output_is_still_described():
    assert exchange("--output old.npy").stdout.count("output: [2, 32]") == 2
    np.testing.assert_array_equal(np.load("old.npy"), X)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--output b.npy --output c.npy", "--output was given 3 times, and exchange has 2 results"),
        ("--output ./a.npy", "would overwrite the file of --output"),
        ("--output b.npy --trace b.npy", "would overwrite the file of --output"),
        ("--output nowhere/b.npy", "cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_any_is_written(arguments, cause):
    result = exchange(f"--output a.npy {arguments}")
    assert result.returncode == 2
    assert cause in result.stderr
    assert sorted(map(str, Path().iterdir())) == ["x.npy", "y.npy"]
