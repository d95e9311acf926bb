"""The lint that holds the ops, the patterns and the examples to the public API."""

import subprocess
import sys
from pathlib import Path

import pytest

LINT = Path(__file__).resolve().parents[2] / ".ci/public_api.py"
OP, PATTERN, EXAMPLE = "include/sluice/ops/a/b.hpp", "include/sluice/patterns/b.hpp", "examples/a/b.cpp"


def lint(root: Path, name: str, line: str) -> tuple[int, str]:
    (root / name).parent.mkdir(parents=True)
    (root / name).write_text(f"/* two\nlines */\n{line}\n")
    result = subprocess.run([sys.executable, LINT, root], check=False, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        (OP, "namespace sluice::detail::mine {", "detail is private"),
        (PATTERN, "auto cb = detail::handle(in);", "detail is private"),
        (EXAMPLE, "#if SLUICE_DETAIL_CURRENT_METAL", "SLUICE_DETAIL_CURRENT_METAL is private"),
        (OP, "cb.sluice_trace();", "sluice_trace is private"),
        (EXAMPLE, "ops::layout::add_copy(plan, a, b);", "ops:: is private"),
        (OP, "#include <sluice/kernel/port/local.hpp>", "this header is private"),
        (OP, "noc_async_read(from, to, 32);", "noc_async_read is a raw tt-metal call"),
        (EXAMPLE, "::cb_push_back(0, 1);", "cb_push_back is a raw tt-metal call"),
        (PATTERN, "get_arg_val<uint32_t>(0);", "get_arg_val is a raw tt-metal call"),
        (OP, "SLUICE_ON_COMPUTE(gelu_tile(index);)", "gelu_tile is a raw tt-metal call"),
    ],
)
def test_it_names_the_line_of_a_violation(tmp_path: Path, name: str, line: str, message: str) -> None:
    assert lint(tmp_path, name, line) == (1, f"{name}:3: {message}\n")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        (OP, 'require(fits, "in detail"); // noc_async_read(a) is a detail'),
        (OP, "ops::layout::add_copy(plan, a, b); l1::read_barrier();"),
        (EXAMPLE, "#include <sluice/check/entry.hpp>"),
        (EXAMPLE, "SLUICE_ON_COMPUTE(gelu_tile_init(); gelu_tile(index);)"),
    ],
)
def test_it_accepts_what_is_public(tmp_path: Path, name: str, line: str) -> None:
    assert lint(tmp_path, name, line) == (0, "")
