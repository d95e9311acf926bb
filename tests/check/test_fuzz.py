"""No fuzzed op is a false proof, and the fuzzer finds a fault by itself once its fix is taken out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from compilers import HERE, ROOT

LONG = os.environ.get("SLUICE_TEST_LONG", "0") != "0"
SECONDS = 7200 if LONG else 600
pytestmark = pytest.mark.timeout(SECONDS + 10)
# For each fix: its file, its text, and what is left without it.
FIXES = {
    "block widths": ("check/contents.hpp", "GroupCheck(trace).run(Content::block)", "{}"),
    "broadcasts": ("check/contents.hpp", "trace.read_as[Content::tile] == 0", "true"),
    "the scaler at the front": ("check/contents.hpp", "GroupCheck(trace).run(Content::scaler)", "{}"),
    "signed indices": ("check/counts/bounds.hpp", "x.low < 0 ? 1 - y.high : 0", "0"),
    "a matmul of one buffer": ("kernel/compute/matmul.hpp", "core.needs_waited(b, from_b.total);", ""),
    "unloaded slots": ("check/recorder.hpp", "refuse_if(true, Problem::unloaded", "refuse_if(false, Problem::unloaded"),
    "the second arm": ("check/recorder.hpp", "close_loop(second, fails);", "close_loop(second, 0);"),
    "wrapping": ("check/counts/normal_form.hpp", "if (algebra_.holds(p) && (", "if (true || ("),
    "a tilize of nothing": ("kernel/compute/tilize.hpp", "width == 0 || ", ""),
    "the mean of folded squares": ("kernel/compute/squares.hpp", ", shape.cols - size}", "}"),
}


def fuzz(*options):
    runner = Path(os.environ["SLUICE_BUILD"]) / "tests/check/test_fuzz_runner"
    command = [sys.executable, "-m", "fuzz", runner, *options]
    done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, timeout=SECONDS, check=False)
    print(done.stdout, done.stderr)
    return done


def test_no_accepted_op_is_stopped_or_wrong():
    assert fuzz("--ops", "5000" if LONG else "80", *([] if LONG else ["--jobs", "1"])).returncode == 0


@pytest.mark.parametrize("fix", FIXES if LONG else ["block widths"])
def test_it_finds_the_fault_when_a_fix_is_taken_out(fix, tmp_path):
    name, text, rest = FIXES[fix]
    include = shutil.copytree(ROOT / "include", tmp_path / "include")
    file = include / "sluice" / name
    file.write_text(file.read_text().replace(text, rest))
    done = fuzz("--ops", "2000", "--stop", "--jobs", "1", "--include", include)
    assert done.returncode == 1
    assert " is accepted, but " in done.stdout


@pytest.mark.parametrize("fix", FIXES)
def test_each_fix_is_still_where_that_test_looks(fix):
    name, text, _ = FIXES[fix]
    assert (ROOT / "include/sluice" / name).read_text().count(text) == 1
