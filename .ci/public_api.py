"""Holds the ops, the patterns and the examples to the public API, as docs/stability.md defines it."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OPS = "include/sluice/ops"
FOLDERS = (OPS, "include/sluice/patterns", "examples")

COMMENT_OR_LITERAL = re.compile(r"""//.*|(?s:/\*.*?\*/|R"(\w*)\(.*?\)\1")|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")
PRIVATE_NAME = re.compile(r"\b(?:detail|SLUICE_DETAIL\w*|sluice_\w+)\b|\bfact::")
OPS_INSIDES = re.compile(r"\bops::|::ops\b|\bSLUICE_OPS\w*")
PRIVATE_HEADER = re.compile(
    r"""^ *# *include *[<"]sluice/"""
    r"(?:kernel/port/|check/(?!entry\.|proves\.)|emulator/(?!(?:emulator|options|stats)\.)).*",
    re.M,
)
FREE_CALL = re.compile(r"(?<![\w.>])(?<!\w::)(\w+)\s*(?:<[^;()]*>\s*)?\(")
ON_COMPUTE = re.compile(r"SLUICE_ON_COMPUTE\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")


def blank(pattern: re.Pattern[str], text: str) -> str:
    """Removes each match but for its line breaks, so that line numbers stay true."""
    return pattern.sub(lambda match: "\n" * match[0].count("\n"), text)


@cache
def raw_calls() -> frozenset[str]:
    """tt-metal's kernel API, as the emulator declares it. Names of one word are too common to tell apart."""
    headers = (ROOT / "include/sluice/emulator/tt_metal").rglob("*.h")
    text = blank(COMMENT_OR_LITERAL, "".join(header.read_text() for header in headers))
    functions = re.findall(r"^(?:\[\[.*\]\] )?\w[\w:<>*& ]* ([a-z][a-z0-9]*_\w+)\(", text, re.M)
    made = re.findall(r"^SLUICE_\w+\(([a-z]\w*)", text, re.M)  # macros define these, most with a suffix
    suffixes = ("", "_init", "_tile", "_tile_init")
    return frozenset([*functions, *(name + suffix for name in made for suffix in suffixes if "_" in name + suffix)])


def violations(name: str, source: str) -> Iterator[str]:
    """A message for each private thing in `source`, the text of the file `name`."""

    def at(match: re.Match[str]) -> str:
        return f"{name}:{match.string.count(chr(10), 0, match.start()) + 1}"

    code = blank(COMMENT_OR_LITERAL, source)
    for pattern in [PRIVATE_NAME] if name.startswith(OPS) else [PRIVATE_NAME, OPS_INSIDES]:
        yield from (f"{at(match)}: {match[0]} is private" for match in pattern.finditer(code))
    yield from (f"{at(match)}: this header is private" for match in PRIVATE_HEADER.finditer(source))
    # An example may show the public way to reach tt-metal's vector unit. What ships must work on both generations.
    for match in FREE_CALL.finditer(blank(ON_COMPUTE, code) if name.startswith("examples") else code):
        if match[1] in raw_calls():
            yield f"{at(match)}: {match[1]} is a raw tt-metal call"


def main(root: Path = ROOT) -> int:
    files = sorted(file for folder in FOLDERS for file in (root / folder).rglob("*.[hc]pp"))
    found = [message for file in files for message in violations(str(file.relative_to(root)), file.read_text())]
    for message in found:
        print(message)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
