"""sluice.load: an op's function from its header, with no CMake project."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
import sluice
import torch
from harness import ARITHMETIC, offset_noise

pytestmark = pytest.mark.timeout(300)

RELEASED = Path(__file__).parents[1] / "released/0.1"
# The shape of its result tells which version ran, and it has no kernel to compile.
SIZED = """
#include <sluice/host/op.hpp>
#include "size.hpp"
struct Sized {
    static constexpr const char* name = "sized";
    static constexpr const char* doc = "Returns `size` elements.";
    sluice::Operand input;
    void plan(sluice::Plan& plan) const { plan.output({size}, sluice::DataType::float32, sluice::Layout::row_major); }
};
"""
SEVERAL = r"""
#pragma once
#include "sized.hpp"
#define MEMBERS(called) static constexpr const char *name = called, *doc = "} {"; sluice::Operand input; \
    void plan(sluice::Plan& plan) const { Sized{input}.plan(plan); }
// struct InComment {};
#if 0
struct Disabled { MEMBERS("disabled") };
#endif
struct Declared;
template <class T, auto = 0> struct Generic { MEMBERS("generic") };
namespace a::inline b {
inline const char* text = R"x(} struct InText { )" )x";
constexpr char brace = '}';
constexpr int many = 1'000;
struct Kernels { struct Params {}; static constexpr const char* name = "no op"; };
enum class Mode { fast };
namespace {
struct [[nodiscard]] First final { MEMBERS("first") };
}
using Again = First;
using Number = int;
}
namespace c {
#if 1
struct First { MEMBERS("second") static constexpr const char* alias = "other"; };
#endif
using Instance = Generic<int, [] { return 1; }()>;
}
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CACHE_DIR", str(tmp_path / "the $cache"))
    return tmp_path / "the $cache"


@pytest.fixture
def header(tmp_path, cache):
    folder = tmp_path / 'it\'s "a" $(folder) \\ é'
    folder.mkdir()
    (folder / "size.hpp").write_text("constexpr unsigned size = 3;\n")
    (folder / "sized.hpp").write_text(SIZED)
    return folder / "sized.hpp"


def size_from(function):
    return function(np.ones(1, np.float32)).size


@pytest.mark.small
def test_a_loaded_op_matches_pytorch(stack, tmp_path):
    folder = tmp_path / "my $ops"
    folder.mkdir()
    shutil.copy(RELEASED / "l2_normalize_kernels.hpp", folder)
    function = sluice.load(shutil.copy(RELEASED / "l2_normalize.hpp", folder / "it's $mine.hpp"))
    assert function.__name__ == "l2_normalize"
    stack.check(function, offset_noise(32, 64), within=ARITHMETIC, golden=torch.nn.functional.normalize)


def test_the_cache_serves_until_an_included_file_is_edited(header, cache, monkeypatch):
    monkeypatch.chdir(header.parent)
    first = sluice.load(header.name)
    (entry,) = cache.glob("*.module")
    written = entry.stat().st_mtime_ns
    assert size_from(sluice.load(header)) == size_from(first) == 3
    assert entry.stat().st_mtime_ns == written

    included = header.with_name("size.hpp")
    before = included.stat()
    included.write_text("constexpr unsigned size = 5;\n")
    os.utime(included, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (size_from(sluice.load(header)), size_from(first)) == (5, 3)
    assert list(cache.glob("*.module")) == [entry]

    written = entry.stat().st_mtime_ns
    monkeypatch.setattr(sluice._core, "version", "99")
    sluice.load(header)
    assert entry.stat().st_mtime_ns != written


def test_processes_may_race_and_a_damaged_entry_heals(header, cache):
    script = "import sys, numpy, sluice; print(sluice.load(sys.argv[1])(numpy.ones(1)).size)"
    racers = [subprocess.Popen([sys.executable, "-c", script, header], stdout=subprocess.PIPE) for _ in range(2)]
    assert [racer.communicate(timeout=200)[0] for racer in racers] == [b"3\n"] * 2
    (entry,) = cache.glob("*.module")
    whole = entry.stat().st_size
    os.truncate(entry, whole // 2)
    assert size_from(sluice.load(header)) == 3
    assert entry.stat().st_size == whole
    assert not list((cache / "building").iterdir())


def test_one_of_several_ops_is_chosen_by_either_name(header):
    several = header.with_name("several.hpp")
    several.write_text(SEVERAL)
    with pytest.raises(ValueError, match="several ops") as raised:
        sluice.load(several)
    assert str(raised.value).endswith(": first (a::b::First), second (c::First), generic (c::Instance)")
    for name, expected in {"first": "first", "Again": "first", "c::First": "second", "other": "second"}.items():
        assert sluice.load(several, name).__name__ == expected
    with pytest.raises(ValueError, match=r"several ops.*\(c::First\)$"):
        sluice.load(several, "First")
    with pytest.raises(ValueError, match="no op called 'sized', only first"):
        sluice.load(several, "sized")


def test_a_header_with_no_op_is_refused(header):
    with pytest.raises(ValueError, match="defines no op"):
        sluice.load(header.with_name("size.hpp"))


@pytest.mark.parametrize(
    ("old", "new", "first_line"),
    [("{size}", "{sise}", r"sized\.hpp:8:\d+: error: .*sise"), ("size.hpp", "gone.hpp", r"sized\.hpp:3:.*gone\.hpp")],
)
def test_a_compile_error_starts_with_the_first_error(header, cache, old, new, first_line):
    header.write_text(SIZED.replace(old, new))
    with pytest.raises(sluice.CompileError, match=rf"\A.*{first_line}"):
        sluice.load(header)
    assert not list(cache.glob("*.module"))


def test_a_header_that_cannot_be_included_is_named(header):
    with pytest.raises(FileNotFoundError, match=r"absent\.hpp"):
        sluice.load(header.with_name("absent.hpp"))
    with pytest.raises(ValueError, match="rename it"):
        sluice.load(header.rename(header.with_name('a"b.hpp')))


def test_a_missing_compiler_is_named(header, monkeypatch):
    monkeypatch.setenv("SLUICE_CXX", "no-such-c++")
    with pytest.raises(sluice.CompileError, match=r"no-such-c\+\+.*SLUICE_CXX"):
        sluice.load(header)


def test_missing_python_headers_are_named(header, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(header.parent))
    with pytest.raises(sluice.CompileError, match=r"Python\.h is not in .*python3-dev"):
        sluice.load(header)


def test_missing_boost_is_named(header, monkeypatch):
    compiler = header.with_name("without-boost")
    message = "reflect.hpp:6:10: fatal error: boost/hana/at.hpp: No such file or directory"
    compiler.write_text(f"#!/bin/sh\necho '{message}' >&2\nexit 1\n")
    compiler.chmod(0o755)
    monkeypatch.setenv("SLUICE_CXX", str(compiler))
    with pytest.raises(sluice.CompileError, match="libboost-dev"):
        sluice.load(header)
