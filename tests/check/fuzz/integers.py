"""Index expressions, as C++ text and with the value that C++ gives them."""

import operator
from dataclasses import dataclass

TYPES = ("int32", "uint32", "int64", "uint64")  # arithmetic on two takes the later one


def wrapped(value, kind):
    bits = int(kind[-2:])
    value %= 1 << bits
    return value - (value >> (bits - 1) << bits) if kind[0] == "i" else value


def quotient(a, b):
    return abs(a) // b * (-1 if a < 0 else 1)


OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor, "/": quotient,
    "%": lambda a, b: a - b * quotient(a, b), "<": operator.lt, ">>": operator.rshift, "smaller": min,
}  # fmt: skip


@dataclass
class Index:
    """The index of the innermost loop, and then each (operator, constant, its type) in turn."""

    steps: tuple

    def source(self, variable):
        for name, constant, kind in self.steps:
            operand = f"std::{kind}_t{{{constant}}}"
            variable = f"smaller({variable}, {operand})" if name == "smaller" else f"({variable} {name} {operand})"
        return variable

    def value(self, value):
        kind = "uint32"
        for name, constant, other in self.steps:
            kind = {"smaller": "uint32", ">>": kind}.get(name) or max(kind, other, key=TYPES.index)
            value = int(OPERATORS[name](wrapped(value, kind), constant))
            kind = "int32" if name == "<" else kind
            value = wrapped(value, kind)
        return value


def random_index(random, limit):
    """An index that its author means to stay below `limit`."""
    names = random.choices(["+", "-", "-", "-", "*", "/", "^", "<", ">>"], k=random.randint(1, 2))
    names = names[1:] if names[1:] == ["<"] else names  # Compilers warn of some later comparisons.
    steps = [(name, random.randint(1, 3), random.choice(TYPES)) for name in names]
    last = random.choice([("%", limit)] * 4 + [("smaller", limit - 1), ("&", limit - 1)])
    return Index((*steps, (*last, random.choice(TYPES[:1] * 3 + TYPES))))
