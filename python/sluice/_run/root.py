"""A tt-metal root of links to the installed one, with the stand-ins and a few edited headers in it."""

import hashlib
import importlib.util
import os
import re
import shutil
import tempfile
from pathlib import Path

from .._errors import Error
from .._load.cache import cache_folder, scratch_folder
from .._versions import installed, refusal_of_ttnn
from .cards import SHAPES, Shape, cluster_descriptor, mesh_graph_descriptor
from .edits import EDITS, FOR_OLD_GCC, TESTED_TTNN, Mismatch, for_old_gcc

_PACKAGE = Path(__file__).absolute().parent.parent
_CHIP = _PACKAGE / "libsluice-chip.so"
_COMPILER = _PACKAGE / "sluice-compiler"
# Headers include their neighbours by relative paths, so these folders cannot be links.
_SOURCES = ("tt_metal/hw", "tt_metal/tt-llk", "ttnn")
_DESCRIPTORS = {"wormhole": "wormhole_b0_80_arch.yaml", "blackhole": "blackhole_140_arch.yaml"}


def _wheel() -> Path:
    """Found without an import, which would take seconds."""
    spec = importlib.util.find_spec("ttnn")
    if spec is None or spec.origin is None:
        raise Error(f"`sluice run` needs TT-NN in the same Python: run `pip install ttnn=={TESTED_TTNN}`")
    return Path(spec.origin).resolve().parent


def refusal() -> str:
    """The start of the message for a release that differs too much."""
    version = installed("ttnn") or "of no version"
    return f"`sluice run` cannot follow ttnn {version}: run `pip install ttnn=={TESTED_TTNN}`."


def _edited(wheel: Path) -> dict[str, str]:
    texts: dict[str, str] = {}
    try:
        for name, edit in EDITS:
            texts[name] = edit(texts.get(name) or (wheel / name).read_text(encoding="utf-8"))
    except (Mismatch, FileNotFoundError) as error:
        cause = f"has no {error}" if isinstance(error, Mismatch) else "is missing"
        raise Error(f"{refusal()} Its {name} {cause}.") from None
    for folder in _SOURCES:
        for file in (wheel / folder).rglob("*.[chi]*"):
            name = str(file.relative_to(wheel))
            if file.is_file() and FOR_OLD_GCC.search(data := file.read_bytes()):
                text = texts.get(name) or data.decode()
                if (plain := for_old_gcc(text)) != text:
                    texts[name] = plain
    return texts


def _link_children(source: Path, target: Path, but: tuple[str, ...]) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for child in source.iterdir():
        if child.name not in but:
            (target / child.name).symlink_to(child)


def simulator_folder(root: Path, arch: str, shape: Shape) -> Path:
    """tt-metal's driver looks for its descriptors beside the library."""
    return root / arch / str(shape)


def _lay_out(root: Path, wheel: Path) -> None:
    texts = _edited(wheel)
    _link_children(wheel, root, but=("tt_metal", "runtime", "ttnn"))
    _link_children(wheel / "runtime", root / "runtime", but=("sfpi",))
    _link_children(wheel / "tt_metal", root / "tt_metal", but=("hw", "tt-llk", "pre-compiled"))
    for folder in _SOURCES:
        shutil.copytree(wheel / folder, root / folder, copy_function=os.symlink)
    for name, text in texts.items():
        (root / name).unlink()
        (root / name).write_text(text, encoding="utf-8")
    tools = root / "runtime/sfpi/compiler/bin"
    tools.mkdir(parents=True)
    (root / "runtime/sfpi/include").mkdir()
    (tools / "riscv-tt-elf-g++").symlink_to(_COMPILER)
    sfpi = dict(re.findall(r"^sfpi_(\w+)='(.*)'", (wheel / "tt_metal/sfpi-version").read_text(), re.MULTILINE))
    (tools / "version").write_text(f"riscv-tt-elf-g++ (tenstorrent/sfpi:{sfpi['version']}[{sfpi['build']}]) 15.1.0\n")
    for arch, descriptor in _DESCRIPTORS.items():
        for shape in SHAPES:
            simulator = simulator_folder(root, arch, shape)
            simulator.mkdir(parents=True)
            (simulator / "libttsim.so").symlink_to(_CHIP)
            (simulator / "soc_descriptor.yaml").symlink_to(wheel / "tt_metal/soc_descriptors" / descriptor)
            (simulator / "cluster_descriptor.yaml").write_text(cluster_descriptor(arch, shape))
            (simulator / "mesh.textproto").write_text(mesh_graph_descriptor(arch, shape))


def prepared_root() -> Path:
    """It lies in the cache, under a name that changes with all that goes into it. It appears by a rename."""
    if shutil.which("g++") is None:
        raise Error("`sluice run` compiles kernels with g++, which is not on the PATH: install g++ 12 or later")
    wheel = _wheel()
    if refusal_of_ttnn(installed("ttnn")):
        raise Error(refusal())
    if odd := re.search(r"[^\w/.+@-]", str(cache_folder())):
        raise Error(
            f"tt-metal gives its paths to a shell, and the cache {cache_folder()} has {odd[0]!r} in its name: "
            "choose another with SLUICE_CACHE_DIR"
        )
    recipe = [Path(__file__).with_name(name).read_bytes() for name in ("root.py", "edits.py", "cards.py")]
    key = repr((wheel, (wheel / "__init__.py").stat().st_mtime_ns, installed("ttnn"), _PACKAGE, recipe))
    root = cache_folder() / "roots" / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=scratch_folder()) as scratch:
            _lay_out(Path(scratch, "root"), wheel)
            root.parent.mkdir(exist_ok=True)
            try:
                Path(scratch, "root").rename(root)
            except OSError:
                if not root.exists():  # otherwise another process was first
                    raise
    return root
