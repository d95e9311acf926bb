"""One line of the table."""

from dataclasses import dataclass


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


def code_row(name: str, ours: dict[str, int], theirs: dict[str, int], target: float) -> Row:
    """Takes the bytes on each processor of one kernel."""
    mine, other = ("+".join(map(str, code.values())) for code in (ours, theirs))
    return Row(name, sum(ours.values()) / sum(theirs.values()), target, f"{mine} and {other} B")
