"""NumPy arrays and PyTorch CPU tensors, as the bits that a device holds. NumPy has bfloat16's bits as uint16."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._formats import FORMATS
from ._types import DRAM, DataType, Layout, Spec, type_name

Bits = NDArray[Any]


def _stored_as(dtype: DataType) -> type:
    """bfloat16 and uint16 have the same answer, so bits never travel without their `DataType`."""
    if FORMATS[dtype].shares_exponent:
        return np.float32
    return np.uint16 if dtype == "bfloat16" else np.dtype(dtype).type


STORED_AS = {dtype: _stored_as(dtype) for dtype in FORMATS}
_RUNS_AS: dict[str, DataType] = {
    **{dtype: dtype for dtype, format in FORMATS.items() if not format.shares_exponent},
    "float16": "float32",
    "float64": "float32",
}


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_float64(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.type is np.float64
    return is_torch(value) and value.dtype is sys.modules["torch"].float64


def _runs_as(name: str, dtype: str) -> DataType:
    if dtype not in _RUNS_AS:
        raise TypeError(f"{name} has dtype {dtype}, and must have one of {', '.join(_RUNS_AS)}")
    return _RUNS_AS[dtype]


class Upload(NamedTuple):
    """A caller's array on its way to a device. Nothing is copied until `bits` is called, so a bad call costs little."""

    array: Any
    source: DataType  # what its own dtype runs as
    dtype: DataType  # on the device
    layout: Layout = "row_major"

    def to(self, dtype: DataType) -> "Upload":
        if dtype != self.source and not (FORMATS[self.source].is_float and FORMATS[dtype].is_float):
            raise TypeError(f"{self.source} cannot be converted to {dtype}")
        return self._replace(dtype=dtype)

    def spec(self) -> Spec:
        return tuple(self.array.shape), self.dtype, self.layout, DRAM

    def bits(self) -> Bits:
        """The elements in row-major order. They are copied only if they have to be."""
        array = self.array
        if isinstance(array, np.ndarray):
            array = array.view(np.uint16) if self.source == "bfloat16" else array
        else:
            if array.requires_grad or array.is_neg():
                array = array.detach().resolve_neg()
            array = (array.view(sys.modules["torch"].uint16) if self.source == "bfloat16" else array).numpy()
        bits: Bits = np.asarray(array, STORED_AS[self.source], order="C")
        return convert(bits if bits.flags.aligned else bits.copy(), self.source, self.dtype)


def checked(name: str, array: Any) -> Upload:
    if isinstance(array, np.ndarray):
        if hasattr(array, "mask"):
            raise TypeError(f"{name} is a masked array, and ops know no masks: fill it first")
        dtype = _runs_as(name, array.dtype.type.__name__)
    elif is_torch(array):
        if not array.is_cpu or array.layout is not sys.modules["torch"].strided or array.is_nested:
            raise TypeError(f"{name} must be a dense tensor on the CPU, not a {array.layout} one on {array.device}")
        dtype = _runs_as(name, str(array.dtype).removeprefix("torch."))
    else:
        raise TypeError(f"{name} must be a NumPy array or a PyTorch, TT-NN or Sluice tensor, not {type_name(array)}")
    size = math.prod(array.shape)
    if size * FORMATS[dtype].bits // 8 >= 2**32:
        raise ValueError(f"{name} has shape {list(array.shape)}, and a tensor must stay under 4 GiB")
    if size == 0:
        raise ValueError(f"{name} is empty: its shape is {list(array.shape)}")
    return Upload(array, dtype, dtype)


def additive(mask: Any) -> Any:
    """A mask of booleans as the numbers to add: zero where it is true, and minus infinity elsewhere."""
    if is_torch(mask) and mask.dtype is sys.modules["torch"].bool:
        return mask.new_zeros(mask.shape, dtype=sys.modules["torch"].bfloat16).masked_fill(~mask, -math.inf)
    if type(mask) is np.ndarray and mask.dtype == np.bool_:
        return np.where(mask, np.float32(0), np.float32(-math.inf))
    return mask


def convert(bits: Bits, source: DataType, target: DataType) -> Bits:
    """Between two floating-point formats, or from any format to itself."""
    if STORED_AS[source] is STORED_AS[target]:
        return bits
    if source == "bfloat16":
        return np.asarray(np.left_shift(bits, np.uint32(16), dtype=np.uint32)).view(np.float32)
    words = bits.reshape(-1).view(np.uint32)
    rounded = (words + (0x7FFF + (words >> 16 & 1))) >> 16  # to nearest, ties to even, as PyTorch does
    return np.where(np.isnan(bits).reshape(-1), 0x7FC0, rounded).astype(np.uint16).reshape(bits.shape)


def like(original: Any, ran_as: DataType | None, bits: Bits, dtype: DataType) -> Any:
    """A result as the kind of array that the input was, and in its dtype unless the op or the caller chose another."""
    if dtype == "int32" and ran_as is not None and FORMATS[ran_as].is_float:  # indices, which PyTorch has as int64
        bits = bits.astype(np.int64)
    if isinstance(original, np.ndarray):
        if dtype != ran_as and (dtype != "bfloat16" or original.dtype.type.__name__ != "bfloat16"):
            return convert(bits, dtype, "float32") if dtype == "bfloat16" else bits
        return bits.view(original.dtype) if dtype == "bfloat16" else bits.astype(original.dtype.type, copy=False)
    torch = sys.modules["torch"]
    result = torch.from_numpy(bits)
    if dtype == "bfloat16":
        return result.view(torch.bfloat16)
    return result.to(original.dtype) if dtype == ran_as and result.dtype is not original.dtype else result
