"""`sluice run --mesh`, as users start it. What it runs is in tests/stock."""

import importlib.util
import json
import re
from pathlib import Path

import pytest
import test_run
from test_run import CHIPS, STOCK, suite

pytestmark = [
    pytest.mark.timeout(300),
    pytest.mark.skipif(
        not importlib.util.find_spec("ttnn"), reason="ttnn is not installed: run tools/stack.py install"
    ),
]
run = test_run.run  # the fixture

SHAPES = ("1x2", "2x1", "1x4", "2x2", "4x1", "1x8", "2x4", "4x2", "8x1")
QUICK = (("wormhole", "1x2"), ("blackhole", "2x4"))
DOUBLE_ON_THE_MESH = (
    f"import sys; sys.path.insert(0, {str(STOCK)!r})\n"
    "import doubling, ttnn\n"
    "doubling.double(ttnn.open_mesh_device(), sys.argv[1], 1)\n"
)


@pytest.mark.parametrize(
    ("chip", "shape"),
    [
        pytest.param(chip, shape, marks=[] if (chip, shape) in QUICK else pytest.mark.full)
        for chip in CHIPS
        for shape in SHAPES
    ],
)
def test_the_suite_passes_on_a_mesh(run, chip, shape):
    for_real_cards = {"TT_VISIBLE_DEVICES": "1", "TT_MESH_GRAPH_DESC_PATH": "mine.textproto"}
    run("--arch", chip, "--mesh", shape, *suite(STOCK / "on_a_mesh.py"), MESH_SHAPE=shape, **for_real_cards)


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("chip", "shape"), [("wormhole", "1x2"), pytest.param("blackhole", "2x2", marks=pytest.mark.full)]
)
def test_sluices_ops_pass_on_a_mesh_that_is_strict(run, chip, shape):
    tests = [Path(__file__).with_name(name) for name in ("test_mesh.py", "test_ttnn_module.py")]
    options = ("--stack", "ttnn", "--simulator", "card", "--mesh")
    report = run("--arch", chip, "--mesh", shape, "--strict", *suite(*tests[: 2 if shape == "1x2" else 1], *options))
    assert re.search(r"\d+ passed", report.stdout) and "leaked" not in report.stderr


def test_each_chip_is_traced_and_its_program_is_described_and_drawn_once(run, tmp_path):
    (tmp_path / "mesh.py").write_text(DOUBLE_ON_THE_MESH)
    done = run("--mesh", "2x2", "--explain", "--trace", "time.json", "--graph", "flow.dot", "mesh.py", "no_pop")
    # Programs are told apart by their compiled kernels, so this also shows that the chips share them.
    assert done.stderr.count("CB 0: 2 x 2048 B of bfloat16, reader -> ") == 1
    assert (tmp_path / "flow.dot").read_text().count("subgraph") == 1
    assert len(re.findall(r"sluice \[imbalance\].*\n.* on chip \d", done.stderr)) == 1
    events = json.loads((tmp_path / "time.json").read_text())["traceEvents"]
    names = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    ended = sorted(names[event["pid"]] for event in events if event["name"] == "to its end")
    assert ended == [f"chip {chip}, core (0,0)" for chip in range(4) for _ in range(5)]


def test_a_race_names_its_chip(run, tmp_path):
    (tmp_path / "mesh.py").write_text(DOUBLE_ON_THE_MESH)
    report = run("--mesh", "2x1", "--races", "mesh.py", "early_load", status=1).stderr
    assert re.search(r"KernelFault: sluice \[race\]: .*in compute on chip \d", report, re.DOTALL)


@pytest.mark.parametrize("shape", ["1x3", "4x4", "0x2", "2", "1x2x1"])
def test_another_shape_is_refused(run, shape):
    report = run("--mesh", shape, "x.py", status=2).stderr
    assert f"'{shape}' is not a mesh that can be emulated: choose 1x1, {', '.join(SHAPES)}" in report
