"""Ops that only move values, and so must be exact."""

import torch
import torch.nn.functional as F
import ttnn

from .common import EXACT, grid, group, sharded, uniform

case = group("Layout and movement")
EVEN, ODD = (2, 3, 64, 96), (2, 3, 50, 70)
HEIGHT, WIDTH = sharded("height", grid(4, 1), (32, 128)), sharded("width", grid(2, 1), (128, 64))


def add(name, op, reference=torch.clone, shape=EVEN, place="tiles", dtype=ttnn.bfloat16, memory=None, marks=""):
    @case(name, **EXACT, marks=marks)
    def _(on):
        x = torch.randn(shape) if dtype == ttnn.float32 else uniform(*shape)
        x = (x * 1000).trunc() if dtype == ttnn.int32 else x
        return op(getattr(on, place)(x, dtype, memory)), reference(x)


add("tilize", ttnn.tilize, place="rows", marks="sample")
add("tilize-float32", ttnn.tilize, place="rows", dtype=ttnn.float32)
add("tilize_with_zero_padding", ttnn.tilize_with_zero_padding, shape=ODD, place="rows")
add("untilize", ttnn.untilize, marks="sample")
add("untilize-int32", ttnn.untilize, dtype=ttnn.int32)
add("untilize_with_unpadding", lambda x: ttnn.untilize_with_unpadding(x, (1, 2, 49, 69)), shape=ODD)
add("to_layout", lambda x: ttnn.to_layout(x, ttnn.ROW_MAJOR_LAYOUT), shape=(128, 128), memory=HEIGHT)
add("transpose", lambda x: ttnn.transpose(x, -2, -1), lambda x: x.mT, ODD, marks="sample")
add("transpose-float32", lambda x: ttnn.transpose(x, -2, -1), lambda x: x.mT, dtype=ttnn.float32)
add("transpose-rows", lambda x: ttnn.transpose(x, -2, -1), lambda x: x.mT, place="rows")
add("transpose-channels", lambda x: ttnn.transpose(x, 1, 2), lambda x: x.transpose(1, 2), ODD)
add("permute", lambda x: ttnn.permute(x, (3, 0, 2, 1)), lambda x: x.permute(3, 0, 2, 1), ODD)
add("permute-rows", lambda x: ttnn.permute(x, (0, 2, 3, 1)), lambda x: x.permute(0, 2, 3, 1), ODD, "rows")
add("reshape", lambda x: ttnn.reshape(x, (6, 70, 50)), lambda x: x.reshape(6, 70, 50), ODD, marks="quick")
add("reshape-rows", lambda x: ttnn.reshape(x, (42, 500)), lambda x: x.reshape(42, 500), ODD, "rows")
add("concat", lambda x: ttnn.concat([x, x], -1), lambda x: torch.cat([x, x], -1))
add("concat-unaligned", lambda x: ttnn.concat([x, x], -1), lambda x: torch.cat([x, x], -1), ODD)
add("slice", lambda x: x[:, 1:, 32:, :64], lambda x: x[:, 1:, 32:, :64])
add("slice-strided", lambda x: x[:, :, 3:40:2, 5:60], lambda x: x[:, :, 3:40:2, 5:60], ODD, "rows")
add(
    "pad",
    lambda x: ttnn.pad(x, [(0, 0), (0, 1), (0, 32), (0, 32)], 2),
    lambda x: F.pad(x, (0, 32, 0, 32, 0, 1), value=2),
)
add(
    "pad-rows",
    lambda x: ttnn.pad(x, [(0, 0), (0, 0), (2, 3), (4, 6)], 0),
    lambda x: F.pad(x, (4, 6, 2, 3)),
    ODD,
    "rows",
)
add("repeat", lambda x: ttnn.repeat(x, (1, 2, 1, 2)), lambda x: x.repeat(1, 2, 1, 2))
add("repeat_interleave", lambda x: ttnn.repeat_interleave(x, 2, 1), lambda x: x.repeat_interleave(2, 1))
add("split", lambda x: ttnn.split(x, 32, -1), lambda x: x.split(32, -1))
add("stack", lambda x: ttnn.stack([x, x], 0), lambda x: torch.stack([x, x]))
add("roll", lambda x: ttnn.roll(x, 5, 2), lambda x: x.roll(5, 2), ODD, "rows")
add("tril", ttnn.tril, torch.tril)
add("clone", ttnn.clone)
add("zeros_like", ttnn.zeros_like, torch.zeros_like)
add("to_memory_config", lambda x: ttnn.to_memory_config(x, ttnn.L1_MEMORY_CONFIG))
add("interleaved_to_sharded", lambda x: ttnn.interleaved_to_sharded(x, HEIGHT), shape=(128, 128))
add(
    "sharded_to_interleaved",
    lambda x: ttnn.sharded_to_interleaved(x, ttnn.DRAM_MEMORY_CONFIG),
    shape=(128, 128),
    memory=WIDTH,
)
add("reshard", lambda x: ttnn.reshard(x, WIDTH), shape=(128, 128), memory=HEIGHT)
add("reshard-rows", lambda x: ttnn.reshard(x, WIDTH), shape=(128, 128), place="rows", memory=HEIGHT)


def in_nd_shards(buffer, shard):
    return ttnn.MemoryConfig(buffer, ttnn.NdShardSpec(ttnn.Shape(shard), grid(3, 1)))


add(
    "reshard-nd",
    lambda x: ttnn.reshard(x, in_nd_shards(ttnn.BufferType.L1, (2, 1, 32, 96))),
    memory=in_nd_shards(ttnn.BufferType.DRAM, (1, 2, 64, 32)),
)


@case("gather", **EXACT)
def _(on):
    x, index = uniform(64, 96), torch.randint(96, (64, 32))
    return ttnn.gather(on.tiles(x), -1, on.tiles(index, ttnn.uint32)), x.gather(-1, index)


@case("scatter", **EXACT)
def _(on):
    x, index, new = uniform(32, 96), torch.rand(32, 96).argsort(-1)[:, :32], uniform(32, 32)
    return ttnn.scatter(on.rows(x), -1, on.rows(index, ttnn.int32), on.rows(new)), x.scatter(-1, index, new)
