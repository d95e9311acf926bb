#!/usr/bin/env python3
"""Installs both generations of tt-metal with their simulators, and runs commands on them.

Everything goes under $SLUICE_STACK (default ~/.cache/sluice-stack). A step that is done is not done again.
"""

import argparse
import fcntl
import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
PREFIX = Path(os.environ.get("SLUICE_STACK") or "~/.cache/sluice-stack").expanduser().absolute()
PYTHON = PREFIX / "python/bin/python"
SITE = PREFIX / "python/lib/python3.12/site-packages"
TTNN_SFPI = SITE / "ttnn/runtime/sfpi"
OLD_TTNN = PREFIX / "metalium/lib/python3.10/site-packages/ttnn"
OLD_RUNTIME = PREFIX / "metalium/libexec/tt-metalium/runtime"
OLD_HOME = PREFIX / "metalium-home"
SIMULATORS = PREFIX / "simulators"
PARTS = ("python", "current", "0.59")


def download(*command: str | Path) -> None:
    """Runs an installer, and again if it fails or stalls. What an attempt has fetched stays in its cache."""
    print("stack:", shlex.join(map(str, command)), flush=True)
    for seconds in (240, 480, 1800):
        try:
            subprocess.run(command, check=True, timeout=seconds, stdin=subprocess.DEVNULL)
            return
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            print(f"stack: {error}", file=sys.stderr)
    sys.exit(f"stack: {Path(command[0]).name} failed three times")


def conda_environment(name: str, *specs: str) -> None:
    folder = PREFIX / name
    pins = [spec.replace("*", "").split("=")[:2] for spec in specs]
    history = folder / "conda-meta/history"  # filled in last, so an interrupted install does not count
    finished = history.exists() and history.stat().st_size > 0
    if finished and all(any(folder.glob(f"conda-meta/{package}-{version}*.json")) for package, version in pins):
        return
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        sys.exit("stack: this needs micromamba, mamba or conda on the PATH")
    download(conda, "create", "--yes", "--quiet", "-p", folder, "--override-channels", "-c", "conda-forge", *specs)


