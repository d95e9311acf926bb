"""The references of the ops that resize channel-last images and volumes."""

from collections.abc import Sequence

import torch

from ._reference import reference

__all__ = ["interpolate", "upsample3d"]


@reference
def interpolate(
    input: torch.Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
) -> torch.Tensor:
    # PyTorch chooses its kernel by the strides, and its kernels differ for a few scales.
    channels_first = input.contiguous().movedim(-1, 1)
    resized: torch.Tensor = torch.nn.functional.interpolate(channels_first, size, scale_factor, mode)
    return resized.movedim(1, -1).contiguous()


@reference
def upsample3d(input: torch.Tensor, scale_factor: float | Sequence[float]) -> torch.Tensor:
    return interpolate(input, scale_factor=scale_factor)
