"""The references of the sliding-window ops. PyTorch's take channels first, so each is wrapped to take them last."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F

from .._parameters import move_flags
from ._reference import precise, reference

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
_Op = Callable[..., Any]
_FLATTENED = ("batch_size", "input_h", "input_w", "channels")


def _pair(value: Any) -> tuple[Any, Any]:
    values = list(value) if isinstance(value, Sequence) else [value]
    height, width = values * 2 if len(values) == 1 else values
    return height, width


def _appended(compute: _Op, added: dict[str, object]) -> inspect.Signature:
    """The signature of `compute` with these parameters at its end, but before `return_indices`."""
    listed = list(inspect.signature(compute).parameters.values())
    listed += [inspect.Parameter(name, listed[0].kind, default=default) for name, default in added.items()]
    return inspect.Signature(sorted(listed, key=lambda each: each.name == "return_indices"))


def _each(results: Any, change: Callable[[torch.Tensor], torch.Tensor]) -> Any:
    return tuple(map(change, results)) if isinstance(results, tuple) else change(results)


def _on_images(compute: _Op, flattens: bool = False, flag_at: str = "") -> _Op:
    """Takes images in each of an op's forms. A bool in the place of `flag_at` is `return_indices`."""
    signature = _appended(compute, dict.fromkeys(_FLATTENED if flattens else ()) | {"channels_first": False})

    @functools.wraps(compute)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        move_flags({flag_at: "return_indices"}, given)
        batch_size, height, width, _ = (given.pop(name, None) for name in _FLATTENED)
        axis = 1 if given.pop("channels_first", False) else -1
        input = given.pop("input")
        images = input if batch_size is None else input.reshape(batch_size, height, width, -1)

        def restored(result: torch.Tensor) -> torch.Tensor:
            result = result.movedim(1, axis).contiguous()
            return result.flatten(0, -2)[None, None] if batch_size else result[0] if input.dim() == 3 else result

        return _each(compute(images.reshape(-1, *images.shape[-3:]).movedim(axis, 1), **given), restored)

    vars(wrapped)["__signature__"] = signature
    return wrapped


def _pool(compute: _Op, flag_at: str = "") -> _Op:
    return precise(_on_images(compute, True, flag_at))


def _sides(padding: _Ints) -> tuple[int, int, int, int]:
    """In the order of `F.pad`: left, right, top and bottom."""
    if isinstance(padding, Sequence) and len(padding) == 4:
        return padding[2], padding[3], padding[0], padding[1]
    height, width = _pair(padding)
    return width, width, height, height


def _padded(input: torch.Tensor, padding: _Ints, mode: str) -> torch.Tensor:
    return F.pad(input, _sides(padding), "constant" if mode == "zeros" else mode)


def _for_each_side(
    pool: _Op, input: torch.Tensor, padding: _Ints, stride: _Ints, ceil_mode: bool, filler: float
) -> Any:
    """PyTorch's pools pad both sides alike, so this pads first. With `ceil_mode`, none may start after the input."""
    left, _, top, _ = _sides(padding)
    rows, cols = (
        math.ceil((n + pad) / step) for n, pad, step in zip(input.shape[2:], (top, left), _pair(stride), strict=True)
    )
    results = pool(F.pad(input, _sides(padding), value=filler))
    return _each(results, lambda result: result[:, :, :rows, :cols]) if ceil_mode else results


def _is_uneven(padding: _Ints) -> bool:
    return isinstance(padding, Sequence) and len(padding) == 4


@functools.partial(_pool, flag_at="padding_mode")
def max_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints,
    stride: _Ints | None = None,
    padding: _Ints = 0,
    dilation: _Ints = 1,
    ceil_mode: bool = False,
    padding_mode: str | None = None,
    return_indices: bool = False,
) -> Any:
    def pool(images: torch.Tensor, pad: _Ints = 0) -> Any:
        return F.max_pool2d(images, kernel_size, stride, pad, dilation, ceil_mode, return_indices)

    if padding_mode is not None:
        return pool(_padded(input, padding, padding_mode))
    if not _is_uneven(padding):
        return pool(input, padding)
    results, above_padding = (
        _for_each_side(pool, each, padding, stride or kernel_size, ceil_mode, -math.inf)
        for each in (input, input.clamp(min=torch.finfo().min))
    )
    if not return_indices:
        return results
    left, right, top, _ = _sides(padding)
    width = input.shape[3]
    places = above_padding[1]
    return results[0], (places // (left + width + right) - top) * width + places % (left + width + right) - left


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
    def pool(images: torch.Tensor, pad: _Ints = 0) -> torch.Tensor:
        return F.avg_pool2d(images, kernel_size, stride or (), pad, ceil_mode, count_include_pad, divisor_override)

    if padding_mode is not None:
        return pool(_padded(input, padding, padding_mode))
    if not _is_uneven(padding):
        return pool(input, padding)
    means: torch.Tensor
    means, shares = (
        _for_each_side(pool, each, padding, stride or kernel_size, ceil_mode, 0)
        for each in (input, torch.ones_like(input))
    )
    return means if count_include_pad or divisor_override else means / shares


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


@functools.partial(_pool, flag_at="batch_size")
def adaptive_max_pool2d(input: torch.Tensor, output_size: _Ints | None = None, return_indices: bool = False) -> Any:
    return F.adaptive_max_pool2d(input, _pair(1 if output_size is None else output_size), return_indices)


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
    return kernel, lambda x, *more: F.fractional_max_pool2d(x, kernel, outputs, None, *more, _random_samples=samples)


@functools.partial(_pool, flag_at="random_samples")
def fractional_max_pool2d(
    input: torch.Tensor,
    kernel_size: _Ints | None = None,
    output_size: _Ints | None = None,
    output_ratio: float | Sequence[float] | None = None,
    random_samples: torch.Tensor | None = None,
    seed: int | None = None,
    return_indices: bool = False,
) -> Any:
    _, pool = _fractional(input, kernel_size, output_size, output_ratio, random_samples, seed)
    return pool(input, return_indices)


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
@_on_images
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
@_on_images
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
