"""Ops on tensors that TT-NN owns, among TT-NN's own ops."""

import numpy as np
import pytest
import sluice
import sluice_test_ops
import torch
from harness import ARITHMETIC, Form, offset_noise
from harness.compare import compare

pytestmark = pytest.mark.stacks("ttnn")


@pytest.fixture
def ttnn(stack):
    return stack.ttnn


def assert_matches(stack, tensor, reference):
    assert compare(stack.get(tensor).values, reference, ARITHMETIC, "bfloat16").fault is None


@pytest.mark.small
def test_twice_in_a_row_on_different_tensors_with_one_program(stack, ttnn):
    inputs = [stack.put(offset_noise(32, 64, seed=seed)) for seed in (1, 2)]
    first = sluice.centralize_w(inputs[0], cores=1)
    programs = stack.device.num_program_cache_entries()
    second = sluice.centralize_w(inputs[1], cores=1)
    assert isinstance(second, ttnn.Tensor) and second.storage_type() == ttnn.StorageType.DEVICE
    assert stack.device.num_program_cache_entries() == programs > 0
    for given, result in zip(inputs, (first, second), strict=True):
        assert_matches(stack, result, sluice.golden.centralize_w(given))


@pytest.mark.parametrize("shape", [(32, 64), (2, 3, 96, 384)])
def test_between_two_ttnn_ops(stack, ttnn, shape):
    tiled = stack.put(offset_noise(*shape), Form(layout="tile"))
    result = ttnn.tilize(sluice.centralize_w(ttnn.untilize(tiled)))
    assert_matches(stack, result, sluice.golden.centralize_w(tiled))


def test_a_ttnn_memory_config_places_the_result(stack, ttnn):
    placed = stack.put(offset_noise(64, 64))
    sharded = ttnn.create_sharded_memory_config((64, 64), ttnn.CoreGrid(y=1, x=2), ttnn.ShardStrategy.HEIGHT)
    for config in (ttnn.L1_MEMORY_CONFIG, sharded, ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG):
        result = sluice.centralize_w(placed, memory_config=config, cores=2)
        assert result.memory_config().memory_layout == config.memory_layout
        assert result.memory_config().buffer_type == ttnn.BufferType.L1
        assert_matches(stack, result, sluice.golden.centralize_w(placed))


def test_ttnns_constants_are_accepted(stack, ttnn):
    with pytest.raises(ValueError, match="layout = row_major, dtype = bfloat8_b"):
        sluice_test_ops.echo(np.ones(2), ttnn.Shape([1, 2]), layout=ttnn.ROW_MAJOR_LAYOUT, dtype=ttnn.bfloat8_b)


def test_a_secondary_array_arrives_whole(stack):
    from sluice import _arrays
    from sluice._ttnn.tensors import upload

    integers = [torch.tensor([1, -1]).to(dtype) for dtype in (torch.uint32, torch.int32, torch.uint16)]
    for values in (offset_noise(3, 10), offset_noise(7).bfloat16(), *integers):
        back = stack.get(upload(stack.device, "weight", _arrays.checked("weight", values)))
        assert back.values.tolist() == values.tolist()


def test_what_no_kernel_could_read_is_refused(stack, ttnn):
    def on_device(dtype=ttnn.bfloat16, memory=ttnn.DRAM_MEMORY_CONFIG, **options):
        host = ttnn.from_torch(torch.ones(2, 64, 64), dtype, layout=ttnn.TILE_LAYOUT, memory_config=memory, **options)
        return ttnn.to_device(host, stack.device, memory)

    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 0))])
    nd = ttnn.MemoryConfig(ttnn.BufferType.L1, ttnn.NdShardSpec(ttnn.Shape([2, 32, 32]), cores))
    freed = on_device()
    freed.deallocate()
    padded = ttnn.from_torch(torch.ones(2, 4, 8), ttnn.bfloat16).pad([2, 8, 16], [0, 0, 0], 0)
    for tensor, error, cause in (
        (ttnn.from_torch(torch.ones(2, 2)), ValueError, "on the host"),
        (freed, ValueError, "deallocated"),
        (on_device(ttnn.uint8), TypeError, "UINT8"),
        (on_device(memory=nd), ValueError, "ND.shard"),
        (on_device(tile=ttnn.Tile([16, 32])), ValueError, "32x32 tiles"),
        (ttnn.to_device(padded, stack.device), ValueError, "padded to"),
    ):
        with pytest.raises(error, match=f"(?i){cause}"):
            sluice_test_ops.duplicate(tensor)
    with pytest.raises(ValueError, match=r"weight is a ttnn\.Tensor on another device"):
        sluice_test_ops.echo(np.ones(2), 1, on_device())


def test_the_stock_packer_gives_the_same_bits(stack, monkeypatch):
    placed = stack.put(offset_noise(32, 96))
    ours = stack.run("centralize_w", placed, cores=1)
    programs = stack.device.num_program_cache_entries()
    monkeypatch.setenv("SLUICE_STOCK_PACKER", "1")
    stock = stack.run("centralize_w", placed, cores=2)  # another option makes another plan, of the same work
    assert stack.device.num_program_cache_entries() == programs + 1
    assert torch.equal(ours.values, stock.values)
