"""The programs of the row ops, with their own options."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from test_examples import run


@pytest.mark.parametrize(
    ("op", "options", "reference"),
    [
        ("row_variance", "--correction 1", lambda x, w, b: x.var(-1, keepdim=True)),
        ("layer_norm", "--weight w.npy --bias b.npy --eps 0.5", lambda x, w, b: F.layer_norm(x, [8], w, b, 0.5)),
        ("rms_norm", "--weight w.npy --eps 0.5 --layout tile", lambda x, w, b: F.rms_norm(x, [8], w, 0.5)),
        ("softmax", "--dtype float32 --memory height", lambda x, w, b: x.softmax(-1)),
        ("softmax", "--dim 1 --output-dtype float32", lambda x, w, b: x.softmax(1)),
        ("row_variance", "--dim 0,2 --precision fast", lambda x, w, b: x.var((0, 2), correction=0, keepdim=True)),
    ],
)
def test_it_matches_pytorch(tmp_path, monkeypatch, op, options, reference):
    monkeypatch.chdir(tmp_path)
    generator = torch.Generator().manual_seed(0)
    shapes = {"x": (2, 37, 8), "w": (8,), "b": (8,)}
    tensors = {name: (torch.randn(shape, generator=generator) + 1).bfloat16().float() for name, shape in shapes.items()}
    for name, values in tensors.items():
        np.save(name, values.numpy())
    run(op, "--input", "x.npy", "--output", "y.npy", *options.split())
    rtol, atol = (5e-2, 1e-6) if op == "softmax" else (1e-2, 1e-2)
    torch.testing.assert_close(torch.from_numpy(np.load("y.npy")), reference(**tensors), rtol=rtol, atol=atol)


def test_a_float64_file_gets_its_own_epsilon(tmp_path):
    x = torch.randn(3, 8, generator=torch.Generator().manual_seed(0), dtype=torch.float64) * 1e-5
    np.save(tmp_path / "x.npy", x.numpy())
    for options, eps in (((), None), (("--eps", "1e-7"), 1e-7)):
        run("rms_norm", "--input", tmp_path / "x.npy", "--output", tmp_path / "y.npy", "--dtype", "float32", *options)
        np.testing.assert_allclose(np.load(tmp_path / "y.npy"), F.rms_norm(x, [8], eps=eps), rtol=1e-5)
