"""Values from the OEIS and from books, which check our results and never replace them."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pipeline.base.recurrences import Recurrence
from pipeline.base.validation import as_range
from pipeline.hanoi.puzzles.definitions import named
from pipeline.hanoi.puzzles.rules import Rules

AGREES, DIFFERS, BEYOND = "agrees", "differs", "past our reference table"


class Series(NamedTuple):
    """A quantity for n = 1, 2, …. Past `proven` terms, a length is only the best one known."""

    quantity: str
    rules: Rules
    from_peg: int | None
    to_peg: int | None
    source: str
    proven: int
    values: tuple[int | None, ...]  # None where the source has none
    conjecture: tuple[int, ...] = ()  # The coefficients of a recurrence that the OEIS proposes

    @property
    def terms(self) -> dict[int, int]:
        return {n: value for n, value in enumerate(self.values, 1) if value is not None}

    def verdict(self, n: int, ours: int | None) -> str:
        if n not in self.terms:
            return BEYOND
        return AGREES if ours == self.terms[n] else DIFFERS

    def judge_conjecture(self, ours: dict[int, int]) -> str | None:
        """In words, whether it holds for our terms, from where the published ones follow it."""
        order, terms = len(self.conjecture), self.terms
        starts = (Recurrence(self.conjecture, n, 0) for n in range(order + 1, len(terms)))
        if not order or not (law := next((law for law in starts if law.fits(terms)), None)):
            return None
        known = {n: value for n, value in terms.items() if n < law.holds_from}
        if not (tested := [n for n in sorted(ours) if n >= law.holds_from]):
            return None
        what = f"The OEIS's conjecture, {law},"
        if wrong := [n for n in tested if not law.fits(known | {n: ours[n]})]:
            return f"{what} fails at n = {as_range(wrong)}."
        return f"{what} holds at n = {as_range(tested)}. That is evidence, not a proof."

    def covers(self, name: str, from_peg: int | None, to_peg: int | None = None) -> bool:
        """Whether renaming pegs turns this series' question into that one, on as many pegs."""
        ends = (self.from_peg, from_peg), (self.to_peg, to_peg)
        return self.rules.is_like(name, *ends)

    def refutes(self, guess: Recurrence, terms: dict[int, int]) -> bool:
        """Whether a recurrence that was guessed from some terms misses a proven value."""
        return not guess.fits({n: v for n, v in self.terms.items() if n <= self.proven} | terms)


@cache
def all_series() -> list[Series]:
    lines = files("pipeline.hanoi.puzzles").joinpath("published.csv").read_text().splitlines()
    return [
        Series(
            row["quantity"],
            named(row["variant"], int(row["pegs"])),
            int(row["from_peg"]) if row["from_peg"] else None,
            int(row["to_peg"]) if row["to_peg"] else None,
            row["oeis"],
            int(row["proven"]),
            tuple(None if value == "-" else int(value) for value in row["values"].split()),
            tuple(map(int, row["conjecture"].split())),
        )
        for row in csv.DictReader(lines)
    ]


def series_for(quantity: str, rules: Rules, *ends: int | None) -> Series | None:
    """The longest that asks the same, between these pegs if the quantity depends on any."""
    asked = (s for s in all_series() if (s.quantity, s.rules.pegs) == (quantity, rules.pegs))
    alike = (series for series in asked if series.covers(rules.name, *ends))
    return max(alike, key=lambda series: len(series.values), default=None)
