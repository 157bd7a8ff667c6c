"""The attractors of a space, its depths, and its basins as trees around a cycle.

The figures with hundreds of little boards are written as SVG directly, in points: through
matplotlib they would be many times as large and as slow.
"""

import html
import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.life.basins.space import Space
from pipeline.render.charts import WIDTH, chart, render, styled
from pipeline.render.palette import BLUE, GREEN, GREY, INK, PAPER, RULE, VERMILION

_WIDTH = 72 * WIDTH
_FONT_SIZE, _LINE = 9, 11
_TILES_ACROSS, _TILE_SIDE = 7, 32
_CYCLE_CELL = 11
_PANELS_ACROSS = 2
_NODE_SIDE = 13  # The side of a board's picture in a tree.
_MAX_TREE_NODES = 600
_MAX_CYCLE_SHOWN = 16  # A longer cycle has no room for pictures of its boards.

Point = tuple[float, float]


class BoardTile(NamedTuple):
    board: int
    lines: Sequence[str]  # Below it.


class Basin(NamedTuple):
    cycle: list[int]  # In the order of the steps.
    successors: Mapping[int, int]  # Every board in the basin is a key.
    title: str


@styled(outlines=False)
def depths(states: Ints) -> bytes:
    """How many boards are at each depth."""
    log = bool(states.max() > 100 * states.min())  # Or the deepest would not show.
    figure, axes = chart("Steps to a cycle", "Boards, log scale" if log else "Boards", 2.5, log)
    edges = np.arange(len(states) + 1) - 0.5
    axes.stairs(states, edges, fill=True, color=BLUE, baseline=0.5 if log else 0)
    axes.set_ylim(bottom=0.5 if log else 0)
    return render(figure)


def attractors(space: Space, tiles: Sequence[BoardTile]) -> bytes:
    centred = [tile._replace(board=_centred(space, tile.board)) for tile in tiles]
    return _in_rows(space, centred, _TILES_ACROSS, _TILE_SIDE)


