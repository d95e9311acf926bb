"""Matrix products."""

import torch
import ttnn

from .common import grid, group, precise, sharded, uniform

case = group("Matmul and linear")
# A sum of 256 products of up to 1 in a 16-bit DEST, with the default fidelity.
ROUGH = {"rtol": 0.03, "atol": 0.25}
BLOCKS = {"in0_block_w": 2, "out_subblock_h": 1, "out_subblock_w": 2, "per_core_M": 2, "per_core_N": 2}


def product(on, m, k, n, dtype=ttnn.bfloat16, **options):
    a, b = uniform(m, k), on.tiles(uniform(k, n), dtype)
    return ttnn.matmul(on.tiles(a), b, **options), a @ ttnn.to_torch(b).float()


@case("matmul", **ROUGH, marks="sample")
def _(on):
    return product(on, 96, 256, 160)


@case("matmul-precise", atol=0.01, marks="sample")
def _(on):
    return product(on, 64, 256, 64, compute_kernel_config=precise(packer_l1_acc=True))


@case("matmul-bfloat8_b", **ROUGH, marks="sample")
def _(on):
    return product(on, 64, 256, 64, ttnn.bfloat8_b, compute_kernel_config=precise(fp32_dest_acc_en=False))


@case("matmul-bfloat4_b", **ROUGH)
def _(on):
    return product(on, 64, 256, 64, ttnn.bfloat4_b, compute_kernel_config=precise(fp32_dest_acc_en=False))


@case("matmul-2d-multicast", **ROUGH, marks="quick sample")
def _(on):
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(3, 2), transpose_mcast=False, fused_activation=None, **BLOCKS
    )
    return product(on, 128, 256, 192, program_config=config, compute_kernel_config=precise(fp32_dest_acc_en=False))


def add_one_dimensional(name, first_is_sent, m, n):
    @case(name, **ROUGH, marks="sample")
    def _(on):
        config = ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(
            compute_with_storage_grid_size=(2, 2), fuse_batch=True, mcast_in0=first_is_sent, **BLOCKS
        )
        return product(on, m, 256, n, program_config=config, compute_kernel_config=precise(fp32_dest_acc_en=False))


add_one_dimensional("matmul-1d-multicast-of-a", True, 64, 256)
add_one_dimensional("matmul-1d-multicast-of-b", False, 256, 64)


@case("matmul-block-sharded", **ROUGH)
def _(on):
    a, b, memory = uniform(128, 256), uniform(256, 128), sharded("block", grid(2, 2), (64, 128))
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(2, 2), transpose_mcast=False, fused_activation=None, **BLOCKS
    )
    options = {"memory_config": ttnn.L1_BLOCK_SHARDED_MEMORY_CONFIG, "compute_kernel_config": precise()}
    return ttnn.matmul(on.tiles(a, memory=memory), on.tiles(b), program_config=config, **options), a @ b


@case("matmul-dram-sharded", **ROUGH, marks="sample")
def _(on):
    banks = on.device.dram_grid_size().x
    a, b = uniform(32, 256), uniform(256, 64 * banks)
    weights = on.tiles(b, memory=sharded("width", grid(banks, 1), (256, 64), ttnn.BufferType.DRAM))
    config = ttnn.MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(
        in0_block_w=2, per_core_M=1, per_core_N=banks // 2, fused_activation=None
    )
    options = {"memory_config": ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG, "compute_kernel_config": precise()}
    inputs = on.tiles(a, memory=sharded("width", grid(4, 1), (32, 64)))
    return ttnn.matmul(inputs, weights, program_config=config, **options), a @ b


@case("matmul-batched", **ROUGH)
def _(on):
    a, b = uniform(2, 3, 64, 96), uniform(2, 3, 64, 96)
    return ttnn.matmul(on.tiles(a), on.tiles(b), transpose_b=True), a @ b.mT


@case("matmul-small-tiles", **ROUGH, marks="sample")
def _(on):
    a, b, small = uniform(32, 128), uniform(128, 64), ttnn.Tile((16, 32))
    config = ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(
        compute_with_storage_grid_size=(1, 1), fuse_batch=True, mcast_in0=True, **BLOCKS
    )
    options = {"output_tile": small, "compute_kernel_config": precise(fp32_dest_acc_en=False)}
    return ttnn.matmul(on.tiles(a, tile=small), on.tiles(b), program_config=config, **options), a @ b


@case("linear", **ROUGH, marks="sample")
def _(on):
    x, weight, bias = uniform(2, 50, 256), uniform(256, 96), uniform(1, 96)
    return ttnn.linear(on.tiles(x), on.tiles(weight), bias=on.tiles(bias)), x @ weight + bias


@case("linear-with-silu", **ROUGH)
def _(on):
    x, weight = uniform(64, 256), uniform(256, 96)
    options = {"activation": "silu", "core_grid": ttnn.CoreGrid(y=2, x=2), "compute_kernel_config": precise()}
    return ttnn.linear(on.tiles(x), on.tiles(weight), **options), torch.nn.functional.silu(x @ weight)


@case("addmm", **ROUGH)
def _(on):
    inputs = uniform(64, 64), uniform(64, 128), uniform(128, 64)
    return ttnn.addmm(*map(on.tiles, inputs)), torch.addmm(*inputs)


@case("outer")
def _(on):
    a, b = uniform(64), uniform(96)
    return ttnn.outer(on.tiles(a), on.tiles(b)), torch.outer(a, b)
