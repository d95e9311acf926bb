"""The code in the docs is the code in the tests."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools/snippets.py"
SOURCE = (
    "int a;\n    // [x]\n    f();\n    // [y]\n      g();\n    // [/y]\n    // [/x]\nint b;\n// [x]\nh();\n// [/x]\n"
)


def snippets(*arguments):
    return subprocess.run([sys.executable, TOOL, *arguments], capture_output=True, text=True, timeout=60, check=False)


def test_the_docs_are_in_step():
    result = snippets("check")
    assert result.returncode == 0, result.stdout + result.stderr


def test_check_sees_a_stale_block_and_update_mends_it(tmp_path):
    (tmp_path / "a.cpp").write_text(SOURCE)
    page = tmp_path / "README.md"
    page.write_text("Before\n<!-- snippet: a.cpp#x -->\n```cpp\nstale();\n```\nAfter\n")
    result = snippets("check", "--root", tmp_path)
    assert result.returncode == 1
    assert "-stale();" in result.stdout
    assert snippets("update", "--root", tmp_path).returncode == 0
    assert page.read_text() == "Before\n<!-- snippet: a.cpp#x -->\n```cpp\nf();\n  g();\nh();\n```\nAfter\n"
    assert snippets("check", "--root", tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!-- snippet: a.cpp#z -->\n```\n```\n", "has no [z]"),
        ("<!-- snippet: b.cpp#x -->\n```\n```\n", "there is no file"),
        ("<!-- snippet: a.cpp#x -->\nProse\n", "a fenced block"),
        ("<!-- snippet: a.cpp#x -->\n```\nProse\n", "a fenced block"),
    ],
)
def test_a_bad_reference_is_named_and_loses_nothing(tmp_path, text, cause):
    (tmp_path / "a.cpp").write_text(SOURCE)
    (tmp_path / "README.md").write_text(text)
    result = snippets("update", "--root", tmp_path)
    assert result.returncode == 1
    assert "README.md:1: " in result.stderr
    assert cause in result.stderr
    assert (tmp_path / "README.md").read_text() == text
