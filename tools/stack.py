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
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
PREFIX = Path(os.environ.get("SLUICE_STACK") or "~/.cache/sluice-stack").expanduser().absolute()
PYTHON = PREFIX / "python/bin/python"
CONDA = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
OLD_TTNN = PREFIX / "metalium/lib/python3.10/site-packages/ttnn"
OLD_RUNTIME = PREFIX / "metalium/libexec/tt-metalium/runtime"
OLD_HOME = PREFIX / "metalium-home"
SIMULATORS = PREFIX / "simulators"
PARTS = ("python", "current", "0.59")
CONDA_TOOLS = "micromamba, mamba or conda"
DESCRIPTORS = {"wormhole": "wormhole_b0_80_arch.yaml", "blackhole": "blackhole_140_arch.yaml"}


def site() -> Path:
    """The packages of the stack's Python, which is 3.12 if it came from conda-forge and the system's if not."""
    folders = (path for path in PREFIX.glob("python/lib/python3.*") if not path.is_symlink())
    return next(folders, PREFIX / "python/lib/python3.12") / "site-packages"


def ttnn_sfpi() -> Path:
    return site() / "ttnn/runtime/sfpi"


@dataclass(frozen=True)
class Setup:
    """How current tt-metal runs on a simulator. tt-metal 0.59 always has a Wormhole, in slow dispatch."""

    simulator: str
    arch: str = "blackhole"
    seven_banks: bool = False
    fast_dispatch: bool = False
    watcher: bool = False
    two_chips: bool = False

    def __post_init__(self) -> None:
        if self.seven_banks and self.arch != "blackhole":
            raise ValueError("only a Blackhole can have seven DRAM banks")
        if self.two_chips and (self.seven_banks or self.arch != "blackhole"):
            raise ValueError("the two chips are Blackholes with eight DRAM banks")
        if self.simulator != "ttsim" and (self.seven_banks or self.fast_dispatch or self.watcher or self.two_chips):
            raise ValueError("fast dispatch, seven DRAM banks, the Watcher and two chips need ttsim")

    def folder(self) -> Path:
        chip = "-7-banks" if self.seven_banks else "-wormhole" if self.arch == "wormhole" else ""
        return SIMULATORS / f"{self.simulator}-current{chip}{'-two-chips' * self.two_chips}"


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
    if CONDA is None:
        sys.exit(f"stack: installing {specs[0]} needs {CONDA_TOOLS} on the PATH")
    download(CONDA, "create", "--yes", "--quiet", "-p", folder, "--override-channels", "-c", "conda-forge", *specs)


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
    """From conda-forge if it can be. Otherwise it is a virtual environment of this Python, with PyTorch from PyPI."""
    folder, more = PREFIX / "python", []
    if (folder / "pyvenv.cfg").exists() or (CONDA is None and not (folder / "conda-meta").exists()):
        more = ["torch==2.13.*"]
        if not (folder / "bin/pip").exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    else:
        conda_environment("python", "python=3.12", "pytorch-cpu=2.13", "numpy=1.26", "pip=*")
    requirements, installed = TOOLS / "requirements.txt", folder / "requirements.txt"
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        download(PYTHON, "-m", "pip", "install", "--quiet", "--root-user-action=ignore", "-r", requirements, *more)
        write(installed, requirements.read_bytes())


def without_last_bank(descriptor: str) -> str:
    """A Blackhole p100a has seven DRAM banks, where the others have eight."""
    shorter, found = re.subn(r",\s*\{[^{}]*\}(?=\s*\]\s*dram_view_size)", "", descriptor)
    if found != 1:
        sys.exit("stack: cannot find the DRAM banks in ttnn's description of Blackhole")
    return shorter


def install_current(sfpi: Path | None, ttsim: dict[str, Path | None], two_chips: Path | None) -> None:
    system_sfpi = Path("/opt/tenstorrent/sfpi")
    if sfpi is not None:
        link(ttnn_sfpi(), sfpi)
    elif not ttnn_sfpi().exists() and system_sfpi.exists():
        link(ttnn_sfpi(), system_sfpi)
    descriptors = site() / "ttnn/tt_metal/soc_descriptors"
    for arch, library in ttsim.items():
        descriptor = (site() / "framework/sim" / arch / "soc_descriptor.yaml").read_text()
        simulator_folder(Setup("wolfpine", arch).folder().name, descriptor, "wolfpine-current", arch)
        if library is not None:
            whole = (descriptors / DESCRIPTORS[arch]).read_text()
            for seven_banks in {False, arch == "blackhole"}:
                folder = Setup("ttsim", arch, seven_banks).folder()
                write(folder / "libttsim.so", library.read_bytes(), 0o755)
                write(folder / "soc_descriptor.yaml", (without_last_bank(whole) if seven_banks else whole).encode())
    if two_chips is not None:
        folder = Setup("ttsim", two_chips=True).folder()
        write(folder / "libttsim.so", two_chips.read_bytes(), 0o755)
        write(folder / "soc_descriptor.yaml", (descriptors / DESCRIPTORS["blackhole"]).read_bytes())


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


