"""The references of the ops that change only how a tensor is stored."""

import torch

from .._types import DataType, Layout
from ._reference import movement

__all__ = ["to_layout", "to_memory_config"]


@movement
def to_layout(input: torch.Tensor, layout: Layout, dtype: DataType | None = None) -> torch.Tensor:
    return input.clone()


@movement
def to_memory_config(input: torch.Tensor) -> torch.Tensor:
    return input.clone()
