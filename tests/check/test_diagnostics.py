"""Each faulty kernel in cases/ is refused with the message that stands beside it, and its corrected twin compiles."""

import os
import re
import subprocess
import textwrap
from dataclasses import dataclass

import pytest
from compilers import HERE, HOSTS, PROCESSORS, ROOT, TENSTORRENT, compile_kernel

MAX_LINES = 25
LONG = os.environ.get("SLUICE_TEST_LONG", "0") != "0"
HEADERS = sorted(HERE.glob("cases/*.hpp"))
EXPECTATION = re.compile(r"([A-Z0-9_]+) \[([a-z1-]+)\]: (.*?)\. Fix: (.*?)(?= [A-Z0-9_]+ \[|$)")
# The compiler's own trace leads to the line in these, and not the checker.
BY_TRACE = ("COUNTER_BY_POINTER", "RAW_CALL")
# The compiler refuses the call itself in these, at its line, each time that it reads the kernel.
AT_THE_CALL = ("ADDRESS_FOR_ACCESSOR", "TENSOR_FIRST", "COUNT_FOR_PAGE", "REPEAT_ON_BUFFER", "INTEGER_SCALE")
UNPLACED = ("TOO_LARGE", "TOO_MANY_PAGES")  # They blame a buffer, and no call.
AT_THE_STRUCT = ("CONFIG_AS_TEMPLATE", "NO_ARGUMENTS", "NOT_CONSTEXPR")  # All are about compute.


@dataclass(frozen=True)
class Case:
    macro: str
    rule: str
    cause: str
    fix: str
    file: str
    line: int
    namespace: str
    processor: str


def cases_in(path):
    namespace, processor, comment = "", "compute", []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.lstrip().startswith("//"):
            comment += [] if re.fullmatch(r"\s*// \[.*\]", line) else [line.lstrip(" /")]
            continue
        for match in EXPECTATION.finditer(" ".join(comment)):
            yield Case(
                *match.groups(), path.name, number, namespace, "compute" if match[1] in AT_THE_STRUCT else processor
            )
        comment = []
        namespace = match[1] if (match := re.match(r"namespace (user::\w+)", line)) else namespace
        processor = match[1] if (match := re.search(r"void (reader|compute|writer)\(", line)) else processor


CASES = {case.macro: case for header in HEADERS if header.name != "common.hpp" for case in cases_in(header)}
PLAIN = {case.macro: case for case in cases_in(HERE / "plain/compute.cpp")}
NAMESPACES = {header.name: re.findall(r"^namespace (user::\w+)", header.read_text(), re.M) for header in HEADERS}


def source_of(folder, namespaces):
    """What a factory would write, for several ops at once."""
    lines = [f'#include "cases/{header}"' for header in namespaces] + ["#include <sluice/check/entry.hpp>"]
    for name in (name for names in namespaces.values() for name in names):
        lines.append(f"namespace {name} {{ inline constexpr Tensors params; SLUICE_KERNEL(Kernels, params) }}")
    lines += ["#if SLUICE_COMPUTE_KERNEL && !SLUICE_DETAIL_CURRENT_METAL", "namespace NAMESPACE { void MAIN {} }"]
    lines += ["#else", "void kernel_main() {}", "#endif"]
    path = folder / "kernel.cpp"
    path.write_text("\n".join(lines) + "\n")
    return path


def first_error(output):
    return re.search(r"\S+ error: .*(?:\n    [A-Z].*)*", output)[0]


def facts_in(case):
    """The names and the numbers of the cause, as clang prints them."""
    yield f"fact::line<{case.line}>"
    yield f"fact::{case.processor}"
    for name in re.findall(r"(?<!declared )(?<!called )`(\w+)`(?= |,|$)", case.cause):
        yield f"::{name}>"
    for numbers in re.findall(r"\((.*\d)\)$", case.cause):
        yield from (f"::{name}, {value}>" for name, value in re.findall(r"(\w+) = (\d+)", numbers))
        yield from (f"::{n.replace(' ', '_')}<{v}>" for n, v in re.findall(r"(\w[a-z ]+) (\d+)(?:,|$)", numbers))


def check_message(case, compiler, output, by_trace):
    error = first_error(output)
    assert f"sluice [{case.rule}]: " in error
    assert case.fix in error.partition("Fix: ")[2]
    placed = case.macro not in UNPLACED
    if case.macro in AT_THE_CALL:
        assert re.match(rf"\S*{case.file}:{case.line}:\d+: error: .*{re.escape(case.cause)}", error)
    elif by_trace:
        assert case.cause in error
        assert f"{case.file}:{case.line}:" in output
    elif compiler == "clang++":
        for fact in list(facts_in(case))[0 if placed else 2 :]:
            assert fact in error
    elif placed:
        assert f"{case.file}:{case.line}: {case.cause}." in error
    else:
        assert case.cause.partition(", limit")[0] in error


def refuse(case, compiler, folder):
    source = source_of(folder, {case.file: [case.namespace]})
    on_unpack = case.processor == "compute" and compiler in TENSTORRENT
    compiled, output = compile_kernel(compiler, "unpack" if on_unpack else case.processor, source, case.macro)
    print(output)
    assert not compiled
    check_message(case, compiler, output, case.macro in BY_TRACE)
    return output


