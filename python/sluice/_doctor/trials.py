"""Runs the doctor's cases in a child process, since tt-metal may hang and a simulator may end its host."""

import contextlib
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator
from pathlib import Path
from typing import IO

Changes = dict[str, str | None]  # to the environment; None unsets a variable


class Stopped(Exception):
    """The child hung or died. The message says how."""


class Trial:
    def __init__(self, stack: str, timeout: float) -> None:
        self.stack, self._timeout = stack, timeout
        self.arch: str | None = None  # known once the device has opened

    def run(self, ops: list[str], changes: Changes) -> list[str]:
        """Prints a line for each op, and returns those that did not pass. After a hang or a death it starts anew."""
        pending = list(ops)
        wrong: list[str] = []
        while pending:
            with contextlib.closing(self._lines(pending, changes)) as lines:
                try:
                    self.arch = next(lines)
                except Stopped as stopped:
                    print(f"  opening the device {stopped}", flush=True)
                    return wrong + pending
                alive = True
                while pending and alive:
                    try:
                        verdict = next(lines)
                    except Stopped as stopped:
                        verdict, alive = f"FAILED: it {stopped}", False
                    op = pending.pop(0)
                    print(f"  {op:<29} {verdict}", flush=True)
                    wrong += [op] * (verdict != "ok")
                with contextlib.suppress(Stopped):
                    next(lines, None)  # lets the child close the device
        return wrong

    def _lines(self, ops: list[str], changes: Changes) -> Generator[str, None, None]:
        environment = {name: value for name, value in (dict(os.environ) | changes).items() if value is not None}
        # The child must import this very package, wherever it was found.
        paths = (str(Path(__file__).absolute().parents[2]), environment.get("PYTHONPATH"))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        ours, theirs = os.pipe()
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.TemporaryFile() as log,
            os.fdopen(ours, "rb", 0) as report,
        ):
            environment.setdefault("TT_METAL_LOGS_PATH", folder)
            with os.fdopen(theirs, "wb"):
                child = subprocess.Popen(
                    [sys.executable, "-m", "sluice._doctor.examine", str(theirs), self.stack, *ops],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[theirs],
                    start_new_session=True,
                )
            try:
                while True:
                    yield self._next_line(child, report, log)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()

    def _next_line(self, child: "subprocess.Popen[bytes]", report: IO[bytes], log: IO[bytes]) -> str:
        """A simulator inherits the pipe and may outlive the child, so the pipe's end cannot be waited for."""
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            ended = child.poll() is not None
            if select.select([report], [], [], 0.05)[0] and (line := report.readline()):
                return line.decode(errors="replace").strip()
            if ended:
                log.seek(0)
                lines = log.read().decode(errors="replace").strip().splitlines() or ["it printed nothing"]
                cause = next((line for line in reversed(lines) if re.search("ERROR|Error: ", line)), lines[-1])
                raise Stopped(f"ended with status {child.returncode}: {cause[:300]}")
            time.sleep(0.01)
        raise Stopped(f"did not end within {self._timeout:g} s; --timeout allows more, and a card may need a reset")
