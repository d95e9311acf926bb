"""`sluice.load`: an op's Python function, straight from its header."""

import importlib.util
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from .. import _core
from .._functions import function_of
from .._types import type_name
from . import cache
from .compiler import MODULE, Compiler


class _Found(NamedTuple):
    op: _core.Op
    structs: list[str]  # its qualified name, and those of its aliases

    def answers_to(self, name: str) -> bool:
        by_struct = any(f"::{struct}".endswith(f"::{name}") or f"::{struct}" == name for struct in self.structs)
        return by_struct or name in filter(None, self.op.names())

    def __str__(self) -> str:
        return f"{self.op.names()[0]} ({self.structs[0]})"


def _ops_in(library: bytes, scratch: Path) -> list[_Found]:
    """Loads a private copy, since a process never loads one path twice, and the cache may change under it."""
    file = scratch / f"{MODULE}.so"
    file.write_bytes(library)
    spec = importlib.util.spec_from_file_location(f"{scratch.name}.{MODULE}", file)
    assert spec is not None
    found: dict[bytes, _Found] = {}
    for struct, identity, capsule in importlib.util.module_from_spec(spec).ops:
        found.setdefault(identity, _Found(_core.Op(capsule), [])).structs.append(struct)
    return list(found.values())


def _chosen(ops: list[_Found], header: Path, name: str | None) -> _core.Op:
    if not ops:
        raise ValueError(f"{header} defines no op, which is a struct with `name`, `doc` and `plan`, and no template")
    matches = [each for each in ops if name is None or each.answers_to(name)]
    if not matches:
        raise ValueError(f"{header} has no op called {name!r}, only {', '.join(map(str, ops))}")
    if len(matches) > 1:
        raise ValueError(
            f"{header} has several ops, so name one as the second argument: {', '.join(map(str, matches))}"
        )
    return matches[0].op


def load(header: str | os.PathLike[str], op: str | None = None) -> Callable[..., Any]:
    """Compiles the op that a C++ header defines, and returns its function. The compiled module is cached on disk.

    If the header defines several ops, `op` is the name of one, or of its struct. After an edit, load it again.
    """
    if not isinstance(op, str | None):
        raise TypeError(f"op must be a str, not {type_name(op)}")
    path = Path(os.fsdecode(header)).resolve()
    path.open("rb").close()  # says why, if it is missing or cannot be read
    with tempfile.TemporaryDirectory(prefix="load-", dir=cache.scratch_folder(), ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        compiler = Compiler(path, scratch)
        source = compiler.module_source()
        entry = cache.Entry(path, compiler.identity() + source)
        library = entry.read()
        if library is None:
            library = compiler.compile(source)
            entry.write(library, scratch)
        chosen = _chosen(_ops_in(library, scratch), path, op)
    return function_of(chosen, chosen.names()[0], path.stem)
