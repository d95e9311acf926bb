"""Sluice's own devices and the tensors on them."""

import math
import operator
import os
import threading
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core
from ._memory import MemoryConfig, plain_memory
from ._types import DRAM, Arch, DataType, Layout, Pair, Spec, choice, real, type_name

Kind = Literal["emulator", "metalium"]


class Device:
    """The emulator, or tt-metal on a card or a simulator. It closes when it and its tensors are gone.

    The emulator stops a kernel that is only untidy, unless `strict` is false: it then lists those when it closes.
    It does not check the rules that `allow` names. With `races` it names any two accesses that nothing orders. A `seed`
    varies the order of the kernels and the landing of transfers, in the same way each time.

    >>> sluice.Device(arch="wormhole").grid
    (8, 8)
    """

    def __init__(
        self,
        kind: Kind = "emulator",
        *,
        arch: Arch | None = None,
        strict: bool = True,
        allow: Iterable[str] = (),
        races: bool = False,
        seed: int | None = None,
    ) -> None:
        self._kind = choice("kind", kind, Kind)
        if arch is not None and kind != "emulator":
            raise ValueError("only the emulator can choose its arch")
        rules = [allow] if isinstance(allow, str) else list(allow)
        if (rules or not strict or races or seed is not None) and kind != "emulator":
            raise ValueError("only the emulator checks rules, and so takes strict, allow, races and seed")
        if seed is not None and not 0 <= (seed := operator.index(seed)) < 2**64:
            raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
        for rule in rules:
            if rule not in _core.rules:
                raise ValueError(f"allow takes names of rules, not {rule!r}: {', '.join(_core.rules)}")
        self._handle = _core.Device(
            kind, "wormhole" if arch is None else choice("arch", arch, Arch), strict, rules, bool(races), seed
        )

    @property
    def arch(self) -> Arch:
        return self._handle.arch()

    @property
    def grid(self) -> Pair:
        """The columns and rows of cores."""
        return self._handle.grid()

    @property
    def program_cache_size(self) -> int:
        """How many calls of ops the cache holds, each with its own shapes and options."""
        return self._handle.program_cache_size()

    def __repr__(self) -> str:
        return f"<sluice.Device: {self._kind}, {self.arch}>"


_defaults: dict[int, Device] = {}
_openings: dict[int, threading.Lock] = {}


def default_device() -> Device:
    """The emulated Wormhole that arrays run on. A forked process can use neither its parent's device nor its lock."""
    process = os.getpid()
    if process not in _defaults:
        with _openings.setdefault(process, threading.Lock()):
            if process not in _defaults:
                _defaults[process] = Device()
    return _defaults[process]


def place(device: Device, spec: Spec, upload: _arrays.Upload, padding: float = math.nan) -> _core.Tensor:
    """The tensor is allocated first, so that one which cannot be is refused before the array is copied."""
    handle = _core.Tensor(device._handle, spec)
    handle.write(upload.bits(), padding)
    return handle


def read_bits(handle: _core.Tensor) -> tuple[_arrays.Bits, DataType]:
    shape, dtype, _, _ = handle.spec()
    bits: _arrays.Bits = np.empty(shape, _arrays.STORED_AS[dtype])
    handle.read(bits)
    return bits, dtype


class Tensor:
    """A copy of a NumPy array or a PyTorch CPU tensor on a device, by default on the emulator that arrays run on.

    No op may depend on the padding of tiles and shards, so it holds NaN unless you say otherwise.

    >>> tensor = sluice.Tensor(np.ones((2, 3)), dtype="bfloat16", layout="tile")
    >>> tensor.shape, tensor.dtype, tensor.numpy().tolist()
    ((2, 3), 'bfloat16', [[1.0, 1.0, 1.0], [1.0, 1.0, 1.0]])
    """

    def __init__(
        self,
        array: Any,
        device: Device | None = None,
        *,
        dtype: DataType | None = None,
        layout: Layout = "row_major",
        memory_config: MemoryConfig | None = None,
        padding: float = math.nan,
    ) -> None:
        if device is not None and not isinstance(device, Device):
            raise TypeError(f"device must be a sluice.Device, not {type_name(device)}")
        upload = _arrays.checked("array", array)
        upload = upload if dtype is None else upload.to(choice("dtype", dtype, DataType))
        memory = DRAM if memory_config is None else plain_memory(memory_config)
        spec = (tuple(array.shape), upload.dtype, choice("layout", layout, Layout), memory)
        self._device = device or default_device()
        self._handle = place(self._device, spec, upload, real("padding", padding))

    @classmethod
    def _of(cls, device: Device, handle: _core.Tensor) -> "Tensor":
        tensor = cls.__new__(cls)
        tensor._device, tensor._handle = device, handle
        return tensor

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._handle.spec()[0]

    @property
    def dtype(self) -> DataType:
        return self._handle.spec()[1]

    @property
    def layout(self) -> Layout:
        return self._handle.spec()[2]

    @property
    def memory_config(self) -> MemoryConfig:
        return MemoryConfig(*self._handle.spec()[3])

    def numpy(self) -> NDArray[Any]:
        """A copy of the elements as float32, which holds every float format exactly, or as their own integers."""
        bits, dtype = read_bits(self._handle)
        return _arrays.convert(bits, dtype, "float32") if dtype == "bfloat16" else bits

    def __repr__(self) -> str:
        return f"<sluice.Tensor: {list(self.shape)} {self.dtype} {self.layout}, {self.memory_config}>"
