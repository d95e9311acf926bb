"""The calls of a fuzzed op whose course is decided at run time."""

from dataclasses import dataclass

from .calls import Cb, Output, Policy, Repeat, Shape, source_of
from .compute import Binary, Reduce, Unary
from .counts import MOST_ROUNDS, text_of, value_of
from .model import Meaningless

STREAMED = ("WaitPerTile", "PopPerTile")


@dataclass
class When:
    condition: str
    then: list
    otherwise: list
    negated: bool = False  # in the source, which then has the arms the other way round

    def source(self, scope):
        then, otherwise = (f"[=] {{ {source_of(arm, scope)} }}" for arm in (self.then, self.otherwise))
        condition = text_of(self.condition, scope)
        if self.negated:
            return f"when(cb, !({condition}), {otherwise}, {then});"
        return f"when(cb, {condition}, {then}, {otherwise});"

    def run(self, machine):
        for call in self.then if value_of(self.condition, machine) else self.otherwise:
            call.run(machine)


@dataclass
class PingPong:
    """Adds tiles of `terms` to the one in `first`, and copies the sum to `out`."""

    passes: int | str
    terms: Cb
    first: Cb
    second: Cb
    out: Cb

    def source(self, scope):
        count = text_of(self.passes, scope) if isinstance(self.passes, str) else f"std::uint32_t({self.passes})"
        body = f"[=](auto from, auto to) {{ add({self.terms}, from, to, TileShape::single()); }}"
        last = f"[=](auto sum) {{ copy(sum, {self.out}, TileShape::single()); }}"
        return f"ping_pong(cb, {count}, {self.first}, {self.second}, {body}, {last});"

    def run(self, machine):
        now, then = self.first, self.second
        for _ in range(value_of(self.passes, machine) if isinstance(self.passes, str) else self.passes):
            Binary("add", "NONE", self.terms, Policy(), now, Policy(), Shape(1, 1), Output(then)).run(machine)
            now, then = then, now
        Unary("copy", now, Policy(), Shape(1, 1), Output(self.out)).run(machine)


class RunTimeRow(Shape):
    def __format__(self, spec):
        return f"RunTimeRow({self.cols})"


@dataclass
class OnRunTimeRow:
    """A helper whose shape is one row of a width that arrives at run time."""

    run_time_width: str
    call: Unary | Binary | Reduce

    def source(self, scope):
        self.call.shape = RunTimeRow(1, text_of(self.run_time_width, scope))
        return self.call.source(scope)

    def run(self, machine):
        self.call.shape = Shape(1, value_of(self.run_time_width, machine))
        self.call.run(machine)


@dataclass
class OverCount:
    """Repeats over a count of the data. With `found` it gives that to both `buffers`, and else it takes it."""

    buffers: tuple
    found: str | None
    body: list

    def source(self, scope):
        cbs = ", ".join(f"{cb}" for cb in self.buffers)
        if self.found is None:
            count = f"take_count({cbs})"
        else:
            count = f"give_count({cbs}, [found = {text_of(self.found, scope)}] {{ return std::uint32_t(found); }})"
        loop = Repeat(MOST_ROUNDS, self.body).source(scope).replace(f"std::uint32_t({MOST_ROUNDS})", "count.value()", 1)
        return f"{{ const auto count = {count}; {loop} }}"

    def run(self, machine):
        if self.found is None:
            if not isinstance(count := machine.page(self.buffers[0], 0), int):
                raise Meaningless("it takes a count from pages that hold none")
            machine.pop(self.buffers[0], 1)
        else:
            count = value_of(self.found, machine)
            for cb in self.buffers:
                machine.pages[cb].append(count)
        for index in range(count):
            machine.passes.append((index, MOST_ROUNDS))
            for call in self.body:
                call.run(machine)
            machine.passes.pop()
