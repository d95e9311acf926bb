"""The compute helpers that a fuzzed op calls."""

from dataclasses import dataclass

import torch

from .calls import Cb, Output, Policy, Shape
from .model import (
    SIDE,
    STEP,
    Meaningless,
    Tile,
    Unspecified,
    combine,
    joined,
    reduced,
)


@dataclass
class Tilize:
    cb: Cb
    width: int
    out: Cb
    blocks: int

    def source(self, _):
        return f"tilize({self.cb}, {self.width}, {self.out}, {self.blocks});"

    def run(self, machine):
        for _ in range(self.blocks if self.width else 0):
            Output(self.out).take(machine, machine.take_block(self.cb, self.width))


@dataclass
class Untilize:
    cb: Cb
    width: int
    out: Cb
    blocks: int

    def source(self, _):
        return f"untilize<{max(self.width, 1)}>({self.cb}, {self.out}, {self.blocks});"

    def run(self, machine):
        tiles = max(self.width, 1) * self.blocks
        Output(self.out, block=max(self.width, 1)).take(machine, [machine.tile(self.cb, i) for i in range(tiles)])
        machine.pop(self.cb, tiles)


@dataclass
class Unary:
    helper: str  # copy, square or transpose
    cb: Cb
    policy: Policy
    shape: Shape
    to: Output

    def source(self, _):
        operands = f"{self.cb}, {self.to.out}, {self.shape}{self.to.last_argument()}"
        return f"{self.helper}<{self.policy}, {self.to.policy()}>({operands});"

    def result(self, machine, index):
        if self.helper == "transpose":
            col, row = divmod(index, self.shape.rows)
            tile = machine.tile(self.cb, row * self.shape.cols + col)
            return Tile(
                tile.value.T,
                tile.error.T,
                frozenset({"rows": "columns", "columns": "rows"}[line] for line in tile.hollow),
            )
        tile = machine.tile(self.cb, index)
        return combine("mul", tile, tile) if self.helper == "square" else tile

    def run(self, machine):
        self.to.take(machine, (self.result(machine, i) for i in range(self.shape.tiles())))
        self.policy.end(machine, self.cb, self.shape.tiles())


def tiles_of_b(kind, shape):
    return {"NONE": shape.tiles(), "ROW": shape.cols, "COL": shape.rows, "SCALAR": 1}[kind]


def with_broadcast(machine, cb, kind, shape, index):
    """The second operand of tile `index` of `shape`."""
    row, col = divmod(index, shape.cols)
    b = machine.tile(cb, {"NONE": index, "ROW": col, "COL": row, "SCALAR": 0}[kind])
    if {"ROW": "columns", "COL": "rows"}.get(kind) in b.hollow:
        raise Meaningless("it broadcasts what a reduce left empty")
    if kind == "NONE":
        return b
    line = slice(SIDE if kind == "COL" else 1), slice(SIDE if kind == "ROW" else 1)
    return Tile(b.value[line].expand(SIDE, SIDE), b.error[line].expand(SIDE, SIDE))


@dataclass
class Binary:
    arithmetic: str
    kind: str
    a: Cb
    policy_a: Policy
    b: Cb
    policy_b: Policy
    shape: Shape
    to: Output

    def source(self, _):
        policies = f"{self.kind}, {self.policy_a}, {self.policy_b}, {self.to.policy()}"
        return (
            f"{self.arithmetic}<{policies}>({self.a}, {self.b}, {self.to.out}, {self.shape}{self.to.last_argument()});"
        )

    def result(self, machine, index):
        b = with_broadcast(machine, self.b, self.kind, self.shape, index)
        return combine(self.arithmetic, machine.tile(self.a, index), b)

    def run(self, machine):
        self.to.take(machine, (self.result(machine, i) for i in range(self.shape.tiles())))
        self.policy_a.end(machine, self.a, self.shape.tiles())
        self.policy_b.end(machine, self.b, tiles_of_b(self.kind, self.shape))


def added(machine, so_far, name, tiles):
    """Each tile with the next of `so_far`, which it pops."""
    for tile in tiles:
        if so_far is None:
            yield tile
        else:
            earlier = machine.tile(so_far, 0)
            machine.pop(so_far, 1)
            yield combine(name, tile, earlier)


