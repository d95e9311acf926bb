"""One line of the table."""

from dataclasses import dataclass

from one_core import COMPUTE


@dataclass(frozen=True)
class Row:
    name: str
    ratio: float
    target: float
    figures: str

    def __str__(self) -> str:
        verdict = "ok" if self.ratio <= self.target else "short"
        return f"{self.name:<66} {self.ratio:>7.3f} {f'<= {self.target:g}':>8}  {verdict:<7} {self.figures}"


def cycles_row(name: str, ours: float, theirs: float, target: float) -> Row:
    return Row(name, ours / theirs, target, f"{ours:.0f} and {theirs:.0f} cycles a tile row")


def code_row(name: str, ours: dict[str, int], theirs: dict[str, int], target: float, each: bool = True) -> Row:
    """With `each`, the ratio is that of the worst processor, and otherwise that of the sums."""
    mine, other = ([sizes[processor] for processor in COMPUTE] for sizes in (ours, theirs))
    ratio = max(a / b for a, b in zip(mine, other, strict=True)) if each else sum(mine) / sum(other)
    return Row(name, ratio, target, f"{'+'.join(map(str, mine))} and {'+'.join(map(str, other))} B")
