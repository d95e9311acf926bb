"""Measures each target beside its peer, and prints a row for it. A missed target is `short`, not a failure."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import torch
from measure import CPUS, ROOT, Absent, Build
from targets import TARGETS, Target

DEVICE = ROOT / "bench/device/costs.py"
DEVICE_RUNS = {"device": [], "channels": ["--channels"]}


def row(name: str, ratio: str, bound: str, verdict: str, figures: str) -> None:
    print(f"{name:<66} {ratio:>7} {bound:>8}  {verdict:<7} {figures}".rstrip(), flush=True)


def report(target: Target, build: Build) -> bool:
    """Returns false if a program failed."""
    bound = f"{'>=' if target.at_least else '<='} {target.bound:g}"
    try:
        ratio, figures = target.measure(build)
    except Absent as absent:
        row(target.name, "", bound, "skipped", str(absent))
    except subprocess.SubprocessError as error:
        row(target.name, "", bound, "failed", str(getattr(error, "stderr", "") or error).strip())
        return False
    else:
        met = ratio >= target.bound if target.at_least else ratio <= target.bound
        row(target.name, f"{ratio:.2f}", bound, "ok" if met else "short", figures)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the CMake build directory")
    parser.add_argument(
        "text", nargs="?", default="", help="only targets whose name holds this; `device`; or `channels`"
    )
    options = parser.parse_args()
    chosen = [target for target in TARGETS if options.text in target.name]
    on_device = [flags for name, flags in DEVICE_RUNS.items() if options.text in ("", name)]
    if not chosen and not on_device:
        parser.error(f"no target's name holds {options.text!r}")
    os.sched_setaffinity(0, CPUS)
    torch.set_num_threads(len(CPUS))
    torch.manual_seed(0)
    ran = []
    if chosen:
        print(f"The emulator, with its checks on, and PyTorch {torch.__version__} in bfloat16, on {len(CPUS)} CPUs")
        row("name", "ratio", "target", "", "")
        ran = [report(target, Build(options.build)) for target in chosen]
    for flags in on_device:
        command = [sys.executable, str(DEVICE), "--build", str(options.build), *flags]
        ran.append(subprocess.run(command, check=False).returncode in (0, 77))
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
