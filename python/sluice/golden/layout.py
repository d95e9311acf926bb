"""The references of the ops that change only how a tensor is stored."""

import torch

from .._types import DataType, Layout
from ._reference import reference

__all__ = ["to_layout", "to_memory_config"]


@reference
def to_layout(input: torch.Tensor, layout: Layout, dtype: DataType | None = None) -> torch.Tensor:
    return input.clone()


@reference
def to_memory_config(input: torch.Tensor) -> torch.Tensor:
    return input.clone()