def write(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Replaces the file in one step. Conda's files are hard links into its cache, and must not be edited in place."""
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(path.name + ".new")
    fresh.write_bytes(content)
    fresh.chmod(mode)
    fresh.replace(path)


def link(path: Path, target: Path) -> None:
    if path.is_symlink() and path.readlink() == target:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def mend_segments(program: Path) -> None:
    """Makes a read-only segment writable where it shares a page with the writable one before it.

    The loader maps the later segment over that page, and then crashes as it writes to the dynamic section.
    """
    load, writable, page = 1, 2, 4096
    image = bytearray(program.read_bytes())
    if not image.startswith(b"\x7fELF\x02"):
        return
    table, entry_size, entries = struct.unpack_from("<Q14xHH", image, 32)
    last_writable_page = None
    for entry in range(table, table + entries * entry_size, entry_size):
        kind, flags, address, size = struct.unpack_from("<II8xQ16xQ", image, entry)
        if kind != load:
            continue
        if address // page == last_writable_page:
            flags |= writable
            struct.pack_into("<I", image, entry + 4, flags)
        last_writable_page = (address + size - 1) // page if flags & writable else None
    write(program, bytes(image), 0o755)


def link_old_home() -> None:
    """Links a whole TT_METAL_HOME together, in which a simulated Wormhole has 8x8 cores."""
    link(OLD_HOME / "runtime", OLD_RUNTIME)
    link(OLD_HOME / "ttnn", OLD_TTNN)
    grids = OLD_TTNN / "tt_metal/core_descriptors"
    simulated = grids / "wormhole_b0_versim_1x1_arch.yaml"
    for path in {*grids.parent.iterdir(), *grids.iterdir()} - {grids, simulated}:
        link(OLD_HOME / path.relative_to(OLD_TTNN), path)
    grid = re.sub(r"start: \[.*\](\s+)end: \[.*\]", r"start: [0, 0]\1end: [7, 7]", simulated.read_text())
    write(OLD_HOME / simulated.relative_to(OLD_TTNN), grid.encode())


def simulator_folder(name: str, descriptor: str, *arguments: str | Path) -> None:
    server = SIMULATORS / "serve_simulator.py"
    write(server, (TOOLS / server.name).read_bytes())
    command = shlex.join(map(str, (PYTHON, "-I", server, *arguments)))
    write(SIMULATORS / name / "soc_descriptor.yaml", descriptor.encode())
    write(SIMULATORS / name / "run.sh", f"#!/bin/sh\nexec {command}\n".encode(), 0o755)


def install_python() -> None:
    conda_environment("python", "python=3.12", "pytorch-cpu=2.13", "numpy=1.26", "pip=*")
    requirements, installed = TOOLS / "requirements.txt", PREFIX / "python/requirements.txt"
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        download(PYTHON, "-m", "pip", "install", "--quiet", "--root-user-action=ignore", "-r", requirements)
        write(installed, requirements.read_bytes())


def install_current(sfpi: Path | None, ttsim: Path | None) -> None:
    system_sfpi = Path("/opt/tenstorrent/sfpi")
    if sfpi is not None:
        link(TTNN_SFPI, sfpi)
    elif not TTNN_SFPI.exists() and system_sfpi.exists():
        link(TTNN_SFPI, system_sfpi)
    if not TTNN_SFPI.exists():
        print(f"stack: ttnn cannot compile kernels until SFPI is in {system_sfpi} or given by --sfpi", file=sys.stderr)
    wolfpine = SITE / "framework/sim/blackhole"
    simulator_folder("wolfpine-current", (wolfpine / "soc_descriptor.yaml").read_text(), "wolfpine-current")
    if ttsim is not None:
        folder = SIMULATORS / "ttsim-current"
        write(folder / "libttsim.so", ttsim.read_bytes(), 0o755)
        link(folder / "soc_descriptor.yaml", SITE / "ttnn/tt_metal/soc_descriptors/blackhole_140_arch.yaml")


def install_old(ttsim: Path | None) -> None:
    conda_environment("metalium", "tt-metalium=0.59.0", "python=3.10", "pytorch=*=cpu*")
    conda_environment("boost", "libboost-headers=1.86")  # its headers need a newer Boost than Debian 12 has
    for path in (OLD_RUNTIME / "sfpi/compiler").rglob("*"):
        if path.is_file() and not path.is_symlink() and os.access(path, os.X_OK):
            mend_segments(path)
    link_old_home()
    # tt-metal would wait for ever for the firmware of the Ethernet cores.
    chip = (OLD_TTNN / "tt_metal/soc_descriptors/wormhole_b0_80_arch.yaml").read_text()
    descriptor = re.sub(r"(?m)^eth:\s*\[[^]]*\]", "eth: []", chip)
    simulator_folder("wolfpine-0.59", descriptor, "wolfpine-0.59")
    if ttsim is not None:
        library = SIMULATORS / "ttsim-0.59/libttsim.so"
        write(library, ttsim.read_bytes(), 0o755)
        simulator_folder("ttsim-0.59", descriptor, "ttsim-0.59", library)


def install(options: argparse.Namespace) -> None:
    parts = options.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"stack: there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    if options.sfpi is not None and not (options.sfpi / "compiler/bin").is_dir():
        sys.exit(f"stack: {options.sfpi} is not SFPI: it has no compiler/bin")
    PREFIX.mkdir(parents=True, exist_ok=True)
    with (PREFIX / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        install_python()  # the simulators of both generations run in it
        if "current" in parts:
            install_current(options.sfpi, options.ttsim_blackhole)
        if "0.59" in parts:
            install_old(options.ttsim_wormhole)


def environment(simulator: str) -> dict[str, str]:
    """Sends Sluice's C++ device to the simulator under 0.59, and ttnn to the same one under the current release."""
    old, current = SIMULATORS / f"{simulator}-0.59", SIMULATORS / f"{simulator}-current"
    if not old.exists() and not current.exists():
        sys.exit(f"stack: {simulator} is not set up in {PREFIX}; see `{sys.argv[0]} install --help`")
    defaults = {"TT_LOGGER_LEVEL": "warn", "TT_METAL_DISABLE_SFPLOADMACRO": "1"}  # neither simulator models that
    if simulator == "wolfpine":
        defaults["SLUICE_METALIUM_TIMEOUT"] = "300"
    return {
        "SLUICE_SIMULATOR": str(old),
        "TT_METAL_SIMULATOR": str(current / "libttsim.so" if simulator == "ttsim" else current),
        "TT_METAL_SLOW_DISPATCH_MODE": "1",
        **{name: os.environ.get(name, value) for name, value in defaults.items()},
    }


def existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    installer = actions.add_parser("install", help="install and prepare the stacks")
    installer.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default all")
    installer.add_argument("--sfpi", type=existing, metavar="DIR", help="for ttnn; default /opt/tenstorrent/sfpi")
    installer.add_argument("--ttsim-wormhole", type=existing, metavar="LIB", help="your libttsim_wh.so, for 0.59")
    installer.add_argument("--ttsim-blackhole", type=existing, metavar="LIB", help="your libttsim_bh.so, for ttnn")
    runner = actions.add_parser("run", help="run a command on a simulator; `python` is the stack's")
    printer = actions.add_parser("env", help="print the settings of `run` as shell commands")
    for action in (runner, printer):
        action.add_argument("simulator", choices=("wolfpine", "ttsim"))
    runner.add_argument("program")
    runner.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.action == "install":
        install(options)
    elif options.action == "env":
        for name, value in environment(options.simulator).items():
            print(f"export {name}={shlex.quote(value)}")
    else:
        program = str(PYTHON) if options.program == "python" else options.program
        os.execvpe(program, [program, *options.arguments], os.environ | environment(options.simulator))


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"stack: {error}")
