"""Line charts and distributions."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pipeline.base.arrays import Floats, Ints
from pipeline.render.palette import BLUE, SERIES
from pipeline.render.style import chart, render, styled

Curve = tuple[Ints, Ints]

MARKERS = "osD^vPX*"
_LABEL_WIDTH = 44  # Characters on one line of a legend.
_LINE_HEIGHT = 0.2  # Inches.
_MOST_BARS = 40


class Spread(NamedTuple):
    """Quantiles of each of some groups; NaN where one is not known."""

    low: Floats
    median: Floats
    high: Floats


@styled(outlines=False)
def growth(curves: Mapping[str, Curve], y_label: str, x_label: str = "Size") -> bytes:
    """A quantity against a size, on a log scale."""
    figure, axes = chart(x_label, f"{y_label}, log scale", 3.2, log=True)
    for (label, (x, y)), colour, marker in zip(curves.items(), SERIES, MARKERS, strict=False):
        axes.plot(x, y, color=colour, marker=marker, markersize=4.5, label=wrapped(label))
    axes.set_ylim(0.8, 10 ** np.ceil(np.log10(axes.dataLim.y1 + 1)))
    legend(figure, list(curves))
    return render(figure)


@styled(outlines=False)
def profile(curve: Curve, x_label: str, y_label: str) -> bytes:
    """Counts by distance. Each bar reaches from its own distance to the next that is given."""
    figure, axes = chart(x_label, y_label, 2.5)
    depths, counts = curve
    last_width = depths[-1] - depths[-2] if len(depths) > 1 else 1
    edges = np.append(depths, depths[-1] + last_width) - 0.5
    axes.stairs(counts, edges, fill=True, color=BLUE, edgecolor=BLUE, linewidth=0.5)
    axes.set_ylim(0, 1.08 * counts.max())
    return render(figure)


@styled(outlines=False)
def distribution(values: Ints, x_label: str, y_label: str) -> bytes:
    """A histogram of whole numbers, with equally many of them in each bar."""
    low, high = int(values.min()), int(values.max())
    width = (high - low) // _MOST_BARS + 1
    counts = np.bincount((values - low) // width)
    log = bool(counts.max() > 100 * counts[counts > 0].min())  # Or the rare ones would not show.
    figure, axes = chart(x_label, f"{y_label}, log scale" if log else y_label, 2.9, log)
    middles = low + width * np.arange(len(counts)) + (width - 1) / 2
    axes.bar(middles, counts, 0.9 * width, color=BLUE)
    return render(figure)


@styled(outlines=False)
def spreads_by_group(labels: Sequence[str], spread: Spread, x_label: str) -> bytes:
    """A row for each group: a dot for the median, on a bar for the spread."""
    texts = [wrapped(label, _LABEL_WIDTH // 2) for label in labels]
    lines = max(label.count("\n") + 1 for label in texts)
    figure, axes = chart(x_label, "", 0.8 + len(labels) * (0.1 + lines * _LINE_HEIGHT))
    rows = np.arange(len(labels))
    axes.hlines(rows, spread.low, spread.high, color=BLUE, alpha=0.3, linewidth=7)
    axes.plot(spread.median, rows, "o", color=BLUE, clip_on=False)
    axes.set_yticks(rows)
    axes.yaxis.set_major_formatter(lambda row, _: texts[round(row)])
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlim=(0, None))
    return render(figure)


def legend(figure: Figure, labels: Sequence[str]) -> None:
    """Above the axes. The figure grows to hold it, so that no name is cut."""
    longest = max(map(len, labels))
    columns = 4 if longest < 8 else 2 if longest < 22 else 1
    lines = sum(wrapped(label).count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + _LINE_HEIGHT * np.ceil(lines / columns))
    figure.legend(loc="outside upper center", ncols=columns, columnspacing=1.2, handletextpad=0.5)


def wrapped(label: str, width: int = _LABEL_WIDTH) -> str:
    return textwrap.fill(label, width)
