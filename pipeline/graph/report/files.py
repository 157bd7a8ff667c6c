"""The part of the report about users' own graphs."""

import numpy as np
import polars as pl

from pipeline.base.files import without_home
from pipeline.base.text import counted, listed
from pipeline.graph.tables import GRAPH_METRICS, GRAPH_PUZZLES
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Picture, Pictures, Sheet, Term, Text
from pipeline.store import frames
from pipeline.store.schema import Record
from pipeline.store.views import Snapshot

_MAX_DRAWN = 12
_STALE = "Such a file has changed since it was measured, and could not be read the last time."
_VERSIONS = "the file changed between its readings"
_EARLIER = "read by an earlier release, which took every list as directed and no weights"
_COLUMNS = (
    *("source", "options", "diameter", "diameter_src", "diameter_dst"),
    *("longest_distance", "radius"),
    *("weight", "weighted_diameter", "weighted_longest_distance", "weighted_radius"),
    *("mean_distance", "effective_diameter", "nodes", "nodes_left_out", "arcs", "directed"),
    *("strong_components", "remark"),
)
_TERMS = (
    Term("Diameter", "the most steps that are needed from one node to another."),
    Term("Weighted diameter", "the same where each arc counts by its weight, and not as one step."),
    Term("Longest distance", "the most that is needed between two nodes that some path joins."),
    Term("Strong component", "a largest set of nodes that all reach each other."),
)


def add_files(report: Document, snapshot: Snapshot) -> None:
    """Adds nothing if no graph file has been measured."""
    names = set(snapshot.names(GRAPH_METRICS)) - set(snapshot.names(GRAPH_PUZZLES))
    graphs = frames.whole(snapshot, GRAPH_METRICS).filter(pl.col("graph").is_in(names))
    if graphs.is_empty():
        return
    # Format 3 stored the home folder in full.
    graphs = graphs.with_columns(source=pl.Series(map(without_home, graphs["source"])))
    ranks = (-pl.col(name) for name in ("diameter", "longest_distance", "nodes"))
    graphs = graphs.sort("stale", *ranks, "source", "options", nulls_last=True)
    report.begin("Networks", "networks", [counted(graphs["source"].n_unique(), "network")], _TERMS)
    # The options tell two readings of one file apart.
    is_ambiguous = pl.col("source").is_duplicated() & (pl.col("options") != "")
    name = pl.when(is_ambiguous).then(pl.format("{} ({})", "source", "options")).otherwise("source")
    rows = graphs.with_columns(name=name).to_dicts()
    if current := [row for row in rows if not row["stale"] and row["nodes"]]:
        report.add(_finding(current))
    if stale := [row["name"] for row in rows if row["stale"]]:
        some = listed([*stale[:5], *[f"{len(stale) - 5:,} more"] * (len(stale) > 5)])
        report.add(Text(f"Out of date, and not ranked: {some}. {_STALE}"))
    report.add(_sheet(graphs))
    report.downloads["graph_metrics"] = graphs  # Unrounded.
    drawn = [row for row in current if len(row["distance_histogram"] or ()) > 1]
    if drawn:
        report.add(Pictures([_histogram(row) for row in drawn[:_MAX_DRAWN]]))
    if len(drawn) > _MAX_DRAWN:
        report.left_out.append(
            f"The first {_MAX_DRAWN} of {len(drawn):,} graphs have their distances drawn; "
            "graph_metrics has every histogram."
        )
    if lacking := graphs["distance_histogram"].null_count():
        report.left_out.append(
            f"For {counted(lacking, 'graph')} no distances are counted; "
            "pipeline measure --distances does that."
        )