def tries(macro, compiler):
    """A quick run gives clang a third of the cases, and all whose message takes another way."""
    special = macro in BY_TRACE + AT_THE_CALL + UNPLACED + AT_THE_STRUCT
    return LONG or compiler == "g++" or special or macro in list(CASES)[::3]


@pytest.mark.parametrize(("macro", "compiler"), [(m, c) for m in CASES for c in HOSTS if tries(m, c)])
def test_a_fault_is_refused_in_few_lines(macro, compiler, tmp_path):
    output = refuse(CASES[macro], compiler, tmp_path)
    if "the next errors" in output:  # The compiler's own account follows ours.
        output = re.split(r"\n.*entry.hpp\S* (?:In instantiation|error)", output)[0]
    assert macro in AT_THE_CALL or len(output.splitlines()) <= MAX_LINES


@pytest.mark.parametrize("compiler", HOSTS)
def test_std_min_of_a_run_time_value_points_to_smaller(compiler, tmp_path):
    compiled, output = compile_kernel(
        compiler, "reader", source_of(tmp_path, {"slips.hpp": ["user::calls"]}), "STD_MIN"
    )
    assert not compiled
    assert re.match(r"\S*slips.hpp:\d+:\d+: error: .*min", first_error(output))
    assert "use_smaller_or_choose" in output.partition("error: ")[2][:2000]


@pytest.mark.parametrize("compiler", HOSTS)
def test_the_hosts_build_refuses_an_op_for_sample_shapes(compiler):
    command = [compiler, "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-DREFUSED", HERE / "proves.cpp"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == 1
    assert "sluice [over-capacity]: " in first_error(result.stderr)


FIRST_SIX = ("MISSING_POP", "STREAMED_MEAN", "PUSH_PER_STICK", "COUNTER_BY_REFERENCE", "PUSH_UNDER_IF", "TWO_COUNTS")


@pytest.mark.parametrize("compiler", TENSTORRENT)
@pytest.mark.parametrize("macro", CASES if LONG else FIRST_SIX)
def test_tenstorrents_compilers_refuse_it_too(macro, compiler, tmp_path):
    refuse(CASES[macro], compiler, tmp_path)


@pytest.mark.parametrize("compiler", HOSTS + TENSTORRENT)
@pytest.mark.parametrize("processor", PROCESSORS)
def test_the_twins_and_the_legal_cases_compile(processor, compiler, tmp_path):
    compiled, output = compile_kernel(compiler, processor, source_of(tmp_path, NAMESPACES))
    assert compiled, output


def test_a_cycle_names_every_kernel_in_it_and_no_victim(tmp_path):
    error = first_error(refuse(CASES["A_BEFORE_B"], "g++", tmp_path))
    assert re.search(r"On line \d+, compute waits for pages of `b`\. Fix", error)
    assert "writer" not in error


@pytest.mark.parametrize("compiler", HOSTS + TENSTORRENT)
@pytest.mark.parametrize("kernel", ["compute", "reader"])
def test_every_helper_compiles_in_a_plain_kernel(kernel, compiler):
    compiled, output = compile_kernel(compiler, kernel, HERE / f"plain/{kernel}.cpp")
    assert compiled, output


@pytest.mark.parametrize("compiler", HOSTS)
@pytest.mark.parametrize("macro", PLAIN)
def test_a_plain_kernel_is_refused_a_policy_that_cannot_work(macro, compiler):
    compiled, output = compile_kernel(compiler, "compute", "plain/compute.cpp", macro)
    print(output)
    assert not compiled
    check_message(PLAIN[macro], compiler, output, by_trace=True)
    assert len(output.splitlines()) <= MAX_LINES


def test_the_quoted_diagnostic_is_the_real_one():
    compiled, output = compile_kernel("g++", "compute", "missing_pop.cpp")
    assert not compiled
    error = first_error(output).replace(f"{HERE}/", "")
    sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", error.partition("sluice [")[2])
    quoted = [line for text in ["sluice [" + sentences[0], *sentences[1:]] for line in textwrap.wrap(text, 96)]
    assert (HERE / "missing_pop.txt").read_text() == "\n    ".join(quoted) + "\n"


def test_every_rule_has_a_case_and_a_place_in_the_docs():
    named = re.findall(r'return "([a-z1-]+)";', (ROOT / "include/sluice/kernel/rules.hpp").read_text())
    checked = set(re.findall(r'MESSAGE\(\w+, "(.*?)"', (ROOT / "include/sluice/check/messages.inc").read_text()))
    assert set(named) > checked == {case.rule for case in CASES.values()}
    manual = (ROOT / "docs/rules.md").read_text()
    assert all(f"## `{rule}`" in manual for rule in checked)
    assert all(f"`{rule}`" in manual for rule in named[1:])


def test_no_shipped_op_opts_out():
    assert not [path for path in (ROOT / "include/sluice/ops").rglob("*.hpp") if "SLUICE_UNPROVED" in path.read_text()]
