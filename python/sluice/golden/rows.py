"""The references of the ops that work along rows."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from ._reference import reference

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


def _vector(values: torch.Tensor | None) -> torch.Tensor | None:
    return None if values is None else values.flatten()


@reference
def centralize_w(input: torch.Tensor) -> torch.Tensor:
    return input - input.mean(-1, keepdim=True)


@reference
def row_variance(input: torch.Tensor, correction: float = 0.0) -> torch.Tensor:
    return input.var(-1, correction=correction, keepdim=True)


@reference
def layer_norm(
    input: torch.Tensor,
    normalized_shape: int | Sequence[int] | None = None,
    weight: torch.Tensor | None = None,
    bias: torch.Tensor | None = None,
    eps: float = 1e-5,
) -> torch.Tensor:
    return F.layer_norm(input, _normalized(input, normalized_shape), _vector(weight), _vector(bias), eps)


@reference
def rms_norm(
    input: torch.Tensor,
    normalized_shape: int | Sequence[int] | None = None,
    weight: torch.Tensor | None = None,
    eps: float | None = None,
) -> torch.Tensor:
    return F.rms_norm(input, _normalized(input, normalized_shape), _vector(weight), eps)


@reference
def softmax(input: torch.Tensor, dim: int = -1) -> torch.Tensor:
    return input.softmax(dim)


centralize_w_rm = centralize_w
row_mean_sub_square_reduce = row_variance
