"""The references of the ops that work along rows."""

import torch

from ._reference import reference

__all__ = ["centralize_w", "centralize_w_rm"]


@reference
def centralize_w(input: torch.Tensor) -> torch.Tensor:
    return input - input.mean(-1, keepdim=True)


centralize_w_rm = centralize_w
