"""The code that tt-metal 0.59's JIT makes of a compute kernel. This speaks to the Metalium device's worker directly."""

import os
import shutil
import socket
import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgpack  # type: ignore[import-untyped]
from one_core import code_by_processor, kernel_binaries, of_compute, stack

Fields = dict[str, Any]

# As in include/sluice/metalium/protocol.hpp.
VERSION, OPEN, COMPILE, SOCKET, LOG = 4, 0, 4, 3, 4


def compute_only(program: Fields) -> Fields:
    return program | {"kernels": [kernel for kernel in program["kernels"] if kernel["processor"] == "compute"]}


@contextmanager
def open_jit(worker: Path) -> Iterator[Callable[[Fields], dict[str, int]]]:
    """Gives a function from a planned program to the bytes of code on each compute processor."""
    scratch = Path(tempfile.mkdtemp(prefix="sluice-", dir="/tmp"))
    ours, theirs = socket.socketpair()
    ours.settimeout(600)
    files: list[tuple[Any, ...]] = [(os.POSIX_SPAWN_DUP2, theirs.fileno(), SOCKET)]
    files += [(os.POSIX_SPAWN_OPEN, output, os.devnull, os.O_WRONLY, 0) for output in (1, 2, LOG)]
    process = os.posix_spawn(worker, (worker, scratch), os.environ, file_actions=files, setpgroup=0)
    theirs.close()

    def call(kind: int, request: Fields) -> None:
        message = msgpack.packb([kind, request], default=os.fsencode)  # a path travels as its bytes
        ours.sendall(struct.pack("<Q", len(message)) + message)
        failed, answer = msgpack.unpackb(stream.read(*struct.unpack("<Q", stream.read(8))))
        if failed:
            raise RuntimeError(answer)

    def code(program: Fields) -> dict[str, int]:
        before = kernel_binaries(scratch / "cache")
        call(COMPILE, compute_only(program))
        return of_compute(code_by_processor(kernel_binaries(scratch / "cache") - before))

    try:
        with ours, ours.makefile("rb") as stream:
            call(OPEN, {"version": VERSION, "simulator": str(stack.SIMULATORS / "wolfpine-0.59"), "device_id": 0})
            yield code
    finally:
        os.waitpid(process, 0)  # it ends with the socket
        shutil.rmtree(scratch, ignore_errors=True)
