"""A wrong expression is one readable error, at the user's line."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().with_name("wrong_expressions.hpp")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_slip_is_one_error_at_its_line(compiler):
    lines = enumerate(SOURCE.read_text().splitlines(), start=1)
    expected = {number: line.split("// ")[1] for number, line in lines if ".compute(" in line}
    command = (compiler, "-std=c++20", "-fsyntax-only", "-I", SOURCE.parents[2] / "include", "-xc++", "-")
    result = subprocess.run(command, input=f'#include "{SOURCE}"\n', capture_output=True, text=True, check=False)
    errors = re.findall(r"^(.*?):(\d+):\d+: error: (.*)", result.stderr, re.MULTILINE)
    assert sorted((file, int(line)) for file, line, _ in errors) == [(str(SOURCE), line) for line in expected]
    for _, line, message in errors:
        assert "sluice: " in message
        assert expected[int(line)] in message
