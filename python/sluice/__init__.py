"""Tenstorrent ops whose kernels cannot hang on a circular buffer, on NumPy, PyTorch and TT-NN tensors."""

import importlib as _importlib
import typing as _typing

from . import _core
from ._errors import CompileError as CompileError
from ._errors import DeviceError as DeviceError
from ._errors import Error as Error
from ._errors import KernelFault as KernelFault
from ._load import load as load
from ._memory import MemoryConfig as MemoryConfig
from ._memory import create_sharded_memory_config as create_sharded_memory_config
from ._ops import *  # noqa: F403
from ._paths import cmake_dir as cmake_dir
from ._paths import include_dir as include_dir
from ._tensor import Device as Device
from ._tensor import Tensor as Tensor

__version__: str = _core.version

for _public in (CompileError, DeviceError, Error, KernelFault, MemoryConfig, Device, Tensor, load):
    _public.__module__ = __name__

if _typing.TYPE_CHECKING:
    from . import golden as golden
    from . import ttnn as ttnn
else:

    def __getattr__(name: str) -> object:
        if name in ("golden", "ttnn"):  # they need PyTorch and TT-NN, which nothing else does
            return _importlib.import_module(f"sluice.{name}")
        raise AttributeError(f"module 'sluice' has no attribute {name!r}")
