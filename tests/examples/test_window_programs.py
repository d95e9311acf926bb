"""The options of the pooling and convolution programs, and their traffic."""

import re

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from test_examples import run

GENERATOR = torch.Generator().manual_seed(0)
X = (torch.randn(2, 8, 9, 11, generator=GENERATOR) + 1).bfloat16().float()
FILES = {
    "x": X.movedim(1, -1),
    "weight": (torch.randn(8, 1, 3, 3, generator=GENERATOR) / 3).bfloat16().float(),
    "bias": torch.arange(8.0),
    "samples": torch.rand(2, 8, 2, generator=GENERATOR),
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (
            "max_pool2d --kernel-size 3 --stride 2 --padding 1,2 --ceil-mode --padding-mode reflect",
            F.max_pool2d(F.pad(X, (2, 2, 1, 1), "reflect"), 3, 2, ceil_mode=True),
        ),
        (
            "fractional_max_pool2d --kernel-size 2 --output-size 6,7 --random-samples samples",
            F.fractional_max_pool2d(X, 2, (6, 7), _random_samples=FILES["samples"]),
        ),
        (
            "multi_scale_pool2d --scales 8,9 --mode max",
            torch.cat([F.adaptive_max_pool2d(X, scale).flatten(2) for scale in (8, 9)], 2),
        ),
        (
            "depthwise_conv2d --weight weight --bias bias --padding 2 --dilation 1,2",
            F.conv2d(X, FILES["weight"], FILES["bias"], 1, 2, (1, 2), 8),
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_options_reach_the_op(tmp_path, command, expected):
    for name, values in FILES.items():
        np.save(tmp_path / f"{name}.npy", values.numpy())
    words = [tmp_path / f"{word}.npy" if word in FILES else word for word in f"{command} --input x --cores 2".split()]
    run(*words, "--output", tmp_path / "y.npy")
    tolerance = 0 if "max" in command else 1e-2
    result = torch.from_numpy(np.load(tmp_path / "y.npy"))
    torch.testing.assert_close(result, expected.movedim(1, -1), rtol=tolerance, atol=tolerance)


def test_an_op_keeps_its_own_seed_and_the_emulators_changes_no_result(tmp_path):
    results = []
    for options in "--seed 1", "--seed 1 --emulator-seed 2 --races", "--seed 2":
        command = f"fractional_max_pool2d --shape 2,9,11,8 --kernel-size 2 --output-size 6,7 --cores 2 {options}"
        run(*command.split(), "--output", tmp_path / "y.npy")
        results.append(np.load(tmp_path / "y.npy").tolist())
    assert results[0] == results[1] != results[2]


def test_overlapping_windows_read_the_input_about_once():
    report = run("max_pool2d", "--shape", "8,112,112,64", "--kernel-size", "3", "--stride", "2", "--explain")
    assert int(re.search(r"DRAM: (\d+) B read", report)[1]) <= 1.6 * 8 * 112 * 112 * 64 * 2


def test_a_second_output_takes_the_indices(tmp_path):
    files = [tmp_path / f"{name}.npy" for name in ("x", "values", "indices")]
    np.save(files[0], X.numpy())
    options = [
        "--input",
        files[0],
        "--output",
        files[1],
        "--output",
        files[2],
        "--kernel-size",
        "2",
        "--channels-first",
    ]
    run("max_pool2d", *options, "--return-indices")
    for file, expected in zip(files[1:], F.max_pool2d(X, 2, return_indices=True), strict=True):
        assert np.array_equal(np.load(file), expected)
        assert np.load(file).dtype == expected.numpy().dtype
    with pytest.raises(AssertionError, match="this call has 1 result"):
        run("max_pool2d", *options)
