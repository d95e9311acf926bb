"""Makes an extension module of a header, with the host's C++ compiler.

The header is preprocessed at each load, and that text is both the cache's key and what is compiled. So the key covers
every file that the header reaches, Sluice's and Python's included, and no edit can fall between the two.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from .. import _core
from .._errors import CompileError
from .._paths import include_dir
from .structs import START, structs_in

MODULE = "sluice_loaded"

# A plan is made once for each shape, so the time that counts is the compiler's. Hidden symbols keep two versions of one
# op apart in a process.
_OPTIONS = ("-std=c++20", "-O0", "-fPIC", "-fvisibility=hidden", "-pipe")
_ENTRY = """
# 1 "<sluice.load>"
extern "C" [[gnu::visibility("default")]] PyObject* PyInit_{module}() {{
    return ::sluice::detail::python::create_loaded_module("{module}", [](PyObject* ops) {{ return true{offers}; }});
}}
"""


class Compiler:
    def __init__(self, header: Path, scratch: Path) -> None:
        self._header, self._scratch = header, scratch
        name = os.environ.get("SLUICE_CXX") or "c++"
        program = shutil.which(name)
        if program is None:
            raise CompileError(f"there is no compiler {name!r}: install g++ or clang++, or name one in SLUICE_CXX")
        self._program = Path(program).absolute()

    def identity(self) -> bytes:
        """What decides the module, apart from its source."""
        file = self._program.resolve()
        return repr((file, file.stat().st_mtime_ns, _OPTIONS, _core.version)).encode()

    def module_source(self) -> bytes:
        """The whole module, preprocessed."""
        if re.search(r'["\r\n]', self._header.name):
            raise ValueError(f"#include cannot name the header {self._header.name!r}: rename it")
        python = sysconfig.get_path("include")
        if not Path(python, "Python.h").is_file():
            raise CompileError(f"Python.h is not in {python}: install Python's headers (python3-dev)")
        source = f'#include <sluice/python/loaded.hpp>\n{START}\n#include "{self._header.name}"\n'
        search = ("-I", include_dir(), "-isystem", python, "-iquote", str(self._header.parent))
        text = self._run(os.fsencode(source), *search, "-E", "-x", "c++", "-")
        offers = "".join(
            f'\n        && ::sluice::detail::python::offer<::{struct}>(ops, "{struct}")'
            for struct in structs_in(os.fsdecode(text))
        )
        return text + os.fsencode(_ENTRY.format(module=MODULE, offers=offers))

    def compile(self, source: bytes) -> bytes:
        self._run(source, "-shared", "-s", "-o", "built.so", "-x", "c++-cpp-output", "-")
        return (self._scratch / "built.so").read_bytes()

    def _run(self, source: bytes, *options: str) -> bytes:
        english = os.environ | {"LC_ALL": "C"}
        command = (str(self._program), *_OPTIONS, *options)
        done = subprocess.run(command, input=source, capture_output=True, cwd=self._scratch, env=english, check=False)
        if done.returncode == 0:
            return done.stdout
        printed = done.stderr.decode(errors="replace")
        first = re.search(r"^\S.*\berror: .*", printed, re.MULTILINE)
        cause = first[0] if first else f"{self._program} failed with status {done.returncode}"
        if re.search(r"error: '?boost/.*(No such file|not found)", cause):
            cause += "\nSluice needs Boost's headers: install them (libboost-dev), or name their folder in CPATH."
        raise CompileError(_core.with_refusal_first(f"{cause}\n\n{self._header} does not compile:\n{printed}"))
