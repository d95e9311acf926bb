"""Lists of helper calls for tests/ops/helper_cases.hpp, and what PyTorch makes of each."""

import itertools
import random
from dataclasses import dataclass

import torch

from .compare import ARITHMETIC, compare, offset_noise
from .forms import Form

HELPERS = ("add", "sub", "mul", "square", "copy", "reduce", "matmul", "in_dest")
BROADCASTS = ("NONE", "ROW", "COL", "SCALAR")
MODES = ("STREAMING", "STREAMING_BATCHED", "PRELOADED", "PERSISTENT")
COMBINES = ("add", "sub", "mul", "maximum")
WAITS = ("PerTile", "PerChunk", "Upfront", "CallerManaged")
POPS = ("PerTile", "PerChunk", "AtEnd", "Never", "CallerManaged")
OUTPUTS = ("PerTile", "PerChunk", "Bulk", "RowMajor")
OPS = ("SUM", "AVG", "MAX")
AXES = ("ROW", "COL", "SCALAR")
POSTS = {
    "none": lambda x: x,
    "exp": torch.exp,
    "log": lambda x: (x.abs() + 0.5).log(),
    "reciprocal": lambda x: (x.abs() + 0.5).reciprocal(),
    "sqrt": lambda x: x.abs().sqrt(),
    "rsqrt": lambda x: (x.abs() + 0.25).rsqrt(),
    "square": torch.square,
    "cube": lambda x: x.pow(3),
    "power": lambda x: (x.abs() + 0.5).pow(0.75),
    "scalars": lambda x: x * -0.5 + 3,
    "fill": lambda x: torch.full_like(x, 1.5),
    "argument": lambda x: x.clamp(min=1.25) * 1.25,
    "own": torch.abs,
    "rough": lambda x: (x / 8).exp2() / 4 + 1,
}


@dataclass(frozen=True)
class Case:
    helper: str
    variant: str = "NONE"
    wait_a: str = "PerTile"
    pop_a: str = "PerTile"
    wait_b: str = "Upfront"
    pop_b: str = "Never"
    output: str = "PerTile"
    post: str = "none"
    accumulates: bool = False

    def encoded(self):
        variants = {"reduce": MODES, "in_dest": COMBINES}.get(self.helper, BROADCASTS)
        lists = (HELPERS, variants, WAITS, POPS, WAITS, POPS, OUTPUTS, list(POSTS), (False, True))
        return [names.index(value) for names, value in zip(lists, vars(self).values(), strict=True)]

    def is_accepted(self):
        """What docs/helpers.md says of the policies of a broadcast operand."""
        if self.variant == "ROW":
            return self.pop_b not in ("PerTile", "PerChunk")
        refused = {"COL": {"PerTile"}, "SCALAR": {"PerTile", "PerChunk"}}.get(self.variant, set())
        return not refused & {self.wait_b, self.pop_b}


def reduce_case(mode, **options):
    """The policy fields tell the test's kernel what the mode leaves to it."""
    wait, pop = {"PRELOADED": ("CallerManaged", "Never"), "PERSISTENT": ("Upfront", "Never")}.get(
        mode, ("PerTile",) * 2
    )
    return Case("reduce", mode, wait, pop, **options)


def binary_cases(outputs):
    every = itertools.product(("add", "sub", "mul"), BROADCASTS, WAITS, POPS, WAITS, POPS, outputs)
    return [case for case in itertools.starmap(Case, every) if case.is_accepted()]


def unary_cases(outputs):
    every = itertools.product(("square", "copy"), WAITS, POPS, outputs)
    return [Case(helper, "NONE", wait, pop, output=output) for helper, wait, pop, output in every]


def covering_pairs(cases):
    """A few of `cases` in which each two options meet that meet in any."""
    chance = random.Random(0)
    pairs = {case: set(itertools.combinations(vars(case).items(), 2)) for case in cases}
    missing = set().union(*pairs.values())
    chosen = []
    while missing:
        best = max(chance.sample(cases, min(len(cases), 300)), key=lambda case: len(pairs[case] & missing))
        if pairs[best] & missing:
            chosen.append(best)
            missing -= pairs[best]
    return chosen


def batches(cases, size):
    return [cases[first : first + size] for first in range(0, len(cases), size)]


def _tiles(count):
    return -(-count // 32)


def _tile(matrix, index):
    row, column = divmod(index, matrix.shape[1] // 32)
    return matrix[32 * row : 32 * row + 32, 32 * column : 32 * column + 32]


def _broadcast(b, kind, rows, columns):
    if kind == "ROW":
        return torch.cat([_tile(b, i)[:1] for i in range(columns)], 1)
    if kind == "COL":
        return torch.cat([_tile(b, i)[:, :1] for i in range(rows)])
    return b[:1, :1] if kind == "SCALAR" else b


def reference(case, a, b, reduce):
    if case.helper == "reduce":
        op, axis = reduce
        dims = {"ROW": (1,), "COL": (0,), "SCALAR": (0, 1)}[axis]
        result = {"SUM": torch.sum, "AVG": torch.mean, "MAX": torch.amax}[op](a, dims, keepdim=True)
        if case.accumulates:
            result = (torch.maximum if op == "MAX" else torch.add)(result, b[: result.shape[0], : result.shape[1]])
    elif case.helper == "matmul":
        result = a @ b * (2 if case.accumulates else 1)
    elif case.helper == "in_dest":
        result = getattr(torch, case.variant)(a, b)
    elif case.helper in ("square", "copy"):
        result = a.square() if case.helper == "square" else a
    else:
        other = _broadcast(b, case.variant, *map(_tiles, a.shape))
        result = getattr(torch, case.helper)(a, other[: a.shape[0], : a.shape[1]])
    return POSTS[case.post](result)


TILES = Form(layout="tile")


def check_cases(stack, cases, a, b=None, *, form=TILES, dtype_b="bfloat16", reduce=None, within=ARITHMETIC, **options):
    """Runs the cases in one program."""
    __tracebackhide__ = True
    rows, columns = a.shape
    if reduce:
        rows, columns = rows if reduce[1] == "ROW" else 1, columns if reduce[1] == "COL" else 1
        options["reduce"] = [OPS.index(reduce[0]), AXES.index(reduce[1])]
    if b is None:
        b = offset_noise(_tiles(rows) * 32, _tiles(columns) * 32, seed=1)
    if cases[0].helper == "matmul":
        columns = b.shape[1]
    placed_a, placed_b = stack.put(a, form), stack.put(b, Form(dtype_b, "tile"))
    encoded = [byte for case in cases for byte in case.encoded()]
    result = stack.run("helper_cases", placed_a, placed_b, encoded, [rows, columns], **options)
    a, b = stack.get(placed_a).values, stack.get(placed_b).values
    faults = []
    for case, actual in zip(cases, result.values, strict=True):
        expected = reference(case, a, b, reduce)
        assert compare(torch.zeros_like(expected), expected, within, result.dtype).fault, f"{case} cannot fail"
        if fault := compare(actual, expected, within, result.dtype).fault:
            faults.append(f"{case}: {fault}")
    assert not faults, "\n".join(faults)
