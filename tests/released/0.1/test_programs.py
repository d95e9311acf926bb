"""The command lines of the example programs, and of a user's own."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("SLUICE_BUILD", HERE.parents[2] / "build")).absolute()
X = np.array([[3, 4, 0, 0], [1, 1, -1, -1]], np.float32)


def run(program, options, folder=None):
    return subprocess.run([BUILD / program, *options.split()], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("line", (HERE / "options.txt").read_text().splitlines(), ids=lambda line: line.split()[0])
def test_each_program_keeps_its_options(line):
    program, *options = line.split()
    assert set(options) <= set(re.findall(r"--[\w-]+", run(f"examples/{program}", "--help").stdout))


def test_the_shared_options(tmp_path):
    np.save(tmp_path / "x.npy", X)
    done = run(
        "examples/centralize_w",
        "--input x.npy --output y.npy --device emulator --arch blackhole --dtype float32 --layout tile --memory height"
        " --shard-shape 32,32 --cores 1 --output-memory interleaved --repeat 2 --explain --trace t.json --graph g.dot",
        tmp_path,
    )
    assert done.returncode == 0 and re.fullmatch(r"median: [\d.]+ ms", done.stdout.splitlines()[-1])
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), X - X.mean(-1, keepdims=True), atol=1e-2)
    assert json.loads((tmp_path / "t.json").read_text()) and "digraph" in (tmp_path / "g.dot").read_text()


def test_an_ops_own_options_and_the_exit_status():
    pool = "examples/avg_pool2d"
    assert "[1, 2, 1, 8]" in run(pool, "--shape 1,3,3,8 --kernel-size 2,3 --ceil-mode --no-count-include-pad").stdout
    assert run(pool, "--shape 1,3,3,8 --kernel-size 0").returncode == 2


def test_a_users_program(tmp_path):
    np.save(tmp_path / "x.npy", X)
    done = run("tests/released/0.1/released_l2_normalize", "--input x.npy --output y.npy --eps 4", tmp_path)
    assert done.returncode == 0, done.stderr
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), X / [[5], [4]], atol=1e-2)


def test_a_users_host_code():
    done = run("tests/released/0.1/released_host", "")
    assert (done.returncode, done.stdout) == (0, "")
