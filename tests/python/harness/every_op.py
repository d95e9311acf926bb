"""A small call of each shipped op, for tests of what must hold for all of them. `sluice doctor` makes the same."""

import sluice
from sluice._doctor.cases import CASES, Noise

from .compare import Tolerance, offset_noise

EVERY_OP = sorted(CASES)


def small_call(op):
    """The input, the other arguments, and what `Stack.check` needs besides."""
    shape, within, given = CASES[op]
    arguments = {
        name: offset_noise(*value.shape, seed=seed) / 2 if isinstance(value, Noise) else value
        for seed, (name, value) in enumerate(given.items(), start=1)
    }
    if "memory_config" in arguments:
        arguments["memory_config"] = sluice.MemoryConfig(buffer_type=arguments["memory_config"])
    rejects = ("zeros",) if op.startswith("to_") else ("zeros", "input")
    return offset_noise(*shape), arguments, {"within": Tolerance(*within, tf32=False), "rejects": rejects}