def left_out() -> list[str]:
    """A sentence for each generation of tt-metal that cannot run here, with the way to get it."""
    lines = []
    if not (site() / "ttnn").exists():
        lines.append(
            "current tt-metal, since ttnn needs Python 3.10 or 3.12. "
            f"Install {CONDA_TOOLS}, delete {PREFIX / 'python'} and run this again."
        )
    elif not ttnn_sfpi().exists():
        lines.append(
            "current tt-metal, since it has no compiler. "
            "Put Tenstorrent's SFPI in /opt/tenstorrent/sfpi, or name it with ./dev setup --sfpi DIR."
        )
    if not (SIMULATORS / "wolfpine-0.59").exists():
        lines.append(f"tt-metal 0.59, which comes from conda-forge and so needs {CONDA_TOOLS}.")
    return lines


def install(options: argparse.Namespace) -> None:
    """With no part named, it installs those that it can. One that is named must install."""
    if unknown := set(options.parts) - set(PARTS):
        sys.exit(f"stack: there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    if options.sfpi is not None and not (options.sfpi / "compiler/bin").is_dir():
        sys.exit(f"stack: {options.sfpi} is not SFPI: it has no compiler/bin")
    PREFIX.mkdir(parents=True, exist_ok=True)
    with (PREFIX / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        install_python()  # the simulators of both generations run in it
        possible = {"current": (site() / "ttnn").exists(), "0.59": CONDA is not None or OLD_HOME.exists()}
        parts = options.parts or [part for part, can in possible.items() if can]
        if "current" in parts:
            if not possible["current"]:
                sys.exit(f"stack: cannot install {left_out()[0]}")
            libraries = {"blackhole": options.ttsim_blackhole, "wormhole": options.ttsim_wormhole}
            install_current(options.sfpi, libraries, options.ttsim_two_chips)
        if "0.59" in parts:
            install_old(options.ttsim_wormhole)


def environment(setup: Setup) -> dict[str, str | None]:
    """Sends Sluice's C++ device to the simulator under 0.59, and ttnn to the same one under the current release.

    A variable that maps to None must not be set.
    """
    old, current = SIMULATORS / f"{setup.simulator}-0.59", setup.folder()
    if not old.exists() and not current.exists():
        raise ValueError(f"{setup.simulator} is not set up in {PREFIX}; see `tools/stack.py install --help`")
    defaults = {"TT_LOGGER_LEVEL": "warn", "TT_METAL_DISABLE_SFPLOADMACRO": "1"}  # neither simulator models that
    if setup.simulator == "wolfpine":
        defaults["SLUICE_METALIUM_TIMEOUT"] = "300"
    if setup.simulator == "wolfpine" and setup.arch == "wormhole":
        # It turns on the translation of coordinates, as on a card. Without that, NoC 1 reaches the wrong cores.
        defaults["TT_METAL_MOCK_CLUSTER_DESC_PATH"] = str(site() / "framework/sim/wormhole/cluster_descriptor.yaml")
    if setup.watcher:
        defaults["TT_METAL_WATCHER"] = "1"  # the seconds between its visits
    return {
        "SLUICE_SIMULATOR": str(old),
        "TT_METAL_SIMULATOR": str(current / "libttsim.so" if setup.simulator == "ttsim" else current),
        "TT_METAL_SLOW_DISPATCH_MODE": None if setup.fast_dispatch else "1",
        **{name: os.environ.get(name, value) for name, value in defaults.items()},
    }


def enter(setup: Setup) -> None:
    """Points this process, and those that it starts, at the simulator."""
    for name, value in environment(setup).items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def existing(path: str) -> Path:
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    installer = actions.add_parser("install", help="install and prepare the stacks")
    installer.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default all that can be"
    )
    installer.add_argument("--sfpi", type=existing, metavar="DIR", help="for ttnn; default /opt/tenstorrent/sfpi")
    installer.add_argument("--ttsim-wormhole", type=existing, metavar="LIB", help="your libttsim_wh.so")
    installer.add_argument("--ttsim-blackhole", type=existing, metavar="LIB", help="your libttsim_bh.so")
    installer.add_argument("--ttsim-two-chips", type=existing, metavar="LIB", help="your libttsim_bh_x2.so")
    actions.add_parser("left-out", help="list the generations of tt-metal that cannot run here")
    runner = actions.add_parser("run", help="run a command on a simulator; `python` is the stack's")
    printer = actions.add_parser("env", help="print the settings of `run` as shell commands")
    for action in (runner, printer):
        action.add_argument("simulator", choices=("wolfpine", "ttsim"))
        action.add_argument("--arch", choices=DESCRIPTORS, default="blackhole", help="ttnn's chip")
        action.add_argument("--seven-banks", action="store_true", help="a Blackhole with seven DRAM banks, on ttsim")
        action.add_argument("--fast-dispatch", action="store_true", help="as on a card; needs ttsim")
        action.add_argument("--watcher", action="store_true", help="turn on tt-metal's Watcher; needs ttsim")
        action.add_argument("--two-chips", action="store_true", help="a 1x2 mesh of Blackholes; needs ttsim")
    runner.add_argument("program")
    runner.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.action == "install":
        install(options)
    elif options.action == "left-out":
        for line in left_out():
            print(f"left out: {line}")
    else:
        nearer_a_card = options.seven_banks, options.fast_dispatch, options.watcher, options.two_chips
        setup = Setup(options.simulator, options.arch, *nearer_a_card)
        if options.action == "env":
            for name, value in environment(setup).items():
                print(f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}")
        else:
            enter(setup)
            program = str(PYTHON) if options.program == "python" else options.program
            os.execvp(program, [program, *options.arguments])


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"stack: {error}")
