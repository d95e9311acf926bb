"""TT-NN's matmuls and attention. Of a `program_config` they take the cores and all that shapes the result."""

from collections.abc import Sequence
from typing import Any

import ttnn

from .. import _ops
from .._memory import MemoryConfig, plain_cores, plain_memory
from ._options import cores_of, fidelity_of, first_row, op, refuse


def _activation(given: Any) -> str | None:
    """An approximate GELU becomes the exact one."""
    if given is None or isinstance(given, str):
        return None if given is None else given.removesuffix("_approx")
    name: str = getattr(given, "op_type", given).name
    return name.lower()


def _placement(memory_config: Any, program_config: Any, cores: Any) -> Any:
    """Shards with no shape are the blocks of the program config, which the next of TT-NN's ops may count on."""
    if memory_config is None:
        return ttnn.DRAM_MEMORY_CONFIG
    placement, buffer_type, _, shape, _ = plain_memory(memory_config)
    if placement == "interleaved" or shape or cores is None or not hasattr(program_config, "per_core_M"):
        return memory_config
    rectangles: Any = plain_cores(cores)
    return MemoryConfig(
        placement,
        buffer_type,
        rectangles,
        (32 * program_config.per_core_M, 32 * program_config.per_core_N),
        "col_major" if getattr(program_config, "transpose_mcast", False) else "row_major",
    )


def linear(
    input_tensor_a: Any,
    input_tensor_b: Any,
    *,
    bias: Any = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    memory_config: Any = None,
    dtype: Any = None,
    program_config: Any = None,
    activation: Any = None,
    compute_kernel_config: Any = None,
    core_grid: Any = None,
    output_tile: Any = None,
    optional_output_tensor: Any = None,
    global_cb: Any = None,
    sub_device_id: Any = None,
    prefetcher_pipes: Sequence[Any] = (),
    in0_column_offset: int | None = None,
) -> Any:
    """Gives `input_tensor_a @ input_tensor_b + bias`, so a weight has the shape [K, N]."""
    cores = cores_of(program_config, core_grid)
    refuse(
        "linear",
        output_tile=None if output_tile is None or tuple(output_tile.tile_shape) == (32, 32) else output_tile,
        global_cb=global_cb,
        prefetcher_pipes=prefetcher_pipes,
        in0_column_offset=in0_column_offset,
        untilize_out=getattr(program_config, "untilize_out", False),
    )
    if sub_device_id is not None and cores is None:
        raise ValueError("TT-NN does not tell a sub-device's cores: give them in program_config or core_grid too")
    fused = getattr(program_config, "fused_activation", None)
    if fused is not None and activation is not None:
        raise ValueError("give an activation or a program_config with a fused_activation, not both")
    in_place = optional_output_tensor is not None
    return op("linear")(
        ttnn.transpose(input_tensor_a, -1, -2) if transpose_a else input_tensor_a,
        input_tensor_b,
        first_row(bias),
        optional_output_tensor,
        transpose_b,
        dtype,
        _activation(fused if activation is None else activation),
        fidelity_of(compute_kernel_config),
        memory_config=None if in_place else _placement(memory_config, program_config, cores),
        cores=cores,
    )


def matmul(
    input_tensor_a: Any,
    input_tensor_b: Any,
    *,
    transpose_a: bool = False,
    transpose_b: bool = False,
    memory_config: Any = None,
    dtype: Any = None,
    program_config: Any = None,
    activation: Any = None,
    compute_kernel_config: Any = None,
    core_grid: Any = None,
    output_tile: Any = None,
    optional_output_tensor: Any = None,
    global_cb: Any = None,
    sub_device_id: Any = None,
    prefetcher_pipes: Sequence[Any] = (),
) -> Any:
    """Gives `input_tensor_a @ input_tensor_b`."""
    return linear(**locals())


def scaled_dot_product_attention(
    input_tensor_q: Any,
    input_tensor_k: Any,
    input_tensor_v: Any,
    *,
    attn_mask: Any = None,
    is_causal: bool = True,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    memory_config: Any = None,
    program_config: Any = None,
    compute_kernel_config: Any = None,
    attention_sink: Any = None,
    cu_window_seqlens: Any = None,
    windowed_q_token_offset: int = 0,
    windowed_q_token_offset_tensor: Any = None,
    output_concat_heads: bool = False,
    attn_mask_block_map: Any = None,
) -> Any:
    """Attention that is causal by default, and whose keys and values may have fewer heads than its queries."""
    refuse(
        "transformer.scaled_dot_product_attention",
        sliding_window_size=sliding_window_size,
        attention_sink=attention_sink,
        cu_window_seqlens=cu_window_seqlens,
        windowed_q_token_offset=windowed_q_token_offset,
        windowed_q_token_offset_tensor=windowed_q_token_offset_tensor,
        output_concat_heads=output_concat_heads,
        attn_mask_block_map=attn_mask_block_map,
    )
    if is_causal and attn_mask is not None:
        raise ValueError("as in TT-NN, attention is causal by default and then takes no attn_mask: set is_causal=False")
    return _ops.scaled_dot_product_attention(
        input_tensor_q,
        input_tensor_k,
        input_tensor_v,
        attn_mask,
        is_causal,
        scale,
        enable_gqa=True,
        fidelity=fidelity_of(compute_kernel_config),
        memory_config=ttnn.DRAM_MEMORY_CONFIG if memory_config is None else memory_config,
        cores=cores_of(program_config),
    )
