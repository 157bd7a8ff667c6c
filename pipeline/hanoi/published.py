"""Values from the OEIS, which check our results and never replace them."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from pipeline.hanoi.variants import Variant, from_name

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
        renamings = self.variant.renamings_to(variant)
        for theirs, ours in ((self.from_peg, from_peg), (self.to_peg, to_peg)):
            if theirs and ours:
                renamings = renamings[renamings[:, theirs - 1] == ours - 1]
        return len(renamings) > 0


@cache
def all_series() -> list[Series]:
    lines = files("pipeline.hanoi").joinpath("published.csv").read_text().splitlines()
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
