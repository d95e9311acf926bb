"""NumPy arrays and PyTorch CPU tensors, as the bits that a device holds. NumPy has bfloat16's bits as uint16."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import DataType, type_name

Bits = NDArray[Any]

STORED_AS: dict[DataType, type] = {
    "bfloat16": np.uint16,
    "float32": np.float32,
    "bfloat8_b": np.float32,
    "uint32": np.uint32,
}
_RUNS_AS: dict[str, DataType] = {
    "bfloat16": "bfloat16",
    "float16": "float32",
    "float32": "float32",
    "float64": "float32",
    "uint32": "uint32",
}


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _runs_as(name: str, dtype: str) -> DataType:
    if dtype not in _RUNS_AS:
        raise TypeError(f"{name} has dtype {dtype}, and must have one of {', '.join(_RUNS_AS)}")
    return _RUNS_AS[dtype]


def _torch_bits(name: str, tensor: Any) -> tuple[Bits, DataType]:
    torch = sys.modules["torch"]
    if not tensor.is_cpu or tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"{name} must be a dense tensor on the CPU, not a {tensor.layout} one on {tensor.device}")
    dtype = _runs_as(name, str(tensor.dtype).removeprefix("torch."))
    if tensor.requires_grad or tensor.is_neg():
        tensor = tensor.detach().resolve_neg()
    return (tensor.view(torch.uint16) if dtype == "bfloat16" else tensor).numpy(), dtype


def bits_of(name: str, array: Any) -> tuple[Bits, DataType]:
    """The elements in row-major order, and the dtype that they run as. Nothing is copied that need not be."""
    if isinstance(array, np.ndarray):
        if hasattr(array, "mask"):
            raise TypeError(f"{name} is a masked array, and ops know no masks: fill it first")
        dtype = _runs_as(name, array.dtype.type.__name__)
        bits = array.view(np.uint16) if dtype == "bfloat16" else array
    elif is_torch(array):
        bits, dtype = _torch_bits(name, array)
    else:
        raise TypeError(f"{name} must be a NumPy array or a PyTorch, TT-NN or Sluice tensor, not {type_name(array)}")
    if bits.size * (2 if dtype == "bfloat16" else 4) >= 2**32:  # a broadcast view may be far too large to copy
        raise ValueError(f"{name} has shape {list(bits.shape)}, and a tensor must stay under 4 GiB")
    if bits.size == 0:
        raise ValueError(f"{name} is empty: its shape is {list(bits.shape)}")
    bits = np.asarray(bits, STORED_AS[dtype], order="C")
    return bits if bits.flags.aligned else bits.copy(), dtype


def convert(bits: Bits, source: DataType, target: DataType) -> Bits:
    if (source == "uint32") != (target == "uint32"):
        raise TypeError(f"{source} cannot be converted to {target}")
    if STORED_AS[source] is STORED_AS[target]:
        return bits
    if source == "bfloat16":
        return np.asarray(np.left_shift(bits, np.uint32(16), dtype=np.uint32)).view(np.float32)
    words = bits.reshape(-1).view(np.uint32)
    rounded = (words + (0x7FFF + (words >> 16 & 1))) >> 16  # to nearest, ties to even, as PyTorch does
    return np.where(np.isnan(bits).reshape(-1), 0x7FC0, rounded).astype(np.uint16).reshape(bits.shape)


def like(original: Any, ran_as: DataType, bits: Bits, dtype: DataType) -> Any:
    """A result as the kind of array that the input was, and in its dtype unless the op chose another."""
    if isinstance(original, np.ndarray):
        if dtype != ran_as:
            return convert(bits, dtype, "float32") if dtype == "bfloat16" else bits
        return bits.view(original.dtype) if dtype == "bfloat16" else bits.astype(original.dtype.type, copy=False)
    torch = sys.modules["torch"]
    result = torch.from_numpy(bits)
    if dtype == "bfloat16":
        return result.view(torch.bfloat16)
    return result.to(original.dtype) if dtype == ran_as and result.dtype is not original.dtype else result
