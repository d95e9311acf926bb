"""Ends a test run that hangs in native code, where no Python signal handler or thread may ever get its turn.

It is a process of its own. It names the test, and ends the run with all that the run has started.
"""

import contextlib
import faulthandler
import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path


class Watchdog:
    def __init__(self):
        self._stderr = os.dup(2)  # pytest will redirect the original
        faulthandler.register(signal.SIGUSR1, self._stderr)
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__], stdin=subprocess.PIPE, stderr=self._stderr, bufsize=0
        )

    def arm(self, name, seconds):
        self._process.stdin.write(json.dumps([name, seconds]).encode() + b"\n")

    def disarm(self):
        self.arm(None, None)

    def close(self):
        self._process.stdin.close()
        self._process.wait()


def descendants(ancestor):
    children = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parent = int(stat.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(stat.parent.name))
    found = list(children.get(ancestor, ()))
    for process in found:
        found.extend(children.get(process, ()))
    return found


def end_run(run, name):
    print(f"\nFAILED {name} - Timeout: it hangs in native code, so the run ends here", file=sys.stderr, flush=True)
    os.kill(run, signal.SIGUSR1)  # prints its Python stack
    time.sleep(0.3)
    os.kill(run, signal.SIGSTOP)  # so that it starts nothing more
    for process in [*descendants(run), run]:
        if process != os.getpid():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


def watch():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    run, name, seconds = os.getppid(), None, None
    with os.fdopen(0, "rb", buffering=0) as orders:
        while select.select([orders], [], [], seconds)[0]:
            if not (line := orders.readline()):
                return
            name, seconds = json.loads(line)
    if os.getppid() == run:
        end_run(run, name)


if __name__ == "__main__":
    watch()
