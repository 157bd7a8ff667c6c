"""The part of the report about graded answers."""

import polars as pl

from pipeline.base.text import counted
from pipeline.hanoi.tables.accuracy import HANOI_ACCURACY, percent, summed
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Picture, Pictures, Sheet, Term
from pipeline.render.palette import SERIES
from pipeline.store import frames
from pipeline.store.views import Snapshot

_MAX_SOURCES = 6
_MAX_POINTS = 16  # More lengths than this are taken together in stretches.
_TERMS = (
    Term("Accuracy", "the share of answers whose moves are all legal and end at the goal."),
    Term("Wilson interval", "a range that holds the true accuracy with 95% confidence."),
)


def add_accuracy(report: Document, snapshot: Snapshot) -> None:
    """Adds nothing if no accuracy is stored."""
    counts = frames.whole(snapshot, HANOI_ACCURACY)
    if counts.is_empty():
        return
    totals = summed(counts, "source", "group")
    answers = counted(int(totals["records"].sum()), "graded answer")
    report.begin("Graded answers", "answers to Hanoi", [answers], _TERMS)
    report.add(_finding(totals))
    sources = counts.partition_by("source", maintain_order=True)
    for number, rows in enumerate(sources[:_MAX_SOURCES], 1):
        axes = [name for name in ("n", "optimum") if rows[name].count()]
        report.add(Pictures([_picture(rows, name, number) for name in axes]))
    if sources[_MAX_SOURCES:] or any(x["group"].n_unique() > len(charts.MARKERS) for x in sources):
        report.left_out.append(
            f"Accuracy is drawn for {_MAX_SOURCES} sources and {len(charts.MARKERS)} groups of "
            "each; hanoi_accuracy has all."
        )
    shown = totals.with_columns(
        pl.Series(name, map(percent, totals[name])) for name in ("accuracy", "low", "high")
    )
    caption = "Low and high are the ends of the Wilson interval. An error counts as not solved."
    columns = tuple(x for x in shown.columns if x != "group" or (shown[x] != "").any())
    report.add(Sheet("accuracy_by_group", caption, shown, columns, 1 + ("group" in columns)))
    report.downloads |= {"accuracy_by_group": totals, "hanoi_accuracy": counts}


def _finding(totals: pl.DataFrame) -> Finding:
    best = totals.sort("accuracy", "records", descending=True, nulls_last=True).row(0, named=True)
    whose = f"the group {best['group']} of " * bool(best["group"]) + best["source"]
    which = "The graded answers solve"
    if len(totals) > 1:
        which = f"The best of {len(totals):,} groups of graded answers solves"
    return Finding(
        f"{which} {percent(best['accuracy'])} of the problems.",
        f"In {whose}, {best['solved']:,} of {counted(best['records'], 'answer')} solved their "
        f"problem. The Wilson interval is {percent(best['low'])} to {percent(best['high'])}.",
        45,
    )


@charts.styled(outlines=False)
def _picture(rows: pl.DataFrame, key: str, number: int) -> Picture:
    label = "Discs" if key == "n" else "Fewest moves"
    caption = f"{rows['source'][0]}: accuracy by {label.lower()}, with Wilson intervals."
    if key == "optimum" and rows[key].n_unique() > _MAX_POINTS:
        width = int(rows.select(pl.col(key).max()).item()) // _MAX_POINTS + 1
        rows = rows.with_columns(pl.col(key) // width * width + (width - 1) / 2)
        caption += f" Each point stands for {width:,} lengths."
    table = summed(rows, "group", key).drop_nulls([key, "accuracy"])
    groups = table.partition_by("group", maintain_order=True)[: len(charts.MARKERS)]
    figure, axes = charts.chart(label, "Accuracy, %")
    gap = table.select(pl.col(key).unique().sort().diff().min()).item() or 1
    for place, (each, colour, marker) in enumerate(
        zip(groups, SERIES, charts.MARKERS, strict=False)
    ):
        x = each[key].to_numpy() + 0.06 * gap * (place - (len(groups) - 1) / 2)  # Bars stay apart.
        y, low, high = (100 * each[name].to_numpy() for name in ("accuracy", "low", "high"))
        axes.vlines(x, low, high, color=colour, alpha=0.4, linewidth=1.6)
        name = charts.wrapped(" " + (each["group"][0][:80] or "no group"))
        axes.plot(x, y, color=colour, marker=marker, markersize=4.5, label=name)
    axes.set_ylim(-3, 103)
    if any(each["group"][0] for each in groups):
        charts.legend(figure, [each["group"][0][:80] for each in groups])
    return Picture(f"accuracy-{number}-{key}.svg", charts.render(figure), caption, caption)
