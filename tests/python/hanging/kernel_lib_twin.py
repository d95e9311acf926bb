"""test_time_outs.py runs this in a pytest of its own. Its second test never ends."""

import os
import time
from pathlib import Path

import pytest
from harness import ARITHMETIC, offset_noise
from harness.kernel_lib import compute_source, golden
from stack_plugin.watchdog import descendants

pytestmark = pytest.mark.small
FAULTY = compute_source(forget_pop=True)


def test_one_tile_row_compiles_and_passes(stack, request):
    for _ in range(2):  # the second is timed, with nothing left to compile
        started = time.monotonic()
        stack.check("centre", offset_noise(32, 32), compute=FAULTY, within=ARITHMETIC, golden=golden)
    request.session.items[-1].add_marker(pytest.mark.timeout(1 + 3 * (time.monotonic() - started)), append=False)
    Path(os.environ["STARTED_PROCESSES"]).write_text(" ".join(map(str, descendants(os.getpid()))))


def test_two_tile_rows_hang(stack):
    stack.run("centre", offset_noise(64, 32), compute=FAULTY)
