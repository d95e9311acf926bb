"""The package as users get it: built by pip, in fresh environments, with the sources gone."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.timeout(900)

ROOT = Path(__file__).parents[2]
NOT_SOURCES = shutil.ignore_patterns(".git", "build", "build-*", "dist", "generated", "__pycache__", ".*_cache")
USE = """
import importlib.util, pathlib, sys
import numpy as np, sluice

assert not importlib.util.find_spec("torch") and not importlib.util.find_spec("ttnn")
headers = pathlib.Path(sluice.include_dir())
assert headers.is_relative_to(pathlib.Path(sys.prefix).resolve()) and (headers / "sluice/kernel.hpp").exists()
assert "def centralize_w(" in (headers.parent / "_ops.pyi").read_text() and (headers.parent / "py.typed").exists()
rows = np.array([[1, 2, 6], [4, 4, 7]], np.float32)
print(sluice.centralize_w(sluice.Tensor(rows, dtype="bfloat16")).numpy().round(1).tolist())
"""
CENTRED = "[[-2.0, -1.0, 3.0], [-1.0, -1.0, 2.0]]"
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(mine CXX)
find_package(SluicePython REQUIRED)
sluice_add_python_module(mine HEADERS user_ops.hpp OPS user_ops::Centre)
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "SLUICE_"))}
    environment["SLUICE_CACHE_DIR"] = str(cwd / "kernels")
    if os.environ.get("SLUICE_TEST_LONG", "0") == "0":  # optimising the emulator is most of a build
        environment |= {"SKBUILD_CMAKE_BUILD_TYPE": "Debug", "SKBUILD_CMAKE_DEFINE": "CMAKE_CXX_FLAGS_DEBUG=-O0"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=850)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def environment_with(requirement, folder, *options):
    python = folder / "an env/bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", python.parents[1], cwd=folder)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *options, requirement, cwd=folder)
    return python


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """An environment that was installed from a git URL, and the wheel that pip built for it and kept."""
    folder = tmp_path_factory.mktemp("git")
    source = shutil.copytree(ROOT, folder / "source", ignore=NOT_SOURCES)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test", cwd=source)
    url = f"git+{source.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=source)}"
    python = environment_with(url, folder, "--cache-dir", folder / "cache")
    shutil.rmtree(source)
    return python, next((folder / "cache").rglob("sluice-*.whl"))


def test_an_install_from_a_git_url_runs(from_git, tmp_path):
    assert run(from_git[0], "-c", USE, cwd=tmp_path) == CENTRED


def test_the_command_is_installed_and_names_what_is_missing(from_git, tmp_path, monkeypatch):
    monkeypatch.delenv("TT_METAL_SIMULATOR", raising=False)
    report = run(from_git[0].with_name("sluice"), "doctor", cwd=tmp_path)
    assert re.search(r"PyTorch +missing.*emulator +runs a kernel.*ttnn +missing", report, re.DOTALL)


@pytest.mark.skipif(not importlib.util.find_spec("ttnn"), reason="ttnn is not installed: run tools/stack.py install")
def test_the_wheel_has_the_stand_ins_for_sluice_run(from_git, tmp_path):
    """This Python has ttnn, and takes Sluice from the wheel."""
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", from_git[1], cwd=tmp_path)
    program = (
        "import torch, ttnn; device = ttnn.open_device(device_id=0)\n"
        "x = ttnn.from_torch(torch.tensor([[1.0, 2], [3, 4]]), device=device)\n"
        "print(ttnn.to_torch(ttnn.clone(x)).tolist()); ttnn.close_device(device)"
    )
    (tmp_path / "program.py").write_text(program)
    output = run(sys.executable, "-m", "sluice", "run", tmp_path / "program.py", cwd=tmp_path / "site")
    assert output.endswith("[[1.0, 2.0], [3.0, 4.0]]")


def test_the_wheel_runs(from_git, tmp_path):
    assert run(environment_with(from_git[1], tmp_path), "-c", USE, cwd=tmp_path) == CENTRED


def test_a_users_header_loads_against_the_installed_package(from_git, tmp_path):
    for name in ("user_ops.hpp", "user_ops_kernels.hpp"):
        shutil.copy(ROOT / "tests/ops" / name, tmp_path)
    script = USE.replace("sluice.centralize_w", "sluice.load('user_ops.hpp', 'centre')")
    assert run(from_git[0], "-c", script, cwd=tmp_path) == CENTRED


def test_a_users_module_builds_against_the_installed_package(from_git, tmp_path):
    python = from_git[0]
    for name in ("user_ops.hpp", "user_ops_kernels.hpp"):
        shutil.copy(ROOT / "tests/ops" / name, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    package = run(python, "-c", "import sluice; print(sluice.cmake_dir())", cwd=tmp_path)
    run("cmake", "-B", "out", f"-DSluicePython_DIR={package}", f"-DPython_EXECUTABLE={python}", cwd=tmp_path)
    run("cmake", "--build", "out", cwd=tmp_path)
    script = "import mine\n" + USE.replace("sluice.centralize_w", "mine.centre")
    assert run(python, "-c", script, cwd=tmp_path / "out") == CENTRED
    assert "def centre(" in (tmp_path / "out/mine.pyi").read_text()
