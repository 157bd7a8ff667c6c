"""The part of the report about `life_measures`: of one run step by step, and of a sweep."""

from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pipeline.base.arrays import Floats
from pipeline.base.text import counted
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Picture, Pictures, Sheet
from pipeline.render.palette import BLUE, SERIES, VERMILION

_MAX_RANKED, _MAX_CURVES = 24, 6
_RANKED = {"damage": "Damage, cells", "activity": "Activity", "entropy": "Entropy, bits"}
# For each figure: what it shows, and the columns in each of its panels.
_FIGURES = {
    "place": (
        "the rectangle around the cells, and their centre",
        {"Extent": ["width", "height"], "Centre": ["centre_x", "centre_y"]},
    ),
    "measures": (
        "the entropy, activity and damage",
        {"Entropy, bits": ["entropy"], "Activity": ["activity"], "Damage": ["damage"]},
    ),
}


def per_step(run: str, name: str, measures: pl.DataFrame, stretch: int, log: bool) -> Pictures:
    """Each row has the means of a `stretch` of steps."""
    means = f" Each point is the mean of {stretch:,} steps." if stretch > 1 else ""
    return Pictures(
        [
            Picture(
                f"{run}-{stem}.svg",
                _panels(measures, {"Live cells": ["live"]} | panels, log),
                f"{name} step by step: {words}",
                f"The live count, with {words}.{means}",
            )
            for stem, (words, panels) in _FIGURES.items()
        ]
    )


def add_ranking(
    report: Document, groups: pl.DataFrame, curves: pl.DataFrame, labels: list[str], noun: str
) -> None:
    """`labels` names the rows of `groups`, from `activity_by`, and `curves`, from `damage_by`."""
    damage = groups["damage"].drop_nulls().to_numpy()
    if len(damage) > 1:
        report.add(
            _damage_finding(damage, labels, noun),
            _damage_curves(curves[: len(damage)], labels, noun),
        )
    shown = np.linspace(0, len(groups) - 1, min(len(groups), _MAX_RANKED)).round().astype(int)
    note = (
        f" These {len(shown)} groups are evenly spaced in rank." if len(groups) > len(shown) else ""
    )
    pictures = []
    for column, label in _RANKED.items():
        if groups[column].has_nulls():
            continue
        mean, error = groups[column, f"{column}_error"].fill_null(0).to_numpy()[shown].T
        spread = charts.Spread(mean - error, mean, mean + error)
        pictures.append(
            Picture(
                f"{noun}s-{column}.svg",
                charts.spreads_by_group([labels[i] for i in shown], spread, label),
                f"The {column} of each group of {noun}s",
                f"Mean {column} at the last step, with a standard error to either side.{note}",
            )
        )
    caption = (
        f"Groups of {noun}s from frozen to chaotic, by damage: the means at the last step, each "
        "with its standard error."
    )
    rounded = groups.with_columns(pl.col("^(damage|activity|entropy|live).*$").round_sig_figs(4))
    keys = groups.columns.index("runs")
    report.add(Pictures(pictures))
    report.add(Sheet(f"{noun}_activity", caption, rounded, keys=keys))


def _damage_finding(damage: Floats, labels: list[str], noun: str) -> Finding:
    """`damage` ascends."""
    groups, last = f"{len(damage):,} groups of {noun}s", labels[len(damage) - 1]
    claim = f"Of {groups}, one flipped cell does the most damage at {last}."
    if ties := int((damage[:-1] == damage[-1]).sum()):
        claim = f"{claim[:-1]}, tied with {counted(ties, 'other')}."
    if damage[0] == damage[-1]:
        claim = f"One flipped cell does the same damage in all {groups}."
    least, most = damage[[0, -1]].round(2)
    detail = (
        f"At the last step the mean runs from {least:,.10g} to {most:,.10g} cells. It is "
        f"at most 1 in {int((damage <= 1).sum()):,} of the {len(damage):,} groups."
    )
    return Finding(claim, detail, 72)


def _damage_curves(curves: pl.DataFrame, labels: list[str], noun: str) -> Pictures:
    """Of many groups, those are drawn whose last damage is nearest to evenly spaced values."""
    ends, shown = curves["damage"].list.last().to_numpy(), list(range(len(curves)))
    caption = "Mean damage at each step."
    if len(curves) > _MAX_CURVES:
        levels = np.linspace(ends.min(), ends.max(), _MAX_CURVES)
        shown = sorted({int(np.abs(ends - level).argmin()) for level in levels})
        caption += f" These {len(shown)} of the {len(curves):,} groups span its range."
    svg = _curves({labels[i]: curves.select("step", "damage").row(i) for i in reversed(shown)})
    title = f"How damage spreads in groups of {noun}s"
    return Pictures([Picture(f"{noun}s-damage-curves.svg", svg, title, caption)])


@charts.styled(outlines=False)
def _curves(curves: dict[str, tuple[list[int], list[float]]]) -> bytes:
    figure, axes = charts.chart("Step", "Damage, cells")
    for (label, curve), colour, dashes in zip(curves.items(), SERIES, cycle(("-", "--", ":"))):
        axes.plot(*curve, dashes, color=colour, lw=1.4, label=charts.wrapped(label))
    axes.set_ylim(bottom=0)
    charts.legend(figure, list(curves))
    return charts.render(figure)


@charts.styled(outlines=False)
def _panels(measures: pl.DataFrame, columns: dict[str, list[str]], log: bool) -> bytes:
    figure = Figure((charts.WIDTH, 0.7 + 1.1 * len(columns)), layout="constrained")
    panels = figure.subplots(len(columns), sharex=True)
    for axes, (label, names) in zip(panels, columns.items(), strict=True):
        charts.label_axes(axes, "Step" if axes is panels[-1] else "", label)
        for name, colour, dashes in zip(names, (BLUE, VERMILION), ("-", "--"), strict=False):
            marker, word = "o" if len(measures) < 12 else None, name.removeprefix("centre_")
            values = measures[name].cast(pl.Float64).to_numpy()
            axes.plot(
                measures["step"], values, dashes, color=colour, lw=1, marker=marker, label=word
            )
        axes.yaxis.set_major_locator(MaxNLocator(3))
        if len(names) > 1:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.2)
        if label != "Centre":
            axes.set_ylim(0, 1.1 * axes.dataLim.y1 if axes.dataLim.y1 > 0 else 1)
    if log:
        panels[-1].set_xscale("symlog", linthresh=1)
        panels[-1].set_xlim(left=0)
    figure.align_ylabels()
    return charts.render(figure)
