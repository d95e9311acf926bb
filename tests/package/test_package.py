"""Sluice inside someone else's project: from the CPack archive, and by FetchContent from a git URL."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SLUICE_BUILD", ROOT / "build")).absolute()
# The quickest build there is. Sluice's own tests cover the worker.
QUICK = ("-GNinja", "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=", "-DSLUICE_BUILD_METALIUM=OFF")
NO_DEPENDENCIES = ("-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON")

# Two shared libraries that each hold the emulator, in a project that exports them.
SHARED = """
foreach(name first second)
  add_library(${name} SHARED opens.cpp)
  target_compile_definitions(${name} PRIVATE OPEN=open_${name})
  target_link_libraries(${name} PUBLIC sluice::emulator)
endforeach()
add_executable(uses uses.cpp)
target_link_libraries(uses PRIVATE first second)
install(TARGETS first second EXPORT outside)
install(EXPORT outside DESTINATION cmake)
"""
OPENS = """
#include <sluice/emulator/emulator.hpp>
sluice::Device OPEN() { return sluice::open_emulator(); }
"""
USES = r"""
#include <sluice/emulator/stats.hpp>
#include <sluice/host/launch.hpp>
#include <iostream>
sluice::Device open_first(), open_second();
int main() {
    for (const sluice::Device& device : {open_first(), open_second()}) {
        const char* source = "#include \"api/dataflow/dataflow_api.h\"\nvoid kernel_main() { cb_wait_front(0, 1); }";
        const sluice::CoreRange core{{0, 0}, {0, 0}};
        try {
            launch(device, {.kernels = {{.cores = core, .source = source}},
                            .buffers = {{.cores = core, .page_bytes = 32, .pages = 1}}});
        } catch (const sluice::KernelFault&) {
            std::cout << "caught " << last_launch_stats(device).busy_cores << '\n';
        }
    }
}
"""

pytestmark = pytest.mark.timeout(500)


def attempt(*command, **variables):
    return subprocess.run(command, capture_output=True, text=True, timeout=450, env=os.environ | variables, check=False)


def run(*command, **variables):
    result = attempt(*command, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def prefix(tmp_path):
    """Unpacked far from where it was staged."""
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path / "staged")
    (archive,) = (tmp_path / "staged").glob("sluice-*.tar.gz")
    run("tar", "-xf", archive, "-C", tmp_path)
    shutil.rmtree(tmp_path / "staged")
    (unpacked,) = tmp_path.glob("sluice-*")
    return unpacked.rename(tmp_path / "moved prefix")


@pytest.fixture
def outside(tmp_path):
    return shutil.copytree(Path(__file__).parent / "outside", tmp_path / "their project")


def project(folder, lines):
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.22)\nproject(theirs CXX)\n{lines}")
    return folder


def test_an_installed_package_serves_shared_libraries_and_an_ops_program(prefix, outside, tmp_path):
    build = tmp_path / "build"
    with (outside / "CMakeLists.txt").open("a") as lists:
        lists.write(SHARED)
    (outside / "opens.cpp").write_text(OPENS)
    (outside / "uses.cpp").write_text(USES)
    run("cmake", "-S", outside, "-B", build, *QUICK, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build, "-j1", "--target", "l2_normalize", "uses")
    assert run(build / "uses") == "caught 0\n" * 2
    assert run("ninja", "-C", build, "-t", "deps").count("emulator/backend.hpp") == 1

    x = torch.randn(70, 600, generator=torch.Generator().manual_seed(0)).bfloat16().float()
    np.save(tmp_path / "x.npy", x.numpy())
    command = (build / "l2_normalize", "--input", tmp_path / "x.npy", "--output", tmp_path / "y.npy")
    expected = torch.nn.functional.normalize(x, dim=-1).numpy()
    run(*command)
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected, rtol=1e-2, atol=1e-3)

    # The kernels compile at run time, and notice what the program has not seen.
    kernels = outside / "l2_normalize_kernels.hpp"
    built = kernels.read_text()
    for old, new in (("2 * p.cols()", "4 * p.cols()"), ("rows, blocks", "blocks, rows")):
        kernels.write_text(built.replace(old, new))
        assert "Fix: rebuild it" in attempt(*command).stderr
    kernels.write_text(built)

    # A program that is already built has to be told where Sluice has moved.
    (tmp_path / "y.npy").unlink()
    moved = prefix.rename(tmp_path / "moved again")
    assert "SLUICE_INCLUDE_DIR" in attempt(*command).stderr
    run(*command, SLUICE_INCLUDE_DIR=str(moved / "include"))
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), expected, rtol=1e-2, atol=1e-3)


def test_fetch_content_runs_an_outside_op_and_builds_nothing_else(outside, tmp_path):
    origin, build = tmp_path / "origin", tmp_path / "build"
    for folder in ("cmake", "include", "src", "tools", "tests", "examples", "bench"):
        shutil.copytree(ROOT / folder, origin / folder)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    git = ("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--message=The work tree")
    run("cmake", "-S", outside, "-B", build, *QUICK, f"-DSLUICE_GIT_URL={origin.as_uri()}")
    shutil.rmtree(origin)

    commands = run("ninja", "-C", build, "-t", "commands", "all")
    assert not [folder for folder in ("tests", "examples", "bench") if f"sluice-src/{folder}" in commands]
    assert "Total Tests: 0" in run("ctest", "--test-dir", build, "--show-only")
    run("cmake", "--build", build, "--target", "app")
    x = torch.arange(1.0, 65.0)
    printed = [float(word) for word in run(build / "app").split()]
    assert printed == pytest.approx([1 / x.norm().item(), 1 - x.mean().item()], rel=1e-2)


def test_the_emulator_is_optimised_in_a_project_with_no_build_type(prefix, outside, tmp_path):
    build = tmp_path / "build"
    run("cmake", "-S", outside, "-B", build, "-GNinja", "-DCMAKE_BUILD_TYPE=", f"-DCMAKE_PREFIX_PATH={prefix}")
    (optimised,) = (line for line in run("ninja", "-C", build, "-t", "commands", "app").splitlines() if " -O2" in line)
    assert "open_emulator.cpp" in optimised


@pytest.mark.full
def test_the_emulators_header_works_alone(outside, tmp_path):
    app = tmp_path / "app"
    run("c++", "-std=c++20", "-I", ROOT / "include", outside / "app.cpp", "-o", app, "-lboost_context", "-lhwy")
    assert float(run(app).split()[1]) == pytest.approx(-31.5, rel=1e-2)


def test_the_kernel_headers_need_no_dependency(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second")
    lines = """
        find_package(sluice REQUIRED COMPONENTS kernel)
        find_package(sluice REQUIRED)
        add_library(theirs kernel.cpp)
        target_link_libraries(theirs PUBLIC sluice::kernel)
        install(TARGETS theirs EXPORT theirs)
        install(EXPORT theirs DESTINATION cmake)
    """
    source, build = project(tmp_path / "source", lines), tmp_path / "build"
    (source / "kernel.cpp").write_text("#include <sluice/kernel.hpp>\n")
    run("cmake", "-S", source, "-B", build, *QUICK, *NO_DEPENDENCIES, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    read = run("ninja", "-C", build, "-t", "deps")
    assert f"{prefix}/include/sluice/kernel.hpp" in read
    assert "/boost/" not in read


@pytest.mark.parametrize(("component", "cause"), [("emulator", "libboost-context-dev"), ("kernels", "not kernels")])
def test_a_component_that_is_not_there_is_explained(prefix, tmp_path, component, cause):
    source = project(tmp_path / "source", f"find_package(sluice REQUIRED COMPONENTS {component})")
    result = attempt("cmake", "-S", source, "-B", tmp_path / "build", *NO_DEPENDENCIES, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert result.returncode != 0
    assert cause in " ".join(result.stderr.split())
