"""The names of formats, and the plain tuples in which descriptions pass to and from C++."""

import itertools
import numbers
import operator
from collections.abc import Iterable
from typing import Any, Literal, TypeVar, get_args

Arch = Literal["wormhole", "blackhole"]
# Type checkers need the names spelled out. All else about a dtype is in `_formats`.
DataType = Literal["bfloat16", "float32", "bfloat8_b", "uint32", "bfloat4_b", "int32", "uint16"]
Layout = Literal["row_major", "tile"]
Precision = Literal["exact", "fast"]
Placement = Literal["interleaved", "height", "width", "block"]
BufferType = Literal["dram", "l1"]
Orientation = Literal["row_major", "col_major"]

Pair = tuple[int, int]
Cores = tuple[tuple[Pair, Pair], ...]
Memory = tuple[Placement, BufferType, Cores, Pair | None, Orientation]
Spec = tuple[tuple[int, ...], DataType, Layout, Memory]
Chip = tuple[Arch, tuple[int, ...], tuple[int, ...], int, bool, int]

DRAM: Memory = ("interleaved", "dram", (), None, "row_major")
LONGEST_LIST = 2**18

# An op returns the kind of tensor that it was given.
AnyTensor = TypeVar("AnyTensor")


def type_name(value: object) -> str:
    kind = type(value)
    package = kind.__module__.partition(".")[0]
    return kind.__name__ if package == "builtins" else f"{package}.{kind.__name__}"


def choice(name: str, value: object, choices: object) -> Any:
    """One of a Literal's strings. Constants such as `torch.float32` and `ttnn.TILE_LAYOUT` count by their names."""
    names = get_args(choices)
    if isinstance(value, str):
        text = value
    elif type_name(value).startswith(("torch.", "ttnn.", "numpy.dtype")) or hasattr(value, "itemsize"):
        text = getattr(value, "__name__", str(value)).rpartition(".")[2].lower()
    else:
        raise TypeError(f"{name} must be one of {', '.join(map(repr, names))}, not {type_name(value)}")
    if text not in names:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, names))}, not {value!r}")
    return text


def integer(name: str, value: Any, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an int, not {type_name(value)}")
    whole = operator.index(value)
    if not low <= whole <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {whole}")
    return whole


def real(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a float, not {type_name(value)}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def bounded(name: str, values: Iterable[Any]) -> tuple[Any, ...]:
    """A range or a generator may be far too long to read to its end."""
    listed = tuple(itertools.islice(values, LONGEST_LIST + 1))
    if len(listed) > LONGEST_LIST:
        raise ValueError(f"{name} has more than {LONGEST_LIST} elements, which is the most that a list may have")
    return listed


def sizes(name: str, values: Any, low: int = 0) -> tuple[int, ...]:
    try:
        listed = bounded(name, values)
    except TypeError:
        raise TypeError(f"{name} must be a sequence of ints, not {type_name(values)}") from None
    return tuple(integer(f"each element of {name}", value, low, 2**32 - 1) for value in listed)


def pair(name: str, values: object, low: int = 0) -> Pair:
    found = sizes(name, values, low)
    if len(found) != 2:
        raise ValueError(f"{name} must hold two numbers, not {len(found)}")
    return found[0], found[1]
