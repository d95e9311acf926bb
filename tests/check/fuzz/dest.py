"""A fuzzed op's own steps in DEST."""

from dataclasses import dataclass

import torch

from .calls import Cb, Output, source_of
from .integers import Index
from .model import (
    STEP,
    Tile,
    Unspecified,
    combine,
)


@dataclass
class InDest:
    out: Cb
    tiles: int
    body: list

    def source(self, scope):
        return (
            f"in_dest({self.out}, {self.tiles}, [=]([[maybe_unused]] auto dest) {{ {source_of(self.body, scope)} }});"
        )

    def run(self, machine):
        machine.dest, machine.filled = {}, False
        for call in self.body:
            call.run(machine)
        if (
            machine.filled and machine.dtypes[self.out] == "uint32"
        ):  # A fill gives bits, which may be meant as integers.
            raise Unspecified
        Output(self.out).take(machine, map(machine.slot, range(self.tiles)))


@dataclass
class Load:
    slot: int
    cb: Cb
    index: int | Index

    def source(self, scope):
        index = self.index.source(f"i{len(scope.loops) - 1}") if isinstance(self.index, Index) else self.index
        return f"dest.load({self.slot}, {self.cb}, {index});"

    def run(self, machine):
        index = self.index.value(machine.passes[-1][0]) if isinstance(self.index, Index) else self.index
        machine.dest[self.slot] = machine.tile(self.cb, index)


@dataclass
class Function:
    function: str  # fill, where, or one of two tiles
    slot: int
    other: int

    def source(self, _):
        operands = {"fill": "2.0F", "where": f"dest[{self.other}], dest[{self.slot}]"}.get(
            self.function, f"dest[{self.other}]"
        )
        return f"dest[{self.slot}].{self.function}({operands});"

    def run(self, machine):
        if self.function == "fill":
            machine.filled = True
            machine.dest[self.slot] = Tile.full(2)
            return
        a, b = machine.slot(self.slot), machine.slot(self.other)
        if self.function == "where":  # A condition that may be zero leaves the element open.
            machine.dest[self.slot] = Tile(
                torch.where(a.value.abs() > a.error, b.value, torch.nan), b.error, a.hollow | b.hollow
            )
        else:
            machine.dest[self.slot] = combine(self.function, a, b)


@dataclass
class SumStep:
    """A step of a `RunningSum`. The model keeps all of the total in the first of its two tiles."""

    step: str
    term: Cb
    cut: Cb
    total: Cb
    out: Cb

    def source(self, _):
        operands = f"{self.out}, [](auto) {{}}" if self.step == "finish" else ""
        return f"RunningSum{{{self.term}, {self.cut}, {self.total}}}.{self.step}({operands});"

    def run(self, machine):
        if (
            len({self.term, self.cut, self.total, self.out}) < 4
            or len(machine.pages[self.cut]) > machine.popped[self.cut]
        ):
            raise Unspecified
        total = Tile.full(0)
        if self.step != "start":
            total = combine(
                "add",
                combine("add", machine.tile(self.total, 0), machine.tile(self.total, 1)),
                machine.tile(self.term, 0),
            )
            machine.pop(self.total, 2)
            machine.pop(self.term, 1)
        rest = Tile(torch.zeros_like(total.value), STEP * total.value.abs(), total.hollow)
        Output(self.out if self.step == "finish" else self.total).take(
            machine, [total] if self.step == "finish" else [total, rest]
        )
