"""The build runs this on each module of ops, to write its type stub from the declarations."""

import importlib.util
import inspect
import sys
import textwrap
from pathlib import Path
from types import ModuleType

HEADER = """\
# Generated from the ops' declarations.
from collections.abc import Sequence
from typing import Any

from sluice._memory import MemoryConfig
from sluice._types import AnyTensor, DataType, Layout, Precision
"""


def stub_of(module: ModuleType) -> str:
    text = HEADER
    for name, function in vars(module).items():
        if hasattr(function, "_parameters"):
            doc = function.__doc__.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
            text += f"\ndef {name}{inspect.signature(function)}:\n" + textwrap.indent(f'"""{doc}\n"""\n', "    ")
    return text


def main(library: Path) -> None:
    sys.path[0] = str(Path(__file__).absolute().parent.parent)
    name = library.name.partition(".")[0]
    importlib.import_module("sluice")
    spec = importlib.util.spec_from_file_location(name, library)
    assert spec is not None
    module = sys.modules["sluice._ops"] if name == "_ops" else importlib.util.module_from_spec(spec)
    if spec.loader is not None and name != "_ops":
        spec.loader.exec_module(module)
    library.with_name(f"{name}.pyi").write_text(stub_of(module), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
