"""The calls of a fuzzed op's reader and writer."""

from dataclasses import dataclass

import torch

from .calls import FIRST_PAGES, Cb, Shape, serial
from .model import (
    INPUT_BLOCKS,
    INPUTS,
    SIDE,
    TILES_ACROSS,
    Tile,
    joined,
    tile_at,
)


@dataclass
class ReadPages:
    cb: Cb
    count: int
    first: int
    by_hand: bool = False
    barrier: bool = True

    def source(self, scope):
        tensor, page = (
            scope.tensor(self.cb, "tile", "inputs"),
            f"({self.first}U + ({scope.serial()}) * {self.count}U) % {FIRST_PAGES}U",
        )
        if not self.by_hand:
            return f"read_pages({self.cb}, {self.count}, {tensor}, {page});"
        reads = " ".join(f"start_read({self.cb}, {i}, {tensor}, {page} + {i}U);" for i in range(self.count))
        barrier = f"read_barrier({self.cb});" * self.barrier
        return f"reserve({self.cb}, {self.count}); {reads} {barrier} push({self.cb}, {self.count});"

    def run(self, machine):
        first = (self.first + serial(machine) * self.count) % FIRST_PAGES
        machine.pages[self.cb] += [
            Tile(tile_at(INPUTS["tile"], *divmod(first + i, TILES_ACROSS)).clone()) for i in range(self.count)
        ]


@dataclass
class ReadSticks:
    cb: Cb
    width: int
    first: int

    def source(self, scope):
        row = f"({self.first}U + {scope.serial()}) % {INPUT_BLOCKS}U * 32"
        return f"read_sticks({self.cb}, {self.width}, {scope.tensor(self.cb, 'row_major', 'inputs')}, {row});"

    def run(self, machine):
        row = (self.first + serial(machine)) % INPUT_BLOCKS
        machine.push_block(self.cb, [Tile(tile_at(INPUTS["row_major"], row, col).clone()) for col in range(self.width)])


@dataclass
class WriteScaler:
    cb: Cb
    op: str
    axis: str
    shape: Shape

    def source(self, _):
        return f"write_scaler<{self.op}, {self.axis}>({self.cb}, {self.shape});"

    def run(self, machine):
        edge = {"REDUCE_ROW": self.shape.last_width, "REDUCE_COL": self.shape.last_height}.get(self.axis, SIDE)
        machine.pages[self.cb] += [Tile.full(torch.nan, is_scaler=True)] * (
            2 if self.op != "MAX" and edge < SIDE else 1
        )


@dataclass
class WritePages:
    cb: Cb
    count: int

    def source(self, scope):
        self.place = scope.take("tile", self.count)
        page = f"args.first_page + {self.place}U + ({scope.serial()}) * {self.count}U"
        return f"write_pages({self.cb}, {self.count}, {scope.tensor(self.cb, 'tile', 'outputs')}, {page});"

    def run(self, machine):
        first = self.place + serial(machine) * self.count
        machine.results += [
            ("tile", machine.dtypes[self.cb], first + i, machine.tile(self.cb, i)) for i in range(self.count)
        ]
        machine.pop(self.cb, self.count)


@dataclass
class WriteSticks:
    cb: Cb
    width: int

    def source(self, scope):
        self.place = scope.take("row_major", 1)
        row = f"(args.first_block + {self.place}U + {scope.serial()}) * 32"
        return f"write_sticks({self.cb}, {self.width}, {scope.tensor(self.cb, 'row_major', 'outputs')}, {row});"

    def run(self, machine):
        if self.width:
            block = joined([machine.take_block(self.cb, self.width)])
            machine.results.append(("row_major", machine.dtypes[self.cb], self.place + serial(machine), block))
