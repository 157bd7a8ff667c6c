"""The part of the report about how distances grow with the discs, and by what laws."""

from collections.abc import Iterator

import polars as pl

from pipeline.base.ranges import as_range
from pipeline.base.recurrences import Recurrence, guess_recurrence
from pipeline.base.text import counted
from pipeline.hanoi.published import all_series
from pipeline.hanoi.variants import Variant, from_name
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Table, Text
from pipeline.render.hanoi_graphs import featured
from pipeline.store.schema import Record

_LEAST_TERMS = 4  # That are worth listing as a sequence.
_FIRST_TERMS = 6


def add_growth(report: Document, diameters: pl.DataFrame, lengths: pl.DataFrame) -> None:
    across = lengths.filter(from_peg=1, to_peg=pl.col("pegs"))
    pictures = []
    for pegs, names in featured(lengths):
        for rows, column, title in (
            (diameters, "diameter", "Diameter"),
            (across, "length", f"Moves from peg 1 to {pegs}"),
        ):
            known = rows.filter(pl.col(column) > 0, pegs=pegs).sort("n")
            curves = {
                name: (own["n"].to_numpy(), own[column].to_numpy())
                for name in names
                if len(own := known.filter(variant=name))
            }
            if curves:
                pictures.append(
                    Picture(
                        f"growth-{column}-p{pegs}.svg",
                        charts.growth(curves, title.split()[0]),
                        f"{title} against the number of discs on {pegs} pegs, on a log scale",
                        f"{title}, on {pegs} pegs.{_rates(curves)}",
                    )
                )
    if pictures:
        report.add(Heading("How the distances grow"), Pictures(pictures))


def _rates(curves: dict[str, charts.Curve]) -> str:
    """At the most discs for which every curve that has a rate has one, so that they compare."""
    values = {
        name: dict(zip(x.tolist(), y.tolist(), strict=True)) for name, (x, y) in curves.items()
    }
    rated = {name: at for name, own in values.items() if (at := {n for n in own if n - 1 in own})}
    if not rated or not (shared := set.intersection(*rated.values())):
        return ""
    n = max(shared)
    rates = [f"{name} ×{values[name][n] / values[name][n - 1]:.2f}" for name in rated]
    return f" From {n - 1} to {n} discs: {', '.join(rates)}."


def add_sequences(report: Document, diameters: pl.DataFrame, lengths: pl.DataFrame) -> None:
    rows = [
        _sequence(variant, to_peg, terms)
        for pegs, names in featured(lengths)
        for variant in (from_name(name, pegs) for name in names)
        for to_peg, terms in _terms_of(variant, diameters, lengths)
        if len(terms) >= _LEAST_TERMS
    ]
    if not rows:
        return
    table = pl.DataFrame(rows, schema_overrides={"recurrence": pl.String, "growth": pl.Float64})
    lawful = table.drop_nulls("recurrence")
    report.add(Heading("Sequences and their recurrences"))
    if len(lawful):
        is_plain = pl.col("growth") % 1 == 0  # An irrational rate makes the better example.
        row = lawful.sort(is_plain, maintain_order=True).row(0, named=True)
        report.add(
            Finding(
                f"A recurrence fits {len(lawful)} of {counted(len(table), 'sequence')}.",
                f"For {row['variant']} on {row['pegs']} pegs, the {row['quantity']} follows "
                f"{row['recurrence']}, which grows by ×{row['growth']} a disc. Each is a "
                "conjecture from the stored values, not a proof.",
                58,
            )
        )
    report.add(
        Text(
            "A recurrence is given only if it fits at least three values beyond those that "
            "determine it, and every proven value in our reference table."
        ),
        Table("sequences", "Values by the number of discs.", table, keys=3),
    )


def _terms_of(
    variant: Variant, diameters: pl.DataFrame, lengths: pl.DataFrame
) -> Iterator[tuple[int | None, dict[int, int]]]:
    """The diameters by n, and then the lengths to each peg that is not like an earlier one."""
    own = {"variant": variant.name, "pegs": variant.pegs}
    yield None, dict(diameters.filter(**own).select("n", "diameter").sort("n").rows())
    keeping_start = variant.symmetries[variant.symmetries[:, 0] == 0]
    for to_peg in sorted({int(alike.max()) + 1 for alike in keeping_start.T[1:]}):
        rows = lengths.filter(**own, from_peg=1, to_peg=to_peg).select("n", "length")
        yield to_peg, dict(rows.drop_nulls().sort("n").rows())


def _sequence(variant: Variant, to_peg: int | None, terms: dict[int, int]) -> Record:
    found = guess_recurrence(terms)
    if found and to_peg and _is_refuted(found, variant, to_peg, terms):
        found = None
    values = [str(value) for value in terms.values()]
    if len(values) > _FIRST_TERMS + 2:
        values = [*values[:_FIRST_TERMS], "…", values[-1]]
    return {
        "variant": variant.name,
        "pegs": variant.pegs,
        "quantity": f"transfer 1→{to_peg}" if to_peg else "diameter",
        "discs": as_range(terms),
        "values": ", ".join(values),
        "recurrence": f"{found} from n = {found.holds_from}" if found else None,
        "growth": round(found.growth, 3) if found else None,
    }


def _is_refuted(guess: Recurrence, variant: Variant, to_peg: int, terms: dict[int, int]) -> bool:
    return any(
        series.refutes(guess, terms)
        for series in all_series()
        if series.quantity == "length" and series.covers(variant, 1, to_peg)
    )
