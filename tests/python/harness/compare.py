"""What "correct" means: every element within a tolerance of PyTorch's."""

from dataclasses import dataclass

import torch
from sluice._formats import FORMATS


@dataclass(frozen=True)
class Tolerance:
    absolute: float
    relative: float
    tf32: bool  # whether the reference may take a float32 input cut to the 19 bits of the source registers
    float32: "Tolerance | None" = None  # what holds instead for a float32 result in exact precision


EXACT = Tolerance(0, 0, tf32=False)  # ops that only move data
SELECTION = Tolerance(0, 0, tf32=True, float32=EXACT)  # max pooling
SOFTMAX = Tolerance(1e-6, 5e-2, tf32=True, float32=Tolerance(1e-7, 1e-3, tf32=False))
ROWS = Tolerance(1e-2, 1e-2, tf32=True, float32=Tolerance(1e-3, 1e-3, tf32=False))
ATTENTION = Tolerance(2e-2, 2e-2, tf32=False)
ARITHMETIC = Tolerance(1e-2, 1e-2, tf32=True)


def offset_noise(*shape, per="row", seed=0):
    """Normal noise plus an offset within 2 for each "row" or "channel", so that no mean is zero by chance."""
    generator = torch.Generator().manual_seed(seed)
    offsets = {"row": (*shape[:-1], 1), "channel": shape[-1:]}[per]
    return torch.randn(shape, generator=generator) + torch.rand(offsets, generator=generator) * 4 - 2


def cut_to_tf32(values):
    return (values.contiguous().view(torch.int32) & ~0x1FFF).view(torch.float32)


def block_step(values, dtype):
    """For each element, the last place of its block: 16 elements of a row share the largest one's exponent."""
    rows = torch.atleast_1d(values).nan_to_num(0, 0, 0).abs()
    blocks = torch.nn.functional.pad(rows, (0, -rows.shape[-1] % 16)).unflatten(-1, (-1, 16)).amax(-1)
    steps = torch.where(blocks > 0, torch.exp2(torch.frexp(blocks).exponent + 1.0 - FORMATS[dtype].bits), 0)
    return steps.repeat_interleave(16, -1)[..., : rows.shape[-1]].reshape(values.shape)


@dataclass(frozen=True)
class Comparison:
    error: float  # the largest
    pcc: float
    fault: str | None


def compare(actual, reference, within, dtype):
    """`dtype` is the result's on the device."""
    if actual.shape != reference.shape:
        return Comparison(float("inf"), 0, f"the shape is {list(actual.shape)}, not {list(reference.shape)}")
    if not actual.is_floating_point():
        actual, reference = actual.double(), reference.double()
    elif dtype == "bfloat16" and not within.relative:
        reference = reference.bfloat16().float()  # changes nothing unless the op narrows the format
    allowed = within.absolute + within.relative * reference.nan_to_num(0, 0, 0).abs()
    if FORMATS[dtype].shares_exponent:
        allowed = allowed + torch.maximum(block_step(reference, dtype), block_step(actual, dtype))
    # The packer turns a bfloat16 NaN into an infinity.
    same = (actual == reference) | (reference.isnan() & (~actual.isfinite() if dtype == "bfloat16" else actual.isnan()))
    error = torch.where(same, 0, (actual - reference).abs()).nan_to_num(float("inf"), float("inf"))
    wrong = error > allowed
    fault = None
    if wrong.any():
        places = wrong.nonzero()
        first, last = tuple(places[0].tolist()), tuple(places[-1].tolist())
        fault = (
            f"{len(places)} of {wrong.numel()} elements are wrong, from {list(first)} to {list(last)}. The first is "
            f"{actual[first].item():.9g}, not {reference[first].item():.9g} within {allowed[first].item():.3g}"
        )
    return Comparison(error.max().item(), 1.0 if same.all() else _correlation(actual, reference), fault)


def _correlation(a, b):
    a, b = (each.flatten().double().nan_to_num(0, 0, 0) for each in (a, b))
    a, b = a - a.mean(), b - b.mean()
    return (a @ b / (a.norm() * b.norm())).item()
