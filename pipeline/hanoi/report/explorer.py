"""A small state graph with its own measures, for the reader to walk through."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from pipeline.base.arrays import Floats
from pipeline.base.text import counted
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.summary import Metrics, metrics
from pipeline.hanoi.puzzles.moves import Edges
from pipeline.hanoi.puzzles.puzzle import Problem, Puzzle
from pipeline.hanoi.puzzles.states import placements
from pipeline.hanoi.puzzles.variants import NAMED, NICKNAMES, Variant
from pipeline.hanoi.report import graph_figures
from pipeline.hanoi.report.graph_figures import state_places
from pipeline.hanoi.report.names import ways_of
from pipeline.hanoi.search.whole_graph import best_moves, distances_to_goal, graph_of
from pipeline.render.document import Picture, Widget
from pipeline.render.drawing import arrow_head

_WIDTH = 360  # The drawing's width, in its own units.
_RADIUS = 14.5  # A state's radius, where there is room.
_MIN_LABELLED_RADIUS = 9


@dataclass(frozen=True)
class Explorer:
    """A small Hanoi graph, which the page lets the reader walk through."""

    title: str
    rule: str
    facts: dict[str, str]
    drawing: dict[str, Any]  # For the page.
    picture: Picture  # For the twin.


@dataclass(frozen=True)
class Explorers(Widget):
    kind: ClassVar = "explorers"
    explorers: list[Explorer]

    @property
    def words(self) -> str:
        return " ".join(" ".join([*each.facts, *each.facts.values()]) for each in self.explorers)

    @property
    def figures(self) -> dict[str, bytes]:
        return {each.picture.file: each.picture.content for each in self.explorers}


def explorer(variant: Variant) -> Explorer:
    """Three discs on three pegs, and otherwise two. Every fact is of the graph that is drawn."""
    name, pegs = variant.name, variant.pegs
    n = 3 if pegs == 3 else 2
    puzzle = Puzzle.of(variant, n)
    edges, graph = puzzle.legal_moves(np.arange(puzzle.states)), graph_of(puzzle)
    [start], [goal] = puzzle.towers(1), puzzle.towers(pegs)
    best = first_moves(puzzle.problem(), edges, graph)
    route = route_from(start, best)
    length = counted(len(route) - 1, "move") if route[-1] == goal else "impossible"
    moves = {"best": best, "legal": np.stack(edges, 1).tolist()}
    drawing = _drawing(variant, n, edges, route)
    picture = Picture(
        f"graph-{name}-p{pegs}.svg",
        graph_figures.state_graph(puzzle, edges, "placement" if pegs <= 4 else "none", route),
        f"The {graph.nodes} states of {name} with {n} discs on {pegs} pegs",
        "",
    )
    return Explorer(
        NICKNAMES.get(name, name).capitalize() if name in NAMED else name,
        f"A disc may go {ways_of(variant)}" + (f" ({name})." if name in NICKNAMES else "."),
        {**_facts(metrics(graph)), f"Tower transfer 1→{pegs}": length},
        drawing | {"pegs": pegs, "discs": n, "start": start, "goal": goal, "moves": moves},
        picture,
    )


def first_moves(problem: Problem, edges: Edges, graph: Digraph) -> list[list[int] | None]:
    """For each state an optimal move, if there is one to make: its dst, disc and two pegs."""
    best: list[list[int] | None] = [None] * graph.nodes
    for src, *move in np.stack(best_moves(edges, distances_to_goal(problem, graph)), 1).tolist():
        best[src] = best[src] or move
    return best


def route_from(start: int, best: list[list[int] | None]) -> list[int]:
    route = [start]
    while move := best[route[-1]]:
        route.append(move[0])
    return route


def _facts(found: Metrics) -> dict[str, str]:
    parts = counted(found.strong_components, "strong component")
    one_way = "all" if found.one_way_arcs == found.arcs else f"{found.one_way_arcs:,}"
    return {
        "Diameter": "none" if found.diameter is None else counted(found.diameter, "move"),
        "Directed": "yes" if found.directed else "no",
        "Strongly connected": "yes" if found.strong_components == 1 else f"no: {parts}",
        "States": f"{found.nodes:,}",
        "Arcs": f"{found.arcs:,}" + (f", {one_way} one-way" if found.directed else ""),
    }


def _drawing(variant: Variant, n: int, edges: Edges, route: list[int]) -> dict[str, Any]:
    pegs, margin = variant.pegs, _RADIUS + 5
    places = state_places(variant, n) * (1, -1)
    places = places * (_WIDTH - 2 * margin) / np.ptp(places, axis=0).max()
    height = np.ptp(places[:, 1]) + 2 * margin
    centre = np.array([_WIDTH, height]) / 2 - (places.max(axis=0) + places.min(axis=0)) / 2
    places = places + centre
    radius = min(_RADIUS, 0.36 * np.linalg.norm(places[1:pegs] - places[0], axis=1).min())
    pairs = set(zip(edges.src.tolist(), edges.dst.tolist(), strict=True))
    on_route = {frozenset(pair) for pair in pairwise(route)}
    lines = []
    for a, b, disc in np.stack([edges.src, edges.dst, edges.disc], axis=1).tolist():
        is_one_way = (b, a) not in pairs
        if is_one_way or a < b:
            # With more pegs, the larger discs' moves are long and would run through other states.
            bow = 0.13 if pegs > 3 and disc > 1 else 0
            middle = _bowed_middle(places[a], places[b], centre, bow)
            control = 2 * middle - (places[a] + places[b]) / 2
            curve = "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}"
            head = arrow_head(middle, places[b] - places[a], max(5, 0.62 * radius))
            lines.append(
                {
                    "ends": f"{min(a, b)} {max(a, b)}",
                    "curve": curve.format(*places[a], *control, *places[b]),
                    "head": head if is_one_way else None,
                    "on_route": frozenset((a, b)) in on_route,
                }
            )
    return {
        "width": _WIDTH,
        "height": round(height),
        "radius": round(float(radius), 1),
        "labelled": radius >= _MIN_LABELLED_RADIUS,
        "lines": lines,
        "places": places.round(1).tolist(),
        "placements": placements(np.arange(len(places)), pegs, n),
    }


def _bowed_middle(start: Floats, stop: Floats, centre: Floats, bow: float) -> Floats:
    """The middle of a line, moved away from the centre by a share of its length."""
    middle, across = (start + stop) / 2, (stop - start)[::-1] * (1, -1)
    is_outwards = round(float((middle - centre) @ across), 6) >= 0
    return middle + across * (bow if is_outwards else -bow)
