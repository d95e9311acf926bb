"""What is installed. Nothing here imports PyTorch or ttnn, or opens a card."""

import importlib.util
import os
import platform
import shutil
import subprocess
from pathlib import Path

import numpy as np

import sluice

from .._ops import centralize_w
from .._versions import installed, refusal_of_ttnn


def _version_of(program: str | Path | None) -> str | None:
    if program is None:
        return None
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return printed.decode(errors="replace").partition("\n")[0] + f", at {program}"


def _package(name: str) -> str | None:
    return (installed(name) or "of unknown version") if importlib.util.find_spec(name) else None


def _sfpi() -> str | None:
    """Looks where tt-metal does."""
    ttnn = importlib.util.find_spec("ttnn")
    homes = [os.environ.get("TT_METAL_RUNTIME_ROOT"), os.environ.get("TT_METAL_HOME")]
    homes += list(ttnn.submodule_search_locations or ()) if ttnn else []
    folders = [*(Path(home, "runtime/sfpi") for home in homes if home), Path("/opt/tenstorrent/sfpi")]
    compilers = (folder / "compiler/bin/riscv-tt-elf-g++" for folder in folders)
    return _version_of(next((compiler for compiler in compilers if compiler.exists()), None))


def _emulator_fault() -> str | None:
    try:
        centred = centralize_w(np.array([[1, 2, 6]], np.float32))
    except sluice.Error as error:
        return " ".join(str(error).splitlines()[-3:])[-400:]
    return None if np.allclose(centred, [[-2, -1, 3]], atol=0.02) else f"centralize_w of 1 2 6 gives {centred}"


class Inventory:
    def __init__(self) -> None:
        ttnn = _package("ttnn")
        too_old = refusal_of_ttnn(ttnn)
        simulator = os.environ.get("TT_METAL_SIMULATOR") or os.environ.get("SLUICE_SIMULATOR")
        cards = sorted(str(path) for path in Path("/dev/tenstorrent").glob("[0-9]*"))
        fault = _emulator_fault()
        self.emulator_works = fault is None
        self._named_simulator = simulator
        # For each item: what was found, or None, and then what to do about that.
        self._items: dict[str, tuple[str | None, str]] = {
            "Sluice": (f"{sluice.__version__}, with headers in {sluice.include_dir()}", ""),
            "Python": (platform.python_version(), ""),
            "NumPy": (np.__version__, ""),
            "PyTorch": (_package("torch"), "The goldens need it: run `pip install torch`."),
            "C++ compiler": (
                _version_of(shutil.which(os.environ.get("SLUICE_CXX") or "c++")),
                "The emulator needs one: install g++ or clang++, or name one in SLUICE_CXX.",
            ),
            "emulator": (None if fault else "runs a kernel", fault or ""),
            "ttnn": (
                None if too_old else ttnn,
                too_old or "A card needs it: run `pip install ttnn` in Python 3.10 or 3.12.",
            ),
            "SFPI": (_sfpi(), "ttnn compiles kernels with it: install Tenstorrent's in /opt/tenstorrent/sfpi."),
            "Metalium worker": (
                shutil.which(os.environ.get("SLUICE_METALIUM_WORKER") or "sluice-metalium"),
                'Only Device("metalium") needs it: name one in SLUICE_METALIUM_WORKER.',
            ),
            "card": (", ".join(cards) or None, "There is none in /dev/tenstorrent."),
            "simulator": (
                simulator if simulator and Path(simulator).exists() else None,
                f"{simulator} does not exist." if simulator else "TT_METAL_SIMULATOR names none.",
            ),
        }

    def _has(self, name: str) -> bool:
        return self._items[name][0] is not None

    def show(self) -> None:
        for name, (found, advice) in self._items.items():
            print(f"{name:<17}{found or f'missing. {advice}'}", flush=True)

    def stack(self) -> str | None:
        """The way to the card or the simulator, if there is one of those."""
        if not self._named_simulator and not self._has("card"):
            return None
        return "metalium" if self.lacking("ttnn") and self._has("Metalium worker") else "ttnn"

    def lacking(self, stack: str) -> list[str]:
        """What a check of the ops on `stack` needs, and is not there."""
        needs = {"ttnn": ["ttnn", "SFPI"], "metalium": [], "emulator": ["C++ compiler"]}[stack] + ["PyTorch"]
        if stack != "emulator":
            needs.append("simulator" if self._named_simulator else "card")
        return [name for name in needs if not self._has(name)]
