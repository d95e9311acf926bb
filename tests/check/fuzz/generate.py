"""Writes a random op that is meant to be right: a source, a few steps of compute, and a sink."""

import copy
from collections import Counter
from dataclasses import dataclass, replace

from . import calls, compute, control, counts, dest, exact, movement
from .calls import POSTS, Cb, Output, Policy, Repeat, Shape, Verb
from .integers import random_index

BUFFERS = 20
OPS = ("SUM", "AVG", "MAX")
AXES = ("REDUCE_ROW", "REDUCE_COL", "REDUCE_SCALAR")
PAIRED = dict(zip(AXES, ("COL", "ROW", "SCALAR"), strict=True))
PUSHES = ("OutputPerTile", "OutputPerChunk", "OutputBulk")
CONSUMING = [
    ("WaitPerTile", "PopPerTile"),
    ("WaitPerChunk", "PopPerChunk"),
    ("WaitUpfront", "PopAtEnd"),
    ("WaitPerTile", "PopAtEnd"),
    ("WaitPerChunk", "PopAtEnd"),
    ("WaitUpfront", "PopPerTile"),
]


@dataclass(frozen=True)
class Setting:
    """What the ops of one compilation share, since a kernel is compiled for it."""

    formats: tuple  # of each buffer
    fp32_dest: bool
    full_sync: bool
    arch: str

    @staticmethod
    def random(random):
        odd = random.choice([(), *[("float32", "float32", "float32", "bfloat8_b", "exact", "uint32", "uint32")] * 3])
        formats = [*odd, *["bfloat16"] * (BUFFERS - len(odd))]
        random.shuffle(formats)
        return Setting(
            tuple(formats), random.random() < 0.65, random.random() < 0.2, random.choice(("wormhole", "blackhole"))
        )

    def dtypes(self):
        return ["float32" if name == "exact" else name for name in self.formats]


@dataclass
class Buffer:
    kind: str
    pages: int = 0
    constant: bool = False
    sized_as: str = ""  # another dtype, whose page size it keeps


@dataclass
class Op:
    buffers: dict
    reader: list
    compute: list
    writer: list


@dataclass
class Value:
    """Tiles at the front of a buffer, which compute has yet to pop."""

    cb: Cb
    shape: Shape


