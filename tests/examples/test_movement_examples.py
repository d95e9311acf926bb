"""The programs of the ops that only move data, with their own options and the placements."""

import numpy as np
import pytest
import torch
from test_examples import run


def resized(**arguments):
    return lambda x: torch.nn.functional.interpolate(x.movedim(-1, 1), **arguments).movedim(1, -1)


@pytest.mark.parametrize(
    ("command", "expected", "printed"),
    [
        ("upsample3d --scale-factor 2,3,2", resized(scale_factor=(2, 3, 2)), "interleaved"),
        ("upsample3d --scale-factor 2 --memory height --cores 6", resized(scale_factor=2), "shards of 80x17"),
        ("interpolate --size 2,7,3", resized(size=(2, 7, 3)), "[1, 2, 7, 3, 17]"),
        ("interpolate --scale-factor 1.5", resized(scale_factor=1.5), "[1, 4, 6, 7, 17]"),
        ("to_memory_config --output-memory block --arch blackhole", torch.clone, "block in l1"),
        ("to_layout --output-layout tile", torch.clone, "float32 tile"),
    ],
)
def test_the_result_is_pytorchs(tmp_path, command, expected, printed):
    x = torch.randn((1, 3, 4, 5, 17), generator=torch.Generator().manual_seed(0))
    np.save(tmp_path / "x.npy", x.numpy())
    report = run(*command.split(), "--dtype", "float32", "--input", tmp_path / "x.npy", "--output", tmp_path / "y.npy")
    assert printed in report.splitlines()[-1]
    assert torch.equal(torch.from_numpy(np.load(tmp_path / "y.npy")), expected(x))
