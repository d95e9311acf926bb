"""Softmax and the norms."""

import torch
import torch.nn.functional as F
import ttnn

from .common import grid, group, precise, sharded, uniform

case = group("Softmax and norms")
SOFTMAX = {"rtol": 0.08}  # TT-NN's default exponential is the approximate one
NORM = {"atol": 0.06}
BLOCK = sharded("block", grid(2, 2), (64, 128))


@case("softmax", **SOFTMAX, marks="quick sample")
def _(on):
    x = uniform(2, 50, 100, low=-4, high=4)
    return ttnn.softmax(on.tiles(x), -1), x.softmax(-1)


@case("softmax-columns", **SOFTMAX)
def _(on):
    x = uniform(1, 2, 96, 64, low=-4, high=4)
    return ttnn.softmax(on.tiles(x), -2), x.softmax(-2)


@case("softmax_in_place-sharded", **SOFTMAX, marks="sample")
def _(on):
    x = uniform(1, 2, 64, 128, low=-4, high=4)
    config = ttnn.SoftmaxShardedMultiCoreProgramConfig(
        compute_with_storage_grid_size=(2, 2), subblock_w=2, block_h=1, block_w=4
    )
    on_shards = on.tiles(x, memory=sharded("height", grid(2, 2), (32, 128)))
    return ttnn.softmax_in_place(on_shards, program_config=config), x.softmax(-1)


@case("scale_mask_softmax", **SOFTMAX)
def _(on):
    x, mask = uniform(2, 2, 64, 64, low=-4, high=4), uniform(2, 1, 1, 64)
    return ttnn.scale_mask_softmax(on.tiles(x), 0.5, on.tiles(mask)), (x * 0.5 + mask).softmax(-1)


def add_norm(name, config=None, memory=None, **more):
    op = name.split("-")[0]

    @case(name, **NORM, **more)
    def _(on):
        x, weight, bias = uniform(1, 1, 128, 256, high=2), uniform(256), uniform(256)
        options = {"weight": on.tiles(weight), "epsilon": 1e-5, "program_config": config, "memory_config": memory}
        if op == "rms_norm":
            return ttnn.rms_norm(on.tiles(x, memory=memory), **options), F.rms_norm(x, (256,), weight, 1e-5)
        if "welford" in name:
            options["recip_tensor"] = ttnn.create_layer_norm_reciprocals(on.device, grid(8, 8), 256)
        actual = ttnn.layer_norm(on.tiles(x, memory=memory), bias=on.tiles(bias), **options)
        return actual, F.layer_norm(x, (256,), weight, bias)


ON_BLOCKS = ttnn.LayerNormShardedMultiCoreProgramConfig(
    compute_with_storage_grid_size=(2, 2), subblock_w=2, block_h=2, block_w=4, inplace=False
)
add_norm("layer_norm", marks="sample")
add_norm("layer_norm-sharded", ON_BLOCKS, BLOCK, marks="sample")
add_norm("layer_norm-welford", ttnn.LayerNormDefaultProgramConfig(use_welford=True), marks="sample")
add_norm("rms_norm", marks="sample")
add_norm("rms_norm-sharded", ON_BLOCKS, BLOCK)


@case("group_norm-sharded", atol=0.1)
def _(on):
    x = uniform(1, 1, 64, 128, high=2)
    mask = ttnn.to_device(ttnn.create_group_norm_input_mask(128, 4, 1, ttnn.bfloat16), on.device)
    on_shards = on.rows(x, memory=sharded("height", grid(1, 1), (64, 128)))
    options = {"core_grid": ttnn.CoreGrid(y=1, x=1), "memory_config": on_shards.memory_config()}
    actual = ttnn.group_norm(on_shards, num_groups=4, input_mask=mask, **options)
    return actual, F.group_norm(x[0].mT, 4).mT


@case("group_norm-multicast", atol=0.1)
def _(on):
    x = uniform(1, 1, 256, 128, high=2)
    mask = ttnn.to_device(ttnn.create_group_norm_input_mask(128, 4, 1, ttnn.bfloat16), on.device)
    on_shards = on.rows(x, memory=sharded("height", grid(4, 1), (64, 128)))
    options = {"core_grid": ttnn.CoreGrid(y=1, x=4), "memory_config": on_shards.memory_config()}
    actual = ttnn.group_norm(on_shards, num_groups=4, input_mask=mask, **options)
    return actual, F.group_norm(x[0].mT, 4).mT


@case("batch_norm", **NORM)
def _(on):
    x, mean, variance = uniform(2, 3, 32, 64), uniform(1, 3, 1, 1), uniform(1, 3, 1, 1, low=0.5)
    options = {"running_mean": on.tiles(mean), "running_var": on.tiles(variance), "compute_kernel_config": precise()}
    return ttnn.batch_norm(on.tiles(x), **options), (x - mean) * torch.rsqrt(variance + 1e-5)