def cycle(space: Space, boards: Sequence[int]) -> bytes:
    tiles = [BoardTile(board, [f"step {step}"]) for step, board in enumerate(boards)]
    cell = min(_CYCLE_CELL, (_WIDTH / 3 - _LINE - 1) / space.width)  # At least three in a row.
    per_row = int(_WIDTH // (cell * space.width + _LINE))
    return _in_rows(space, tiles, min(per_row, 6), cell * max(space.width, space.height))


def _in_rows(space: Space, tiles: Sequence[BoardTile], per_row: int, side: float) -> bytes:
    """Boards in rows, each over a few lines of text."""
    cell = side / max(space.width, space.height)
    board_height = cell * space.height
    across, down = _WIDTH / per_row, board_height + _LINE * (len(tiles[0].lines) + 1)
    placed, texts = [], []
    for number, tile in enumerate(tiles):
        row, column = divmod(number, per_row)
        x, top = (column + 0.5) * across, row * down + 2
        placed.append((tile.board, (x, top + board_height / 2)))
        for line, words in enumerate(tile.lines, 1):
            texts.append(_text(words, x, top + board_height + line * _LINE))
    height = down * math.ceil(len(tiles) / per_row)
    return _svg(height, [*_boards(space, placed, cell, GREY), *texts])


def _centred(space: Space, board: int) -> int:
    """Shifted, where that is a symmetry, to the middle, so that the edges do not cut it."""
    if space.topology != "torus" or space.stuck or not board:
        return board

    def centre(values: Sequence[int], side: int) -> list[int]:
        shifts = ([(value + shift) % side for value in values] for shift in range(side))
        return min(shifts, key=lambda moved: sum((2 * each + 1 - side) ** 2 for each in moved))

    xs, ys = zip(*space.points(board), strict=True)
    return space.number(zip(centre(xs, space.width), centre(ys, space.height), strict=True))


def thinned(basin: Basin) -> Basin:
    """If it has too many boards, the ways in from some Gardens of Eden, the deepest first."""
    if len(basin.successors) - len(basin.cycle) <= _MAX_TREE_NODES:
        return basin
    depths = {board: depth for depth, ring in enumerate(_rings(basin)) for board in ring}
    tips = sorted(basin.successors.keys() - basin.successors.values())
    sample = random.Random(0).sample(tips, min(len(tips), _MAX_TREE_NODES))
    kept = {board: basin.successors[board] for board in basin.cycle}
    for board in (max(tips, key=depths.__getitem__), *sample):
        if len(kept) - len(basin.cycle) >= _MAX_TREE_NODES:
            break
        while board not in kept:
            kept[board] = basin.successors[board]
            board = kept[board]
    return basin._replace(successors=kept)


def trees(space: Space, basins: Sequence[Basin]) -> bytes:
    """A panel for each basin. Boards step inwards, and then clockwise round the cycle."""
    across = min(_PANELS_ACROSS, len(basins))
    side = min(_WIDTH / across, 0.7 * _WIDTH)
    down, parts = side + 2 * _LINE, []
    for number, basin in enumerate(basins):
        row, column = divmod(number, across)
        x, y = (column + 0.5) * _WIDTH / across, row * down + side / 2
        parts += _tree(space, basin, (x, y), side / 2 - _NODE_SIDE)
        parts.append(_text(basin.title, x, y + side / 2 + _LINE / 2))
    return _svg(down * math.ceil(len(basins) / across), parts)


def _tree(space: Space, basin: Basin, centre: Point, radius: float) -> list[str]:
    at = {
        board: (centre[0] + radius * x, centre[1] + radius * y)
        for board, (x, y) in radial_layout(basin).items()
    }
    transient = sorted(basin.successors.keys() - set(basin.cycle))
    cell = _NODE_SIDE / max(space.width, space.height)

    def edges(boards: list[int]) -> str:
        return "".join(
            f"M{_spelled(at[each])}L{_spelled(at[basin.successors[each]])}" for each in boards
        )

    parts = [_stroke(edges(transient), GREY, 0.4), _stroke(edges(basin.cycle), GREEN, 1.6)]
    if _have_room(list(at.values())):
        parts += _boards(space, [(each, at[each]) for each in transient], cell, GREY)
    else:  # A line of no length with round ends is a dot.
        parts.append(_stroke("".join(f"M{_spelled(at[each])}h0" for each in transient), BLUE, 2))
    shown = basin.cycle if len(basin.cycle) <= _MAX_CYCLE_SHOWN else []
    return parts + _boards(space, [(each, at[each]) for each in shown], cell, GREEN)


def _have_room(points: list[Point]) -> bool:
    """Whether boards at these points would not overlap."""
    pairs = combinations(points, 2)
    return all(max(abs(a[0] - b[0]), abs(a[1] - b[1])) > _NODE_SIDE for a, b in pairs)


def radial_layout(basin: Basin) -> dict[int, Point]:
    """Places in the unit disc: a ring for each depth, and for each board a wedge of its
    successor's, as wide as its share of the leaves (Wuensche and Lesser, 1992)."""
    parents, rings = _parents(basin), _rings(basin)
    leaves: dict[int, int] = {}
    for ring in reversed(rings):
        leaves |= {board: sum(leaves[each] for each in parents[board]) or 1 for board in ring}

    period = len(basin.cycle)
    wedges = {
        board: (step * math.tau / period, math.tau / period)
        for step, board in enumerate(basin.cycle)
    }
    innermost = 0 if period == 1 else min(0.55, 0.1 + 0.04 * period)
    places = {}
    for depth, ring in enumerate(rings):
        radius = innermost + (1 - innermost) * depth / max(1, len(rings) - 1)
        for board in ring:
            start, width = wedges[board]
            angle = start + width / 2
            places[board] = radius * math.sin(angle), -radius * math.cos(angle)
            for parent in parents[board]:
                wedges[parent] = start, width * leaves[parent] / leaves[board]
                start += wedges[parent][1]
    return places


def _parents(basin: Basin) -> dict[int, list[int]]:
    """For each board, those off the cycle that step to it."""
    parents = defaultdict(list)
    for board in sorted(basin.successors.keys() - set(basin.cycle)):
        parents[basin.successors[board]].append(board)
    return parents


def _rings(basin: Basin) -> list[list[int]]:
    """The boards at each depth."""
    parents, rings = _parents(basin), [basin.cycle]
    while outer := [parent for board in rings[-1] for parent in parents[board]]:
        rings.append(outer)
    return rings


def _boards(space: Space, placed: Iterable[tuple[int, Point]], cell: float, rim: str) -> list[str]:
    """Each board around its point. Stuck cells have a colour of their own."""
    width, height = space.width, space.height
    grid = "".join(f"M{x} 0v{height}" for x in range(1, width))
    grid += "".join(f"M0 {y}h{width}" for y in range(1, height))
    name = f"blank{rim[1:]}"
    blank = (
        f'<rect width="{width}" height="{height}" fill="{PAPER}" stroke="{rim}" '
        f'stroke-width="{1.2 / cell:.2f}" paint-order="stroke"/>'
        f"{_stroke(grid, RULE, round(0.4 / cell, 2))}"
        f'<path d="{_squares(space, space.stuck)}" fill="{VERMILION}"/>'
    )
    parts = [f'<defs><g id="{name}">{blank}</g></defs>']
    for board, (x, y) in placed:
        corner = _spelled((x - cell * width / 2, y - cell * height / 2))
        parts.append(
            f'<g transform="translate({corner})scale({cell:.2f})"><use href="#{name}"/>'
            f'<path d="{_squares(space, board & ~space.stuck)}"/></g>'
        )
    return parts


def _squares(space: Space, board: int) -> str:
    return "".join(f"M{x} {y}h1v1h-1z" for x, y in space.points(board))


def _stroke(path: str, colour: str, width: float) -> str:
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>'


def _text(words: str, x: float, y: float) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}">{html.escape(words)}</text>'


def _spelled(point: Point) -> str:
    return f"{point[0]:.1f} {point[1]:.1f}"


def _svg(height: float, parts: Iterable[str]) -> bytes:
    """A part that repeats, as a definition does, is written once."""
    size = f'width="{_WIDTH:.1f}pt" height="{height:.1f}pt" viewBox="0 0 {_WIDTH:.1f} {height:.1f}"'
    font = f'font-family="DejaVu Sans,sans-serif" font-size="{_FONT_SIZE}" text-anchor="middle"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} fill="{INK}">'
    paper = f'<rect width="100%" height="100%" fill="{PAPER}"/>'
    return "\n".join([head, paper, *dict.fromkeys(parts), "</svg>\n"]).encode()
