"""Drawings of state graphs, laid out so that a puzzle's symmetry shows."""

from collections.abc import Sequence
from itertools import combinations, pairwise, permutations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from pipeline.base.arguments import option
from pipeline.base.arrays import Flags, Floats, Ints
from pipeline.base.errors import PipelineError
from pipeline.base.validation import parse_choice
from pipeline.hanoi.puzzles.moves import legal_moves
from pipeline.hanoi.puzzles.states import placements, spell
from pipeline.hanoi.puzzles.variants import Variant
from pipeline.render.charts import WIDTH, canvas, render, styled
from pipeline.render.palette import GREY, SERIES, VERMILION

_MOST_PEGS_REORDERED = 6  # More stay in their order around the polygon.

MOST_STATES = 20_000
MOST_LABELLED = 256
_LABELLED_UNASKED = 81
_FADED = "#B4BCC4"
_FONT = 9.5
_CHARACTER = 0.64 * _FONT / 72  # Inches.


def polygon(corners: int) -> Floats:
    """Corners on the unit circle, clockwise from the bottom left, with a level base."""
    angles = -np.pi / 2 - np.pi / corners - 2 * np.pi * np.arange(corners) / corners
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def peg_places(variant: Variant) -> Floats:
    """Pegs on a regular polygon, perhaps with one in the middle, arranged so that as many of its
    turns and reflections as possible are symmetries of the move set."""
    pegs = variant.pegs
    if pegs <= 3:
        return polygon(pegs)
    symmetries = {tuple(renaming) for renaming in variant.symmetries.tolist()}

    def shown(ring: tuple[int, ...]) -> int:
        turns = [way[i:] + way[:i] for way in (ring, ring[::-1]) for i in range(len(ring))]
        moved = [dict(zip(ring, turn, strict=True)) for turn in turns]
        return sum(tuple(to.get(peg, peg) for peg in range(pegs)) in symmetries for to in moved)

    rings = permutations if pegs <= _MOST_PEGS_REORDERED else combinations
    ring = max([*rings(range(pegs), pegs), *rings(range(pegs), pegs - 1)], key=shown)
    places = np.zeros((pegs, 2))
    places[list(ring)] = polygon(len(ring))
    return places


