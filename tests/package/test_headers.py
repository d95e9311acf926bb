"""Each public header compiles alone and without a warning, under g++ and clang++."""

import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
DEVICE_SIDE = ("kernel.hpp", "kernel/*.hpp", "check/*.hpp")
HOST_SIDE = ("host.hpp", "host/*.hpp", "cli/*.hpp", "python/module.hpp", "ops/**/*.hpp")
# The other headers of the two devices are their insides.
DEVICES = ("emulator/emulator.hpp", "emulator/options.hpp", "emulator/stats.hpp", "metalium/metalium.hpp")


def is_public(header):
    """Whether it declares anything outside sluice::detail, or only gathers other headers."""
    lines = header.read_text().splitlines()
    return "namespace sluice {" in lines or not any(line.startswith("namespace sluice::") for line in lines)


def headers(patterns):
    everything = os.environ.get("SLUICE_TEST_LONG", "0") != "0"
    found = sorted(header for pattern in patterns for header in (INCLUDE / "sluice").glob(pattern))
    return [str(header.relative_to(INCLUDE)) for header in found if everything or is_public(header)]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize(
    ("header", "standard"),
    [(header, 17) for header in headers(DEVICE_SIDE)] + [(header, 20) for header in headers(HOST_SIDE + DEVICES)],
)
def test_a_header_compiles_alone(header, standard, compiler):
    flags = f"-std=c++{standard} -Wall -Wextra -Werror -fsyntax-only -x c++ -".split()
    command = (compiler, "-I", INCLUDE, "-isystem", sysconfig.get_path("include"), *flags)
    result = subprocess.run(command, input=f"#include <{header}>\n", capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
