"""Gives a call of PyTorch the signature of an op."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch

from .._formats import FORMATS
from .._tensor import Tensor
from .._types import type_name

_INTEGERS = [dtype for dtype, format in FORMATS.items() if not format.is_float]
Result = TypeVar("Result")  # a tensor, or a tuple of them


def _in_float32(value: Any, keeps_integers: bool) -> Any:
    if isinstance(value, Tensor):
        value = value.numpy()
    elif type_name(value) == "ttnn.Tensor":
        value = value.cpu().to_torch()
    if isinstance(value, np.ndarray):
        kept = keeps_integers and value.dtype.name in _INTEGERS
        return torch.from_numpy(np.array(value, value.dtype.name if kept else np.float32, order="C"))
    return value.detach().float() if isinstance(value, torch.Tensor) and value.is_floating_point() else value


def reference(compute: Callable[..., Result], keeps_integers: bool = False) -> Callable[..., Result]:
    """`compute` gets every tensor as a float32 `torch.Tensor`, and neither `memory_config` nor `cores`."""

    prepared = functools.partial(_in_float32, keeps_integers=keeps_integers)

    @functools.wraps(compute, updated=())
    def golden(*args: Any, memory_config: object = None, cores: int | None = None, **kwargs: Any) -> Result:
        args = args[:1] if lone and len(args) == 2 else args
        return compute(*map(prepared, args), **{name: prepared(value) for name, value in kwargs.items()})

    own = inspect.signature(compute)
    added = [
        each for each in inspect.signature(golden, follow_wrapped=False).parameters.values() if each.default is None
    ]
    lone = len(own.parameters) == 1  # then memory_config needs no keyword
    if lone:
        added[0] = added[0].replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(golden)["__signature__"] = own.replace(parameters=[*own.parameters.values(), *added])
    return golden


def movement(compute: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    """As `reference`, for an op that only moves data. A tensor of integers keeps its dtype."""
    return reference(compute, keeps_integers=True)
