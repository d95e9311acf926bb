"""`sluice run`, as users start it. What it runs is in tests/stock."""

import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(
        not importlib.util.find_spec("ttnn"), reason="ttnn is not installed: run tools/stack.py install"
    ),
]

ROOT = Path(__file__).parents[2]
STOCK = ROOT / "tests/stock"
DOUBLING = STOCK / "doubling.py"
COMMAND = (sys.executable, "-m", "sluice", "run")
CHIPS = ("wormhole", "blackhole")


def users_environment():
    """The other tests may run on a simulator, for which tools/stack.py has set tt-metal's variables."""
    return {name: value for name, value in os.environ.items() if not name.startswith("TT_")}


@pytest.fixture
def run(tmp_path):
    def start(*words, status=0, **changes):
        options = {"cwd": tmp_path, "env": users_environment() | changes, "capture_output": True, "text": True}
        done = subprocess.run((*COMMAND, *map(str, words)), check=False, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return start


def suite(*words):
    return ("-m", "pytest", "-q", "-p", "no:cacheprovider", *words)


@pytest.mark.parametrize(("chip", "tests"), [("wormhole", STOCK), ("blackhole", STOCK / "test_ops.py")])
def test_the_quick_share_passes(run, chip, tests):
    run("--arch", chip, *suite(tests, "-m", "quick"))


@pytest.mark.full
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("chip", CHIPS)
def test_the_whole_sweep_passes(run, chip):
    run("--arch", chip, *suite(STOCK))


@pytest.mark.full
@pytest.mark.parametrize("line", ["import ttnn", "import sluice.ttnn as ttnn"])
def test_smollm2_gives_pytorchs_top_tokens(run, tmp_path, line):
    model = (ROOT / "examples/smollm2/smollm2.py").read_text().replace("\nimport ttnn\n", f"\n{line}\n")
    assert f"\n{line}\n" in model
    (tmp_path / "model.py").write_text(model)
    agreed = re.search(r"top token at (\d+) of 50 positions", run("model.py").stdout)
    assert int(agreed[1]) >= 43


def test_no_sfpi_is_in_reach_and_the_users_cache_is_not_touched(run, tmp_path):
    (tmp_path / "look.py").write_text(
        "import os, pathlib, runpy, sys\n"
        "sfpi = pathlib.Path(os.environ['TT_METAL_RUNTIME_ROOT'], 'runtime/sfpi')\n"
        "print(sorted(file.resolve().name for file in sfpi.rglob('*') if file.is_file()))\n"
        "sys.path.insert(0, os.path.dirname(sys.argv[1]))\n"
        "del sys.argv[0]\n"
        "runpy.run_path(sys.argv[0], run_name='__main__')\n"
    )
    done = run("look.py", DOUBLING, "none", 4, TT_METAL_CACHE=str(tmp_path / "mine"), TT_METAL_WATCHER="1")
    assert done.stdout.split("\n") == ["['sluice-compiler', 'version']", "doubled", ""]
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    ("pop", "buffer"),
    [(-2, "exps"), *(pytest.param(*each, marks=pytest.mark.full) for each in [(0, "in0"), (1, "max"), (-1, "recip")])],
)
def test_a_pop_taken_out_of_softmax_is_named_with_its_line(run, pop, buffer):
    output = run(STOCK / "softmax_without_a_pop.py", pop).stdout
    named = re.search(rf"CB '{buffer}\w*' .* No cb_pop_front follows .*?softmax.cpp:(\d+)", output)
    assert named, output
    # The line is that of the call, whose arguments take several.
    assert abs(int(named[1]) - int(re.match(r"changed: (\d+)", output)[1])) <= 10


def test_what_is_untidy_is_listed_once_or_stops_or_is_allowed(run):
    lenient = run(DOUBLING, "no_pop", 1)
    assert (lenient.stdout, lenient.stderr.count("sluice [imbalance]")) == ("doubled\n", 1)
    assert "KernelFault: sluice [push-without-reserve]" in run("--strict", DOUBLING, "no_reserve", 1, status=1).stderr
    assert "sluice [" not in run("--strict", "--allow", "push-without-reserve", DOUBLING, "no_reserve", 1).stderr


def test_a_race_in_the_users_kernel_stops_the_run_and_a_seed_changes_no_result(run):
    report = run("--races", DOUBLING, "early_load", 2, status=1).stderr
    assert re.search(r"KernelFault: sluice \[race\]: the load at \S*reader.cpp:\d+ .*noc_async_read_barrier", report)
    seeded = run("--races", "--seed", 7, DOUBLING, "id_left_set", 8)
    assert (seeded.stdout, seeded.stderr.count("sluice [")) == ("doubled\n", 1)
    assert "the race check ran on 2 launches" in seeded.stderr
    assert re.search(r"\[noc-state\].*\n.*reader.cpp:\d+", seeded.stderr)


@pytest.mark.full
def test_a_poll_needs_an_invalidation_on_blackhole_only(run):
    assert run("--races", DOUBLING, "stale_poll", 1).stdout == "doubled\n"
    assert "[stale-read]" in run("--races", "--arch", "blackhole", DOUBLING, "stale_poll", 1, status=1).stderr


@pytest.mark.full
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("chip", CHIPS)
def test_the_docs_have_each_kernel_that_the_race_check_lists(run, chip):
    listed = run("--races", "--arch", chip, *suite(STOCK / "test_ops.py")).stderr
    page = (ROOT / "docs/stock-findings.md").read_text()
    findings = re.split(r"^sluice \[", listed, flags=re.MULTILINE)[1:]
    assert findings
    for finding in findings:
        assert any(name in page for name in re.findall(r"(\w+\.cpp):\d+", finding)), finding


