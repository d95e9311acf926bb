"""The references of the ops that resize channel-last images and volumes."""

from collections.abc import Sequence

import torch

from ._reference import movement

__all__ = ["interpolate", "upsample3d"]


@movement
def interpolate(
    input: torch.Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
) -> torch.Tensor:
    if not input.is_floating_point():  # PyTorch resizes few integer types, so they travel as the bits of floats
        carrier = input.view(torch.float32) if input.element_size() == 4 else input.float()
        moved = interpolate(carrier, size, scale_factor, mode)
        return moved.view(input.dtype) if input.element_size() == 4 else moved.to(input.dtype)
    # PyTorch chooses its kernel by the strides, and its kernels differ for a few scales.
    channels_first = input.contiguous().movedim(-1, 1)
    resized: torch.Tensor = torch.nn.functional.interpolate(channels_first, size, scale_factor, mode)
    return resized.movedim(1, -1).contiguous()


@movement
def upsample3d(input: torch.Tensor, scale_factor: float | Sequence[float]) -> torch.Tensor:
    return interpolate(input, scale_factor=scale_factor)
