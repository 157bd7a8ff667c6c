"""Drawings of state graphs, laid out so that a puzzle's symmetry shows."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise, permutations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from pipeline.base.arguments import option
from pipeline.base.arrays import Floats, Ints
from pipeline.base.errors import PipelineError
from pipeline.base.validation import parse_choice
from pipeline.graph.drawing import MAX_FREELY_PLACED, MAX_LABELLED, draw_lines, free_places, gaps
from pipeline.hanoi.puzzles.moves import Edges
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.states import spell, state_of, to_placement
from pipeline.hanoi.puzzles.variants import Variant
from pipeline.hanoi.report.disc_pictures import disc_colour
from pipeline.render.charts import WIDTH, canvas, render, styled
from pipeline.render.palette import GREY, INK, PAPER, SERIES, VERMILION

_MAX_PEGS_REORDERED = 6  # More stay in their order around the polygon.

MAX_STATES = 20_000
LABELLED_UNASKED = 81
_PEG_WIDTH, _DISC_HEIGHT, _PADDING = 0.17, 0.085, 0.045  # Inches, in a state's icon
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

    rings = permutations if pegs <= _MAX_PEGS_REORDERED else combinations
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


def choose_labels(puzzle: Puzzle, labels: str | None) -> str:
    """The labels for a picture of a puzzle, which is refused if its states are too many."""
    states, most = puzzle.states, MAX_STATES if puzzle.move_set else MAX_FREELY_PLACED
    if labels is None:
        usual = "placement" if puzzle.move_set else "discs"
        labels = usual if states <= LABELLED_UNASKED else "none"
    choices = ("placement", *(["masks"] if puzzle.move_set else []), "discs", "none")
    labels = parse_choice(labels, "labels", choices)
    if states > most:
        raise PipelineError(
            f"a picture shows up to {most:,} states, not {states:,}; "
            f"use a smaller {option('n')}, or .graphml"
        )
    if labels != "none" and states > MAX_LABELLED:
        raise PipelineError(
            f"up to {MAX_LABELLED} states can carry labels, not {states:,}; "
            f"use {option('labels', 'none')}"
        )
    return labels


@styled()
def single_picture(
    puzzle: Puzzle, labels: str | None, kind: str, route: Sequence[int] = ()
) -> bytes:
    """One graph as SVG, PNG or PDF, as large as its labels need, perhaps with a route marked."""
    labels, least_width = choose_labels(puzzle, labels), WIDTH if puzzle.states < 1000 else 10
    edges = puzzle.legal_moves(np.arange(puzzle.states))
    return render(_graph(puzzle, edges, labels, route, least_width, signposts=True), kind)


@styled()
def state_graph(puzzle: Puzzle, edges: Edges, labels: str, route: Sequence[int] = ()) -> bytes:
    """A graph for the report, with a route through it marked."""
    return render(_graph(puzzle, edges, labels, route, signposts=not puzzle.move_set))


@styled()
def route_in_rows(puzzle: Puzzle, route: Sequence[int]) -> bytes:
    """The states of a route in reading order, each over the number of moves so far."""
    size = _icon_size(puzzle)
    cell = size + np.array([0.12, 0.34])
    across = max(1, int(WIDTH / cell[0]))
    rows, columns = np.divmod(np.arange(len(route)), across)
    figure, axes = canvas(WIDTH, height := (rows[-1] + 1) * cell[1])
    places = np.stack([(columns + 0.5) * cell[0], height - rows * cell[1] - size[1] / 2 - 0.04], 1)
    _icons(axes, places, puzzle, route, ringed=[route[0], route[-1]])
    for moves, (x, y) in enumerate(places):
        axes.text(x, y - size[1] / 2 - 0.04, str(moves), size=_FONT, ha="center", va="top")
    return render(figure)


def _graph(
    puzzle: Puzzle,
    edges: Edges,
    labels: str,
    route: Sequence[int] = (),
    least_width: float = WIDTH,
    signposts: bool = False,
) -> Figure:
    """With `signposts`, the route's ends are ringed, and each of its moves has an arrow."""
    pegs, states = puzzle.pegs, np.arange(puzzle.states)
    texts = _labels(puzzle, states, labels)
    is_regular = _has_placements(puzzle)
    if is_regular:
        places = state_places(puzzle.rules.moves, puzzle.n)
        gap = np.linalg.norm(places[1:pegs] - places[0], axis=1).min()  # The least distance.
        if not puzzle.move_set:
            all_stacks = puzzle.numbering.stacks(states)
            places = places[[state_of(to_placement(each), pegs) for each in all_stacks]]
    else:
        places = free_places(len(states), edges.src, edges.dst)
        gap = np.clip(gaps(places).min(), 0.5, 1)
    widest = _CHARACTER * (max(map(len, texts.values()), default=0) + 1)
    margin = np.array([widest / 2 + 0.1, 0.2])
    if labels == "discs":
        widest, margin = _icon_size(puzzle).max(), _icon_size(puzzle) / 2 + 0.1
    across = max(1, np.ptp(places[:, 0])) if is_regular else max(4, np.ptp(places, axis=0).max())
    scale = (least_width - 2 * margin[0]) / across
    if labels != "none":
        scale = max(scale, (widest + 0.24) / gap)
    centre = margin - scale * places.min(axis=0)
    places, gap = places * scale + centre, gap * scale
    figure, axes = canvas(*(places.max(axis=0) + margin))

    ends, one_way = np.stack([edges.src, edges.dst], axis=1), edges.one_way()
    marked = np.isin(edges.src << 32 | edges.dst, [a << 32 | b for a, b in pairwise(route)])
    # With more pegs, the larger discs' moves are long and would run through other states.
    bows = np.where(edges.disc > 1, 0.13, 0) * (pegs > 3 and is_regular)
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
        draw_lines(axes, places[ends[chosen]], colour, thickness, size, bows[chosen], centre)

    ringed = [route[0], route[-1]] if signposts and route else []
    homes = states * pegs // len(states)  # Where a move set's largest disc is.
    if not puzzle.move_set:
        homes = np.array([to_placement(each)[0] - 1 for each in puzzle.numbering.stacks(states)])
    if labels == "none":
        _dots(axes, places, homes, min(7, 40 * gap), ringed)
    elif labels == "discs":
        _icons(axes, places, puzzle, states.tolist(), ringed)
    else:
        _boxes(axes, places, homes, texts, ringed)
    return figure


