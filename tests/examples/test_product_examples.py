"""The programs of the products, whose files arrive in tiles."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from test_examples import run


@pytest.mark.parametrize(
    ("op", "options", "reference"),
    [
        ("matmul", "--other x.npy", lambda x, b, m: x @ x),
        ("linear", "--weight x.npy --bias b.npy --activation relu", lambda x, b, m: F.linear(x, x, b).relu()),
        (
            "scaled_dot_product_attention",
            "--key x.npy --value x.npy --attn-mask m.npy",
            lambda x, b, m: F.scaled_dot_product_attention(x, x, x, m),
        ),
    ],
)
def test_it_matches_pytorch(tmp_path, monkeypatch, op, options, reference):
    monkeypatch.chdir(tmp_path)
    generator = torch.Generator().manual_seed(0)
    x, b, m = (torch.randn(shape, generator=generator).bfloat16().float() for shape in ((9, 9), (9,), (9, 9)))
    tensors = {"x": x, "b": b, "m": m > 0}
    for name, values in tensors.items():
        np.save(name, values.numpy())
    run(op, "--input", "x.npy", "--output", "y.npy", *options.split())
    torch.testing.assert_close(torch.from_numpy(np.load("y.npy")), reference(**tensors), rtol=1e-2, atol=1e-2)
