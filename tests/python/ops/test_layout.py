"""to_memory_config and to_layout: every bit arrives, between any two placements and layouts."""

import dataclasses
import itertools
import random

import pytest
import sluice
import torch
from harness import EXACT, Form, offset_noise

FULL = pytest.mark.full
SHAPE = (2, 37, 70)
PLACES = ["dram", "l1", "height", "width", "block"]


def any_bits(shape, dtype):
    """Random bit patterns, so with denormals and huge values, and with NaN, infinities and both zeros at each end."""
    bits = torch.randint(-(2**31), 2**31, shape, generator=torch.Generator().manual_seed(0)).to(torch.int32)
    if dtype == "uint32":
        return bits.view(torch.uint32)
    values = (bits & -0x10000 if dtype == "bfloat16" else bits).view(torch.float32)
    special = torch.tensor([-0.0, torch.nan, torch.inf, -torch.inf, 0.0, 2.0**-130])[: values.numel() // 2]
    values.view(-1)[: len(special)] = special
    values.view(-1)[values.numel() - len(special) :] = special
    if dtype == "bfloat16":  # the host may quiet a NaN as it rounds
        values[values.isnan()] = torch.nan
    return values


def check_move(stack, shape, source, target, **options):
    placed = stack.put(offset_noise(*shape) if source.dtype == "bfloat8_b" else any_bits(shape, source.dtype), source)
    memory = target.memory_config(shape)
    if (source.layout, source.dtype) == (target.layout, target.dtype):
        result = stack.run("to_memory_config", placed, memory_config=memory, **options)
    else:
        result = stack.run("to_layout", placed, target.layout, target.dtype, memory_config=memory, **options)
    assert (result.dtype, result.layout, result.memory_config) == (target.dtype, target.layout, memory)
    given = stack.get(placed).values
    assert given.view(torch.int32).count_nonzero() > given.numel() // 2
    if source.dtype == "bfloat8_b":  # it has two zeros that mean the same
        assert torch.equal(result.values, given)
    else:
        assert torch.equal(result.values.view(torch.int32), given.view(torch.int32))


def shards(placement, shape, orientation="row_major"):
    return sluice.MemoryConfig(placement, cores=(3, 3), shard_shape=shape, orientation=orientation)


def rows(memory="dram", dtype="bfloat16"):
    return Form(dtype, "row_major", memory)


def tiles(memory="dram", dtype="bfloat16"):
    return Form(dtype, "tile", memory)


@pytest.mark.parametrize(
    ("shape", "source", "target"),
    [
        pytest.param((3, 17), rows(dtype="float32"), tiles("height", "float32"), marks=pytest.mark.small),
        pytest.param((5, 24), rows("height"), rows("width"), marks=pytest.mark.small),
        ((2, 37, 600), tiles("block"), rows("l1")),
        ((70, 100), tiles(dtype="float32"), tiles(shards("block", (64, 64), "col_major"), "float32")),
        ((9, 23), rows(shards("block", (4, 9))), rows(shards("width", (9, 3)))),  # cut off alignment
        pytest.param((100, 3), rows(), rows("height"), marks=FULL),
        pytest.param((100, 24), rows(), rows("height"), marks=FULL),
        pytest.param((100, 32), rows(), rows("height"), marks=FULL),
        pytest.param((100, 17), rows("height"), rows(), marks=FULL),
        pytest.param((100, 17), rows("height"), rows(shards("height", (13, 17), "col_major")), marks=FULL),
        pytest.param((10, 40), rows(shards("width", (10, 16))), rows(shards("block", (4, 16))), marks=FULL),
        pytest.param((10, 17), rows(shards("height", (4, 32))), rows(shards("height", (3, 17))), marks=FULL),
        pytest.param((200, 100), tiles("height"), tiles(shards("height", (32, 128))), marks=FULL),
        pytest.param((200, 100), tiles(), tiles("l1"), marks=FULL),
        pytest.param((40, 1500), rows(shards("width", (40, 601))), tiles(), marks=FULL),
        pytest.param((40, 50), tiles(dtype="float32"), rows(shards("width", (40, 7)), "float32"), marks=FULL),
        pytest.param((3, 40000), rows(dtype="float32"), rows("l1", "float32"), marks=FULL),
        pytest.param((33, 33), rows(dtype="uint32"), tiles("width", "uint32"), marks=FULL),
        pytest.param((70, 70), tiles("width", "bfloat8_b"), tiles("height", "bfloat8_b"), marks=FULL),
        pytest.param((50,), rows(), tiles(), marks=FULL),
    ],
)
def test_every_bit_arrives(stack, shape, source, target):
    check_move(stack, shape, source, target, cores=3)


FORMS = [Form("float32", layout, place) for layout in ("row_major", "tile") for place in PLACES]


@FULL
@pytest.mark.parametrize(("source", "target"), list(itertools.product(FORMS, FORMS)))
def test_between_any_two_placements_and_layouts(stack, source, target):
    check_move(stack, SHAPE, source, dataclasses.replace(target, grid=(3, 2), orientation="col_major"))


def random_form(rng, shape, dtype):
    layout, place = rng.choice(["row_major", "tile"]), rng.choice(PLACES)
    if place in ("dram", "l1"):
        return Form(dtype, layout, place)
    x, y = rng.randrange(3), rng.randrange(3)
    cores = (((x, y), (x + rng.randrange(4), y + rng.randrange(4))),)
    least = sluice.create_sharded_memory_config(shape, cores, place, rng.choice(["row_major", "col_major"]), layout)
    height, width = least.shard_shape
    step = 32 if layout == "tile" else 1
    larger = (
        height + step * rng.randrange(3) * (place != "width"),
        width + step * rng.randrange(3) * (place != "height"),
    )
    return Form(dtype, layout, sluice.MemoryConfig(place, "l1", cores, larger, least.orientation))


@FULL
@pytest.mark.parametrize("seed", range(30))
def test_between_random_placements(stack, seed):
    rng = random.Random(seed)
    shape, dtype = (rng.randint(1, 3), rng.randint(1, 70), rng.randint(1, 150)), rng.choice(["bfloat16", "float32"])
    check_move(stack, shape, random_form(rng, shape, dtype), random_form(rng, shape, dtype), cores=rng.randint(1, 9))


@pytest.mark.parametrize("width", [pytest.param(64, marks=FULL), 21])
def test_bfloat8_b_comes_back_from_rows(stack, width):
    placed = stack.put(offset_noise(40, width), tiles(dtype="bfloat8_b"))
    as_rows = sluice.to_layout(placed, "row_major")
    back = stack.get(sluice.to_layout(as_rows, "tile", "bfloat8_b"))
    assert (stack.get(as_rows).dtype, back.dtype) == ("bfloat16", "bfloat8_b")
    assert torch.equal(stack.get(as_rows).values, stack.get(placed).values)
    assert torch.equal(back.values, stack.get(placed).values)


@FULL
def test_padding_does_not_take_over_an_exponent_of_bfloat8_b(stack):
    form = Form(layout="tile", padding=1e30)
    stack.check("to_layout", offset_noise(40, 21), "tile", "bfloat8_b", form=form, within=EXACT, rejects=["zeros"])


@FULL
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_tiles_made_of_rows_are_padded_with_zeros(stack, dtype):
    tiled = sluice.to_layout(stack.put(torch.ones(2, 35, 21), Form(dtype)), "tile", cores=1)
    pages = stack.run("list_pages", tiled).values
    assert (pages == 1).sum() == 2 * 35 * 21
    assert (pages == 0).sum() == pages.numel() - 2 * 35 * 21


@FULL
def test_the_default_placement_follows_the_input(stack):
    result = stack.check(
        "to_layout", offset_noise(70, 40), "tile", form=rows("height"), within=EXACT, rejects=["zeros"]
    )
    assert result.memory_config == tiles("height").memory_config((70, 40))


def test_what_cannot_be_placed_is_refused_and_the_device_stays_usable(stack):
    values = offset_noise(5, 24)
    placed = stack.put(values, rows("height"))
    small_grid = sluice.MemoryConfig("height", cores=(2, 1), shard_shape=(2, 24))
    with pytest.raises(ValueError, match="shards of 2x24 need 3 cores, and it has 2"):
        sluice.to_memory_config(placed, memory_config=small_grid)
    with pytest.raises(ValueError, match=r"core \(14,0\) is outside the chip's grid of \d+x\d+"):
        sluice.to_memory_config(placed, memory_config=sluice.MemoryConfig("height", cores=(15, 1)))
    with pytest.raises(sluice.DeviceError, match="4800000"):
        sluice.to_memory_config(placed, memory_config=sluice.MemoryConfig("height", "l1", (1, 1), (100000, 24)))
    with pytest.raises(ValueError, match="a shard of 2x24 does not hold whole 32x32 tiles"):
        sluice.to_layout(placed, "tile", memory_config=small_grid)
    with pytest.raises(ValueError, match="not from bfloat16 to float32"):
        sluice.to_layout(placed, "tile", "float32")
    with pytest.raises(ValueError, match="bfloat8_b needs the tile layout"):
        sluice.to_layout(placed, "row_major", "bfloat8_b")
    check_move(stack, (5, 24), rows("height"), rows("width"))


@pytest.mark.stacks("emulator")
def test_the_manual():
    values = offset_noise(2, 50, 24)
    # [manual]
    x = sluice.Tensor(values, dtype="float32")
    config = sluice.create_sharded_memory_config(x.shape, (4, 2), "height")
    sharded = sluice.to_memory_config(x, config)
    tiles = sluice.to_layout(sharded, "tile", memory_config=sluice.MemoryConfig())
    back = tiles.numpy()
    # [/manual]
    assert (sharded.memory_config.shard_shape, tiles.layout) == ((13, 24), "tile")
    assert torch.equal(torch.from_numpy(back), values)
