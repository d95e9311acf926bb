"""`sluice doctor`, and the releases of ttnn that Sluice takes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sluice
from sluice._doctor.cases import CASES
from sluice._versions import refusal_of_ttnn

NO_SIMULATOR = {"TT_METAL_SIMULATOR": None, "SLUICE_SIMULATOR": None}


def doctor(*arguments, **changes):
    environment = {name: str(value) for name, value in (os.environ | changes).items() if value is not None}
    command = (sys.executable, "-m", "sluice", "doctor", *arguments)
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=280, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout


def headers_with(folder, name, old, new):
    header = shutil.copytree(sluice.include_dir(), folder / "include") / "sluice" / name
    assert old in header.read_text()
    header.write_text(header.read_text().replace(old, new))
    return folder / "include"


def test_it_has_a_case_for_every_op():
    ops = {each.__doc__ for each in vars(sluice).values() if hasattr(each, "_parameters")}  # an alias has the same
    assert {getattr(sluice, name).__doc__ for name in CASES} == ops


@pytest.mark.skipif(Path("/dev/tenstorrent").exists(), reason="this machine has a card")
def test_with_no_device_it_lists_versions_and_what_is_missing():
    status, report = doctor(**NO_SIMULATOR)
    assert status == 0
    assert re.search(rf"Sluice +{sluice.__version__}.*emulator +runs a kernel.*card +missing", report, re.DOTALL)
    status, report = doctor(**NO_SIMULATOR, SLUICE_CXX="no-such-c++")
    assert status == 1
    assert re.search(r"C\+\+ compiler +missing.*SLUICE_CXX", report)


def test_a_simulator_that_is_not_there_is_named():
    status, report = doctor(TT_METAL_SIMULATOR="/no/such/libttsim.so")
    assert status == 1
    assert "/no/such/libttsim.so does not exist" in report


@pytest.mark.timeout(280)
def test_every_op_agrees_on_the_emulator():
    status, report = doctor("--on", "emulator")
    assert (status, re.findall(r"  (\w+) +ok", report)) == (0, list(CASES))


def test_a_wrong_result_is_found(tmp_path):
    headers = headers_with(
        tmp_path, "kernel/port/functions.hpp", "ckernel::mul_unary_tile(", "ckernel::add_unary_tile("
    )
    status, report = doctor(
        "--on", "emulator", "--op", "row_variance", "--op", "upsample3d", SLUICE_INCLUDE_DIR=headers
    )
    assert status == 1
    assert re.search(r"row_variance +WRONG.*upsample3d +ok.*disagree.*: row_variance\.", report, re.DOTALL)


def test_a_hang_is_cut_short():
    status, report = doctor("--on", "emulator", "--op", "softmax", "--timeout", "0.01")
    assert status == 1
    assert "did not end within 0.01 s" in report


@pytest.mark.small
@pytest.mark.stacks("ttnn")
def test_it_tries_both_packers_and_names_the_variable(stack_settings, pytestconfig, tmp_path):
    status, report = doctor("--op", "centralize_w")
    blackhole = pytestconfig.option.arch == "blackhole"
    assert (status, len(re.findall("centralize_w +ok", report))) == (0, 2 if blackhole else 1), report
    if blackhole:
        lower_faces = "p_setadc::SET_Y, 2 * ckernel::FACE_R_DIM"
        headers = headers_with(tmp_path, "kernel/port/blackhole_packer.hpp", lower_faces, "p_setadc::SET_Y, 0")
        status, report = doctor("--op", "centralize_w", SLUICE_INCLUDE_DIR=headers)
        assert status == 1
        assert report.endswith("All agree after `export SLUICE_STOCK_PACKER=1`.\n"), report


@pytest.mark.parametrize("version", ["0.78.0", "0.79.0rc3", "0.100.1", "1.0", "0.0.0.dev0", "0.1.dev5+g12ab", None])
def test_a_recent_ttnn_or_one_from_source_is_taken(version):
    assert refusal_of_ttnn(version) is None


def test_an_old_ttnn_is_refused_with_a_sentence(tmp_path):
    (tmp_path / "ttnn.py").write_text("class Tensor: pass")
    (tmp_path / "ttnn-0.77.0.dist-info").mkdir()
    (tmp_path / "ttnn-0.77.0.dist-info/METADATA").write_text("Name: ttnn\nVersion: 0.77.0\n")
    command = (sys.executable, "-c", "import sluice, ttnn; sluice.softmax(ttnn.Tensor())")
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
    assert done.stderr.splitlines()[-1].startswith(
        "sluice.DeviceError: Sluice needs ttnn 0.78 or later, and this is 0.77.0"
    )
