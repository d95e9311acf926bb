#!/usr/bin/env python3
"""Keeps the code in README.md and docs/ the same as the tested sources that it is cut from.

A page puts `<!-- snippet: PATH#NAME -->` on the line before a fenced block, with PATH from the repository's root.
The source has the comment lines `// [NAME]` and `// [/NAME]` around the code, or `#` in place of `//`. Several pieces
of one name are joined, and without `#NAME` the snippet is the whole file.
"""

import argparse
import difflib
import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = re.compile(r"<!-- snippet: (?P<path>[^#\s]+)(?:#(?P<name>\S+))? -->")
MARKER = re.compile(r"\s*(?://|#) \[(?P<closes>/?)(?P<name>[\w.-]+)\]\s*")
FENCE = re.compile(r"(?P<indent> *)(?P<ticks>`{3,})")


class SnippetError(Exception):
    pass


def cut(source: Path, name: str | None) -> list[str]:
    """The lines of a snippet, without markers, and with each piece moved to the left margin."""
    if not source.is_file():
        raise SnippetError(f"there is no file {source}")
    pieces: list[list[str]] = [] if name else [[]]
    inside = not name
    for line in source.read_text(encoding="utf-8-sig").splitlines():
        marker = MARKER.fullmatch(line)
        if marker and marker["name"] == name:
            if inside != bool(marker["closes"]):
                raise SnippetError(f"the markers of [{name}] in {source} do not pair up")
            inside = not inside
            pieces += [[]] if inside else []
        elif inside and not marker:
            pieces[-1].append(line)
    if name and (inside or not pieces):
        raise SnippetError(f"{source} has no [{'/' if inside else ''}{name}]")
    return [line for piece in pieces for line in textwrap.dedent("\n".join(piece)).splitlines()]


def refreshed(page: Path, lines: list[str], root: Path) -> list[str]:
    result: list[str] = []
    rest = enumerate(lines, 1)
    for number, line in rest:
        result.append(line)
        reference = REFERENCE.fullmatch(line.strip())
        if not reference:
            continue
        try:
            opening = next(rest, (0, ""))[1]
            fence = FENCE.match(opening)
            closing = fence and next((text for _, text in rest if text.strip() == fence["ticks"]), None)
            if not fence or not closing:
                raise SnippetError("a fenced block must start on the next line, and end")
            code = cut(root / reference["path"], reference["name"])
        except SnippetError as error:
            raise SnippetError(f"{page}:{number}: {error}") from None
        result += [opening, *(fence["indent"] + text if text else "" for text in code), closing]
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["update", "check"], help="rewrite the blocks, or show those that differ")
    parser.add_argument("pages", nargs="*", type=Path, help="by default README.md and all of docs/")
    parser.add_argument("--root", type=Path, default=ROOT)
    options = parser.parse_args()
    status = 0
    for page in options.pages or [*options.root.glob("README.md"), *sorted(options.root.glob("docs/**/*.md"))]:
        try:
            old = page.read_text(encoding="utf-8").splitlines()
            new = refreshed(page, old, options.root)
        except (SnippetError, OSError) as error:
            print(error, file=sys.stderr)
            status = 1
            continue
        if new != old and options.mode == "update":
            page.write_text("\n".join(new) + "\n", encoding="utf-8")
        elif new != old:
            print(*difflib.unified_diff(old, new, str(page), "its sources", lineterm=""), sep="\n")
            print(f"{page} is out of step: run tools/snippets.py update", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
