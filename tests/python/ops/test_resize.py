"""upsample3d and interpolate give the very elements that PyTorch does."""

import itertools
import random

import pytest
import sluice
import torch
from harness import EXACT, Form, offset_noise

FULL = pytest.mark.full
SMALL = pytest.mark.small
CHANNELS = (1, 3, 8, 17, 24, 64, 2048)
DRAM = sluice.MemoryConfig()

# The op, the input's shape without its channels, and the arguments.
CALLS = [
    ("upsample3d", (1, 2, 3, 4), {"scale_factor": 2}),
    ("upsample3d", (3, 1, 2, 5), {"scale_factor": (2, 3, 2)}),
    ("upsample3d", (2, 3, 1, 1), {"scale_factor": (1, 1, 7)}),
    ("upsample3d", (1, 1, 1, 1), {"scale_factor": 3}),
    ("interpolate", (2, 5, 7), {"scale_factor": (1.5, 2)}),
    ("interpolate", (1, 9, 10), {"scale_factor": 0.7}),
    ("interpolate", (1, 4, 11), {"size": (9, 4)}),
    ("interpolate", (2, 3, 4, 5), {"size": (2, 7, 5)}),
    ("interpolate", (1, 3, 4, 5), {"scale_factor": (2.3, 0.5, 1.3)}),
]


def check(stack, call, channels, form, **options):
    op, shape, arguments = call
    values = offset_noise(*shape, channels, per="channel")
    return stack.check(op, values, form=form, within=EXACT, **arguments, **options)


def named(value):
    if isinstance(value, tuple) and isinstance(value[0], str):
        return f"{value[0]}-{'x'.join(map(str, value[1]))}"
    return None


@pytest.mark.parametrize("call", CALLS, ids=named)
@pytest.mark.parametrize(
    ("channels", "dtype"),
    [
        pytest.param(channels, dtype, marks=[FULL] * ((channels in (1, 8, 17)) != (dtype == "float32")))
        for channels in CHANNELS
        for dtype in ("bfloat16", "float32")
    ],
)
def test_interleaved(stack, call, channels, dtype):
    check(stack, call, channels, Form(dtype), cores=5)


@pytest.mark.parametrize(
    ("channels", "dtype", "call"),
    [
        pytest.param(channels, dtype, CALLS[(index + turn) % len(CALLS)], marks=[FULL] * (turn != 0))
        for index, channels in enumerate(CHANNELS)
        for turn, dtype in ((0, ("bfloat16", "float32")[index % 2]), (4, ("float32", "bfloat16")[index % 2]))
    ],
    ids=named,
)
def test_height_sharded(stack, channels, dtype, call):
    form = Form(dtype, memory="height", grid=(3, 2))
    result = check(stack, call, channels, form)
    assert result.memory_config == form.memory_config(result.values.shape)


@pytest.mark.parametrize(
    ("memory", "output"),
    [
        pytest.param("dram", None, marks=SMALL),
        pytest.param("l1", None, marks=FULL),
        pytest.param("height", None, marks=SMALL),
        pytest.param("width", None, marks=SMALL),
        pytest.param("block", None, marks=SMALL),
        ("dram", "block"),
        *(
            pytest.param(memory, output, marks=FULL)
            for memory, output in itertools.permutations(("dram", "l1", "height", "width", "block"), 2)
            if (memory, output) != ("dram", "block")
        ),
    ],
)
def test_each_placement(stack, memory, output):
    form = Form(memory=memory, orientation="col_major" if memory == "block" else "row_major")
    wanted = Form(memory=output, grid=(3, 2)) if output else form
    options = {"memory_config": wanted.memory_config((1, 2, 4, 6, 20))} if output else {}
    result = check(stack, ("upsample3d", (1, 1, 2, 3), {"scale_factor": 2}), 20, form, cores=2, **options)
    assert result.memory_config == wanted.memory_config(result.values.shape)


@SMALL
def test_interleaved_in_l1(stack):
    """Only three pages: on Wolfpine's Blackhole, NoC 1 reaches a DRAM tile in place of the fourth page's core."""
    check(stack, ("upsample3d", (1, 1, 1, 2), {"scale_factor": (1, 1, 1.5)}), 20, Form(memory="l1"), cores=1)


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(("upsample3d", (1, 1, 2, 13), {"scale_factor": 2}), marks=SMALL),
        ("upsample3d", (2, 9, 5, 12), {"scale_factor": (1, 2, 3)}),
        ("interpolate", (1, 3, 5, 30), {"scale_factor": (1.5, 0.6, 1.7)}),
        ("interpolate", (3, 4, 70), {"size": (9, 29)}),
        ("interpolate", (1, 3, 1), {"size": (3, 100)}),
    ],
    ids=named,
)
@pytest.mark.parametrize(("channels", "memory"), [(3, "dram"), pytest.param(64, "dram", marks=FULL)])
def test_long_lines_are_written_bank_by_bank(stack, call, channels, memory):
    check(stack, call, channels, Form(memory=memory), cores=2)