def _has_placements(puzzle: Puzzle) -> bool:
    """Whether its states are some of the classic ones, and can lie where those do."""
    rules = puzzle.rules
    is_sorted = rules.stacking == "smaller" and rules.copies == 1 and not rules.flip
    return is_sorted and puzzle.pegs**puzzle.n <= MAX_STATES


def _dots(axes: Axes, places: Floats, homes: Ints, size: float, ringed: list[int]) -> None:
    """A dot for each state, coloured by the peg of its largest disc."""
    for peg in np.unique(homes):
        axes.plot(
            *places[homes == peg].T, "o", color=SERIES[peg], markersize=size, markeredgewidth=0
        )
    if ringed:
        x, y = places[ringed].T
        axes.scatter(x, y, 130, "none", edgecolors=VERMILION, linewidths=2, zorder=4)


def _boxes(
    axes: Axes, places: Floats, homes: Ints, texts: dict[int, str], ringed: list[int]
) -> None:
    """A label for each state, coloured likewise."""
    colours = to_rgba_array(SERIES)[homes]
    for state, text in texts.items():
        x, y = places[state]
        edge = colours[state, :3]
        box = {"boxstyle": "round,pad=0.22", "fc": 1 - 0.3 * (1 - edge), "ec": edge, "lw": 1}
        if state in ringed:
            box |= {"ec": VERMILION, "lw": 2.4}
        axes.text(x, y, text, size=_FONT, ha="center", va="center_baseline", bbox=box, zorder=4)


def _icon_size(puzzle: Puzzle) -> Floats:
    highest = max(puzzle.rules.room(peg, puzzle.n) for peg in range(1, puzzle.pegs + 1))
    size: Floats = (
        np.array([puzzle.pegs * _PEG_WIDTH, (highest + 0.3) * _DISC_HEIGHT]) + 2 * _PADDING
    )
    return size


def _icons(
    axes: Axes, places: Floats, puzzle: Puzzle, states: Sequence[int], ringed: list[int]
) -> None:
    """Each state as its discs, on pegs as high as their capacities. A north face is dark."""
    size, rules = _icon_size(puzzle), puzzle.rules
    shapes = defaultdict[str, list[Floats]](list)

    def block(colour: str, foot: Floats, width: float, low: float, high: float) -> None:
        corners = np.array([(-0.5, low), (0.5, low), (0.5, high), (-0.5, high)])
        shapes[colour].append(foot + corners * (width * _PEG_WIDTH, _DISC_HEIGHT))

    for state, corner in zip(states, places - size / 2, strict=True):
        edge, line = (VERMILION, 2.2) if state in ringed else (_FADED, 0.8)
        style = "round,pad=0,rounding_size=0.05"
        frame = FancyBboxPatch(
            tuple(corner), size[0], size[1], style, fc=PAPER, ec=edge, lw=line, zorder=3
        )
        axes.add_artist(frame)
        for peg, stack in enumerate(puzzle.stacks_of(state), 1):
            foot = corner + _PADDING + ((peg - 0.5) * _PEG_WIDTH, 0)
            block(GREY, foot, 0.1, 0, rules.room(peg, puzzle.n) + 0.3)
            for below, disc in enumerate(stack):
                width = 0.3 + 0.64 * abs(disc) / puzzle.n
                block(disc_colour(rules, abs(disc)), foot, width, below, below + 0.9)
                if rules.flip:
                    north = below + (0.6 if disc > 0 else 0)
                    block(INK, foot, width, north, north + 0.3)
    for colour in sorted(shapes, key=lambda colour: colour == INK):
        path = Path.make_compound_path_from_polys(np.array(shapes[colour]).round(4))
        axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, zorder=4, snap=False))


def _labels(puzzle: Puzzle, states: Ints, kind: str) -> dict[int, str]:
    if kind == "masks":
        _, masks = spell(states, puzzle.pegs, puzzle.n)
        return dict(enumerate(",".join(map(str, row)) for row in masks.tolist()))
    return dict(enumerate(puzzle.labels(states))) if kind == "placement" else {}
