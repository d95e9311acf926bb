"""Gives a call of PyTorch the signature of an op."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import torch

from .._formats import FORMATS
from .._parameters import with_run_options
from .._tensor import Tensor
from .._types import type_name

_INTEGERS = [dtype for dtype, format in FORMATS.items() if not format.is_float]
Result = TypeVar("Result")  # a tensor, or a tuple of them


def _in_float32(value: Any, keeps_integers: bool) -> Any:
    if isinstance(value, Tensor):
        value = value.numpy()
    elif type_name(value) == "ttnn.Tensor":
        from .._ttnn.mesh import joined

        value = joined(value)
    if isinstance(value, np.ndarray):
        kept = value.dtype == np.bool_ or (keeps_integers and value.dtype.name in _INTEGERS)
        return torch.from_numpy(np.array(value, value.dtype.name if kept else np.float32, order="C"))
    return value.detach().float() if isinstance(value, torch.Tensor) and value.is_floating_point() else value


def reference(
    compute: Callable[..., Result], keeps_integers: bool = False, has_precision: bool = False
) -> Callable[..., Result]:
    """`compute` gets every tensor of numbers as a float32 `torch.Tensor`, and neither `memory_config` nor `cores`."""
    own = inspect.signature(compute)
    precision = [inspect.Parameter("precision", inspect.Parameter.KEYWORD_ONLY, default="exact")] * has_precision
    signature = own.replace(parameters=with_run_options([*own.parameters.values(), *precision]))

    prepared = functools.partial(_in_float32, keeps_integers=keeps_integers)

    @functools.wraps(compute, updated=())
    def golden(*args: Any, **kwargs: Any) -> Result:
        given = signature.bind(*args, **kwargs).arguments
        return compute(**{name: prepared(value) for name, value in given.items() if name in own.parameters})

    vars(golden)["__signature__"] = signature
    return golden


def precise(compute: Callable[..., Result]) -> Callable[..., Result]:
    """As `reference`, for an op that takes `precision`, which changes nothing here."""
    return reference(compute, has_precision=True)


def movement(compute: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    """As `reference`, for an op that only moves data. A tensor of integers keeps its dtype."""
    return reference(compute, keeps_integers=True)
