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

# The emulator's flags, with its kernel API in place of tt-metal's.
FLAGS = f"""-std=c++17 -fsyntax-only -Wall -Werror -Wno-unused-variable -fno-exceptions -DSLUICE_EMULATOR
    -DARCH_WORMHOLE -DKERNEL_COMPILE_TIME_ARGS=0 -DSLUICE_BUFFER_FORMATS={",".join("1" * 32)}
    -include sluice_firmware.h""".split()
COMPUTE = "-DCOMPILE_FOR_TRISC=1 -DSLUICE_FP32_DEST=0 -DSLUICE_FULL_SYNC=0 -DSLUICE_APPROXIMATE=0 -DSLUICE_FIDELITY=3"
PROCESSORS = {"reader": "-DCOMPILE_FOR_NCRISC", "compute": COMPUTE, "writer": "-DCOMPILE_FOR_BRISC"}


def compile_kernel(compiler, processor, source, *defines):
    """Returns whether it compiled, and what the compiler said."""
    options = [f"-I{HERE}", *(f"-D{name}" for name in defines)]
    if compiler in HOSTS:
        folders = (f"-I{ROOT}/include", f"-I{ROOT}/include/sluice/emulator/tt_metal")
        command = [compiler, *FLAGS, *folders, *PROCESSORS[processor].split(), *options, source]
    else:
        command = [sys.executable, ROOT / "tools/compile_kernel.py", compiler, processor, source, *options]
    environment = os.environ | {"LC_ALL": "C"}
    result = subprocess.run(
        command, cwd=HERE, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    if result.returncode == 77:
        pytest.skip(result.stdout.strip())
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0, result.stderr
