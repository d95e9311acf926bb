"""Runs the sweep of TT-NN's own ops on both chips, and its sample on ttsim, and writes docs/stock-ops.md."""

import argparse
import importlib.metadata
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import stack
import torch

ROOT = Path(__file__).resolve().parents[1]
SUITE = ROOT / "tests/stock/test_ops.py"
CHIPS = ("wormhole", "blackhole")
PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
HEAD = """# TT-NN's own ops under `sluice run`

`tools/stock_table.py` writes this page from a run of `tests/stock/test_ops.py`, with ttnn {version}.
{passing} of its {ops} distinct ops pass on both chips, in {cases} cases. A name after a dash is a variant of the op.

A case passes if each element is within `atol + rtol * |expected|` of PyTorch's result in float32. The chip columns give
the largest error. The last column has a sample, on Wormhole and then on Blackhole. It gives the largest difference
between the emulator's result and ttsim's, which must be within the same bounds. "Refused" means that ttsim stopped at
something that it does not model. Of {compared} comparisons, {identical} are the same bit for bit,
and {beyond} are out of bounds.
"""


def run(folder: Path, *command: str | Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, cwd=folder, env=os.environ | {"SLUICE_STOCK_RESULTS": str(folder)}, check=False)


def outcomes(folder: Path, chip: str) -> dict[str, str]:
    """For each case, nothing if it passed, and otherwise why not."""
    report = folder / "report.xml"
    if not report.exists():
        run(folder, sys.executable, "-m", "sluice", "run", "--arch", chip, *PYTEST, SUITE, f"--junitxml={report}")
    return {
        case.attrib["name"].removeprefix("test_op[")[:-1]: "".join(
            each.attrib["message"] if each.tag == "skipped" else "fails" for each in case
        )
        for case in ElementTree.parse(report).iter("testcase")
    }


def run_on_ttsim(folder: Path, chip: str, names: list[str]) -> None:
    """ttsim ends the process at what it does not model, so the run goes on after that case."""
    command = (sys.executable, stack.__file__, "run", "ttsim", "--arch", chip, sys.executable, *PYTEST)
    while left := [name for name in names if not any(folder.glob(f"{name}.*"))]:
        run(folder, *command, *(f"{SUITE}::test_op[{name}]" for name in left))
        if missing := [name for name in left if not (folder / f"{name}.pt").exists()]:
            (folder / f"{missing[0]}.refused").touch()


def difference(first: list[Any], second: list[Any], case: Any) -> tuple[float, bool]:
    """The largest, and whether all are within the case's bounds."""
    pairs = [(a.flatten(), b.flatten()) for a, b in zip(first, second, strict=True)]
    within = all(torch.allclose(a, b, rtol=case.rtol, atol=case.atol) for a, b in pairs)
    return max(float((a - b).abs().max()) for a, b in pairs), within


def page(results: Path) -> str:
    sys.path.append(str(SUITE.parent))
    cases = importlib.import_module("cases").CASES
    failures = {chip: outcomes(results / chip, chip) for chip in CHIPS}
    for chip in CHIPS:
        run_on_ttsim(results / f"ttsim-{chip}", chip, [case.name for case in cases if "sample" in case.marks])
    lines, group, compared = [], "", []
    for case in cases:
        if case.group != group:
            group = case.group
            lines += [
                f"\n## {group}\n",
                "| Case | rtol | atol | Wormhole | Blackhole | Against ttsim |",
                "|---" * 6 + "|",
            ]
        errors, against = [], []
        for chip in CHIPS:
            if failures[chip][case.name]:
                errors.append(failures[chip][case.name])
                continue
            actual, expected = torch.load(results / chip / f"{case.name}.pt")
            errors.append(f"{difference(actual, expected, case)[0]:.2g}")
            if (theirs := results / f"ttsim-{chip}/{case.name}.pt").exists():
                compared.append(difference(actual, torch.load(theirs)[0], case))
                against.append(f"{compared[-1][0]:.2g}" + ("" if compared[-1][1] else " (out of bounds)"))
            elif "sample" in case.marks:
                against.append("refused")
        lines.append(
            f"| `{case.name}` | {case.rtol:.2g} | {case.atol:.2g} | {' | '.join(errors)} | {', '.join(against)} |"
        )
    ops = {case.name.split("-")[0] for case in cases}
    failing = {name.split("-")[0] for chip in CHIPS for name, why in failures[chip].items() if why}
    counts = {"ops": len(ops), "passing": len(ops - failing), "cases": len(cases), "compared": len(compared)}
    counts |= {"identical": sum(size == 0 for size, _ in compared), "beyond": sum(not ok for _, ok in compared)}
    return HEAD.format(version=importlib.metadata.version("ttnn"), **counts) + "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, help="keep the results in this folder, and go on from those it has")
    chosen = parser.parse_args().results
    if not all(stack.Setup("ttsim", chip).folder().exists() for chip in CHIPS):
        parser.error("ttsim is not set up for both chips: see tools/stack.py install --help")
    with tempfile.TemporaryDirectory() as scratch:
        (ROOT / "docs/stock-ops.md").write_text(page((chosen or Path(scratch)).absolute()))


if __name__ == "__main__":
    main()
