"""Each public header compiles alone and without a warning, under g++ and clang++. A quick run takes turns."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
# The forwarding headers cover the folders.
DEVICE_SIDE = ("kernel.hpp", "kernel/*.hpp", "check/entry.hpp", "patterns/*_kernels.hpp")
# The other headers of the two devices are their insides.
HOST_SIDE = (
    "host.hpp",
    "patterns.hpp",
    "cli/*.hpp",
    "python/loaded.hpp",
    "ops/all.hpp",
    "emulator/emulator.hpp",
    "metalium/metalium.hpp",
)
LONG = os.environ.get("SLUICE_TEST_LONG", "0") != "0"
if LONG:  # each takes seconds, and the headers above gather them
    DEVICE_SIDE += ("check/*.hpp",)
    HOST_SIDE += ("host/*.hpp", "patterns/*.hpp", "ops/**/*.hpp", "emulator/options.hpp", "emulator/stats.hpp")


def headers(patterns):
    return sorted({str(path.relative_to(INCLUDE)) for each in patterns for path in (INCLUDE / "sluice").glob(each)})


HEADERS = [(header, 17) for header in headers(DEVICE_SIDE)] + [(header, 20) for header in headers(HOST_SIDE)]
COMPILERS = ("g++", "clang++")


@pytest.mark.parametrize(
    ("header", "standard", "compiler"),
    [(*each, name) for i, each in enumerate(HEADERS) for name in COMPILERS if LONG or name == COMPILERS[i % 2]],
)
def test_a_header_compiles_alone(header, standard, compiler):
    flags = f"-std=c++{standard} -Wall -Wextra -Werror -fsyntax-only -x c++ -".split()
    command = (compiler, "-I", INCLUDE, "-isystem", sysconfig.get_path("include"), *flags)
    result = subprocess.run(command, input=f"#include <{header}>\n", capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