@pytest.mark.parametrize(
    ("channels", "form", "output"),
    [
        (24, Form("float32", "tile"), None),
        pytest.param(40, Form("bfloat16", "tile", "height"), None, marks=FULL),
        pytest.param(21, Form("bfloat8_b", "tile"), None, marks=FULL),
        pytest.param(20, Form(memory="block"), DRAM, marks=FULL),
        pytest.param(20, Form(memory=sluice.MemoryConfig("width", "l1", (4, 1), (78, 5))), None, marks=FULL),
        pytest.param(5000, Form("float32"), None, marks=FULL),  # a stick takes two passes
        pytest.param(5000, Form("float32", memory="width", grid=(3, 1)), DRAM, marks=FULL),
    ],
)
def test_tiles_odd_shards_and_wide_sticks(stack, channels, form, output):
    call = ("upsample3d", (1, 2, 3, 13), {"scale_factor": (1, 2, 2)})
    result = check(stack, call, channels, form, cores=4, memory_config=output)
    assert (result.dtype, result.layout) == (form.dtype, form.layout)
    if form.dtype == "bfloat8_b":  # the harness would allow a step
        rounded = stack.get(stack.put(offset_noise(*call[1], channels, per="channel"), form)).values
        assert torch.equal(result.values, sluice.golden.upsample3d(rounded, **call[2]))


@pytest.mark.parametrize("dtype", ["float32", pytest.param("bfloat16", marks=FULL)])
def test_special_values_keep_their_bits(stack, dtype):
    values = torch.tensor([-0.0, torch.nan, torch.inf, -torch.inf, 2.0**-130, 1.0, 0.0, -(2.0**127)])
    result = stack.run("upsample3d", values.reshape(1, 1, 1, 1, 8), 2, form=Form(dtype)).values
    assert torch.equal(result.view(torch.int32), values.view(torch.int32).expand(1, 2, 2, 2, 8))


@pytest.mark.stacks("emulator")
def test_the_manual():
    # [manual]
    x = torch.randn(1, 4, 5, 7, 64, dtype=torch.bfloat16)  # N, D, H, W, C
    wider = sluice.upsample3d(x, (1, 2, 3))
    image = sluice.interpolate(x[:, 0], size=(9, 4))
    # [/manual]
    assert torch.equal(wider.float(), sluice.golden.upsample3d(x, (1, 2, 3)))
    assert torch.equal(image.float(), sluice.golden.interpolate(x[:, 0], size=(9, 4)))


def test_shards_of_three_sticks_with_seven_empty_cores(stack):
    memory = sluice.MemoryConfig("height", cores=(8, 8), shard_shape=(3, 128))
    check(stack, ("interpolate", (1, 13, 13), {"scale_factor": 2}), 128, Form(memory=memory))


def test_a_fractional_scale_takes_the_rows_that_pytorch_does(stack):
    rows = torch.arange(5.0).reshape(1, 5, 1, 1).expand(1, 5, 7, 1).contiguous()
    result = stack.run("interpolate", rows, scale_factor=(1.5, 2), form=Form("float32")).values
    assert result.shape == (1, 7, 14, 1)
    assert result[0, :, 13, 0].tolist() == [0, 0, 1, 2, 2, 3, 4]


@pytest.mark.stacks("emulator")
@pytest.mark.parametrize("channels", [1, 8])
def test_random_scales_round_as_in_pytorch(stack, channels):
    """PyTorch has one rule for up to three channels, and another for more."""
    rng = random.Random(channels)
    awkward = [41, 47, 55, 61, 1 / 3, 2 / 3, 1.01, 2.01, 0.1, 1.1, 3.3]  # float32 misses some multiples of these
    for _ in range(150):
        axes = rng.choice([2, 3])
        sizes, scales = [rng.randint(1, 3) for _ in range(axes)], [rng.choice([1, 1.4, 2, 2.3]) for _ in range(axes)]
        long = rng.randrange(axes)
        scales[long] = rng.choice([rng.choice(awkward), rng.uniform(0.1, 4)])
        sizes[long] = rng.randint(10, 120) if scales[long] < 5 else rng.randint(2, 6)
        arguments = rng.choice(
            [{"scale_factor": scales}, {"size": [int(a * b) for a, b in zip(sizes, scales, strict=True)]}]
        )
        values = offset_noise(rng.randint(1, 2), *sizes, channels)
        result = stack.run("interpolate", values, **arguments, form=Form("float32"), cores=rng.randint(1, 9))
        assert torch.equal(result.values, sluice.golden.interpolate(values, **arguments)), (values.shape, arguments)


