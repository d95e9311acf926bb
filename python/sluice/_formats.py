"""The table of formats in include/sluice/kernel/format.hpp."""

from typing import NamedTuple

from . import _core
from ._types import DataType


class Format(NamedTuple):
    bits: int
    is_float: bool
    shares_exponent: bool


FORMATS: dict[DataType, Format] = {
    name: Format(bits, is_float, shares) for name, bits, is_float, shares in _core.formats
}
