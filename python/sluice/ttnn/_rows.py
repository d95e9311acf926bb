"""TT-NN's norms and softmaxes. Sluice plans its own blocks, so it needs no `program_config`, and is always stable."""

from typing import Any

from .. import _ops
from ._options import first_row, op, precision_of


def layer_norm(
    input_tensor: Any,
    *,
    epsilon: float = 1e-12,
    weight: Any = None,
    bias: Any = None,
    residual_input_tensor: Any = None,
    memory_config: Any = None,
    program_config: Any = None,
    compute_kernel_config: Any = None,
    recip_tensor: Any = None,
) -> Any:
    """Gives each row of `input_tensor + residual_input_tensor` mean zero and variance one."""
    tensors = input_tensor, first_row(weight), first_row(bias), residual_input_tensor
    return op("layer_norm")(
        *tensors, epsilon, precision=precision_of(compute_kernel_config), memory_config=memory_config
    )


def rms_norm(
    input_tensor: Any,
    *,
    epsilon: float = 1e-12,
    weight: Any = None,
    bias: Any = None,
    residual_input_tensor: Any = None,
    memory_config: Any = None,
    program_config: Any = None,
    compute_kernel_config: Any = None,
) -> Any:
    """Divides each row of `input_tensor + residual_input_tensor` by its root mean square."""
    tensors = input_tensor, first_row(weight), first_row(bias), residual_input_tensor
    return op("rms_norm")(*tensors, epsilon, precision=precision_of(compute_kernel_config), memory_config=memory_config)


def softmax(
    input_tensor: Any,
    dim: int = -1,
    *,
    memory_config: Any = None,
    compute_kernel_config: Any = None,
    numeric_stable: bool = True,
) -> Any:
    """The softmax along `dim`."""
    return _ops.softmax(input_tensor, dim, precision=precision_of(compute_kernel_config), memory_config=memory_config)


def _masked(tensor: Any, scale: float | None, mask: Any, is_causal: bool, config: Any, **more: Any) -> Any:
    mask = mask if is_causal else first_row(mask)
    return op("scale_mask_softmax")(tensor, mask, 1 if scale is None else scale, precision=precision_of(config), **more)


def scale_mask_softmax(
    input_tensor: Any,
    scale: float | None = None,
    mask: Any = None,
    *,
    memory_config: Any = None,
    is_causal_mask: bool = False,
    compute_kernel_config: Any = None,
    numeric_stable: bool = True,
) -> Any:
    """The softmax of each row of `input_tensor * scale + mask`.

    As in TT-NN, only the first row of a tiled mask of 32 rows counts, unless `is_causal_mask` is set.
    """
    return _masked(input_tensor, scale, mask, is_causal_mask, compute_kernel_config, memory_config=memory_config)


def scale_mask_softmax_in_place(
    input_tensor: Any,
    scale: float | None = None,
    mask: Any = None,
    *,
    program_config: Any = None,
    is_causal_mask: bool = False,
    compute_kernel_config: Any = None,
    numeric_stable: bool = False,
) -> Any:
    """The same, written over `input_tensor`."""
    return _masked(input_tensor, scale, mask, is_causal_mask, compute_kernel_config, in_place=True)


def softmax_in_place(
    input_tensor: Any,
    dim: int = -1,
    *,
    program_config: Any = None,
    compute_kernel_config: Any = None,
    numeric_stable: bool = True,
) -> Any:
    """The softmax of each row, written over `input_tensor`."""
    if dim not in (-1, len(input_tensor.shape) - 1):
        raise ValueError(f"sluice.ttnn.softmax_in_place works along the last dim, not {dim}: call softmax")
    return _masked(input_tensor, None, None, False, compute_kernel_config, in_place=True)
