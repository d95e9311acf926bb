"""A TT-NN suite for any mesh of several chips. tests/python/test_run_mesh.py runs it under `sluice run --mesh`."""

import itertools
import os

import pytest
import sluice
import torch
import ttnn
from cases.common import ULP, precise, uniform
from doubling import double, line_of, program_for

SHAPE = ROWS, COLUMNS = tuple(map(int, os.environ["MESH_SHAPE"].split("x")))
CHIPS = ROWS * COLUMNS


@pytest.fixture
def mesh():
    torch.manual_seed(0)
    opened = ttnn.open_mesh_device(ttnn.MeshShape(ROWS, COLUMNS))
    yield opened
    for submesh in opened.get_submeshes():
        ttnn.close_mesh_device(submesh)
    ttnn.close_mesh_device(opened)


def send(values, mesh, mapper=None, **more):
    mapper = mapper or ttnn.ShardTensorToMesh(mesh, 0)
    return ttnn.from_torch(values.bfloat16(), layout=ttnn.TILE_LAYOUT, device=mesh, mesh_mapper=mapper, **more)


def fetch(tensor):
    return ttnn.to_torch(tensor, mesh_composer=ttnn.ConcatMeshToTensor(tensor.device(), 0)).float()


def test_the_default_mesh_has_all_chips_row_by_row():
    opened = ttnn.open_mesh_device()
    found = tuple(opened.shape), opened.get_device_ids()
    ttnn.close_mesh_device(opened)
    assert found == (SHAPE, list(range(CHIPS)))


@pytest.mark.parametrize("memory", [ttnn.DRAM_MEMORY_CONFIG, ttnn.L1_MEMORY_CONFIG], ids=["dram", "l1"])
def test_tensors_go_there_and_back(mesh, memory):
    values = uniform(ROWS, COLUMNS, 64, 256)
    split = send(values, mesh, ttnn.ShardTensor2dMesh(mesh, SHAPE, (0, 1)), memory_config=memory)
    copied = send(values, mesh, ttnn.ReplicateTensorToMesh(mesh), memory_config=memory)
    assert torch.equal(fetch(split), values.reshape(CHIPS, 1, 64, 256))
    assert torch.equal(fetch(copied), values.repeat(CHIPS, 1, 1, 1))


def test_a_stock_op_works_on_each_chips_own_data(mesh):
    values, weights = uniform(CHIPS * 64, 64), uniform(64, 96)
    operands = send(values, mesh), send(weights, mesh, ttnn.ReplicateTensorToMesh(mesh))
    product = ttnn.matmul(*operands, compute_kernel_config=precise())
    torch.testing.assert_close(fetch(product), values @ weights, rtol=2 * ULP, atol=ULP)


def test_a_users_kernel_works_on_each_chips_own_data(mesh):
    values = uniform(CHIPS * 32, 256)
    x, y = send(values, mesh), send(values * 0, mesh)
    assert torch.equal(fetch(ttnn.generic_op([x, y], program_for(x, y))), values * 2)


def test_submeshes_keep_apart(mesh):
    parts = mesh.create_submeshes(ttnn.MeshShape(1, COLUMNS if ROWS > 1 else COLUMNS // 2))
    for given, result in [double(part) for part in parts]:
        assert torch.equal(fetch(result), (given * 2).float().repeat(CHIPS // len(parts), 1))


@pytest.mark.parametrize("fault", ["no_pop", "no_barrier"])
def test_a_fault_names_its_chip_and_the_mesh_works_on(mesh, fault):
    values = uniform(CHIPS * 32, 256)
    x, y = send(values, mesh), send(values * 0, mesh)
    programs = ttnn.MeshProgramDescriptor()
    for chip, place in enumerate(itertools.starmap(ttnn.MeshCoordinate, itertools.product(*map(range, SHAPE)))):
        programs[ttnn.MeshCoordinateRange(place, place)] = program_for(x, y, fault if chip == CHIPS - 1 else "none")
    with pytest.raises(sluice.KernelFault, match=rf"of compute on chip {CHIPS - 1}\b") as raised:
        ttnn.generic_op([x, y], programs)
    assert line_of(fault) in str(raised.value)
    assert torch.equal(fetch(ttnn.generic_op([x, y], program_for(x, y))), values * 2)


def test_what_needs_the_fabric_is_refused_by_name(mesh):
    x = send(uniform(CHIPS, 1, 32, 256), mesh)
    calls = {
        "set_fabric_config": lambda: ttnn.set_fabric_config(ttnn.FabricConfig.FABRIC_1D),
        "all_reduce": lambda: ttnn.all_reduce(x),
        "all_gather": lambda: ttnn.all_gather(x, dim=0),
        "reduce_scatter": lambda: ttnn.reduce_scatter(x, dim=3),
    }
    for name, call in calls.items():
        with pytest.raises(sluice.KernelFault, match=rf"ttnn.{name}\S* needs the fabric") as raised:
            call()
        assert raised.value.rule == "not-covered"


def test_the_fabric_may_be_turned_off():
    ttnn.set_fabric_config(ttnn.FabricConfig.DISABLED)
