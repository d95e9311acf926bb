"""Checks a kernel's source with one of the four compilers, and makes no code."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HOSTS = ("g++", "clang++")
TENSTORRENT = ("0.59", "current")

PROCESSORS = ("reader", "compute", "writer")


def compile_kernel(compiler, processor, source, *defines):
    """Returns whether it compiled, and what the compiler said."""
    options = [f"-I{HERE}", *(f"-D{name}" for name in defines)]
    command = [sys.executable, "-S", ROOT / "tools/compile_kernel.py", compiler, processor, source, *options]
    environment = os.environ | {"LC_ALL": "C"}
    result = subprocess.run(
        command, cwd=HERE, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    if result.returncode == 77:
        pytest.skip(result.stdout.strip())
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0, result.stderr
