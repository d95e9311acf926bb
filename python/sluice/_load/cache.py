"""Compiled modules on disk, in the folder of the emulator's kernels."""

import hashlib
import os
import sysconfig
from pathlib import Path

from .._errors import Error


def cache_folder() -> Path:
    """The same choice as in host/compiler/host_compiler.hpp."""
    for variable, below in (("SLUICE_CACHE_DIR", ""), ("XDG_CACHE_HOME", "sluice"), ("HOME", ".cache/sluice")):
        if value := os.environ.get(variable):
            return Path(value, below).absolute()
    raise Error("there is no folder for Sluice's cache: set SLUICE_CACHE_DIR or HOME")


def scratch_folder() -> Path:
    """Where compilations work. The emulator removes what a killed one leaves there."""
    folder = cache_folder() / "building"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"the cache {folder.parent} cannot be made (SLUICE_CACHE_DIR moves it): {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise Error(f"the cache {folder.parent} cannot be written (SLUICE_CACHE_DIR moves it)")
    return folder


class Entry:
    """One file for each header and Python: a digest of the key and the library, and then the library.

    It appears by a rename, so processes need no lock. One that is damaged or stale counts as missing, and is replaced.
    """

    def __init__(self, header: Path, key: bytes) -> None:
        name = hashlib.sha256(bytes(header) + os.fsencode(sysconfig.get_config_var("EXT_SUFFIX"))).hexdigest()
        self._file = cache_folder() / f"{name[:32]}.module"
        self._key = hashlib.sha256(key).digest()

    def _seal(self, library: bytes) -> bytes:
        return hashlib.sha256(self._key + library).digest()

    def read(self) -> bytes | None:
        try:
            stored = self._file.read_bytes()
        except OSError:
            return None
        seal, library = stored[: len(self._key)], stored[len(self._key) :]
        return library if seal == self._seal(library) else None

    def write(self, library: bytes, scratch: Path) -> None:
        draft = scratch / "entry"
        draft.write_bytes(self._seal(library) + library)
        draft.replace(self._file)
