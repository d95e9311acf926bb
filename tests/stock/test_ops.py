"""Each of TT-NN's own ops against PyTorch, element by element."""

import os
from pathlib import Path

import pytest
import torch
from cases import CASES
from cases.common import Bench


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, id=case.name, marks=[getattr(pytest.mark, mark) for mark in case.marks]) for case in CASES],
)
def test_op(case, device):
    torch.manual_seed(0)
    if case.uncovered:
        with pytest.raises(RuntimeError, match=rf"\[not-covered\].*{case.uncovered}"):
            Bench(device).results_of(case)
        pytest.skip(f"not covered: {case.uncovered}")
    actual, expected = Bench(device).results_of(case)
    if folder := os.environ.get("SLUICE_STOCK_RESULTS"):
        torch.save((actual, expected), Path(folder, f"{case.name}.pt"))
    for got, wanted in zip(actual, expected, strict=True):
        torch.testing.assert_close(got.reshape(wanted.shape), wanted, rtol=case.rtol, atol=case.atol)
