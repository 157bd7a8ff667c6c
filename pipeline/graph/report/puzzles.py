"""The part of the report about the puzzles that were explored."""

from itertools import groupby

import numpy as np
import polars as pl

from pipeline.base.text import counted
from pipeline.graph import drawing
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.weights import scaled
from pipeline.graph.tables import GRAPH_EDGES, GRAPH_PUZZLES, explored
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Sheet, Term
from pipeline.store import frames
from pipeline.store.schema import Record
from pipeline.store.views import Snapshot

_MAX_SHOWN, _MAX_STATES_DRAWN, _MAX_ARCS_DRAWN = 12, 200, 1000
_COLUMNS = (
    *("source", "options", "reached", "complete", "eccentricity", "diameter"),
    *("length", "cost", "optimal_solutions"),
)
_TERMS = (
    Term("Layer", "the states that need the same number of moves from the start."),
    Term("Eccentricity", "the most moves that are needed from the start to any state."),
    Term("Diameter", "the most moves that are needed from any one state to another."),
)


def add_puzzles(report: Document, snapshot: Snapshot) -> None:
    """Adds nothing if no puzzle has been explored. Each version of a file is a puzzle."""
    table = frames.whole(snapshot, GRAPH_PUZZLES).sort("source", "digest", "reached", "has_edges")
    if table.is_empty():
        return
    rows = (explored(snapshot, name) for name in table["graph"])
    puzzles = [list(each) for _, each in groupby(rows, lambda row: (row["source"], row["digest"]))]
    report.begin("Puzzles", "puzzles", [counted(len(puzzles), "explored puzzle")], _TERMS)
    caption = "The states that each start reaches. A length is the fewest moves to a goal."
    shown = [name for name in _COLUMNS if table[name].count()]
    if len(puzzles) > table["source"].n_unique():
        caption += " Rows with different digests are from different versions of a puzzle."
        shown.append("digest")
    sheet = Sheet("graph_puzzles", caption, table, tuple(shown), decimals=("optimal_solutions",))
    report.add(sheet)
    for sizes in puzzles[:_MAX_SHOWN]:
        _add_puzzle(report, snapshot, sizes)
    if len(puzzles) > _MAX_SHOWN:
        report.left_out.append(f"The first {_MAX_SHOWN} of {len(puzzles):,} puzzles are drawn.")


def _add_puzzle(report: Document, snapshot: Snapshot, sizes: list[Record]) -> None:
    """The layers of the largest size, and the largest graph and solution that can be shown."""
    largest = sizes[-1]
    report.add(Heading(largest["source"]), _finding(largest))
    small = [row for row in sizes if row["has_edges"] and 0 < row["arcs"] <= _MAX_ARCS_DRAWN]
    small = [row for row in small if row["nodes"] <= _MAX_STATES_DRAWN]
    drawn = [row for row in small if row["nodes"] <= drawing.NAMED_NODES][-1:] or small[:1]
    report.add(Pictures([*(_graph(snapshot, row) for row in drawn), _layers(largest)]))
    for row in [row for row in sizes if row["solution"]][-1:]:
        steps = pl.DataFrame({"move": [None, *row["solution"]], "state": row["solution_states"]})
        caption = f"An optimal solution of {_name(row)}."
        report.add(Sheet(f"solution-{row['graph']}", caption, steps.with_row_index("step")))


def _name(row: Record) -> str:
    return str(row["source"]) + ("" if row["n"] is None else f" with n = {row['n']}")


def _finding(row: Record) -> Finding:
    states, depth = counted(row["reached"], "position"), counted(len(row["layers"]) - 1, "move")
    claim = f"The puzzle {_name(row)} reaches {states}, all within {depth} of the start."
    if not row["complete"]:
        claim = (
            f"The puzzle {_name(row)} has {states} within {depth} of the start, and more beyond."
        )
    details = []
    if row["cost"] is not None:
        moves = counted(len(row["solution"]), "move")
        details.append(f"Its cheapest solution costs {row['cost']:,.15g}, and takes {moves}.")
    elif row["length"] is not None:
        details.append(f"Its shortest solution takes {counted(row['length'], 'move')}.")
    elif row["has_goal"]:
        details.append("None of these states is a goal.")
    if count := row["optimal_solutions"]:
        details.append("It is unique." if count == "1" else f"There are {count} such solutions.")
    if row["diameter"] is not None:
        details.append(f"The graph's diameter is {counted(row['diameter'], 'move')}.")
    return Finding(claim, " ".join(details), 45)


def _layers(row: Record) -> Picture:
    sizes = np.array(row["layers"])
    which = "layers" if row["complete"] else "first layers"
    return Picture(
        f"layers-{row['graph']}.svg",
        charts.profile((np.arange(len(sizes)), sizes), "Moves from the start", "States"),
        f"How many states of {_name(row)} lie at each depth",
        f"The {which} of {_name(row)}. The widest has {counted(int(sizes.max()), 'state')}.",
    )


def _graph(snapshot: Snapshot, row: Record) -> Picture:
    edges = frames.whole(snapshot, GRAPH_EDGES, [row["graph"]])
    labels = sorted({*edges["src"], *edges["dst"]})
    number = {label: node for node, label in enumerate(labels)}
    src, dst = (np.array([number[label] for label in edges[end]]) for end in ("src", "dst"))
    weights = scaled(edges["cost"].to_numpy(), len(labels))[:2] if row["weight"] else ()
    graph = Digraph.from_arcs(len(labels), src, dst, *weights)
    path = [number[label] for label in row["solution_states"] or [row["start"]]]
    marked = "an optimal solution" if row["solution"] else "the start"
    return Picture(
        f"states-{row['graph']}.svg",
        drawing.picture(graph, labels, path, "svg"),
        f"The states of {_name(row)}, and the moves between them",
        f"The states of {_name(row)}, with {marked} marked.",
    )
