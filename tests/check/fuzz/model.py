"""What an op should compute. Its buffers are queues with no limit, and its tiles tensors with error bounds."""

from collections import defaultdict
from dataclasses import dataclass, field

import torch

SIDE = 32
STEP = 2.0**-7  # the most that one cut to bfloat16 loses
INPUT_PAGES, INPUT_BLOCKS, TILES_ACROSS, BLOCK_TILES = 96, 8, 4, 12


class Meaningless(Exception):
    """The op has no right result, so the checker must refuse it."""


class Unspecified(Exception):
    """The manual leaves the result open. The emulator must still run the op."""


@dataclass
class Tile:
    """NaN marks an element whose value nobody may count on. `hollow` names the lines that a reduce left empty."""

    value: torch.Tensor
    error: torch.Tensor = 0.0
    hollow: frozenset = frozenset()
    is_scaler: bool = False

    def __post_init__(self):
        self.error = self.error + torch.zeros_like(self.value)

    @staticmethod
    def full(number, **more):
        return Tile(torch.full((SIDE, SIDE), float(number), dtype=torch.float64), **more)

    def map(self, function):
        return Tile(function(self.value), function(self.error), self.hollow)


def combine(name, a, b):
    size = a.value.abs() + b.value.abs()
    if name == "mul":
        value = a.value * b.value
        error = a.error * b.value.abs() + b.error * a.value.abs() + a.error * b.error + 3 * STEP * value.abs()
    else:
        value = {"add": torch.add, "sub": torch.sub, "max": torch.maximum}[name](a.value, b.value)
        error = a.error + b.error + 2 * STEP * size
    return Tile(value, error, a.hollow | b.hollow)


def joined(grid):
    """One `Tile` from rows of them."""
    value, error = (
        torch.cat([torch.cat([getattr(t, part) for t in row], 1) for row in grid]) for part in ("value", "error")
    )
    return Tile(value, error, frozenset().union(*(t.hollow for row in grid for t in row)))


def reduced(op, axis, block, steps):
    """The reduce of a block without its padding. `steps` tiles were added one after another."""
    dims = {"REDUCE_ROW": (1,), "REDUCE_COL": (0,), "REDUCE_SCALAR": (0, 1)}[axis]
    function = {"SUM": torch.sum, "AVG": torch.mean, "MAX": torch.amax}[op]
    value, error, size = (function(part, dims, keepdim=True) for part in (block.value, block.error, block.value.abs()))
    result = Tile.full(torch.nan, hollow=block.hollow | {("rows", "columns")[dim] for dim in dims})
    corner = slice(value.shape[0]), slice(value.shape[1])
    result.value[corner] = value
    result.error[corner] = error + STEP * (len(dims) * steps + 3) * (value.abs() if op == "MAX" else size)
    return result


def input_values(layout):
    """Small whole numbers, which every format holds exactly. Each tile has an offset of its own."""
    tiles = (INPUT_PAGES // TILES_ACROSS, TILES_ACROSS) if layout == "tile" else (INPUT_BLOCKS, BLOCK_TILES)
    random = torch.Generator().manual_seed(len(layout))
    offsets = torch.randint(0, 8, tiles, generator=random).repeat_interleave(SIDE, 0).repeat_interleave(SIDE, 1)
    return (offsets + torch.randint(1, 6, offsets.shape, generator=random)).double()


INPUTS = {layout: input_values(layout) for layout in ("tile", "row_major")}


def tile_at(matrix, row, col, cols=1):
    return matrix[row * SIDE : (row + 1) * SIDE, col * SIDE : (col + cols) * SIDE]


@dataclass
class Machine:
    dtypes: list  # of each buffer
    arguments: dict
    pages: dict = field(default_factory=lambda: defaultdict(list))  # all that was ever pushed
    popped: dict = field(default_factory=lambda: defaultdict(int))
    dest: dict = field(default_factory=dict)
    filled: bool = False  # some slot was
    passes: list = field(default_factory=list)  # the index in each open loop
    results: list = field(default_factory=list)  # (layout, dtype, row of tiles or page, Tile)

    def page(self, cb, index):
        if not 0 <= index < len(self.pages[cb]) - self.popped[cb]:
            raise Meaningless(f"page {index} of {cb} is not there")
        return self.pages[cb][self.popped[cb] + index]

    def tile(self, cb, index):
        if not isinstance(page := self.page(cb, index), Tile):
            raise Meaningless(f"{cb} holds rows")
        return page

    def pop(self, cb, count):
        self.popped[cb] += count

    def stored(self, cb, tile):
        """A tile as it is after packing."""
        size = tile.value.abs()
        if self.dtypes[cb] == "bfloat8_b":
            size = 2 * size.reshape(-1, 16).amax(1, keepdim=True).expand(-1, 16).reshape(size.shape)
        return Tile(tile.value.clone(), tile.error + STEP * size, tile.hollow)

    def push(self, cb, tile):
        self.pages[cb].append(self.stored(cb, tile))

    def push_block(self, cb, tiles):
        self.pages[cb] += [(tiles, i) for i in range(len(tiles))]

    def take_block(self, cb, width):
        pages = [self.page(cb, i) for i in range(width)]
        if not all(isinstance(page, tuple) and page[0] is pages[0][0] for page in pages) or len(pages[0][0]) != width:
            raise Meaningless(f"no block of width {width} is at the front of {cb}")
        self.pop(cb, width)
        return pages[0][0]

    def slot(self, index):
        if index not in self.dest:
            raise Meaningless(f"slot {index} was never loaded")
        return self.dest[index]