class Author:
    """Each step takes a value and gives the next. A buffer gets room for all that a round pushes to it."""

    def __init__(self, random, setting):
        self.random, self.setting = random, setting
        self.buffers, self.pushed = {}, Counter()
        self.prologue, self.reader, self.compute, self.writer = [], [], [], []

    def chance(self, share):
        return self.random.random() < share

    def buffer(self, pages, kind="tiles", formats=None):
        usual = ("bfloat16", "float32") + (("bfloat8_b",) if kind == "tiles" else ())
        free = [Cb(i) for i in range(BUFFERS) if i not in self.buffers]
        wanted = formats or (usual if self.chance(0.95) else (*usual, "exact", "uint32"))
        cb = self.random.choice(
            [cb for cb in free if self.setting.formats[cb] in wanted]
            or [cb for cb in free if self.setting.formats[cb] in usual]
            or [cb for cb in free if self.setting.formats[cb] != "bfloat8_b"]
        )
        self.buffers[cb] = Buffer(kind)
        self.pushed[cb] += pages
        return cb

    def shape(self):
        return Shape(self.random.choice((1, 1, 2, 2, 3)), self.random.choice((1, 2, 2, 3, 4, 4, 5, 9)))

    def policy(self):
        return Policy(*self.random.choice(CONSUMING))

    def output(self, tiles):
        return Output(self.buffer(tiles), self.random.choice(PUSHES), post=self.post())

    def post(self):
        return self.random.choice(list(POSTS)) if self.chance(0.3) else ""

    def read(self, shape, formats=None):
        cb, first = self.buffer(shape.tiles(), formats=formats), self.random.randrange(calls.FIRST_PAGES)
        count = self.random.choice((1, shape.cols, shape.cols))
        call = movement.ReadPages(cb, count, first, by_hand=count < 4 and self.chance(0.3))
        self.reader.append(call if count == shape.tiles() else Repeat(shape.tiles() // count, [call]))
        return Value(cb, shape)

    def read_rows(self, shape):
        """Blocks of one width, or a row in two blocks of unequal widths."""
        rows, tiles = self.buffer(shape.tiles(), "row_major"), self.buffer(shape.tiles())
        cut = self.random.randint(0, shape.cols) if shape.rows == 1 and self.chance(0.5) else 0
        for width in (cut, shape.cols - cut) if cut else (shape.cols,):
            self.reader.append(Repeat(shape.rows, [movement.ReadSticks(rows, width, self.random.randrange(8))]))
            self.compute.append(compute.Tilize(rows, width, tiles, shape.rows))
        return Value(tiles, shape)

    def unary(self, x):
        helper = self.random.choice(("copy", "square", "transpose"))
        to = self.output(x.shape.tiles())
        self.compute.append(
            compute.Unary(helper, x.cb, Policy() if helper == "transpose" else self.policy(), replace(x.shape), to)
        )
        return Value(to.out, Shape(x.shape.cols, x.shape.rows) if helper == "transpose" else x.shape)

    def binary(self, x):
        kind = self.random.choice(("NONE", "NONE", "ROW", "COL", "SCALAR"))
        if self.chance(0.35):
            b, policy_a, policy_b = (
                x.cb,
                Policy(self.random.choice(("WaitUpfront", "WaitPerChunk"))),
                Policy("WaitCallerManaged", "PopNever"),
            )
            if self.chance(0.3):
                policy_a, policy_b = (
                    Policy("WaitUpfront", self.random.choice(("PopPerTile", "PopPerChunk"))),
                    Policy("WaitPerTile", "PopNever"),
                )
                kind = "NONE"
        else:
            b = self.read(Shape(1, compute.tiles_of_b(kind, x.shape))).cb
            policy_a, policy_b = self.policy(), self.policy() if kind == "NONE" else Policy()
        to = self.output(x.shape.tiles())
        self.compute.append(
            compute.Binary(
                self.random.choice(("add", "sub", "mul")), kind, x.cb, policy_a, b, policy_b, replace(x.shape), to
            )
        )
        return Value(to.out, x.shape)

    def matmul(self, x):
        rows, inner = x.shape.rows, x.shape.cols
        policy_a = Policy(*self.random.choice(CONSUMING[1:3] + CONSUMING[4:5]))
        if rows <= 4 and self.chance(0.4):
            b, policy_b, cols, transposes = (
                x.cb,
                Policy("WaitCallerManaged", "PopNever"),
                rows,
                rows != inner or self.chance(0.5),
            )
            policy_a.pop = "PopAtEnd"
        else:
            cols, transposes, policy_b = self.random.randint(1, 3), self.chance(0.3), Policy()
            b = self.read(Shape(inner, cols)).cb
        so_far = self.read(Shape(rows, cols)).cb if self.chance(0.25) else None
        to = self.output(rows * cols)
        self.compute.append(compute.Matmul(x.cb, policy_a, b, policy_b, rows, inner, cols, transposes, to, so_far))
        return Value(to.out, Shape(rows, cols))

    def matmul_in_blocks(self, x):
        blocks = self.random.choice([each for each in (1, 2, 3, 4) if x.shape.cols % each == 0])
        rows, inner, cols = x.shape.rows, x.shape.cols // blocks, self.random.choice((1, 2, 3, 5))
        b, to = self.read(Shape(blocks * inner, cols)).cb, Output(self.buffer(rows * cols))
        to.post = self.post() if rows * cols <= 4 or self.chance(0.2) else ""
        self.compute.append(
            compute.Matmul(x.cb, Policy(), b, Policy(), rows, inner, cols, self.chance(0.3), to, blocks=blocks)
        )
        return Value(to.out, Shape(rows, cols))

    def fold(self, x):
        to, tiles = Output(self.buffer(1), post=self.post()), x.shape.tiles()
        self.compute.append(
            compute.FoldSlots(self.random.choice(OPS), x.cb, tiles, self.random.randint(0, tiles + 1), to)
        )
        return Value(to.out, Shape(1, 1))

    def reduction(self, x, op, axis, mode, out=None):
        edges = [self.random.choice((32, 32, 1, 8, 17)) for _ in range(2)]
        shape = Shape(x.shape.rows, x.shape.cols, *edges)
        scaler = self.buffer(2, formats=("bfloat16",) * 3 + ("float32",))
        self.buffers[scaler].constant = True
        self.prologue.append(movement.WriteScaler(scaler, op, axis, replace(shape)))
        result = Shape(shape.rows if axis == "REDUCE_ROW" else 1, shape.cols if axis == "REDUCE_COL" else 1)
        out = self.buffer(0) if out is None else out
        self.pushed[out] += result.tiles()
        return compute.Reduce(op, axis, mode, x.cb, scaler, shape, out, self.post()), result

    def reduce(self, x):
        call, shape = self.reduction(
            x, self.random.choice(OPS), self.random.choice(AXES), self.random.choice(("STREAMING", "STREAMING_BATCHED"))
        )
        call.so_far = self.read(shape).cb if self.chance(0.25) else None
        self.compute.append(call)
        return Value(call.out, shape)

    def squares(self, x):
        folded = Value(self.buffer(2 * x.shape.rows), x.shape)
        call, shape = self.reduction(folded, self.random.choice(OPS[:2]), "REDUCE_ROW", "STREAMING")
        self.compute.append(compute.ReduceSquares(x.cb, self.policy(), call))
        return Value(call.out, shape)

    def normalize(self, x):
        """Takes one or two statistics, which wait in one buffer, and subtracts each in turn."""
        stats, axes = self.buffer(0), self.random.choices(AXES, (3, 3, 1), k=self.random.randint(1, 2))
        self.compute += [self.reduction(x, self.random.choice(OPS), axis, "PERSISTENT", stats)[0] for axis in axes]
        for axis in axes:
            to = self.output(x.shape.tiles())
            self.compute.append(
                compute.Binary("sub", PAIRED[axis], x.cb, self.policy(), stats, Policy(), replace(x.shape), to)
            )
            x = Value(to.out, x.shape)
        return x

    def by_hand(self, x):
        """Picks tiles by an index that is worked out from a loop's, and combines them in DEST."""
        tiles, passes, results = x.shape.tiles(), self.random.randint(2, 4), self.random.choice((1, 1, 2))
        other = dest.Load(1, x.cb, self.random.randrange(tiles)) if self.chance(0.7) else dest.Function("fill", 1, 0)
        body = [dest.Load(0, x.cb, random_index(self.random, tiles)), other]
        function = dest.Function(self.random.choice(("add", "sub", "mul", "max", "where")), 0, 1)
        body.append(Repeat(self.random.choice((2, "n")), [function]) if self.chance(0.2) else function)
        out = self.buffer(passes * results)
        self.compute += [
            Verb("wait", x.cb, tiles),
            Repeat(passes, [dest.InDest(out, results, body)]),
            Verb("pop", x.cb, tiles),
        ]
        return Value(out, Shape(results, passes))

    def exactly(self, x):
        kind, op = self.random.choice(("NONE", "ROW", "COL", "SCALAR")), self.random.choice(("", "", "SUM", "MAX"))
        tiles = compute.tiles_of_b(kind, x.shape)
        b, result = self.read(Shape(1, tiles), ("bfloat16", "exact")).cb, Shape(x.shape.rows, 1) if op else x.shape
        to = Output(self.buffer(result.tiles()), self.random.choice(PUSHES))
        shape = replace(x.shape, last_width=self.random.choice((32, 1, 17)))
        function, fetch = self.random.choice(("add", "sub", "mul", "max")), self.random.choice(("load", "operand"))
        self.compute += [
            Verb("wait", x.cb, x.shape.tiles()),
            Verb("wait", b, tiles),
            exact.Exact(function, kind, x.cb, b, shape, to, self.random.choice((2, 2, 3)), 1, fetch, op),
            Verb("pop", x.cb, x.shape.tiles()),
            Verb("pop", b, tiles),
        ]
        return Value(to.out, result)

    def running_sum(self, x):
        term, cut, total, out = (self.buffer(pages, formats=("float32",)) for pages in (1, 1, 2, 1))
        step = {name: dest.SumStep(name, term, cut, total, out) for name in ("start", "add", "finish")}
        next_term = [compute.Unary("copy", x.cb, Policy(), Shape(1, 1), Output(term)) for _ in range(2)]
        self.compute += [
            step["start"],
            Repeat(x.shape.tiles() - 1, [next_term[0], step["add"]]),
            next_term[1],
            step["finish"],
        ]
        return Value(out, Shape(1, 1))

    def empty_tail(self, x):
        """The calls for a ragged end that this shape does not have, on a buffer with no pages or on another's."""
        rows = self.chance(0.4)
        cb = self.buffer(self.random.choice((0, 0, 2)), "row_major" if rows else "tiles")
        self.reader.append(movement.ReadSticks(cb, 0, 0) if rows else movement.ReadPages(cb, 0, 0))
        call = compute.Unary("copy", cb, self.policy(), Shape(1, 0), Output(x.cb, self.random.choice(PUSHES)))
        self.compute.append(compute.Tilize(cb, 0, x.cb, 1) if rows else call)
        self.writer += [Verb(name, self.random.choice(list(self.buffers)), 0) for name in ("wait", "pop")]
        return x

    def write(self, x):
        last = self.compute[-1] if self.compute else None
        if x.shape.cols <= 9 and self.chance(0.35):
            rows = self.buffer(
                x.shape.tiles(), "row_major", ("uint32",) if self.setting.formats[x.cb] == "uint32" else None
            )
            if isinstance(last, compute.Binary) and self.chance(0.6):
                last.to.out, last.to.block = rows, x.shape.cols
            else:
                self.compute.append(compute.Untilize(x.cb, x.shape.cols, rows, x.shape.rows))
            self.writer.append(Repeat(x.shape.rows, [movement.WriteSticks(rows, x.shape.cols)]))
        else:
            count = self.random.choice((1, x.shape.cols))
            self.writer.append(Repeat(x.shape.tiles() // count, [movement.WritePages(x.cb, count)]))

    def forms(self, lines):
        """Ways to write one value."""
        return list(self.random.choice(lines))

    def tile_by_tile(self, count):
        cb = self.buffer(2, formats=("bfloat16",))
        self.reader.append(Repeat(count, [movement.ReadPages(cb, 1, self.random.randrange(calls.FIRST_PAGES))]))
        return cb

    def run_time_row(self):
        width, streamed, shape = self.forms(counts.WIDTHS)[0], Policy(*control.STREAMED), Shape(1, 1)
        x, to = self.tile_by_tile(width), Output(self.buffer(2), post=self.post())
        helper = self.random.choice(("copy", "add", "reduce"))
        if helper == "reduce":
            call, _ = self.reduction(Value(x, shape), "SUM", "REDUCE_ROW", "STREAMING", to.out)
            self.prologue[-1].shape = replace(shape)
        elif helper == "add":
            call = compute.Binary("add", "SCALAR", x, streamed, self.tile_by_tile(1), Policy(), shape, to)
            self.reader[-2:] = reversed(self.reader[-2:])
        else:
            call = compute.Unary("copy", x, streamed, shape, to)
        self.compute.append(control.OnRunTimeRow(width, call))
        self.writer.append(Repeat(1 if helper == "reduce" else width, [movement.WritePages(to.out, 1)]))

    def ping_pong(self):
        passes = self.forms(counts.COUNTS + counts.INNER_COUNTS)
        first, second, out = (self.buffer(1, formats=("bfloat16",)) for _ in range(3))
        terms = self.tile_by_tile(passes[0])
        self.reader.append(movement.ReadPages(terms, 1, 0))
        self.compute.append(compute.Unary("copy", terms, Policy(), Shape(1, 1), Output(first)))
        self.compute.append(control.PingPong(passes[-1], terms, first, second, out))
        self.writer.append(movement.WritePages(out, 1))

    def at_run_time(self, bodies):
        """Perhaps puts the round under a condition or in a further loop, or lets a step of compute differ by pass."""
        how = self.random.random()
        if how < 0.1:
            forms = self.forms(counts.CONDITIONS)
            return [[control.When(self.random.choice(forms), body, [], self.chance(0.3))] for body in bodies]
        if how < 0.2:
            forms = self.forms(counts.INNER_COUNTS)
            return [[Repeat(self.random.choice(forms), body)] for body in bodies]
        if how < 0.28 and len(self.buffers) < BUFFERS - 2:
            cbs, found = (
                [self.buffer(1, "counts") for _ in range(2)],
                self.forms(counts.COUNTS + counts.INNER_COUNTS)[0],
            )
            ends = ((tuple(cbs), found), ((cbs[0],), None), ((cbs[1],), None))
            return [[control.OverCount(*end, body)] for end, body in zip(ends, bodies, strict=True)]
        steps = [at for at, call in enumerate(self.compute) if hasattr(call, "to")]
        if how < 0.45 and steps:
            at = self.random.choice(steps)
            other = copy.deepcopy(self.compute[at])
            other.to.post = self.random.choice(list(POSTS))
            self.compute[at] = control.When(self.forms(counts.CONDITIONS)[0], [self.compute[at]], [other])
        return bodies

    def op(self):
        shape = self.shape()
        if self.chance(0.04):
            x = self.read(shape, ("uint32", "exact"))
        else:
            x = self.read_rows(shape) if self.chance(0.35) else self.read(shape)
        steps = {
            self.unary: 2,
            self.binary: 3,
            self.matmul: 2.5,
            self.matmul_in_blocks: 1.5,
            self.fold: 1,
            self.reduce: 2,
            self.squares: 1,
            self.normalize: 2,
            self.by_hand: 3,
            self.exactly: 3 * self.setting.fp32_dest + 0.1,
            self.running_sum: 0.5,
            self.empty_tail: 1,
        }
        for step in self.random.choices(list(steps), list(steps.values()), k=self.random.choice((1, 1, 2, 2, 3))):
            x = step(x) if len(self.buffers) < BUFFERS - 7 else x
        self.write(x)
        if self.chance(0.3) and len(self.buffers) < BUFFERS - 5:
            self.random.choice((self.run_time_row, self.ping_pong))()
        bodies = self.at_run_time([self.reader, self.compute, self.writer])
        for cb, buffer in self.buffers.items():
            buffer.pages = self.pushed[cb] * (1 if buffer.constant or self.chance(0.6) else 2)
        rounds = self.random.choice((["n"], ["n"], [1], [2], self.forms(counts.COUNTS)))
        reader, middle, writer = ([Repeat(self.random.choice(rounds), body)] for body in bodies)
        return Op(self.buffers, self.prologue + reader, middle, writer)
