"""The kernel in which Sluice's helpers stand beside those of TT-NN's kernel_lib."""

from pathlib import Path

import sluice

STEPS = ("tilize", "reduce", "sub", "untilize")


def compute_source(ours=(), forget_pop=False):
    bits = sum(1 << STEPS.index(step) for step in ours)
    kernel = Path(__file__).parents[1] / "kernels/beside_kernel_lib.cpp"
    return f"#define OURS {bits}\n#define FORGET_POP {int(forget_pop)}\n{kernel.read_text()}"


def golden(input, compute=None):
    return sluice.golden.centralize_w(input)
