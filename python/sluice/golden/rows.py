"""The references of the ops that work along rows."""

import torch

from ._reference import reference

__all__ = ["centralize_w"]


@reference
def centralize_w(input: torch.Tensor) -> torch.Tensor:
    return input - input.mean(-1, keepdim=True)