def state_places(variant: Variant, n: int) -> Floats:
    """A small copy of the layout for n - 1 discs at each peg of the largest disc.

    Each copy is mirrored in the line through its peg, which on three pegs brings the two ends of
    every move together and gives the Sierpiński triangle.
    """
    pegs = peg_places(variant)
    sides = int(pegs.any(axis=1).sum())
    touching = 1 / (2 + 2 * np.cos(2 * np.pi * np.arange(1, sides // 4 + 1) / sides).sum())
    scale = 0.5 if variant.pegs <= 3 else 0.82 * touching
    if sides < variant.pegs:  # Leave room for the copy in the middle.
        scale = min(scale, 0.34)
    mirrors = [2 * np.outer(peg, peg) - np.eye(2) if peg.any() else np.eye(2) for peg in pegs]
    places = np.zeros((1, 2))
    for _ in range(n):
        places = np.concatenate(
            [p + scale * places @ m for p, m in zip(pegs, mirrors, strict=True)]
        )
    return places.round(12)


def choose_labels(states: int, labels: str | None) -> str:
    """The labels for a picture of so many states, which is refused if they are too many."""
    if labels is None:
        labels = "placement" if states <= _LABELLED_UNASKED else "none"
    labels = parse_choice(labels, "labels", ("placement", "masks", "none"))
    if states > MOST_STATES:
        raise PipelineError(
            f"a picture shows up to {MOST_STATES:,} states, not {states:,}; "
            f"use a smaller {option('n')}, or .graphml"
        )
    if labels != "none" and states > MOST_LABELLED:
        raise PipelineError(
            f"up to {MOST_LABELLED} states can carry labels, not {states:,}; "
            f"use {option('labels', 'none')}"
        )
    return labels


@styled()
def single_picture(
    variant: Variant, n: int, labels: str | None, kind: str, route: Sequence[int] = ()
) -> bytes:
    """One graph as SVG, PNG or PDF, as large as its labels need, perhaps with a route marked."""
    states = variant.pegs**n
    labels, least_width = choose_labels(states, labels), WIDTH if states < 1000 else 10
    figure = _graph(variant, n, labels, route, least_width=least_width, signposts=True)
    return render(figure, kind)


@styled()
def state_graph(variant: Variant, n: int, labels: str, route: Sequence[int] = ()) -> bytes:
    """A graph for the report, with a route through it marked."""
    return render(_graph(variant, n, labels, route))


def _graph(
    variant: Variant,
    n: int,
    labels: str,
    route: Sequence[int] = (),
    least_width: float = WIDTH,
    signposts: bool = False,
) -> Figure:
    """With `signposts`, the route's ends are ringed, and each of its moves has an arrow."""
    pegs, states = variant.pegs, np.arange(variant.pegs**n)
    texts = _labels(states, pegs, n, labels)
    places = state_places(variant, n)
    gap = np.linalg.norm(places[1:pegs] - places[0], axis=1).min()  # Between the closest states.
    widest = _CHARACTER * (max(map(len, texts.values()), default=0) + 1)
    margin = np.array([widest / 2 + 0.1, 0.2])
    scale = (least_width - 2 * margin[0]) / np.ptp(places[:, 0])
    if labels != "none":
        scale = max(scale, (widest + 0.24) / gap)
    centre = margin - scale * places.min(axis=0)
    places, gap = places * scale + centre, gap * scale
    figure, axes = canvas(*(places.max(axis=0) + margin))

    edges = legal_moves(states, variant, n)
    ends, one_way = np.stack([edges.src, edges.dst], axis=1), _one_way(edges.src, edges.dst)
    marked = np.isin(edges.src << 32 | edges.dst, [a << 32 | b for a, b in pairwise(route)])
    # With more pegs, the larger discs' moves are long and would run through other states.
    bows = np.where(edges.disc > 1, 0.13, 0) * (pegs > 3)
    width, head = min(1.4, 9 * gap), min(0.12, 0.4 * gap)
    # A route must show among thousands of states too.
    plain = _FADED if signposts and route else GREY
    bold = max(2 * width, 2.4)
    for chosen, colour, thickness, size in (
        (~one_way & ~marked & (edges.src < edges.dst), plain, width, 0),
        (one_way & ~marked, plain, width, head),
        (~one_way & marked, VERMILION, bold, 1.25 * head if signposts else 0),
        (one_way & marked, VERMILION, bold, 1.25 * head),
    ):
        _lines(axes, places[ends[chosen]], colour, thickness, size, bows[chosen], centre)

    ringed = [route[0], route[-1]] if signposts and route else []
    if labels == "none":
        _dots(axes, places, pegs, min(7, 40 * gap), ringed)
    else:
        _boxes(axes, places, pegs, texts, ringed)
    return figure


def _dots(axes: Axes, places: Floats, pegs: int, size: float, ringed: list[int]) -> None:
    """A dot for each state, coloured by the peg of its largest disc."""
    for part, colour in zip(np.split(places, pegs), SERIES, strict=False):
        axes.plot(*part.T, "o", color=colour, markersize=size, markeredgewidth=0)
    if ringed:
        x, y = places[ringed].T
        axes.scatter(x, y, 130, "none", edgecolors=VERMILION, linewidths=2, zorder=4)


def _boxes(axes: Axes, places: Floats, pegs: int, texts: dict[int, str], ringed: list[int]) -> None:
    """A label for each state, coloured likewise."""
    colours = to_rgba_array(SERIES)[:pegs].repeat(len(places) // pegs, axis=0)
    for state, text in texts.items():
        x, y = places[state]
        edge = colours[state, :3]
        box = {"boxstyle": "round,pad=0.22", "fc": 1 - 0.3 * (1 - edge), "ec": edge, "lw": 1}
        if state in ringed:
            box |= {"ec": VERMILION, "lw": 2.4}
        axes.text(x, y, text, size=_FONT, ha="center", va="center_baseline", bbox=box, zorder=4)


def _labels(states: Ints, pegs: int, n: int, kind: str) -> dict[int, str]:
    if kind == "masks":
        _, masks = spell(states, pegs, n)
        return dict(enumerate(",".join(map(str, row)) for row in masks.tolist()))
    return dict(enumerate(placements(states, pegs, n))) if kind == "placement" else {}


def _one_way(src: Ints, dst: Ints) -> Flags:
    return ~np.isin(src << 32 | dst, dst << 32 | src)


def _lines(
    axes: Axes,
    ends: Floats,
    colour: str,
    width: float,
    head: float,
    bows: Floats,
    centre: Floats,
) -> None:
    """Lines between pairs of points as one path, bowed away from `centre`, perhaps with arrows."""
    if not len(ends):
        return
    start, stop = ends[:, 0], ends[:, 1]
    along = stop - start
    across, middle = along[:, ::-1] * (1, -1), start + along / 2
    outwards = np.sign(((middle - centre) * across).sum(axis=1).round(9))
    bulge = across * (bows * np.where(outwards, outwards, 1))[:, None]
    curves = np.stack([start, middle + 2 * bulge, stop], axis=1).reshape(-1, 2)
    codes = np.tile([Path.MOVETO, Path.CURVE3, Path.CURVE3], len(ends))
    axes.add_artist(
        PathPatch(Path(curves.round(4), codes), fill=False, color=colour, linewidth=width)
    )
    if head:
        at, unit = middle + bulge, head / np.linalg.norm(along, axis=1)[:, None]
        back = at - unit * along / 2
        corners = [at + unit * along / 2, back + 0.42 * unit * across, back - 0.42 * unit * across]
        heads = Path.make_compound_path_from_polys(np.stack(corners, axis=1).round(4))
        axes.add_artist(PathPatch(heads, facecolor=colour, linewidth=0))
