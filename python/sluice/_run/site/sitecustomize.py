"""Runs first in each Python under `sluice run`. It makes a fault raise at the op's call, once ttnn is imported.

The emulator has no fabric, so a call that needs one raises too.
Importing Sluice here would slow down each child process, so that waits for a fault.
"""

import atexit
import ctypes
import functools
import importlib.machinery
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def _raise(kind: int, report: str) -> None:
    __tracebackhide__ = True  # pytest then shows the user's call
    import sluice

    if kind <= 0:
        raise (sluice.CompileError if kind == 0 else sluice.DeviceError)(report)
    fault = sluice.KernelFault(report)
    fault.rule = sluice._core.rules[kind - 1]
    raise fault


def _no_fabric(call: str) -> Exception:
    import sluice

    fault = sluice.KernelFault(
        f"sluice [not-covered]: {call} needs the fabric between chips, which the emulator does not cover. "
        "Move data between chips through the host, with ttnn.to_torch and ttnn.from_torch"
    )
    fault.rule = "not-covered"
    return fault


def _keep_the_fabric_off() -> None:
    """Otherwise tt-metal would wait for the fabric's routers to start, as it opens the mesh."""
    ttnn: Any = sys.modules["ttnn"]
    fabric = ttnn._ttnn.fabric
    configure = fabric.set_fabric_config

    @functools.wraps(configure)
    def set_fabric_config(config: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(config, fabric.FabricConfig) and config != fabric.FabricConfig.DISABLED:
            raise _no_fabric(f"ttnn.set_fabric_config({config})")
        return configure(config, *args, **kwargs)

    ttnn.set_fabric_config = fabric.set_fabric_config = set_fabric_config


def _watch(decorators: ModuleType) -> None:
    chip = ctypes.CDLL(os.environ["TT_METAL_SIMULATOR"])
    chip.sluice_finish.restype = ctypes.c_char_p

    def finish() -> None:
        __tracebackhide__ = True
        kind = ctypes.c_int()
        if (report := chip.sluice_finish(ctypes.byref(kind))) is not None:
            _raise(kind.value, os.fsdecode(report))

    def finishing(call: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(call)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            try:
                return call(*args, **kwargs)
            except RuntimeError as error:
                # This is how tt-metal says that the fabric is off. An op that an op calls has been named already.
                if type(error) is RuntimeError and re.search(r"\ninfo:\n.*[Ff]abric (context|config)", str(error)):
                    raise _no_fabric(args[0].python_fully_qualified_name) from None
                raise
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
            _keep_the_fabric_off()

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
