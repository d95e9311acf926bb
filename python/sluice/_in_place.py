"""Results that an op writes in place into a caller's array. The op runs on a copy, which then goes back."""

import itertools
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._types import DataType


def _memory_of(array: Any) -> NDArray[Any]:
    """A NumPy view of the same memory, whatever the dtype."""
    if isinstance(array, np.ndarray):
        return array
    size = array.element_size()
    interface = {
        "version": 3,
        "data": (array.data_ptr(), True),
        "typestr": f"|V{size}",
        "shape": tuple(array.shape),
        "strides": tuple(stride * size for stride in array.stride()),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def _overlaps_itself(view: NDArray[Any]) -> bool:
    span = view.itemsize
    for stride, size in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if size > 1 and stride < span:
            return True
        span += stride * (size - 1)
    return False


def _obstacle(array: Any) -> str | None:
    if _overlaps_itself(_memory_of(array)):
        return "its elements share memory, as those of a broadcast view do"
    if isinstance(array, np.ndarray):
        return None if array.flags.writeable else "it is read-only"
    torch = sys.modules["torch"]
    if array.requires_grad and torch.is_grad_enabled():
        return "it requires a gradient, and the call is not under torch.no_grad()"
    if array.is_inference() and not torch.is_inference_mode_enabled():
        return "it is an inference tensor, and the call is not under torch.inference_mode()"
    return None


def check_writable(names: Sequence[str], inputs: Sequence[object], results: Sequence[int]) -> None:
    """Refuses an array that could not take its result. `results` are positions among the plan's tensors."""
    written = {
        names[position]: each.array
        for position, each in enumerate(inputs)
        if position in results and isinstance(each, _arrays.Upload)
    }
    for name, array in written.items():
        if obstacle := _obstacle(array):
            raise ValueError(f"{name} is written in place, but {obstacle}: pass a copy")
    for first, second in itertools.combinations(written, 2):
        if np.shares_memory(_memory_of(written[first]), _memory_of(written[second])):
            raise ValueError(f"{first} and {second} are both written in place, and share memory")


def write_back(upload: _arrays.Upload, bits: _arrays.Bits, dtype: DataType) -> Any:
    """Stores a result in the array that it was made from, in that array's own dtype, and returns the array."""
    upload.array[...] = _arrays.like(upload.array, upload.source, bits, dtype)
    return upload.array
