"""An op's parameters as Python sees them: their signature, and the checks on what a caller passes."""

import inspect
import keyword
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _arrays
from ._formats import FORMATS
from ._types import DataType, Layout, Precision, bounded, choice, integer, real, type_name


class Parameter(NamedTuple):
    name: str
    kind: str
    default: object
    required: bool
    nullable: bool
    float32: bool
    tiled: bool
    mask: bool
    epsilon: bool
    flag: str

    def secondary_dtype(self, input_dtype: DataType) -> DataType:
        """The dtype in which an array that is given for this parameter goes to the device."""
        if self.float32:
            return "float32"
        return "bfloat16" if FORMATS[input_dtype].shares_exponent else input_dtype

    def in_own_dtype(self, array: object) -> _arrays.Upload:
        upload = _arrays.checked(self.name, _arrays.additive(array) if self.mask else array)
        return upload._replace(layout="tile") if self.tiled else upload

    def upload(self, array: object, input_dtype: DataType) -> _arrays.Upload:
        upload = self.in_own_dtype(array)
        # Integers are never converted. An op that does not take them refuses them itself.
        dtype = self.secondary_dtype(input_dtype)
        return upload.to(dtype) if FORMATS[upload.source].is_float and FORMATS[dtype].is_float else upload

    def checked(self, value: object) -> object:
        if self.kind == "tensor" or (value is None and self.nullable):
            return value
        return _KINDS[self.kind][1](self.name, value)


def move_flags(flags: dict[str, str], given: dict[str, Any]) -> None:
    """Where PyTorch has a flag in the place of one of our parameters, a bool there is that flag."""
    for name, flag in flags.items():
        if isinstance(given.get(name), bool | np.bool_):
            if flag in given:
                raise TypeError(f"{flag} was given twice: a bool in the place of {name} stands for it")
            given[flag] = given.pop(name)


def with_epsilons(parameters: Sequence[Parameter], values: list[Any]) -> list[Any]:
    """A float64 input runs as float32, and still gets PyTorch's default for a number that follows its dtype."""
    if not _arrays.is_float64(values[0]):
        return values
    pairs = zip(parameters, values, strict=True)
    return [sys.float_info.epsilon if each.epsilon and value is None else value for each, value in pairs]


def further_tensors(parameters: Sequence[Parameter], values: Sequence[object]) -> list[int]:
    """The positions of the tensors that a call was given after its input."""
    return [
        index
        for index, parameter in enumerate(parameters)
        if index and parameter.kind == "tensor" and not (parameter.nullable and values[index] is None)
    ]


def _instance(kind: type, accepted: Any, name: str, value: object) -> object:
    if not isinstance(value, accepted):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type_name(value)}")
    return kind(value)


def _text(name: str, value: Any) -> object:
    _instance(str, str, name, value)
    value.encode()  # a lone surrogate raises a ValueError here
    return value


def _several(one: Callable[[str, Any], object], name: str, value: Any) -> list[object]:
    """A lone number is a list of one, which an op spreads over its dimensions as PyTorch does."""
    listed = isinstance(value, Sequence) and not isinstance(value, str | bytes)
    if listed or getattr(value, "ndim", 0) == 1 or type_name(value) == "ttnn.Shape":
        element = f"each element of {name}"
        return [one(element, each) for each in bounded(name, value)]
    return [one(name, value)]


# For each kind of field: its annotation, and what checks and converts a value.
_KINDS: dict[str, tuple[str, Callable[[str, Any], object]]] = {
    "bool": ("bool", partial(_instance, bool, (bool, np.bool_))),
    "int": ("int", integer),
    "float": ("float", real),
    "str": ("str", _text),
    "layout": ("Layout", partial(choice, choices=Layout)),
    "dtype": ("DataType", partial(choice, choices=DataType)),
    "precision": ("Precision", partial(choice, choices=Precision)),
    "ints": ("int | Sequence[int]", partial(_several, integer)),
    "floats": ("float | Sequence[float]", partial(_several, real)),
}


class _Annotation(str):
    """Shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


def python_name(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def with_run_options(own: Sequence[inspect.Parameter]) -> list[inspect.Parameter]:
    """An op's own parameters, and then those that every op takes."""
    listed = [each for each in own if each.kind is not each.KEYWORD_ONLY]
    for name, annotation in (("memory_config", "MemoryConfig | Any | None"), ("cores", "int | Any | None")):
        # Right after the input it needs no keyword, as in TT-NN's `to_memory_config(x, config)`.
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD if len(listed) == 1 else inspect.Parameter.KEYWORD_ONLY
        listed.append(inspect.Parameter(name, kind, default=None, annotation=_Annotation(annotation)))
    return sorted([*own, *listed[-2:]], key=lambda each: each.kind)


def signature_of(parameters: Sequence[Parameter], results: int) -> inspect.Signature:
    kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
    listed: list[inspect.Parameter] = []
    for parameter in parameters:
        if parameter.required and listed and listed[-1].default is not inspect.Parameter.empty:
            kind = inspect.Parameter.KEYWORD_ONLY  # Python has no other place for it after a default
        tensor = "Any" if listed else "AnyTensor"
        annotation = tensor if parameter.kind == "tensor" else _KINDS[parameter.kind][0]
        listed.append(
            inspect.Parameter(
                parameter.name,
                inspect.Parameter.KEYWORD_ONLY if parameter.kind == "precision" else kind,
                default=inspect.Parameter.empty if parameter.required else parameter.default,
                annotation=_Annotation(annotation + " | bool" * bool(parameter.flag) + " | None" * parameter.nullable),
            )
        )
    returned = {0: "Any", 1: "AnyTensor"}.get(results, f"tuple[{', '.join(['AnyTensor'] * results)}]")
    return inspect.Signature(with_run_options(listed), return_annotation=_Annotation(returned))
