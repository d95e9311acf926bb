"""The example programs themselves. Each op's results are tested in tests/python."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SLUICE_BUILD", ROOT / "build")).absolute()
OPS = sorted(
    name
    for header in (ROOT / "include/sluice/ops").rglob("*.hpp")
    for name in re.findall(r'static constexpr const char\* name = "(\w+)"', header.read_text())
)


def run(op, *arguments):
    result = subprocess.run([BUILD / "examples" / op, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def check_centralize_w(folder, shape, options):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(shape, generator=generator) + 4 * torch.rand((*shape[:-1], 1), generator=generator) - 2
    np.save(folder / "x.npy", np.asfortranarray(x.numpy().astype(">f8")))
    run("centralize_w", "--input", folder / "x.npy", "--output", folder / "y.npy", *options.split())
    rounded = x.bfloat16().float()
    expected = rounded - rounded.mean(-1, keepdim=True)
    torch.testing.assert_close(torch.from_numpy(np.load(folder / "y.npy")), expected, rtol=1e-2, atol=1e-2)


@pytest.mark.parametrize("op", OPS)
def test_each_op_has_a_program(op):
    assert "--output-memory" in run(op, "--help")


@pytest.mark.parametrize("options", ["", "--cores 1 --repeat 2", "--arch blackhole", "--memory height --cores 6"])
def test_centralize_w_matches_pytorch(tmp_path, options):
    check_centralize_w(tmp_path, (2, 3, 96, 384), options)


def test_the_ladders_matmul_runs_as_the_manual_says(tmp_path):
    generator = torch.Generator().manual_seed(0)
    a, b = ((torch.randn(shape, generator=generator) / 4).bfloat16().float() for shape in ((96, 64), (64, 128)))
    np.save(tmp_path / "a.npy", a.numpy())
    np.save(tmp_path / "b.npy", b.numpy())
    files = ("--input", tmp_path / "a.npy", "--other", tmp_path / "b.npy", "--output", tmp_path / "y.npy")
    run("grid_matmul", *files, "--layout", "tile", "--other-layout", "tile", "--races")
    torch.testing.assert_close(torch.from_numpy(np.load(tmp_path / "y.npy")), a @ b, rtol=1e-2, atol=1e-2)


@pytest.mark.timeout(300)
def test_centralize_w_matches_pytorch_on_tt_metal(tmp_path):
    if not os.environ.get("SLUICE_SIMULATOR") or not (BUILD / "sluice-metalium").exists():
        pytest.skip("this needs tt-metal 0.59 and a simulator, as under ./dev test")
    check_centralize_w(tmp_path, (32, 64), "--device metalium --cores 1")
