"""Values from the OEIS, which check our results and never replace them."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pipeline.base.recurrences import Recurrence
from pipeline.hanoi.puzzles.variants import Variant, from_name, is_same_puzzle

AGREES, DIFFERS, BEYOND = "agrees", "differs", "past our reference table"


class Series(NamedTuple):
    """A quantity for n = 1, 2, …. Past `proven` terms, a length is only the best one known."""

    quantity: str
    variant: Variant
    from_peg: int | None
    to_peg: int | None
    source: str
    proven: int
    values: tuple[int, ...]

    def verdict(self, n: int, ours: int | None) -> str:
        if n > len(self.values):
            return BEYOND
        return AGREES if ours == self.values[n - 1] else DIFFERS

    def covers(self, variant: Variant, from_peg: int | None, to_peg: int | None = None) -> bool:
        """Whether renaming pegs turns this series' question into that one."""
        ends = (self.from_peg, from_peg), (self.to_peg, to_peg)
        return is_same_puzzle(self.variant, variant, *ends)

    def refutes(self, guess: Recurrence, terms: dict[int, int]) -> bool:
        """Whether a recurrence that was guessed from some terms misses a proven value."""
        return not guess.fits(dict(enumerate(self.values[: self.proven], 1)) | terms)


@cache
def all_series() -> list[Series]:
    lines = files("pipeline.hanoi.puzzles").joinpath("published.csv").read_text().splitlines()
    return [
        Series(
            row["quantity"],
            from_name(row["variant"], int(row["pegs"])),
            int(row["from_peg"]) if row["from_peg"] else None,
            int(row["to_peg"]) if row["to_peg"] else None,
            row["oeis"],
            int(row["proven"]),
            tuple(map(int, row["values"].split())),
        )
        for row in csv.DictReader(lines)
    ]


def series_for(quantity: str, variant: Variant, *ends: int | None) -> Series | None:
    """The longest that asks the same, between these pegs if the quantity depends on any."""
    alike = (
        each for each in all_series() if each.quantity == quantity and each.covers(variant, *ends)
    )
    return max(alike, key=lambda series: len(series.values), default=None)