def _sheet(graphs: pl.DataFrame) -> Sheet:
    """A column that would only repeat another, or be empty, is not shown."""
    no_diameter = pl.col("diameter").is_null()
    remarks = (
        pl.when("stale").then(pl.lit("out of date")),
        pl.when(pl.col("digest").n_unique().over("source") > 1).then(pl.lit(_VERSIONS)),
        pl.when(pl.col("nodes_left_out").is_null()).then(pl.lit(_EARLIER)),
        pl.col("weight_remark"),
    )
    ends = {"diameter_src": pl.col("diameter_path").list.first()}
    ends["diameter_dst"] = pl.col("diameter_path").list.last()
    shown = graphs.with_columns(
        pl.col("mean_distance", "effective_diameter").round(3),
        pl.col("options").replace("", None),
        pl.col("nodes_left_out").replace(0, None),
        pl.when(no_diameter).then(pl.col("longest_distance", "weighted_longest_distance")),
        *(pl.coalesce(name, end) for name, end in ends.items()),
        remark=pl.concat_str(remarks, separator="; ", ignore_nulls=True).replace("", None),
    )
    caption = "The greatest diameter in steps comes first."
    if shown["diameter"].has_nulls():
        caption += " A graph of several strong components has only a longest distance."
    if shown["weighted_diameter"].count():
        caption += " A weighted diameter is in the unit of its graph's weight."
    return Sheet("graph_metrics", caption, shown, tuple(c for c in _COLUMNS if shown[c].count()))


def _finding(rows: list[Record]) -> Finding:
    """What is said of the graph that comes first."""
    row, ranked = rows[0], [each["diameter"] for each in rows if each["diameter"] is not None]
    name, nodes = row["name"], counted(row["nodes"], "node")
    if row["nodes_left_out"]:
        nodes = f"{row['nodes']:,} of its {row['nodes'] + row['nodes_left_out']:,} nodes"
    if row["nodes"] == 1:
        claim = f"{name} is measured on a single node, so its diameter is 0 steps."
    elif not ranked:
        claim = f"{name} has no diameter, as not every node reaches every other."
    else:
        claim = f"{name} has a diameter of {counted(ranked[0], 'step')}{_rank(ranked)}."
    details = [f"The graph has {nodes}."]
    if row["nodes_left_out"]:
        details = [f"Its largest strong component was measured: {nodes}."]
    if not ranked and row["longest_distance"]:
        (a, *_, b), steps = row["diameter_path"], counted(row["longest_distance"], "step")
        details.append(f"Its longest distance is {steps}, from {a} to {b}.")
    elif row["diameter"]:
        details.append(f"One such path leads from {row['diameter_src']} to {row['diameter_dst']}.")
    if length := row["weighted_longest_distance"]:
        a, *_, b = row["weighted_diameter_path"]
        what = "diameter" if ranked else "longest distance"
        details.append(f"By {row['weight']}, its {what} is {length:,.15g}, from {a} to {b}.")
    if ranked and (others := len(rows) - len(ranked)):
        details.append(f"{counted(others, 'graph')} without a diameter could not be ranked.")
    return Finding(claim, " ".join(details), 40 if row["nodes"] > 1 else 10)


def _rank(diameters: list[int]) -> str:
    """How the first of some descending diameters stands among them."""
    ties = diameters.count(diameters[0]) - 1
    if len(diameters) == 1:
        return ""
    if ties == len(diameters) - 1:
        return ", the same as " + ("the other graph" if ties == 1 else f"the {ties:,} others")
    shared = f", shared with {counted(ties, 'other')}" if ties else ""
    return f", the greatest of {len(diameters):,} graphs{shared}"


def _histogram(row: Record) -> Picture:
    pairs = np.array(row["distance_histogram"][1:])
    name = row["name"]
    return Picture(
        f"distances-{row['graph']}.svg",
        charts.profile(
            (np.arange(1, len(pairs) + 1), pairs), "Distance in steps", "Pairs of nodes"
        ),
        f"How many pairs of nodes of {name} lie at each distance",
        f"{name}: the mean distance is {row['mean_distance']:,.2f} steps.",
    )
