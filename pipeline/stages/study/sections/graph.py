"""The stages and sections of a study that are about any graph."""

from typing import Any

from pipeline.base.errors import PipelineError
from pipeline.graph.puzzles.definitions import PuzzleSource
from pipeline.graph.tables import FILES, GRAPH_METRICS, GRAPH_PUZZLES
from pipeline.stages.study.sections.declarations import Section, Stage, Things, named_in
from pipeline.store.schema import Record

STAGES = (Stage("measure", "Your own graphs and puzzles", FILES.tables),)

_OF_A_PUZZLE = ("reached", "eccentricity", "n", "diameter", "length", "cost", "complete")


def _puzzle_things(explored: Any, *_: object) -> Things:
    for row in explored.graphs:
        yield GRAPH_PUZZLES, row["graph"], None
        if row["has_edges"]:
            yield GRAPH_METRICS, row["graph"], None


def _is_self_contained(options: Record) -> bool:
    try:
        return PuzzleSource.of(options["puzzle"]).is_self_contained
    except (PipelineError, SyntaxError):  # The call itself says what is wrong, and where.
        return False


SECTIONS = {
    "graphs": Section(
        "measure",
        "measure",
        "graphs",
        ("source",),
        ("nodes", "diameter", "arcs", "mean_distance", "longest_distance", "weighted_diameter"),
        lambda measured: measured.graphs,
        named_in(GRAPH_METRICS, "graphs"),
        ("graph",),
        aliases={"file": "graph"},
        inputs=("graph",),
    ),
    "explore": Section(
        "explore",
        "measure",
        "puzzles",
        (),
        _OF_A_PUZZLE,
        lambda explored: [{key: row[key] for key in _OF_A_PUZZLE} for row in explored.graphs],
        _puzzle_things,
        ("n",),
        aliases={"file": "puzzle", "to": "goal"},
        inputs=("puzzle",),
        is_self_contained=_is_self_contained,
    ),
}
