"""What the calls of a fuzzed op share. Each call gives its C++ `source`, and `run`s on the model as the manual says."""

import math
from dataclasses import dataclass, field

import torch

from .counts import FORMS, text_of, value_of
from .model import (
    SIDE,
    Meaningless,
    Tile,
    combine,
)

FIRST_PAGES = 48  # a read starts below this
POSTS = {
    "": lambda x: x,
    "x.abs();": lambda x: x.map(torch.abs),
    "x.mul(0.5F).add(1.0F);": lambda x: combine("add", combine("mul", x, Tile.full(0.5)), Tile.full(1)),
    "x.max(3.0F);": lambda x: combine("max", x, Tile.full(3)),
}


class Cb(int):
    """A buffer's place in SLUICE_BUFFERS."""

    def __format__(self, spec):
        return f"cb.b{int(self)}"


@dataclass
class Shape:
    rows: int
    cols: int
    last_height: int = SIDE
    last_width: int = SIDE

    def __format__(self, spec):
        return f"TileShape{{{self.rows}, {self.cols}, {self.last_height}, {self.last_width}}}"

    def tiles(self):
        return self.rows * self.cols


@dataclass
class Policy:
    wait: str = "WaitUpfront"
    pop: str = "PopAtEnd"

    def __format__(self, spec):
        return f"InputPolicy<{self.wait}, {self.pop}>"

    def end(self, machine, cb, count):
        machine.pop(cb, 0 if self.pop == "PopNever" else count)


@dataclass
class Output:
    out: Cb
    push: str = "OutputPerTile"
    block: int = 0  # the width of row-major blocks, if it packs those
    post: str = ""

    def policy(self):
        return f"OutputRowMajor<{self.block}>" if self.block else self.push

    def last_argument(self):
        return f", [](auto x) {{ {self.post} }}" if self.post else ""

    def take(self, machine, tiles):
        """`tiles` may be lazy, since the output can be an input too."""
        block = []
        for tile in map(POSTS[self.post], tiles):
            if not self.block:
                machine.push(self.out, tile)
                continue
            block.append(machine.stored(self.out, tile))
            if len(block) == self.block:
                machine.push_block(self.out, block)
                block = []


@dataclass
class Scope:
    """What the source of a call depends on."""

    dtypes: list
    loops: list = field(default_factory=list)  # the most passes of each open one
    taken: dict = field(default_factory=lambda: {"tile": 0, "row_major": 0})  # of the outputs

    def tensor(self, cb, layout, side):
        kind = f"Layout::{layout}, DataType::{self.dtypes[cb]}"
        return f"Accessor<{kind}>(args.{side}[place({kind})])"

    def serial(self):
        """How many passes of the open loops came before this one."""
        return (
            " + ".join(f"i{depth} * {math.prod(self.loops[depth + 1 :])}U" for depth in range(len(self.loops))) or "0U"
        )

    def take(self, layout, size):
        first = self.taken[layout]
        self.taken[layout] += size * math.prod(self.loops)
        return first


def serial(machine):
    number = 0
    for index, most in machine.passes:
        number = number * most + index
    return number


def source_of(calls, scope):
    return " ".join(call.source(scope) for call in calls)


@dataclass
class Repeat:
    passes: int | str  # a constant, or the name of a form in counts.py
    body: list

    def most(self):
        return FORMS[self.passes].most if isinstance(self.passes, str) else max(self.passes, 1)

    def source(self, scope):
        index = f"i{len(scope.loops)}"
        scope.loops.append(self.most())
        body = source_of(self.body, scope)
        scope.loops.pop()
        count = text_of(self.passes, scope) if isinstance(self.passes, str) else f"std::uint32_t({self.passes})"
        return f"repeat(cb, {count}, [=]([[maybe_unused]] auto {index}) {{ {body} }});"

    def run(self, machine):
        passes = value_of(self.passes, machine) if isinstance(self.passes, str) else self.passes
        if passes < 0:
            raise Meaningless("a count has wrapped around")
        for index in range(passes):
            machine.passes.append((index, self.most()))
            for call in self.body:
                call.run(machine)
            machine.passes.pop()


@dataclass
class Verb:
    name: str
    cb: Cb
    count: int

    def source(self, _):
        return f"{self.name}({self.cb}, {self.count});"

    def run(self, machine):
        machine.pop(self.cb, self.count if self.name == "pop" else 0)
