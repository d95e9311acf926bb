"""TT-NN's options, as those of Sluice's ops."""

from collections.abc import Callable
from typing import Any

import ttnn

from .. import _ops
from .._types import Precision

_FIDELITIES = {ttnn.MathFidelity.LoFi: "lofi", ttnn.MathFidelity.HiFi2: "hifi2", ttnn.MathFidelity.HiFi3: "hifi3"}


def op(name: str) -> Callable[..., Any]:
    """One of those in ops/as_ttnn.hpp."""
    function: Callable[..., Any] = vars(_ops)["_elsewhere"][f"sluice.ttnn.{name}"]
    return function


def precision_of(config: Any) -> Precision:
    """A config that approximates, or that sums in 16 bits, asks for speed."""
    return "fast" if config is not None and (config.math_approx_mode or not config.fp32_dest_acc_en) else "exact"


def fidelity_of(config: Any) -> str | None:
    """HiFi4 becomes Sluice's default, which multiplies every bit that the chip can."""
    return None if config is None else _FIDELITIES.get(config.math_fidelity)


def cores_of(program_config: Any, core_grid: Any = None) -> Any:
    """The cores that TT-NN's op would stay within."""
    for name in ("sub_core_grids", "allowed_worker_cores"):
        if (cores := getattr(program_config, name, None)) is not None:
            return cores
    grid = getattr(program_config, "compute_with_storage_grid_size", core_grid)
    return None if grid is None else (grid.x, grid.y)


def first_row(tensor: Any) -> Any:
    """Of a vector that fills a whole row of tiles, TT-NN reads only the first row. This view moves no data."""
    if isinstance(tensor, ttnn.Tensor) and tensor.layout == ttnn.TILE_LAYOUT:
        shape = list(tensor.shape)
        if shape[-2:-1] == [32]:
            return ttnn.reshape(tensor, ttnn.Shape([*shape[:-2], 1, shape[-1]]), tensor.padded_shape)
    return tensor


def refuse(function: str, **unused: object) -> None:
    """For TT-NN's arguments that would change the result or its place, and that Sluice's op lacks."""
    for name, value in unused.items():
        if not (value is None or (isinstance(value, int | list | tuple) and not value)):
            raise ValueError(f"sluice.ttnn.{function} does not take {name}: call TT-NN's own {function} here")