@FULL
@pytest.mark.stacks("emulator")
@pytest.mark.parametrize("seed", range(24))
def test_random_shards(stack, seed):
    rng = random.Random(seed)
    shape = (rng.randint(1, 2), *(rng.randint(2, 7) for _ in range(3)))
    scales = [rng.choice([2, 3, 0.6, 1.5, 2.7]) for _ in range(3)]
    form = Form(memory=rng.choice(["height", "height", "block"]), grid=(rng.randint(1, 3), rng.randint(1, 3)))
    check(stack, ("interpolate", shape, {"scale_factor": scales}), rng.choice(CHANNELS[:-1]), form)


@FULL
@pytest.mark.stacks("emulator")
def test_an_axis_longer_than_float32_counts(stack):
    values = torch.arange(9e6).reshape(1, 1, -1, 1)
    stack.check("interpolate", values, size=(1, 2**24 + 1001), form=Form("float32"), within=EXACT)


@pytest.mark.stacks("ttnn")
@pytest.mark.parametrize(
    ("strategy", "orientation", "channels"),
    [
        pytest.param("HEIGHT", "ROW_MAJOR", 8, marks=SMALL),
        ("HEIGHT", "COL_MAJOR", 24),
        ("HEIGHT", "ROW_MAJOR", 3),
        ("WIDTH", "ROW_MAJOR", 64),
        ("BLOCK", "ROW_MAJOR", 32),
        ("BLOCK", "COL_MAJOR", 48),
    ],
)
def test_tensors_that_ttnn_sharded(stack, strategy, orientation, channels):
    ttnn = stack.ttnn
    values = offset_noise(1, 2, 3, 2, channels).bfloat16()

    def config(shape):
        grid = ttnn.CoreGrid(y=2, x=2)
        kinds = getattr(ttnn.ShardStrategy, strategy), getattr(ttnn.ShardOrientation, orientation)
        return ttnn.create_sharded_memory_config(shape, grid, *kinds)

    tensor = ttnn.from_torch(values, device=stack.device, memory_config=config(values.shape))
    expected = sluice.golden.upsample3d(values, 2)
    result = sluice.upsample3d(tensor, 2, memory_config=config(expected.shape))
    assert result.memory_config().shard_spec == config(expected.shape).shard_spec
    assert torch.equal(ttnn.to_torch(result).float(), expected)


@pytest.mark.parametrize(
    ("op", "rank", "arguments", "error", "message"),
    [
        ("upsample3d", 5, {"scale_factor": 0}, ValueError, "scale_factor must be positive and finite, not 0"),
        ("upsample3d", 5, {"scale_factor": (2, -1, 2)}, ValueError, "positive and finite, not -1"),
        ("upsample3d", 5, {"scale_factor": (2, 2)}, ValueError, r"1 or 3 values .* \[1, 4, 4, 4, 64\], not 2"),
        ("upsample3d", 4, {"scale_factor": 2}, ValueError, r"needs 5 dimensions.* \[1, 4, 4, 64\] has 4"),
        ("upsample3d", 5, {"scale_factor": (64, 64, 128)}, ValueError, r"\[1, 256, 256, 512, 64\] takes 4 GiB"),
        ("upsample3d", 5, {"scale_factor": 2**31}, ValueError, "under 4 GiB"),
        ("interpolate", 3, {"size": 2}, ValueError, r"4 or 5 dimensions.* \[1, 4, 64\] has 3"),
        ("interpolate", 4, {"scale_factor": 0.2}, ValueError, "0.2 leaves nothing of a size of 4"),
        ("interpolate", 4, {"size": (3, 0)}, ValueError, "size must be from 1 to 4294967295, not 0"),
        ("interpolate", 4, {}, ValueError, "either size or scale_factor"),
        ("interpolate", 4, {"size": 2, "scale_factor": 2}, ValueError, "not both"),
        ("interpolate", 4, {"size": 2, "mode": "cubic"}, ValueError, 'must be "nearest" or "bilinear".* "cubic"'),
        (
            "upsample3d",
            5,
            {"scale_factor": 2, "memory_config": sluice.MemoryConfig("height", "l1", (2, 2), (100, 64))},
            ValueError,
            "shards of 100x64 need 6 cores, and it has 4",
        ),
        (
            "upsample3d",
            5,
            {"scale_factor": 8, "memory_config": sluice.MemoryConfig("height", cores=(2, 1))},
            sluice.DeviceError,
            "2097152",
        ),
    ],
)
def test_bad_input_is_refused_with_its_numbers_and_the_device_stays_usable(stack, op, rank, arguments, error, message):
    with pytest.raises(error, match=message):
        stack.run(op, torch.ones(1, *[4] * (rank - 2), 64), **arguments)
    check(stack, CALLS[3], 64, Form(), cores=1)
