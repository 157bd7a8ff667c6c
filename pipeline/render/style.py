"""One look for every figure, and the same bytes on every render."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from pipeline.base.progress import stop_if_cancelled
from pipeline.render.palette import GREY, INK, RULE

WIDTH = 4.8  # Inches: two side by side on a desktop, and still legible across a phone.

_SETTINGS = {
    "font.size": 11,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "lines.linewidth": 1.6,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # TrueType. Publishers refuse matplotlib's default, Type 3.
    "svg.hashsalt": "pipeline",
}
_STAMPS = {
    "svg": ("Date", "Creator", "Format", "Type"),
    "png": ("Software",),
    "pdf": ("CreationDate", "Creator", "Producer"),
}

_settings_lock = threading.RLock()  # matplotlib has one set of settings for all threads.


@contextmanager
def styled(outlines: bool = True) -> Iterator[None]:
    """Our settings over matplotlib's defaults, whatever a `matplotlibrc` says. Also a decorator.

    Text in an SVG is drawn as `outlines`, or else left to the reader's own font, which is smaller.
    """
    text = {"svg.fonttype": "path" if outlines else "none"}
    with _settings_lock, matplotlib.style.context(["default", _SETTINGS, text]):
        yield


def chart(
    x_label: str, y_label: str, height: float = 3.3, log: bool = False
) -> tuple[Figure, Axes]:
    figure = Figure((WIDTH, height), layout="constrained")
    axes = figure.add_subplot()
    label_axes(axes, x_label, y_label, log)
    return figure, axes


def label_axes(axes: Axes, x_label: str, y_label: str, log: bool = False) -> None:
    """Everything plotted here is a count, so ticks are whole numbers."""
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y")
    axes.xaxis.set_major_locator(_whole_ticks())
    if log:
        axes.set_yscale("log")
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.yaxis.set_major_locator(_whole_ticks())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: _short(value)))


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure with no axes, in which a unit is an inch."""
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return figure, axes


def render(figure: Figure, kind: str = "svg") -> bytes:
    stop_if_cancelled()
    file = io.BytesIO()
    figure.savefig(file, format=kind, metadata=dict.fromkeys(_STAMPS[kind]))
    return _compact(file.getvalue()) if kind == "svg" else file.getvalue()


def _compact(svg: bytes) -> bytes:
    """With places to a hundredth of a point, no indentation, and the page's font for text."""

    def shortened(attribute: re.Match[bytes]) -> bytes:
        return b" ".join(re.sub(rb"(\.\d\d)\d+", rb"\1", attribute[0]).split())

    svg = re.sub(rb'\b[dxy]="[^"]*"', shortened, svg)
    return re.sub(rb"\n +", b"\n", svg).replace(b"'DejaVu Sans', ", b"system-ui, ")


def _whole_ticks() -> MaxNLocator:
    return MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])


def _short(value: float) -> str:
    if abs(value) >= 1e12:
        return f"{value:.3g}".replace("+", "")
    for least, unit, suffix in ((1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(value) >= least:
            return f"{value / unit:g}{suffix}"
    return f"{value:,g}"
