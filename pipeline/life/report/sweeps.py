"""The part of the report about many runs, grouped by whatever was varied among them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from pipeline.base.arrays import spans
from pipeline.base.text import counted, listed
from pipeline.life.report.count_charts import spreads_by_density
from pipeline.life.report.measures import add_ranking
from pipeline.life.report.names import group_name
from pipeline.life.tables.results import QUANTILES, RunResults, compared, group_spreads
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Sheet

_FACTOR_WORDS = {"soup": "size", "stuck": "stuck cells", "density": "starting density"}
_SERIES_PER_CHART, _MAX_SERIES, _MAX_GROUPS = 4, 16, 24
_SPREAD = "the middle 80% of the runs"


class _Measure(NamedTuple):
    column: str
    label: str
    meaning: str


_LIFESPAN = _Measure("lifespan", "Lifespan", "Lifespan in steps")


def add_sweep(report: Document, results: RunResults, members: pl.DataFrame, noun: str) -> None:
    """`members` has a row for each soup, or else each pattern, with the columns of its run."""
    members, factors = compared(members)
    final, members = _with_final(members)
    title = counted(members["start"].n_unique(), noun)
    if not factors:
        report.add(Heading(title), _pooled_finding(members, noun), _histograms(members, noun))
        return
    groups = group_spreads(members, factors, final.column)
    by = listed([_FACTOR_WORDS.get(name, name) for name in factors])
    report.add(Heading(f"{title}, by {by}"), _finding(groups, factors, final, noun))
    measures = [final, _LIFESPAN] if groups["lifespan_low"].is_not_null().any() else [final]
    draw = _by_density if "density" in factors else _by_group
    report.add(Pictures(draw(report, groups, factors, measures, noun)))
    caption = (
        f"Each group of {noun}s. Low and high bound {_SPREAD}. An unsettled run ended before its "
        "count turned periodic. It ranks as longest-lived, and a lifespan that falls on one is "
        "absent."
    )
    rows = groups.with_columns(pl.col(f"^{final.column}_.*$").round_sig_figs(4))
    report.add(Sheet(f"{noun}_groups", caption, rows, keys=len(factors)))
    if len(ranked := results.activity_by(members, factors)) > 1:
        curves = ranked.select(factors).join(
            results.damage_by(members, factors),
            factors,
            "left",
            nulls_equal=True,
            maintain_order="left",
        )
        add_ranking(
            report, ranked, curves, [group_name(row, factors) for row in ranked.to_dicts()], noun
        )


def _with_final(members: pl.DataFrame) -> tuple[_Measure, pl.DataFrame]:
    """The final density where every member has an area, and otherwise the final count."""
    world, soup = (
        pl.col(f"{prefix}width").cast(pl.Float64) * pl.col(f"{prefix}height")
        for prefix in ("", "soup_")
    )
    members = members.with_columns(
        final_density=pl.col("final") / pl.coalesce(world, soup),
        lifespan=pl.coalesce("settled_step", "cycle_start"),
    )
    if members["final_density"].has_nulls():
        return _Measure("final", "Final live cells", "Live cells at the last step"), members
    area = "the world"
    if members.select(world.is_null().any()).item():
        area = "the starting soup, where the world is infinite"
    meaning = f"Live cells at the last step, for each cell of {area}"
    return _Measure("final_density", "Final density", meaning), members


def _finding(groups: pl.DataFrame, factors: list[str], final: _Measure, noun: str) -> Finding:
    def extreme(column: str, is_most: bool) -> tuple[float, str]:
        value = groups.select(pl.col(column).max() if is_most else pl.col(column).min()).item()
        first, *ties = groups.filter(pl.col(column) == value).head(2).to_dicts()
        others = len(groups.filter(pl.col(column) == value)) - 1
        tie = f", tied with {counted(others, 'other group')}" if ties else ""
        return value, group_name(first, factors) + tie

    column, what = f"{final.column}_median", final.label.lower()
    (least, sparsest), (most, densest) = extreme(column, False), extreme(column, True)
    if least == most:
        claim = f"All {len(groups):,} groups of {noun}s have the same median of {what}."
        detail = f"It is {_number(most)}."
    else:
        claim = (
            f"Of {len(groups):,} groups of {noun}s, the median of {what} is highest at {densest}."
        )
        detail = f"It runs from {_number(least)} ({sparsest}) to {_number(most)}."
    if unknown := groups["lifespan_median"].null_count():
        detail += f" In {counted(unknown, 'group')}, the median lifespan is longer than the runs."
    else:
        longest, group = extreme("lifespan_median", True)
        detail += f" The median lifespan is greatest at {group}: {longest:,.10g} steps."
    return Finding(claim, detail, 70)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def _spread(groups: pl.DataFrame, measure: _Measure) -> charts.Spread:
    """A band whose upper end is not known reaches as far as the runs went."""
    low, median, high = (pl.col(f"{measure.column}_{name}") for name in QUANTILES)
    ends = groups.select(low, median, high.fill_null(pl.col("most_steps"))).cast(pl.Float64)
    return charts.Spread(*(column.to_numpy() for column in ends))


def _caption(groups: pl.DataFrame, measure: _Measure, band: str) -> str:
    caption = f"{measure.meaning}: the median, and {band} for {_SPREAD}."
    if measure is _LIFESPAN and groups["lifespan_high"].has_nulls():
        caption += (
            " Where many runs ended unsettled, it is cut off at their last step, and the median "
            "may be missing."
        )
    return caption


def _by_density(
    report: Document, groups: pl.DataFrame, factors: list[str], measures: list[_Measure], noun: str
) -> list[Picture]:
    others = [name for name in factors if name != "density"]
    series = groups.partition_by(others) if others else [groups]
    if len(series) > _MAX_SERIES:
        report.left_out.append(
            f"The charts by density show the first {_MAX_SERIES} of {len(series):,} series."
        )
    pictures = []
    for start, stop in spans(min(len(series), _MAX_SERIES), _SERIES_PER_CHART):
        for measure in measures:
            curves = {
                group_name(rows.row(0, named=True), others) or f"{noun}s": (
                    rows["density"].to_numpy(),
                    _spread(rows, measure),
                )
                for rows in series[start:stop]
            }
            pictures.append(
                Picture(
                    f"{noun}s-{measure.column}-{start + 1}.svg",
                    spreads_by_density(curves, measure.label),
                    f"{measure.label} against starting density, for {listed(list(curves))}",
                    _caption(pl.concat(series[start:stop]), measure, "a band"),
                )
            )
    return pictures


def _by_group(
    report: Document, groups: pl.DataFrame, factors: list[str], measures: list[_Measure], noun: str
) -> list[Picture]:
    drawn = groups.sort(f"{measures[0].column}_median", descending=True, maintain_order=True)
    drawn, note = drawn.head(_MAX_GROUPS), ""
    if len(drawn) < len(groups):
        note = (
            f" These are the {len(drawn)} of {len(groups):,} groups that end with the most cells."
        )
        report.left_out.append(
            f"The charts of {noun}s show {len(drawn)} of {len(groups):,} groups."
        )
    labels = [group_name(row, factors) for row in drawn.to_dicts()]
    return [
        Picture(
            f"{noun}s-{measure.column}.svg",
            charts.spreads_by_group(labels, _spread(drawn, measure), measure.label),
            f"{measure.label} in each group of {noun}s",
            _caption(drawn, measure, "a bar") + note,
        )
        for measure in measures
    ]


def _pooled_finding(members: pl.DataFrame, noun: str) -> Finding:
    final, known = members["final"].to_numpy(), members["lifespan"].count()
    return Finding(
        f"The {len(members):,} {noun}s end with {np.median(final):,.10g} live cells at the median.",
        f"The fewest are {final.min():,} and the most {final.max():,}. The count turns periodic in "
        f"{known:,} of them.",
        70,
    )


def _histograms(members: pl.DataFrame, noun: str) -> Pictures:
    prefix = "" if noun == "soup" else f"{noun}s-"
    pictures = [
        Picture(
            f"{prefix}final-counts.svg",
            charts.distribution(members["final"].to_numpy(), "Live cells at the last step", "Runs"),
            f"A histogram of the {noun}s' final live counts",
            f"How many cells the {noun}s end with.",
        )
    ]
    if len(lifespans := members["lifespan"].drop_nulls()):
        unsettled = len(members) - len(lifespans)
        pictures.append(
            Picture(
                f"{prefix}settled-steps.svg",
                charts.distribution(lifespans.to_numpy(), "Lifespan", "Runs"),
                f"A histogram of the {noun}s' lifespans",
                "Their lifespans."
                + (
                    f" {unsettled:,} ended too soon to tell, and are left out." if unsettled else ""
                ),
            )
        )
    return Pictures(pictures)
