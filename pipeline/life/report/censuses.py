"""The part of the report about censuses of Catagolue's soups."""

import shlex
from dataclasses import replace

import polars as pl

from pipeline.base.text import counted
from pipeline.life.boards.rules import LIFE, rule_title
from pipeline.life.census.published import CATAGOLUE_PERCENT
from pipeline.life.census.tally import LONG_LIVED, Soups
from pipeline.life.fates.names import NAMES
from pipeline.life.report.fates import (
    add_galleries,
    commonest_finding,
    export_command,
    with_percent,
)
from pipeline.life.report.names import opening_for, under
from pipeline.life.report.terms import LIFE_TERMS
from pipeline.life.tables.censuses import LIFE_CENSUSES, LIFE_FINDS, LIFE_TALLIES
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Sheet, Text
from pipeline.render.palette import BLUE, INK
from pipeline.store import frames
from pipeline.store.schema import Record
from pipeline.store.views import Snapshot

_MAX_FEATURED = 6  # Censuses that get figures.
_COLUMNS = ("apgcode", "census", "name", "kind", "period", "cells", "count", "percent", "seed")
_FINDS = ("census", "seed", "why", "lifespan", "stopped_at")


def add_censuses(report: Document, snapshot: Snapshot) -> None:
    """Adds nothing if no census is stored."""
    censuses = frames.whole(snapshot, LIFE_CENSUSES).sort(-pl.col("soups"), "census")
    if censuses.is_empty():
        return
    tallies = with_percent(frames.whole(snapshot, LIFE_TALLIES), "census")
    tallies = tallies.with_columns(seed=pl.col("seeds").list.first())
    finds = _ranked(frames.whole(snapshot, LIFE_FINDS))
    soups = counted(sum(censuses["soups"].to_list()), "random starting board")
    report.begin("Censuses of soups", "Life", [soups], LIFE_TERMS)
    report.add(
        Text("A census counts the objects that many soups leave. They are made as at Catagolue."),
        Sheet("life_censuses", "How many soups have each fate.", censuses),
    )
    for rank, row in enumerate(censuses.head(_MAX_FEATURED).to_dicts()):
        if len(own := tallies.filter(census=row["census"])):
            root = f" from the root {row['root']}" if censuses["root"].n_unique() > 1 else ""
            _add_census(report, row, root, own, finds.filter(census=row["census"]), rank == 0)
    if len(censuses) > _MAX_FEATURED:
        report.left_out.append(
            f"The {_MAX_FEATURED} largest of the {len(censuses):,} censuses have figures."
        )
    caption = "The longest-lived soups, and then any that were stopped before they had settled."
    report.add(
        Heading("Every object and find"),
        Sheet("life_tallies", "Each sort of object, with its first seed.", tallies, _COLUMNS, 2),
        Sheet("life_finds", caption, finds, tuple(c for c in _FINDS if finds[c].count()), 2),
    )


def _ranked(finds: pl.DataFrame) -> pl.DataFrame:
    """The longest-lived first. The step at which another soup was stopped is no lifespan."""
    has_settled = pl.col("why") == LONG_LIVED
    finds = finds.with_columns(
        lifespan=pl.when(has_settled).then("step"), stopped_at=pl.when(~has_settled).then("step")
    )
    return finds.sort(-pl.col("lifespan"), "census", "why", "seed", nulls_last=True)


def _add_census(
    report: Document,
    census: Record,
    root: str,
    tallies: pl.DataFrame,
    finds: pl.DataFrame,
    is_largest: bool,
) -> None:
    """Only the findings of the largest census are listed at the top."""
    soups = Soups.named(census["census"])
    symmetry = "" if soups.symmetry == "C1" else f" with the symmetry {soups.symmetry}"
    boards = counted(census["soups"], "random board") + symmetry + root

    def origin(row: Record) -> tuple[str, str]:
        first = row["seeds"][0]
        return ", ".join(row["seeds"]), export_command(soups.address(first), first)

    findings = [
        commonest_finding(tallies, census["rule"], boards),
        _longest_lived(soups, boards, census, finds),
    ]
    report.add(
        Heading(counted(census["soups"], "soup") + symmetry + root + under(census["rule"])),
        *(each if is_largest else replace(each, weight=0) for each in findings),
    )
    add_galleries(
        report, tallies, f"under {rule_title(census['rule'])} in {soups.symmetry}", origin
    )
    if (soups.rule, soups.symmetry) == (LIFE, "C1"):
        _add_comparison(report, census["census"], tallies)


def _longest_lived(soups: Soups, boards: str, census: Record, finds: pl.DataFrame) -> Finding:
    seed, steps = finds.select("seed", "lifespan").row(0)
    claim = f"{opening_for(census['rule'])}, the slowest of {boards} takes "
    claim += f"{counted(steps, 'step')} to settle"
    if stopped := census["growing"] + census["open"]:
        claim += f", apart from {stopped:,} not seen to settle"
    address = shlex.quote(soups.address(seed))
    detail = f"Its seed is {seed}, and pipeline simulate {address} --until-settled runs it."
    return Finding(f"{claim}.", detail, 67)


def _add_comparison(report: Document, name: str, tallies: pl.DataFrame) -> None:
    ours = dict(tallies.select("apgcode", "percent").rows())
    rows = pl.DataFrame(
        {"name": NAMES[code], "percent": ours.get(code, 0.0), "catagolue": theirs}
        for code, theirs in CATAGOLUE_PERCENT.items()
    )
    caption = "The twelve commonest objects at Catagolue, as percentages of all: here, and there."
    alt = "Our percentages of the commonest objects beside Catagolue’s"
    report.add(Pictures([Picture(f"catagolue-{name}.svg", _beside(rows), alt, caption)]))
    report.downloads[f"catagolue-{name}"] = rows


@charts.styled(outlines=False)
def _beside(rows: pl.DataFrame) -> bytes:
    figure, axes = charts.chart("Percent of all objects, log scale", "", 3.6)
    places, ours = range(len(rows)), rows["percent"].replace(0.0, float("nan"))
    axes.plot(ours, places, "o", color=BLUE, label="here")
    axes.plot(rows["catagolue"], places, "|", color=INK, markersize=14, label="Catagolue")
    axes.set(xscale="log", ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(lambda percent, _: f"{percent:g}")
    axes.set_yticks(places)
    axes.yaxis.set_major_formatter(lambda place, _: rows["name"][round(place)])
    charts.legend(figure, ["here", "Catagolue"])
    return charts.render(figure)
