"""Runs clang-format and clang-tidy on the C++, ruff on the Python, and mypy on the Python that is not a test."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CXX = ("*.cpp", "*.hpp", "*.h", "*.inc")
KERNEL_API = "include/sluice/emulator/tt_metal"

# A kernel is read as the emulator compiles it.
KERNEL_FLAGS = f"""-x c++ -std=c++17 -Wall -Wextra -Wno-int-to-pointer-cast -Wno-unknown-pragmas -fno-exceptions
    -Wno-deprecated-declarations -I{KERNEL_API} -Iinclude -DSLUICE_EMULATOR -DARCH_WORMHOLE
    -DKERNEL_COMPILE_TIME_ARGS={",".join("1" * 32)} -DSLUICE_BUFFER_FORMATS={",".join("1" * 32)}""".split()
FIRMWARE = ["-include", "sluice_firmware.h"]
MOVEMENT = ["-DCOMPILE_FOR_NCRISC"]
COMPUTE = "-DCOMPILE_FOR_TRISC=1 -DSLUICE_FP32_DEST=0 -DSLUICE_FULL_SYNC=0 -DSLUICE_APPROXIMATE=0 -DSLUICE_FIDELITY=4"

# What clang cannot compile, and why.
NOT_FOR_CLANG = {
    "bench/device/kernels/*": "it needs the headers of tt-metal, and defines from the benchmark",
    "include/sluice/emulator/stock/kernel/*": "it is compiled with the headers of tt-metal, which only GCC takes",
    "tests/stock/kernels/*": "it is compiled with the headers of tt-metal, which only GCC takes",
    "include/sluice/kernel/port/blackhole_packer.hpp": "it is written on tt-metal's low-level headers, which need SFPI",
    "include/sluice/kernel/port/vector_*.hpp": "it is written in the vector unit's instructions, which need SFPI",
    "include/sluice/metalium/worker/unit_mesh.hpp": "it needs the host headers of current tt-metal",
    "include/sluice/kernel/port/v0_59*.hpp": "it needs the headers of tt-metal 0.59, which need SFPI",
    "tests/*_kernel_lib.cpp": "TT-NN's kernel_lib has pragmas that only GCC takes",
    "tests/package/wrong_expressions.hpp": "it must not compile",
    "tests/check/missing_pop.cpp": "it must not compile",
}


@dataclass(frozen=True)
class Unit:
    """A translation unit. With no flags, the build's compilation database has them."""

    file: Path
    flags: Sequence[str] = ()


def sources(*patterns: str) -> list[str]:
    command = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *patterns)
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted(name for name in names if (ROOT / name).is_file())


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def umbrella(path: Path, headers: list[str]) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f'#include "{ROOT / header}"\n' for header in headers))
    return path


def units(build: Path) -> Iterator[Unit]:
    built = {Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())}
    for file in sorted(built):
        ours = file.is_relative_to(ROOT) or file.is_relative_to(build)
        if ours and not file.is_relative_to(build / "examples"):  # the Python modules hold all of their ops
            yield Unit(file)
    helpers = sources(
        "include/sluice/kernel.hpp",
        ":(glob)include/sluice/kernel/**/*.hpp",
        ":(exclude)include/sluice/kernel/port/*",
        "include/sluice/check/*.hpp",
    )
    helpers += sources("tests/check/cases/*.hpp")
    for name, other, flags in (("movement", "compute", MOVEMENT), ("compute", "dataflow", COMPUTE.split())):
        api = sources(f"{KERNEL_API}/api/*.h", f":(exclude){KERNEL_API}/api/{other}/*")
        headers = [f"{KERNEL_API}/sluice_firmware.h", *api, *helpers]
        yield Unit(umbrella(build / f"lint/{name}.cpp", headers), KERNEL_FLAGS + flags)
    for name in sources("*.cpp"):
        if ROOT / name not in built and not any(fnmatch(name, pattern) for pattern in NOT_FOR_CLANG):
            text = (ROOT / name).read_text()
            if not any(entry in text for entry in ("kernel_main", "SLUICE_DETAIL_MAIN", "SLUICE_KERNEL(")):
                yield Unit(ROOT / name, ["-std=c++20", "-Wall", "-Wextra", "-Iinclude", "-Itests"])
            else:
                moves = "reader" in name or any(word in text for word in ("dataflow_api", "noc_", "Channel<"))
                yield Unit(ROOT / name, KERNEL_FLAGS + FIRMWARE + (MOVEMENT if moves else COMPUTE.split()))


def tidy(unit: Unit, build: Path) -> tuple[bool, set[Path]]:
    """Returns whether the unit is clean, and the files that it read."""
    how = ("--", *unit.flags) if unit.flags else ("-p", str(build))
    extra = ["--extra-arg=-H", "--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-error"]
    if unit.file.name == "metalium_worker.cpp":
        extra.append(f"--extra-arg=-include{ROOT / '.ci/reflect_for_clang.hpp'}")
    command = ("clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", *extra, str(unit.file), *how)
    start = time.monotonic()
    result = subprocess.run(command, cwd=ROOT, check=False, capture_output=True, text=True, timeout=900)
    print(f"{result.stdout}clang-tidy: {time.monotonic() - start:3.0f} s {unit.file.name}", flush=True)
    read = {(ROOT / line.lstrip(".")[1:]).resolve() for line in result.stderr.splitlines() if line.startswith(".")}
    return result.returncode == 0, read | {unit.file}


def tidy_all(build: Path, jobs: int, only: list[str]) -> bool:
    chosen = [unit for unit in units(build) if not only or any(text in str(unit.file) for text in only)]
    with ThreadPoolExecutor(jobs) as pool:
        results = list(pool.map(lambda unit: tidy(unit, build), chosen))
    read = set().union(*(files for _, files in results))
    for name in [] if only else sources(*CXX):
        if ROOT / name not in read:
            reasons = (reason for pattern, reason in NOT_FOR_CLANG.items() if fnmatch(name, pattern))
            print(f"clang-tidy: skipped {name}: {next(reasons, 'no unit includes it')}")
    return all(clean for clean, _ in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--fix", action="store_true", help="let clang-format and ruff rewrite the files")
    parser.add_argument("only", nargs="*", metavar="TEXT", help="clang-tidy only the units whose path holds this")
    options = parser.parse_args()
    fix, python = options.fix, sources("*.py", "*.pyi")
    typed = [name for name in python if not name.startswith("tests/")]
    verdicts = {
        "clang-format": passes("clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"]), *sources(*CXX)),
        "ruff check": passes(sys.executable, "-m", "ruff", "check", "--quiet", *(["--fix"] if fix else []), *python),
        "ruff format": passes(sys.executable, "-m", "ruff", "format", "--quiet", *([] if fix else ["--diff"]), *python),
        "mypy": passes(sys.executable, "-m", "mypy", *typed),
        "only the public API in ops": passes(sys.executable, ".ci/public_api.py"),
        "snippets in the docs": passes(sys.executable, "tools/snippets.py", "update" if fix else "check"),
        "clang-tidy": tidy_all(options.build.resolve(), options.jobs, options.only),
    }
    for tool, clean in verdicts.items():
        print(f"{tool}: {'clean' if clean else 'FAILED'}")
    return 0 if all(verdicts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
