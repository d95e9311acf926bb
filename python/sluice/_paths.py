"""Where the package keeps its headers and its CMake files."""

from pathlib import Path

_PACKAGE = Path(__file__).absolute().parent


def include_dir() -> str:
    """The directory that holds the `sluice/` headers, for a kernel's `compiler_include_paths`."""
    return str((_PACKAGE / "include").resolve())


def cmake_dir() -> str:
    """The directory to give CMake as `SluicePython_DIR`, to build a module of your own ops."""
    return str(_PACKAGE / "cmake")