# The gaps that nothing names, and what stands in for the call in each.
HARMLESS = {
    "reader_bmm_tile_layout_in0_receiver_metal2.cpp:104": "the sender's flag answers each increment",
    "reader_bmm_tile_layout_in1_sender_writer_padding_metal2.cpp:838": "this kernel makes no increment here",
    "reader_bmm_tile_layout_in1_sender_writer_padding_metal2.cpp:839": "the barrier at line 781",
    "reader_bmm_tile_layout_in0_sender_receiver_padding_block_sharded_metal2.cpp:384": "the repair's barrier",
    "reader_argmax_interleaved_multicore.cpp:406": "the barrier at line 494",
    "reader_argmax_interleaved_multicore.cpp:494": "the barriers at lines 406 and 563",
    "reader_final_topk.cpp:52": "the cores' answer, and the barrier at line 68",
    "reader_final_topk.cpp:68": "the barrier at line 52",
}


@pytest.mark.full
@pytest.mark.timeout(3600)
def test_each_call_that_is_taken_out_of_a_multicast_kernel_is_named_or_harmless(run):
    def gaps(*options):
        untidy = ("--allow", "imbalance", "--allow", "push-without-reserve", "--allow", "use-without-wait")
        output = run("--strict", *untidy, *options, STOCK / "multicasts.py").stdout
        return {place: verdict for verdict, place in re.findall(r"^([\w-]+): (\w+\.cpp:\d+): ", output, re.MULTILINE)}

    checked = gaps("--races")
    assert len(checked) >= 46
    assert {place for place, verdict in checked.items() if verdict in ("passes", "WRONG")} == set(HARMLESS)
    for run_of in checked, gaps("--seed", 2), gaps("--seed", 4):
        assert all(run_of[place] == "passes" for place in HARMLESS)


def test_a_run_is_described_drawn_and_traced(run, tmp_path):
    done = run("--explain", "--trace", "time line.json", "--graph", "flow.dot", DOUBLING, "none", 4)
    assert done.stderr.count("CB 0: 2 x 2048 B of bfloat16, reader -> compute") == 1
    assert "p1_compute -> p1_cb2;" in (tmp_path / "flow.dot").read_text()
    events = json.loads((tmp_path / "time line.json").read_text())["traceEvents"]
    assert sum(event["name"] == "to its end" for event in events) == 2 * 5


def test_arguments_status_and_site_belong_to_the_program(run, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('site')")
    (tmp_path / "echo.py").write_text("import sys; print(sys.argv[1:]); sys.exit(7)")
    paths = os.pathsep.join((os.environ["PYTHONPATH"], str(tmp_path)))
    for program in ["echo.py"], ["-m", "echo"]:
        done = run(*program, "--arch", "a b", "-m", "--", "-h", status=7, PYTHONPATH=paths)
        assert done.stdout.endswith("site\nsite\n['--arch', 'a b', '-m', '--', '-h']\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "name a script"),
        (("--allow", "nothing", "x.py"), "invalid choice"),
        (("--trace", "no/such/folder.json", "x.py"), "cannot be written"),
        (("--seed", "-1", "x.py"), "whole number"),
        (("--threads", "0", "x.py"), "above zero"),
        (("absent.py",), "absent.py"),
    ],
)
def test_a_bad_command_is_refused(run, words, cause):
    assert cause in run(*words, status=2).stderr


def test_a_ttnn_with_other_headers_is_refused_by_version(run, tmp_path):
    header = tmp_path / "site/ttnn/tt_metal/hw/inc/internal/risc_attribs.h"
    header.parent.mkdir(parents=True)
    header.write_text("// all new\n")
    (tmp_path / "site/ttnn/__init__.py").touch()
    (tmp_path / "site/ttnn-0.99.0.dist-info").mkdir()
    (tmp_path / "site/ttnn-0.99.0.dist-info/METADATA").write_text("Name: ttnn\nVersion: 0.99.0\n")
    paths = os.pathsep.join((os.environ["PYTHONPATH"], str(tmp_path / "site")))
    report = run("x.py", status=2, PYTHONPATH=paths).stderr
    assert re.search(r"cannot follow ttnn 0.99.0: .*ttnn==0.81.1.*risc_attribs.h has no macro tt_l1_ptr", report)


def test_a_cache_that_a_shell_would_misread_is_refused(run, tmp_path):
    assert "has ' ' in its name" in run(DOUBLING, status=2, SLUICE_CACHE_DIR=str(tmp_path / "my cache")).stderr


@pytest.mark.full
def test_a_part_of_the_cache_may_be_deleted(run, tmp_path):
    cache = tmp_path / "caché"
    for part in "headers", "roots", "building":
        assert run(DOUBLING, "none", 2, SLUICE_CACHE_DIR=str(cache)).stdout == "doubled\n"
        shutil.rmtree(cache / part)


@pytest.mark.full
def test_ctrl_c_ends_a_long_launch(tmp_path):
    (tmp_path / "long.py").write_text(
        "import torch, ttnn; device = ttnn.open_device(device_id=0)\n"
        "x = ttnn.from_torch(torch.ones(16384, 16384).bfloat16(), layout=ttnn.TILE_LAYOUT).to(device)\n"
        "print('ready', flush=True); ttnn.matmul(x, x)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen((*COMMAND, "long.py"), cwd=tmp_path, env=users_environment(), **pipes) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(15)
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
