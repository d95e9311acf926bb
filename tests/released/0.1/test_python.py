"""The Python package, and a module of a user's own."""

import inspect
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import sluice
import torch

HERE = Path(__file__).parent
BUILD = Path(os.environ.get("SLUICE_BUILD", HERE.parents[2] / "build")).absolute()
X = torch.randn(45, 70, generator=torch.Generator().manual_seed(0)).add(1).bfloat16()


@pytest.fixture
def mine(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(BUILD / "tests/released/0.1"), *sys.path])
    return __import__("released_ops")


def assert_close(actual, expected):
    actual = torch.from_numpy(actual.numpy()) if isinstance(actual, sluice.Tensor) else actual
    torch.testing.assert_close(actual.float(), expected.float(), rtol=1e-2, atol=1e-2)


@pytest.mark.parametrize(
    "line", (HERE / "signatures.txt").read_text().splitlines(), ids=lambda line: line.split("(")[0]
)
def test_each_parameter_keeps_its_name_its_place_and_its_default(line):
    name, _, parameters = line.partition("(")
    then = inspect.signature(eval(f"lambda {parameters[:-1]}: None", {"nan": float("nan")})).parameters
    now = inspect.signature(eval(f"sluice.{name}")).parameters
    for place, old in enumerate(then.values()):
        new = now[old.name]
        assert old.default is old.empty or repr(new.default) == repr(old.default)
        assert old.kind == old.KEYWORD_ONLY or (new.kind, list(now).index(old.name)) == (old.kind, place)
    assert all(each.default is not each.empty for each in now.values() if each.name not in then)


def test_arrays_and_tensors():
    assert_close(sluice.centralize_w(X), X.float() - X.float().mean(-1, keepdim=True))
    assert sluice.centralize_w(X.double().numpy()).dtype == np.float64
    device = sluice.Device("emulator", arch="blackhole")
    config = sluice.create_sharded_memory_config(X.shape, (2, 1), "height", "row_major", "tile")
    tensor = sluice.Tensor(X, device, dtype="bfloat16", layout="tile", memory_config=config, padding=0)
    result = sluice.layer_norm(tensor, [70], X[0], X[1], 1e-3, memory_config=sluice.MemoryConfig(), cores=1)
    assert_close(result, sluice.golden.layer_norm(X, [70], X[0], X[1], 1e-3))
    assert (result.shape, result.dtype, result.layout, result.device) == ((45, 70), "bfloat16", "tile", device)
    assert (config.placement, config.buffer_type, config.shard_shape) == ("height", "l1", (32, 96))
    assert (config.cores, config.orientation, tensor.memory_config) == ((((0, 0), (1, 0)),), "row_major", config)
    assert (device.arch, device.grid, device.program_cache_size) == ("blackhole", (13, 10), 1)


def test_errors_and_paths():
    assert all(issubclass(each, sluice.Error) for each in (sluice.CompileError, sluice.DeviceError, sluice.KernelFault))
    assert issubclass(sluice.Error, RuntimeError) and isinstance(sluice.__version__, str)
    with pytest.raises(ValueError):
        sluice.softmax(X, dim=7)
    with pytest.raises(TypeError):
        sluice.softmax([1.0])
    assert Path(sluice.include_dir(), "sluice/kernel.hpp").exists()
    assert Path(sluice.cmake_dir(), "SluicePythonConfig.cmake").exists()


def test_a_users_ops(mine):
    x, tiles = X.float(), sluice.Tensor(X, layout="tile")
    assert_close(mine.copy_tiles(tiles), x)
    assert_close(mine.scaled_exp(tiles, scale=0.5), (x / 2).exp())
    assert_close(mine.add_bias(tiles, X[0]), x + x[0])
    assert_close(mine.subtract_max(X), x - x.amax(-1, keepdim=True))
    assert_close(mine.scale_rows(X), x / x.abs().amax(-1, keepdim=True))
    assert_close(mine.l2_normalize(X, 1e-6), torch.nn.functional.normalize(x))


def test_the_other_helpers(mine):
    a, b = X[:32, :32].float(), X[:32, 32:64].float()
    result = mine.other_name(sluice.Tensor(torch.cat([a, b]), dtype="bfloat16", layout="tile"), 0.5)
    product, chain, squares = torch.from_numpy(result.numpy()).split(32)
    assert_close(product, 2 * a @ b)
    assert_close(chain, (((a.maximum(b).abs() + 0.5).log() ** 2 - 1) ** 2 + 1).rsqrt().clamp(min=0.5) ** 2)
    assert_close(squares[:, 0], a.square().sum(-1))
