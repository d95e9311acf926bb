"""Counts and conditions that arrive at run time, as C++ text and with their values."""

from collections.abc import Callable
from typing import NamedTuple

MOST_ROUNDS = 3  # of `n` and of `m`
TABLE = (2, 0, 3)  # as in common.hpp


class Form(NamedTuple):
    text: str  # {i} is the index of the loop around it
    value: Callable  # of n, m and that index
    most: int = MOST_ROUNDS


# The forms of one line have the same value.
COUNTS = [
    {"n": Form("args.n", lambda n, m, i: n), "n in parts": Form("args.n / 2 * 2 + args.n % 2", lambda n, m, i: n)},
    {"m": Form("args.m", lambda n, m, i: m), "m in tiles": Form("tiles_in(args.m << 5U)", lambda n, m, i: m)},
    {"least": Form("smaller(args.n, args.m + 1)", lambda n, m, i: min(n, m + 1))},
    {"half": Form("(args.n + 1) / 2", lambda n, m, i: (n + 1) // 2)},
    {"wraps": Form("smaller(args.n - 1, 2)", lambda n, m, i: min((n - 1) % 2**32, 2))},
    {"chosen": Form("choose(args.m > 1, args.n, 1)", lambda n, m, i: n if m > 1 else 1)},
]
INNER_COUNTS = [
    {"causal": Form("smaller({i} + 1, 3)", lambda n, m, i: min(i + 1, 3))},
    {"parity": Form("{i} % 2", lambda n, m, i: i % 2), "low bit": Form("{i} & 1U", lambda n, m, i: i % 2)},
    {"table": Form("lookup(cb, table, {i} % 3)", lambda n, m, i: TABLE[i % 3])},
]
CONDITIONS = [
    {"first": Form("{i} == 0", lambda n, m, i: i == 0), "none before": Form("!{i}", lambda n, m, i: i == 0)},
    {"last": Form("{i} + 1 == args.n", lambda n, m, i: i + 1 == n)},
    {"odd": Form("{i} % 2", lambda n, m, i: i % 2)},
    {"flag": Form("args.m", lambda n, m, i: m), "positive": Form("args.m > 0", lambda n, m, i: m)},
    {"between": Form("{i} > 0 && {i} < args.m", lambda n, m, i: 0 < i < m)},
]
WIDTHS = [
    {"wide": Form("args.n * 3 + 1", lambda n, m, i: 3 * n + 1, 10)},
    {"narrow": Form("args.m + 1", lambda n, m, i: m + 1, 4)},
]
# The conditions of one line would agree if no number wrapped.
LOOKALIKES = [
    {
        "few": Form("args.m < 3", lambda n, m, i: m < 3),
        "few less one": Form("args.m - 1 < 2", lambda n, m, i: 0 < m < 3),
    },
    {
        "early": Form("{i} <= args.m", lambda n, m, i: i <= m),
        "early less one": Form("{i} - 1 < args.m", lambda n, m, i: 0 < i <= m),
    },
    {"some": Form("args.m != 0", lambda n, m, i: m), "some shifted": Form("args.m << 31U != 0", lambda n, m, i: m % 2)},
]
FORMS = {name: form for line in COUNTS + INNER_COUNTS + CONDITIONS + WIDTHS + LOOKALIKES for name, form in line.items()}


def text_of(name, scope):
    return FORMS[name].text.format(i=f"i{len(scope.loops) - 1}" if scope.loops else "0U")


def value_of(name, machine):
    index = machine.passes[-1][0] if machine.passes else 0
    return int(FORMS[name].value(machine.arguments["n"], machine.arguments["m"], index))
