"""Between TT-NN's tensors, memory configs and devices, and the descriptions that a factory takes."""

import math
import os
from typing import Any

import ttnn

from .. import _arrays, _core
from .._errors import DeviceError
from .._formats import FORMATS
from .._types import Arch, BufferType, Chip, Cores, DataType, Layout, Memory, Orientation, Placement, Spec

DTYPES: dict[DataType, Any] = {dtype: getattr(ttnn, dtype) for dtype in FORMATS}
LAYOUTS: dict[Layout, Any] = {"row_major": ttnn.ROW_MAJOR_LAYOUT, "tile": ttnn.TILE_LAYOUT}
_PLACEMENTS: dict[Placement, Any] = {
    "interleaved": ttnn.TensorMemoryLayout.INTERLEAVED,
    "height": ttnn.TensorMemoryLayout.HEIGHT_SHARDED,
    "width": ttnn.TensorMemoryLayout.WIDTH_SHARDED,
    "block": ttnn.TensorMemoryLayout.BLOCK_SHARDED,
}
_BUFFER_TYPES: dict[BufferType, Any] = {"dram": ttnn.BufferType.DRAM, "l1": ttnn.BufferType.L1}
_ORIENTATIONS: dict[Orientation, Any] = {
    "row_major": ttnn.ShardOrientation.ROW_MAJOR,
    "col_major": ttnn.ShardOrientation.COL_MAJOR,
}
_ARCHS: dict[Arch, Any] = {"wormhole": ttnn.Arch.WORMHOLE_B0, "blackhole": ttnn.Arch.BLACKHOLE}


def _ours(table: dict[Any, Any], theirs: Any, error: type[Exception] = ValueError) -> Any:
    for name, value in table.items():
        if value == theirs:
            return name
    raise error(f"{theirs} is not supported; these are: {', '.join(value.name for value in table.values())}")


def core_ranges(cores: Cores) -> Any:
    return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(*start), ttnn.CoreCoord(*end)) for start, end in cores])


def describe_cores(cores: Any) -> Cores:
    if isinstance(cores, ttnn.CoreGrid):
        return (((0, 0), (cores.x - 1, cores.y - 1)),)
    ranges = [cores] if isinstance(cores, ttnn.CoreRange) else cores.ranges()
    return tuple(((each.start.x, each.start.y), (each.end.x, each.end.y)) for each in ranges)


def describe_memory(config: Any) -> Memory:
    placement, buffer_type = _ours(_PLACEMENTS, config.memory_layout), _ours(_BUFFER_TYPES, config.buffer_type)
    shard = config.shard_spec
    if shard is None and config.nd_shard_spec is not None:
        raise ValueError("ND sharding is not supported: use height, width or block shards")
    if shard is None or placement == "interleaved":
        return placement, buffer_type, (), None, "row_major"
    cores = describe_cores(shard.grid)
    return placement, buffer_type, cores, (shard.shape[0], shard.shape[1]), _ours(_ORIENTATIONS, shard.orientation)


def memory_config(memory: Memory) -> Any:
    placement, buffer_type, cores, shape, orientation = memory
    shard = ttnn.ShardSpec(core_ranges(cores), shape, _ORIENTATIONS[orientation]) if shape else None
    return ttnn.MemoryConfig(_PLACEMENTS[placement], _BUFFER_TYPES[buffer_type], shard)


def _sizes(shape: Any) -> tuple[int, ...]:
    """Iterating over a `ttnn.Shape` ends in a C++ exception, which takes several microseconds."""
    return tuple([shape[axis] for axis in range(len(shape))])


def describe(name: str, tensor: Any) -> Spec:
    if tensor.storage_type() != ttnn.StorageType.DEVICE:
        raise ValueError(f"{name} is a ttnn.Tensor on the host: move it with ttnn.to_device")
    if not tensor.is_allocated():
        raise ValueError(f"{name} has been deallocated")
    dtype, layout = _ours(DTYPES, tensor.dtype, TypeError), _ours(LAYOUTS, tensor.layout)
    spec = (_sizes(tensor.shape), dtype, layout, describe_memory(tensor.memory_config()))
    if layout == "tile":
        tile = tensor.tile
        if tuple(tile.tile_shape) != (32, 32) or tile.transpose_of_faces or tile.transpose_within_face:
            raise ValueError(f"{name} must have plain 32x32 tiles, not {tile}")
    if tensor.is_per_core_allocated():
        raise ValueError(f"{name} has another address on each core, which is not supported")
    _check_padding(name, tensor, spec)
    return spec


