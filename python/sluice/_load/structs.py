"""Lists the structs that a header defines in its namespaces. It reads the preprocessor's output, so macros are gone."""

import re
from collections.abc import Iterator

# The line before the header's #include.
START = 'static_assert(true, "sluice.load reads from here");'

_LINE_MARKER = re.compile(r'^# \d+ ".*"( [12])?(?: \d)*$', re.MULTILINE)
_TOKEN = re.compile(
    r"""(?P<skipped> ^\#.*                                      # a pragma
                   | \[\[ [\w\s:,]* (?:\(".*?"\))? \]\]         # an attribute
                   | (?:u8|[uUL])? R"(?P<delimiter>[^(\s]*)\( [\s\S]*? \)(?P=delimiter)"
                   | (?:u8|[uUL])? (?: "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' ) )
        | \d[\w'.]* | [\w\\]+ | :: | \S""",
    re.VERBOSE | re.MULTILINE,
)
_NAMESPACE = re.compile(r"(?:inline )?namespace(?: (.*))?|extern")
_STRUCT = re.compile(r"(?:struct|class) (?:alignas \( .*? \) )?([\w\\]+)(?: final)?(?: : .*)?")
_ALIAS = re.compile(r"using ([\w\\]+) = .*")


def _own_text(preprocessed: str) -> str:
    """The header's text, without that of the files which it includes."""
    first, *rest = _LINE_MARKER.split(preprocessed.partition(START)[2])
    depth, parts = 0, [first]
    for flag, text in zip(rest[::2], rest[1::2], strict=True):
        depth += {" 1": 1, " 2": -1, None: 0}[flag]
        if depth == 1:
            parts.append(text)
    return "".join(parts)


def structs_in(preprocessed: str) -> Iterator[str]:
    """The qualified name of each struct, class and alias that is no template and no member."""
    scopes: list[list[str] | None] = []  # for each open brace: the names of its namespaces, or None if it is another
    words: list[str] = []
    for match in _TOKEN.finditer(_own_text(preprocessed)):
        token = match[0]
        if match["skipped"]:
            continue
        if token not in ("{", "}", ";"):
            words.append(token)
            continue
        head, words = " ".join(words), []
        declared = _ALIAS.fullmatch(head) or (token == "{" and _STRUCT.fullmatch(head))
        if declared and None not in scopes:
            yield "::".join([*(name for scope in scopes for name in scope or ()), declared[1]])
        if token == "{":
            namespace = _NAMESPACE.fullmatch(head)
            names = (namespace[1] or "").split() if namespace else None
            scopes.append(names and [name for name in names if name not in ("::", "inline")])
        elif token == "}":
            del scopes[-1:]
