"""The slips that an author makes. Each changes an op in one place, and may leave it right."""

import copy
from dataclasses import fields, is_dataclass

from . import compute, control, counts, dest, exact, movement
from .calls import Cb, Repeat
from .generate import AXES, OPS, PUSHES
from .model import BLOCK_TILES

CHOICES = {
    "wait": ("WaitPerTile", "WaitPerChunk", "WaitUpfront", "WaitCallerManaged"),
    "pop": ("PopPerTile", "PopPerChunk", "PopAtEnd", "PopNever"),
    "push": PUSHES,
    "op": OPS,
    "axis": AXES,
    "kind": ("NONE", "ROW", "COL", "SCALAR"),
    "mode": ("STREAMING", "STREAMING_BATCHED", "PRELOADED", "PERSISTENT"),
    "passes": ("n", "m", -1, 0, 1, 2, 3, "half", "wraps", "causal", "parity"),
    "condition": tuple(name for line in counts.CONDITIONS for name in line),
    "run_time_width": ("wide", "narrow", "n"),
    "last_width": (0, 8, 32, 33),
    "last_height": (0, 8, 32, 33),
    "barrier": (False,),
    "transposes": (False, True),
    "slot": (0, 1, 2, 4, 8),
    "other": (0, 1, 2, 8),
}
SIZES = ("count", "width", "blocks", "rows", "cols", "inner", "tiles", "index", "block")


def parts(node):
    """Each call, each part of one and each list of calls."""
    if isinstance(node, list) or is_dataclass(node):
        yield node
        for child in node if isinstance(node, list) else [getattr(node, each.name) for each in fields(node)]:
            yield from parts(child)


def pick(op, random, *kinds):
    found = [part for part in parts(op) if isinstance(part, kinds)]
    return random.choice(found) if found else None


def change_a_field(op, random):
    places = [(part, each.name) for part in parts(op) if is_dataclass(part) for each in fields(part)]
    part, name = random.choice(
        [(p, n) for p, n in places if n in CHOICES or (n in SIZES and type(getattr(p, n)) is int)]
    )
    old = getattr(part, name)
    new = random.choice(CHOICES.get(name) or (0, max(old - 1, 0), old + 1, 2 * old))
    setattr(part, name, min(new, BLOCK_TILES) if name in ("width", "block") else new)


def take_another_buffer(op, random):
    places = [(part, each.name) for part in parts(op) if is_dataclass(part) for each in fields(part)]
    part, name = random.choice([(p, n) for p, n in places if isinstance(getattr(p, n), Cb)])
    setattr(part, name, random.choice(list(op.buffers)))


def move_a_call(op, random):
    body = random.choice([part for part in parts(op) if isinstance(part, list) and part])
    at = random.randrange(len(body))
    call = body.pop(at)
    body[max(at - 1, 0) : max(at - 1, 0)] = [copy.deepcopy(call) for _ in range(random.choice((0, 1, 1, 2)))]


def change_a_buffer(op, random):
    buffer = random.choice(list(op.buffers.values()))
    name, values = random.choice([
        *[("pages", (0, 1, 2, max(buffer.pages - 1, 0), buffer.pages + 1))] * 3,
        ("kind", ("tiles", "row_major")),
        ("constant", (False, True)),
        ("sized_as", ("bfloat16", "bfloat8_b", "float32")),
    ])  # fmt: skip
    setattr(buffer, name, random.choice(values))


def cut_blocks_differently(op, random):
    """The pages still add up."""
    if call := pick(op, random, compute.Tilize, compute.Untilize):
        tiles = call.width * call.blocks
        call.width = random.choice([width for width in range(1, BLOCK_TILES + 1) if tiles % width == 0])
        call.blocks = tiles // call.width


def write_another_scaler(op, random):
    if call := pick(op, random, movement.WriteScaler):
        other = copy.deepcopy(call)
        other.shape.last_width = other.shape.last_height = random.choice((8, 32))
        op.reader.insert(random.choice((0, len(op.reader) - 1)), other)
        op.buffers[call.cb].pages += 2


def pair_another_broadcast(op, random):
    if call := pick(op, random, compute.Binary, exact.Exact):
        call.kind = random.choice(("ROW", "COL"))


def misplace_a_slot(op, random):
    if call := pick(op, random, dest.Load, dest.Function):
        call.slot = random.choice((0, 1, 2))


def rounds_of(op):
    """Each kernel's outermost loop, unless another slip has moved it."""
    return [body[-1] for body in (op.reader, op.compute, op.writer) if body and isinstance(body[-1], Repeat)]


def add_a_stray_arm(op, random):
    """One kernel makes its round once more, in only one arm of a branch."""
    if rounds := rounds_of(op):
        loop = random.choice(rounds)
        condition = random.choice(CHOICES["condition"])
        loop.body.append(control.When(condition, copy.deepcopy(loop.body), [], negated=random.random() < 0.5))


def overlook_a_wrap(op, random):
    conditions = list(random.choice(counts.LOOKALIKES))
    for loop in rounds_of(op):
        loop.body = [control.When(random.choice(conditions), loop.body, [])]


SLIPS = {
    change_a_field: 8, take_another_buffer: 2, move_a_call: 3, change_a_buffer: 3, cut_blocks_differently: 3,
    write_another_scaler: 2, pair_another_broadcast: 3, misplace_a_slot: 2, add_a_stray_arm: 1, overlook_a_wrap: 1,
}  # fmt: skip


def add_slips(op, random):
    for slip in random.choices(list(SLIPS), list(SLIPS.values()), k=random.choice((0, 0, 1, 1, 1, 1, 2))):
        slip(op, random)