def _check_padding(name: str, tensor: Any, spec: Spec) -> None:
    """TT-NN can pad a tensor further than its layout needs, and its pages are then not where kernels look for them."""
    shape, _, layout, (placement, _, _, shard, _) = spec
    *batches, height, width = (1, 1, *shape)
    *padded_batches, padded_height, padded_width = (1, 1, *_sizes(tensor.padded_shape))
    step = 32 if layout == "tile" else 1
    page_width = shard[1] if shard and layout == "row_major" else step
    rows, padded_rows = math.prod(batches) * -(-height // step) * step, math.prod(padded_batches) * padded_height
    # Rows past the end of a lone matrix move no page.
    rows_match = rows == padded_rows or math.prod(padded_batches) == 1
    columns_match = -(-width // page_width) == -(-padded_width // page_width)
    if not rows_match or not columns_match or tensor.buffer_page_size() != _core.page_bytes(spec):
        raise ValueError(
            f"{name} has shape {list(shape)} padded to {list(tensor.padded_shape)}, in pages of "
            f"{tensor.buffer_page_size()} bytes, which is not the usual padding of {layout} {placement} tensors"
        )


def describe_chip(device: Any) -> Chip:
    """All chips of a mesh look alike to a kernel."""
    grid = device.compute_with_storage_grid_size()
    arch = _ours(_ARCHS, device.arch())
    # `sluice run` has ttsim's interface too.
    is_ttsim = os.environ.get("TT_METAL_SIMULATOR", "").endswith(".so") and "SLUICE_RUN" not in os.environ
    return (
        arch,
        tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(x, 0)).x for x in range(grid.x)),
        tuple(device.worker_core_from_logical_core(ttnn.CoreCoord(0, y)).y for y in range(grid.y)),
        ttnn.get_memory_view(device, ttnn.BufferType.L1).total_bytes_per_bank,
        not (is_ttsim and arch == "wormhole"),
        ttnn.get_memory_view(device, ttnn.BufferType.DRAM).num_banks,
    )


def free_l1(device: Any) -> int:
    """The bytes of each core's L1 that lie below its lowest tensor."""
    view = ttnn.get_memory_view(device, ttnn.BufferType.L1)
    taken = [int(block["address"]) for block in view.block_table if block["allocated"] == "yes"]
    lowest: int = min(taken, default=view.total_bytes_per_bank)
    return lowest


def allocator(spec: Spec) -> Any:
    """A function that allocates such a tensor on the device that it is given."""
    shape, dtype, layout, memory = spec
    described, config = (ttnn.Shape(list(shape)), DTYPES[dtype], LAYOUTS[layout]), memory_config(memory)

    def allocate(device: Any) -> Any:
        try:
            return ttnn.allocate_tensor_on_device(*described, device, config)
        except RuntimeError as error:
            raise DeviceError(f"TT-NN cannot allocate {list(shape)} {dtype}: {without_backtrace(error)}") from None

    return allocate


def upload(device: Any, name: str, array: _arrays.Upload) -> Any:
    bits, dtype = array.bits(), array.dtype
    values = _arrays.convert(bits, dtype, "float32") if dtype == "bfloat16" else bits
    host = ttnn.Tensor(values.copy(), DTYPES[dtype])  # it takes no read-only array
    host = ttnn.to_layout(host, LAYOUTS[array.layout])
    try:
        return ttnn.to_device(host, device, ttnn.DRAM_MEMORY_CONFIG)
    except RuntimeError as error:
        if "trace capture" not in str(error):
            raise
        raise ValueError(
            f"{name} is an array, which needs an upload, and a trace cannot capture one: "
            "move it to the device with ttnn.from_torch before the capture begins"
        ) from None


def download(tensor: Any, dtype: DataType) -> _arrays.Bits:
    """The elements of a tensor that `upload` made."""
    values = ttnn.to_layout(ttnn.get_device_tensors(tensor)[0].cpu(), ttnn.ROW_MAJOR_LAYOUT)
    if dtype == "bfloat16":  # which NumPy lacks
        return _arrays.convert(ttnn.to_dtype(values, ttnn.float32).to_numpy().copy(), "float32", dtype)
    bits: _arrays.Bits = values.to_numpy().copy()
    return bits


def without_backtrace(error: Exception) -> str:
    return str(error).partition("\nbacktrace:")[0].strip()
