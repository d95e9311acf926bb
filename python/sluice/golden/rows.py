"""The references of the ops that work along rows."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F

from .._arrays import is_float64
from .._types import DataType, choice
from ._reference import precise

__all__ = [
    "centralize_w",
    "centralize_w_rm",
    "layer_norm",
    "rms_norm",
    "row_mean_sub_square_reduce",
    "row_variance",
    "softmax",
]


def _normalized(input: torch.Tensor, shape: int | Sequence[int] | None) -> list[int]:
    return [input.shape[-1]] if shape is None else [shape] if isinstance(shape, int) else list(shape)


def _shaped(values: torch.Tensor | None, shape: list[int]) -> torch.Tensor | None:
    return None if values is None else values.reshape(shape)


@precise
def centralize_w(input: torch.Tensor) -> torch.Tensor:
    return input - input.mean(-1, keepdim=True)


@precise
def row_variance(input: torch.Tensor, correction: float = 0.0, dim: int | Sequence[int] = -1) -> torch.Tensor:
    return input.var(dim, correction=correction, keepdim=True)


@precise
def layer_norm(
    input: torch.Tensor,
    normalized_shape: int | Sequence[int] | None = None,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    eps: float = 1e-5,
) -> torch.Tensor:
    shape = _normalized(input, normalized_shape)
    return F.layer_norm(input, shape, _shaped(weight, shape), _shaped(bias, shape), eps)


@precise
def _rms_norm(
    input: torch.Tensor,
    normalized_shape: int | Sequence[int] | None = None,
    weight: torch.Tensor | None = None,
    eps: float | None = None,
) -> torch.Tensor:
    shape = _normalized(input, normalized_shape)
    return F.rms_norm(input, shape, _shaped(weight, shape), eps)


@functools.wraps(_rms_norm)
def rms_norm(*args: Any, **kwargs: Any) -> torch.Tensor:
    given = inspect.signature(_rms_norm).bind(*args, **kwargs).arguments
    if is_float64(given["input"]) and given.get("eps") is None:
        given["eps"] = torch.finfo(torch.float64).eps
    return _rms_norm(**given)


@precise
def softmax(input: torch.Tensor, dim: int = -1, dtype: Any = None) -> torch.Tensor:
    narrows = dtype is not None and choice("dtype", dtype, DataType) != "float32"
    return (input.bfloat16().float() if narrows else input).softmax(dim)


centralize_w_rm = centralize_w
row_mean_sub_square_reduce = row_variance
