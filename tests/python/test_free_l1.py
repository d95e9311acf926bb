"""Ops beside other tensors that fill L1, as those of a model do."""

import re

import pytest
import sluice
import torch
from harness import ARITHMETIC, ATTENTION, EVERY_OP, EXACT, ROWS, SOFTMAX, Form, offset_noise, small_call

L1_BYTES = {"wormhole": 1_392_640, "blackhole": 1_458_176}  # the emulator's; real chips leave within 0.5% of that
TILES = Form(layout="tile")


def bystander(stack, share):
    """A shard on one core takes the same addresses on all. It lies where each op's first CBs do."""
    values = offset_noise(max(1, int(share * L1_BYTES[stack.arch]) // 1024), 256)
    return values, stack.put(values, Form("float32", memory="height", grid=(1, 1)))


def programs(stack):
    return stack.device.num_program_cache_entries() if stack.name == "ttnn" else stack.device.program_cache_size


def noise(*shape):
    return offset_noise(*shape, seed=sum(shape)) / 4


# Each takes far more than a tenth of L1 when it can: the op, its input's shape and form, its tolerance and arguments.
LARGE = {
    "layer_norm": ((32, 8192), Form(), ROWS, {"weight": noise(8192), "bias": noise(8192)}),
    "rms_norm": ((33, 4100), Form("float32", "tile"), ROWS, {"weight": noise(4100), "precision": "fast"}),
    "softmax": ((32, 4096), TILES, SOFTMAX, {}),
    "row_variance": ((40, 3000), Form("float32"), ROWS, {}),
    "centralize_w": ((32, 4096), Form(), ROWS, {"precision": "fast"}),
    "to_layout": ((64, 2048), Form("float32"), EXACT, {"layout": "tile"}),
    "interpolate": ((1, 2, 200, 64), Form("float32"), EXACT, {"scale_factor": 2}),
    "upsample3d": ((1, 1, 2, 2, 9000), Form("float32"), EXACT, {"scale_factor": 2}),
    "max_pool2d": ((1, 24, 40, 64), Form("float32"), EXACT, {"kernel_size": 5, "stride": 1}),
    "avg_pool2d": ((1, 24, 40, 64), Form("float32"), ARITHMETIC, {"kernel_size": 3, "stride": 1, "padding": 1}),
    "fractional_avg_pool2d": ((1, 9, 9, 32), Form("float32"), ARITHMETIC, {"kernel_size": 4, "output_size": 3}),
    "depthwise_conv2d": ((1, 12, 12, 64), Form("float32"), ARITHMETIC, {"weight": noise(64, 1, 7, 7) / 4}),
    "separable_conv2d": (
        (1, 4, 8, 512),
        Form("float32"),
        ARITHMETIC,
        {"depthwise_weight": noise(512, 1, 1, 1), "pointwise_weight": noise(128, 512, 1, 1) / 16},
    ),
    "matmul": ((256, 512), TILES, ARITHMETIC, {"other": noise(512, 256) / 8}),
    "linear": ((256, 256), TILES, ARITHMETIC, {"weight": noise(320, 256) / 8, "bias": noise(320)}),
    "scaled_dot_product_attention": ((128, 64), TILES, ATTENTION, {"key": noise(512, 64), "value": noise(512, 64)}),
}
QUICK = {("layer_norm", 0), ("layer_norm", 0.9), ("matmul", 0.9), ("scaled_dot_product_attention", 0.9)}


@pytest.mark.parametrize(
    ("op", "share"),
    [
        pytest.param(op, share, marks=() if (op, share) in QUICK else pytest.mark.full)
        for op in LARGE
        for share in (0, 0.3, 0.6, 0.8, 0.9)
    ],
)
def test_a_large_call_takes_a_leaner_plan(stack, op, share):
    shape, form, within, arguments = LARGE[op]
    if form.dtype == "float32" and within is EXACT and "pool" in op:
        stack.skip_unless_it_is_exact()
    values, other = bystander(stack, share)
    stack.check(op, offset_noise(*shape), form=form, within=within, rejects=("zeros",), cores=1, **arguments)
    assert torch.equal(stack.get(other).values, values)


@pytest.mark.parametrize("op", EVERY_OP)
def test_every_op_runs_in_a_tenth_of_l1(stack, op):
    values, other = bystander(stack, 0.9)
    input, arguments, checks = small_call(op)
    stack.check(op, input, **arguments, **checks)
    assert torch.equal(stack.get(other).values, values)


@pytest.fixture
def full_l1(stack):
    """Under a kilobyte stays free. A fixture frees the rest even if a traceback holds the test's variables."""
    others = [bystander(stack, 0.98)]
    with pytest.raises(RuntimeError):
        while True:
            others.append(bystander(stack, 0))
    yield
    others.clear()


# A nearest resize of so few channels needs less than a kilobyte, and to_memory_config's result no longer fits.
@pytest.mark.parametrize("op", sorted(set(EVERY_OP) - {"interpolate", "upsample3d", "to_memory_config"}))
def test_with_no_room_the_error_gives_the_bytes(stack, full_l1, op):
    input, arguments, _ = small_call(op)
    with pytest.raises(ValueError, match=rf"{op} needs \d+ bytes of each core's L1") as refusal:
        stack.run(op, input, **arguments)
    needed, left = map(int, re.search(r"needs (\d+) .* leave (\d+)", str(refusal.value)).groups())
    assert left < 1024 < needed


def test_a_result_in_l1_takes_room_unless_it_fills_a_gap(stack):
    """The shard of this result is a fifth of L1."""
    shard = sluice.MemoryConfig("height", cores=(1, 1))
    input = offset_noise(32, 4352)
    gap, _other = bystander(stack, 0.3), bystander(stack, 0.55)
    with pytest.raises((ValueError, sluice.DeviceError), match=r"\d+ (bytes|B)"):
        stack.run("softmax", input, form=TILES, memory_config=shard, cores=1)
    del gap
    stack.check("softmax", input, form=TILES, within=SOFTMAX, memory_config=shard, cores=1)
    del _other
    _other = bystander(stack, 0.7)
    stack.check("softmax", input, form=TILES, within=SOFTMAX, memory_config=shard, cores=1)


@pytest.mark.small
def test_a_plan_that_still_fits_is_kept(stack):
    placed = stack.put(offset_noise(32, 64))
    stack.check("centralize_w", placed, within=ROWS, cores=1)
    before = programs(stack)
    _other = bystander(stack, 0.01)
    stack.check("centralize_w", placed, within=ROWS, cores=1)
    assert programs(stack) == before
