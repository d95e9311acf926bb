"""A row that is spread over up to four cores, against the same on one."""

from collections.abc import Iterator
from functools import partial

import sluice
import sluice.golden
from contests import check_error
from one_core import Core
from products import cost, operands
from table import Row


def compare(core: Core) -> Iterator[Row]:
    for op in ("rms_norm", "layer_norm", "softmax"):
        for width in (576, 4096):
            ops = (partial(getattr(sluice, op), cores=cores, precision="fast") for cores in (4, 1))
            values = operands([(32, width)])
            (spread, error), (whole, _) = (cost(core, each, getattr(sluice.golden, op), values) for each in ops)
            check_error(f"{op} at a width of {width}", error, 1e-2)
            yield Row(f"{op}, 32 x {width}: spread / on one core", spread / whole, 1, f"{spread} and {whole} cycles")
