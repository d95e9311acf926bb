"""The references of the ops that resize images and volumes."""

import functools
from collections.abc import Sequence

import torch

from ._reference import movement, reference

__all__ = ["interpolate", "upsample3d"]


@functools.partial(reference, keeps_integers=True, has_precision=True)
def interpolate(
    input: torch.Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    channels_first: bool = False,
) -> torch.Tensor:
    if not input.is_floating_point():  # PyTorch resizes few integer types, so they travel as the bits of floats
        carrier = input.view(torch.float32) if input.element_size() == 4 else input.float()
        moved: torch.Tensor = interpolate(carrier, size, scale_factor, mode, align_corners, channels_first)
        return moved.view(input.dtype) if input.element_size() == 4 else moved.to(input.dtype)
    # PyTorch chooses its kernel by the strides, and its kernels differ for a few scales.
    axis = 1 if channels_first else -1
    given = input.contiguous().movedim(axis, 1)
    resized: torch.Tensor = torch.nn.functional.interpolate(given, size, scale_factor, mode, align_corners)
    return resized.movedim(1, axis).contiguous()


@movement
def upsample3d(
    input: torch.Tensor, scale_factor: float | Sequence[float], channels_first: bool = False
) -> torch.Tensor:
    resized: torch.Tensor = interpolate(input, scale_factor=scale_factor, channels_first=channels_first)
    return resized
