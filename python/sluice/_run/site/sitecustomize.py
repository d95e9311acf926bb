"""Runs first in each Python under `sluice run`. It makes a fault raise at the op's call, once ttnn is imported.

Importing Sluice here would slow down each child process, so that waits for a fault.
"""

import atexit
import ctypes
import functools
import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def _raise(kind: int, report: str) -> None:
    import sluice

    if kind <= 0:
        raise (sluice.CompileError if kind == 0 else sluice.DeviceError)(report)
    fault = sluice.KernelFault(report)
    fault.rule = sluice._core.rules[kind - 1]
    raise fault


def _watch(decorators: ModuleType) -> None:
    chip = ctypes.CDLL(os.environ["TT_METAL_SIMULATOR"])
    chip.sluice_finish.restype = ctypes.c_char_p

    def finish() -> None:
        kind = ctypes.c_int()
        if (report := chip.sluice_finish(ctypes.byref(kind))) is not None:
            _raise(kind.value, os.fsdecode(report))

    def finishing(call: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(call)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            try:
                return call(*args, **kwargs)
            finally:
                finish()

        return wrapper

    def at_exit() -> None:
        report = chip.sluice_finish(ctypes.byref(ctypes.c_int()))
        chip.sluice_list_findings()
        if report is not None:
            sys.stdout.flush()
            print(os.fsdecode(report), file=sys.stderr, flush=True)
            os._exit(1)

    for operation in (decorators.FastOperation, decorators.Operation):
        operation.__call__ = finishing(operation.__call__)
    atexit.register(at_exit)


class _Finder:
    """Waits for the module that defines how TT-NN's ops are called."""

    def find_spec(self, name: str, path: Any, _target: Any = None) -> Any:
        if name != "ttnn.decorators":
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_watch(module: ModuleType) -> None:
            execute(module)
            _watch(module)

        spec.loader.exec_module = execute_and_watch
        return spec


def _run_the_hidden_one() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(__file__)]  # noqa: PTH120
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if "SLUICE_RUN" in os.environ:
    sys.meta_path.insert(0, _Finder())
_run_the_hidden_one()
