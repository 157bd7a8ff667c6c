"""The part of the report about how distances grow with the discs: by what laws, and beside what
is published."""

import numpy as np
import polars as pl

from pipeline.base.text import counted
from pipeline.base.validation import as_range
from pipeline.hanoi.puzzles.published import AGREES, BEYOND, DIFFERS, Series
from pipeline.hanoi.puzzles.variants import is_move_set
from pipeline.hanoi.report.graphs import featured
from pipeline.hanoi.report.names import setting_of
from pipeline.hanoi.tables.results import Results
from pipeline.hanoi.tables.sequences import Question
from pipeline.render import charts
from pipeline.render.document import (
    Block,
    Document,
    Finding,
    Heading,
    Picture,
    Pictures,
    Sheet,
    Text,
)
from pipeline.store.schema import Record

_MIN_TERMS = 4  # That are worth listing as a sequence.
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
            if any(len(sizes) > 2 for sizes, _ in curves.values()):
                curves, rest = _cut_to_compare(curves)
                pictures.append(
                    Picture(
                        f"growth-{column}-p{pegs}{'' if is_move_set(names[0]) else '-puzzles'}.svg",
                        charts.growth(curves, title.split()[0], "Discs"),
                        f"{title} against the number of discs on {pegs} pegs, on a log scale",
                        f"{title}, on {pegs} pegs.{_rates(curves)}{rest}",
                    )
                )
    if pictures:
        report.add(Heading("How the distances grow"), Pictures(pictures))


def _cut_to_compare(curves: dict[str, charts.Curve]) -> tuple[dict[str, charts.Curve], str]:
    """A curve that goes far past all others would squeeze them. It is cut, with a note."""
    *others, (last, name) = sorted((int(x[-1]), name) for name, (x, _) in curves.items())
    x, y = curves[name]
    if not others or not x[0] < (end := others[-1][0]) < last / 2:
        return curves, ""
    return curves | {
        name: (x[x <= end], y[x <= end])
    }, f" The values of {name} go on to {last} discs."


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


def add_sequences(report: Document, results: Results) -> None:
    rows = [
        _sequence(question, terms)
        for pegs, names in featured(results.lengths)
        for name in names
        for question, terms in results.sequences(name, pegs)
        if len(terms) >= _MIN_TERMS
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
                f"As discs are added, {len(lawful)} of {counted(len(table), 'sequence')} of move "
                "counts seem to follow a simple formula.",
                f"For {row['variant']} on {row['pegs']} pegs, the {row['quantity']} follows "
                f"{row['recurrence']}, which grows by ×{row['growth']} a disc. Each recurrence "
                "is a conjecture from the stored values, not a proof.",
                58,
            )
        )
    report.add(
        Text(
            "A recurrence is given only if it fits at least three values beyond those that "
            "determine it, and every proven value in our reference table."
        ),
        Sheet("sequences", "Values by the number of discs.", table, keys=3),
    )


def _sequence(question: Question, terms: dict[int, int]) -> Record:
    rules, to_peg, (found, _) = question.rules, question.to_peg, question.conjecture(terms)
    values = [str(value) for value in terms.values()]
    if len(values) > _FIRST_TERMS + 2:
        values = [*values[:_FIRST_TERMS], "…", values[-1]]
    return {
        "variant": rules.name,
        "pegs": rules.pegs,
        "quantity": f"transfer 1→{to_peg}" if to_peg else "diameter",
        "discs": as_range(terms),
        "values": ", ".join(values),
        "recurrence": f"{found} from n = {found.holds_from}" if found else None,
        "growth": round(found.growth, 3) if found else None,
    }


def add_comparison(report: Document, results: Results) -> None:
    if (values := results.beside_published()).is_empty():
        return
    count = {verdict: len(values.filter(verdict=verdict)) for verdict in (AGREES, DIFFERS, BEYOND)}
    others = "" if values["oeis"].str.contains(r"^A\d+$").all() else " and other sources"
    tally = (
        f"Beside the OEIS{others}, {counted(count[AGREES], 'value agrees', 'values agree')} and "
        f"{counted(count[DIFFERS], 'differs', 'differ')}"
        + (f"; {counted(count[BEYOND], 'lies', 'lie')} {BEYOND}." if count[BEYOND] else ".")
    )
    summary = values.group_by("oeis", "puzzle", "quantity", "verdict", maintain_order=True).agg(
        discs=pl.col("n"),
        ours=pl.col("ours").last(),
        published=pl.col("published").last(),
    )
    summary = summary.with_columns(discs=pl.Series(map(as_range, summary["discs"].to_list())))
    compared = counted(count[AGREES] + count[DIFFERS], "Hanoi value")
    if count[DIFFERS]:
        claim = f"Of {compared} with a published counterpart, {count[DIFFERS]:,} disagree with it."
        finding: Block = Finding(claim, tally, 100)
    elif count[AGREES]:
        claim = f"Of {compared} with a published counterpart, none disagrees with it."
        finding = Finding(claim, tally, 52)
    else:
        finding = Text(tally)
    report.add(
        Heading("Beside published values"),
        finding,
        Text(
            "Our reference table is a copy of part of some OEIS sequences and a few other sources, "
            "so a value past it may well be known elsewhere."
        ),
        Sheet(
            "published_summary",
            "Each sequence, with both values at the last number of discs.",
            summary,
            keys=3,
            decimals=("ours", "published"),
        ),
    )
    report.downloads["published_values"] = values
    longest = {series.rules: (series, ours) for series, ours in results.lengths_beyond_published()}
    for series, ours in longest.values():
        _add_beyond(report, series, ours)


def _add_beyond(report: Document, series: Series, ours: dict[int, int]) -> None:
    """One transfer stands for its puzzle."""
    rules, n, shared = series.rules, max(ours), ours.keys() & series.terms.keys()
    puzzle, way = f"{rules.name} on {rules.pegs} pegs", f"peg {series.from_peg} to {series.to_peg}"
    evidence = (
        f"That is beyond our copy of the OEIS: {series.source} ends there at "
        f"{len(series.values)} discs"
    )
    agreeing = sum(ours[size] == series.terms[size] for size in shared)
    evidence += f", and {agreeing} of the {len(shared)} terms in both agree." if shared else "."
    curves = {
        name: (np.array(list(terms)), np.array(list(terms.values())))
        for name, terms in (("ours", ours), (series.source, series.terms))
    }
    picture = Picture(
        f"beyond-{rules.name}-p{rules.pegs}.svg",
        charts.growth(curves, "Moves", "Discs"),
        f"Our lengths for {puzzle} and the published ones, against the number of discs",
        f"Moves from {way} for {puzzle}, with the published terms drawn over ours.",
    )
    report.add(
        Finding(
            f"{setting_of(rules.name, rules.pegs)}, {n} discs take {ours[n]:,} moves from {way}.",
            " ".join(filter(None, [evidence, series.judge_conjecture(ours)])),
            72,
        ),
        Pictures([picture]),
    )
