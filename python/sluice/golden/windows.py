"""The references of the sliding-window ops. PyTorch's take channels first, so each is wrapped to take them last."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F

from ._reference import reference

__all__ = [
    "adaptive_avg_pool2d",
    "adaptive_max_pool2d",
    "avg_pool2d",
    "depthwise_conv2d",
    "fractional_avg_pool2d",
    "fractional_max_pool2d",
    "global_avg_pool2d",
    "global_max_pool2d",
    "lp_pool2d",
    "max_pool2d",
    "multi_scale_pool2d",
    "separable_conv2d",
]

_Ints = int | Sequence[int]
_Op = Callable[..., torch.Tensor]
_FLATTENED = ("batch_size", "input_h", "input_w", "channels")


def _pair(value: Any) -> tuple[Any, Any]:
    values = list(value) if isinstance(value, Sequence) else [value]
    height, width = values * 2 if len(values) == 1 else values
    return height, width


def _channels_last(compute: _Op) -> _Op:
    @functools.wraps(compute)
    def wrapped(input: torch.Tensor, *args: Any, **kwargs: Any) -> torch.Tensor:
        if input.dim() == 3:
            return wrapped(input[None], *args, **kwargs)[0]
        return compute(input.movedim(-1, 1), *args, **kwargs).movedim(1, -1).contiguous()

    return wrapped


def _pool(compute: _Op) -> _Op:
    """A reference that also takes TT-NN's flattened form."""
    on_images = _channels_last(compute)
    own = inspect.signature(compute)
    added = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None) for name in _FLATTENED]
    signature = own.replace(parameters=[*own.parameters.values(), *added])

    @functools.wraps(compute)
    def wrapped(*args: Any, **kwargs: Any) -> torch.Tensor:
        given = signature.bind(*args, **kwargs).arguments
        batch_size, height, width, _ = (given.pop(name, None) for name in _FLATTENED)
        if batch_size is None:
            return on_images(**given)
        given["input"] = given["input"].reshape(batch_size, height, width, -1)
        return on_images(**given).flatten(0, -2)[None, None]

    vars(wrapped)["__signature__"] = signature
    return reference(wrapped)


def _padded(input: torch.Tensor, padding: _Ints, mode: str) -> torch.Tensor:
    height, width = _pair(padding)
    return F.pad(input, (width, width, height, height), "constant" if mode == "zeros" else mode)


@_pool
def max_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints,
    stride: _Ints | None = None,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    ceil_mode: bool = False,
    padding_mode: str | None = None,
) -> torch.Tensor:
    if padding_mode is not None:
        input, padding = _padded(input, padding, padding_mode), 0
    result: torch.Tensor = F.max_pool2d(input, kernel_size, stride, padding, dilation, ceil_mode)
    return result


@_pool
def avg_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints,
    stride: _Ints | None = None,
    padding: _Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    padding_mode: str | None = None,
) -> torch.Tensor:
    if padding_mode is not None:
        input, padding = _padded(input, padding, padding_mode), 0
    return F.avg_pool2d(
        input, kernel_size, () if stride is None else stride, padding, ceil_mode, count_include_pad, divisor_override
    )


@_pool
def lp_pool2d(
    input: torch.Tensor,
    norm_type: float,
    kernel_size: _Ints,
    stride: _Ints | None = None,
    ceil_mode: bool = False,
    padding: _Ints = 0,
) -> torch.Tensor:
    strides = _pair(stride) if stride not in (None, (), []) else None
    return F.lp_pool2d(_padded(input, padding, "zeros"), norm_type, _pair(kernel_size), strides, ceil_mode)


@_pool
def adaptive_avg_pool2d(input: torch.Tensor, output_size: _Ints | None = None) -> torch.Tensor:
    return F.adaptive_avg_pool2d(input, _pair(1 if output_size is None else output_size))


@_pool
def adaptive_max_pool2d(input: torch.Tensor, output_size: _Ints | None = None) -> torch.Tensor:
    result: torch.Tensor = F.adaptive_max_pool2d(input, _pair(1 if output_size is None else output_size))
    return result


@_pool
def global_avg_pool2d(input: torch.Tensor) -> torch.Tensor:
    return input.mean((2, 3), keepdim=True)


@_pool
def global_max_pool2d(input: torch.Tensor) -> torch.Tensor:
    return input.amax((2, 3), keepdim=True)


@_pool
def multi_scale_pool2d(input: torch.Tensor, scales: _Ints = (1, 2, 4, 8), mode: str = "avg") -> torch.Tensor:
    pools: dict[str, _Op] = {"avg": F.adaptive_avg_pool2d, "max": F.adaptive_max_pool2d}
    return torch.cat([pools[mode](input, s).flatten(2) for s in ([scales] if isinstance(scales, int) else scales)], 2)


def _fractional(
    input: torch.Tensor,
    kernel_size: _Ints | None,
    output_size: _Ints | None,
    output_ratio: float | Sequence[float] | None,
    samples: torch.Tensor | None,
    seed: int | None,
) -> tuple[tuple[int, int], _Op]:
    """The kernel's size, and PyTorch's max pool over these windows."""
    sizes = input.shape[2:]
    outputs = (
        [int(n * r) for n, r in zip(sizes, _pair(output_ratio), strict=True)] if output_ratio else _pair(output_size)
    )
    if kernel_size is None:
        kernel_size = [math.ceil(size / output) for size, output in zip(sizes, outputs, strict=True)]
    if samples is None:
        samples = torch.rand(*input.shape[:2], 2, generator=torch.Generator().manual_seed(seed or 0))
    kernel = _pair(kernel_size)
    return kernel, lambda x: F.fractional_max_pool2d(x, kernel, outputs, _random_samples=samples)


@_pool
def fractional_max_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints | None = None,
    output_size: _Ints | None = None,
    output_ratio: float | Sequence[float] | None = None,
    random_samples: torch.Tensor | None = None,
    seed: int | None = None,
) -> torch.Tensor:
    _, pool = _fractional(input, kernel_size, output_size, output_ratio, random_samples, seed)
    return pool(input)


@_pool
def fractional_avg_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints | None = None,
    output_size: _Ints | None = None,
    output_ratio: float | Sequence[float] | None = None,
    random_samples: torch.Tensor | None = None,
    seed: int | None = None,
) -> torch.Tensor:
    """PyTorch has no such pool. The largest of its negated row and column numbers tell where each window starts."""
    kernel, pool = _fractional(input, kernel_size, output_size, output_ratio, random_samples, seed)
    rows, cols = torch.meshgrid([torch.arange(size).float() for size in input.shape[2:]], indexing="ij")
    top, left = (-pool(-numbers.expand_as(input)).long() for numbers in (rows, cols))
    means = F.avg_pool2d(input, kernel, 1)
    return means.flatten(2).gather(2, (top * means.shape[3] + left).flatten(2)).view_as(top)


@reference
@_channels_last
def depthwise_conv2d(
    input: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    padding_mode: str = "zeros",
) -> torch.Tensor:
    return F.conv2d(_padded(input, padding, padding_mode), weight, bias, stride, 0, dilation, input.shape[1])


@reference
@_channels_last
def separable_conv2d(
    input: torch.Tensor,
    depthwise_weight: torch.Tensor,
    pointwise_weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: _Ints = 1,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    padding_mode: str = "zeros",
    depthwise_bias: torch.Tensor | None = None,
) -> torch.Tensor:
    padded = _padded(input, padding, padding_mode)
    filtered = F.conv2d(padded, depthwise_weight, depthwise_bias, stride, 0, dilation, input.shape[1])
    return F.conv2d(filtered, pointwise_weight, bias)