@dataclass
class Matmul:
    a: Cb
    policy_a: Policy
    b: Cb
    policy_b: Policy
    rows: int
    inner: int
    cols: int
    transposes: bool
    to: Output
    so_far: Cb | None = None
    blocks: int | None = None  # with these it takes no policies

    def source(self, _):
        shape = f"MatmulShape{{{self.rows}, {self.inner}, {self.cols}, {str(self.transposes).lower()}}}"
        if self.blocks is not None:
            blocks = f"InBlocks{{{self.blocks}}}{self.to.last_argument()}"
            return f"matmul({self.a}, {self.b}, {self.to.out}, {shape}, {blocks});"
        start = "" if self.so_far is None else f", accumulate({self.so_far})"
        policies = f"{self.policy_a}, {self.policy_b}, {self.to.policy()}"
        return f"matmul<{policies}>({self.a}, {self.b}, {self.to.out}, {shape}{start}{self.to.last_argument()});"

    def result(self, machine, row, col):
        if self.inner == 0:
            return Tile.full(0)
        a = joined([[machine.tile(self.a, row * self.inner + k) for k in range(self.inner)]])
        if self.transposes:
            b = joined([[machine.tile(self.b, col * self.inner + k) for k in range(self.inner)]]).map(torch.t)
        else:
            b = joined([[machine.tile(self.b, k * self.cols + col)] for k in range(self.inner)])
        size = a.value.abs() @ b.value.abs()
        error = a.error @ (b.value.abs() + b.error) + a.value.abs() @ b.error + STEP * (4 * self.inner + 2) * size
        return Tile(a.value @ b.value, error)

    def run_in_blocks(self, machine):
        sums = [Tile.full(0)] * (self.rows * self.cols)
        for _ in range(self.blocks):
            sums = [combine("add", each, self.result(machine, *divmod(i, self.cols))) for i, each in enumerate(sums)]
            machine.pop(self.a, self.rows * self.inner)
            machine.pop(self.b, self.inner * self.cols)
        self.to.take(machine, sums)

    def run(self, machine):
        if self.blocks is not None:
            self.run_in_blocks(machine)
            return
        products = (self.result(machine, row, col) for row in range(self.rows) for col in range(self.cols))
        self.to.take(machine, added(machine, self.so_far, "add", products))
        self.policy_a.end(machine, self.a, self.rows * self.inner)
        self.policy_b.end(machine, self.b, self.inner * self.cols)


@dataclass
class FoldSlots:
    op: str
    cb: Cb
    tiles: int
    count: int  # of the slots that are filled
    to: Output

    def source(self, _):
        operands = f"{self.cb}, {self.to.out}, {self.tiles}, {self.count}U{self.to.last_argument()}"
        return f"fold_slots<{'MAX' if self.op == 'MAX' else 'SUM'}>({operands});"

    def run(self, machine):
        folded = machine.tile(self.cb, 0)
        for slot in range(1, min(self.count, self.tiles)):
            folded = combine("max" if self.op == "MAX" else "add", folded, machine.tile(self.cb, slot))
        machine.pop(self.cb, self.tiles)
        self.to.take(machine, [folded])


@dataclass
class Reduce:
    op: str
    axis: str
    mode: str
    cb: Cb
    scaler: Cb
    shape: Shape
    out: Cb
    post: str = ""
    so_far: Cb | None = None

    def source(self, _, shape=None):
        start = "" if self.so_far is None else f", accumulate({self.so_far})"
        post = Output(self.out, post=self.post).last_argument()
        operands = f"{self.cb}, {self.scaler}, {self.out}, {shape or self.shape}{start}{post}"
        return f"reduce<{self.op}, {self.axis}, {self.mode}>({operands});"

    def results(self, machine, grid):
        rows, cols = self.shape.rows, self.shape.cols
        groups = {
            "REDUCE_ROW": [[row] for row in grid],
            "REDUCE_COL": [[[row[col]] for row in grid] for col in range(cols)],
        }
        height = None if self.axis == "REDUCE_ROW" else (rows - 1) * SIDE + self.shape.last_height
        width = None if self.axis == "REDUCE_COL" else (cols - 1) * SIDE + self.shape.last_width
        for group in groups.get(self.axis, [grid]):
            if self.shape.tiles() == 0:
                raise Meaningless("it reduces nothing")
            tile = reduced(
                self.op, self.axis, joined(group).map(lambda part: part[:height, :width]), len(group) * len(group[0])
            )
            yield tile if machine.tile(self.scaler, 0).is_scaler else Tile.full(torch.nan, hollow=tile.hollow)
        if self.op == "MAX" or self.axis == "REDUCE_SCALAR":  # These overwrite the padding.
            for tile in grid[-1] if height is not None and grid else []:
                tile.value[self.shape.last_height :] = torch.nan
            for row in grid if width is not None and cols else []:
                row[-1].value[:, self.shape.last_width :] = torch.nan

    def finish(self, machine, grid):
        Output(self.out, post=self.post).take(
            machine, added(machine, self.so_far, "max" if self.op == "MAX" else "add", self.results(machine, grid))
        )

    def run(self, machine):
        if self.mode == "STREAMING" and self.cb in (self.so_far, self.out):
            raise Unspecified
        self.finish(machine, grid_of(machine, self.cb, self.shape))
        machine.pop(self.cb, self.shape.tiles() if "STREAMING" in self.mode else 0)


def grid_of(machine, cb, shape):
    return [[machine.tile(cb, row * shape.cols + col) for col in range(shape.cols)] for row in range(shape.rows)]


@dataclass
class ReduceSquares:
    """`fold_squares` into the input of a reduce over rows, which gets the shape that it returns."""

    cb: Cb
    policy: Policy
    reduce: Reduce

    def source(self, scope):
        return self.reduce.source(
            scope, f"fold_squares<{self.policy}>({self.cb}, {self.reduce.cb}, {self.reduce.shape})"
        )

    def run(self, machine):
        step, waiting = self.reduce, len(machine.pages[self.reduce.cb]) - machine.popped[self.reduce.cb]
        if (
            waiting
            or step.op == "MAX"
            or step.axis != "REDUCE_ROW"
            or "STREAMING" not in step.mode
            or step.cb in (self.cb, step.out, step.so_far)
        ):
            raise Unspecified
        grid = [
            [machine.stored(step.cb, combine("mul", t, t)) for t in row]
            for row in grid_of(machine, self.cb, step.shape)
        ]
        self.policy.end(machine, self.cb, step.shape.tiles())
        step.finish(machine, grid)
