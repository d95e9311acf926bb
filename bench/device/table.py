"""One line of the table."""

from collections.abc import Sequence
from dataclasses import dataclass

from one_core import Rate


@dataclass(frozen=True)
class Row:
    name: str
    ratio: float
    target: float
    figures: str

    def __str__(self) -> str:
        verdict = "ok" if self.ratio <= self.target else "short"
        return f"{self.name:<66} {self.ratio:>7.3f} {f'<= {self.target:g}':>8}  {verdict:<7} {self.figures}"


def cycles_row(
    name: str, ours: Rate, theirs: Rate, target: float, errors: Sequence[float], unit: str = "a tile row"
) -> Row:
    figures = (
        f"{ours.cycles:.0f} and {theirs.cycles:.0f} cycles {unit}",
        f"errors {errors[0]:.2g} and {errors[1]:.2g}",
        f"floor {ours.floor:.0f} ({ours.busiest}), {ours.floor / ours.cycles:.0%} of ours",
    )
    return Row(name, ours.cycles / theirs.cycles, target, ", ".join(figures))


def code_row(name: str, ours: dict[str, int], theirs: dict[str, int], target: float) -> Row:
    """Takes the bytes on each processor of one kernel."""
    mine, other = ("+".join(map(str, code.values())) for code in (ours, theirs))
    return Row(name, sum(ours.values()) / sum(theirs.values()), target, f"{mine} and {other} B")
