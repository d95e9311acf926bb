"""A row that is spread over four cores, against a whole row on each of them."""

from collections.abc import Iterator

import sluice
import sluice.golden
from one_core import Core
from products import cost
from table import Row


def compare(core: Core) -> Iterator[Row]:
    for op in ("rms_norm", "layer_norm", "softmax"):
        for width in (1024, 4096):
            costs = [cost(core, getattr(sluice, op), getattr(sluice.golden, op), [(rows, width)]) for rows in (32, 128)]
            if not all(error <= 1e-2 for _, error in costs):
                raise AssertionError(f"{op} is wrong at a width of {width}")
            (spread, _), (whole, _) = costs
            yield Row(f"{op}, 32 x {width}: on four cores / on one", spread / whole, 1, f"{spread} and {whole} cycles")
