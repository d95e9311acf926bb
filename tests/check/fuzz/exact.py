"""The helpers of a fuzzed op that compute on the vector unit."""

from dataclasses import dataclass

from .calls import Cb, Output, Shape
from .compute import grid_of, with_broadcast
from .model import SIDE, Meaningless, Tile, Unspecified, combine, joined, reduced


@dataclass
class Exact:
    """`exact::map` of a function of two operands, or with an `op`, the reduce of that along rows."""

    function: str
    kind: str
    a: Cb
    b: Cb
    shape: Shape
    to: Output
    registers: int
    slot: int  # the register of `b`
    fetch: str  # load or operand
    op: str = ""

    def source(self, _):
        other = f"dest.{self.fetch}({self.slot}, {self.b}, {self.kind})"
        operands = f"{self.to.out}, {self.shape}, [=](auto dest) {{ dest.load(0, {self.a}).{self.function}({other}); }}"
        if not self.op:
            return f"exact::map<{self.to.policy()}, {self.registers}>({operands});"
        return f"exact::reduce_rows<{'MAX' if self.op == 'MAX' else 'SUM'}, {self.registers}>({operands});"

    def run(self, machine):
        if self.slot == 0 or self.to.out in (self.a, self.b):
            raise Unspecified
        cols = self.shape.cols
        grid = [
            [
                combine(self.function, tile, with_broadcast(machine, self.b, self.kind, self.shape, row * cols + col))
                for col, tile in enumerate(tiles)
            ]
            for row, tiles in enumerate(grid_of(machine, self.a, self.shape))
        ]
        tiles = map(self.total, grid) if self.op else (tile for row in grid for tile in row)
        Output(self.to.out, block=0 if self.op else self.to.block).take(machine, tiles)

    def total(self, row):
        if not row:
            raise Meaningless("it reduces nothing")
        real = joined([row]).map(lambda part: part[:, : (len(row) - 1) * SIDE + self.shape.last_width])
        column = reduced("MAX" if self.op == "MAX" else "SUM", "REDUCE_ROW", real, len(row))
        return Tile(*(part[:, :1].repeat(1, SIDE) for part in (column.value, column.error)), real.hollow)
