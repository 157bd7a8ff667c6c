"""`pipeline measure`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pipeline
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.text import counted
from pipeline.base.validation import refuse_any
from pipeline.cli import output, terminal
from pipeline.cli.distances import WithDistances, print_histograms, rounded
from pipeline.cli.options import Force, Jobs, Json, Radius, Scheduler, call

if TYPE_CHECKING:
    from pipeline.graph.stages.one_graph import Measured

_LISTED = ("source", "nodes", "arcs", "directed", "strong_components", "diameter")
_NOT_PRINTED = ("options", "reading", "digest", "distance_histogram")


def measure(
    paths: Annotated[
        list[str],
        Argument(
            metavar="PATH...",
            help="Edge lists, matrices, GraphML, DOT or other graph files, or folders of them; "
            "- is standard input.",
        ),
    ],
    undirected: Annotated[bool, Option("--undirected", help="Let every arc go both ways.")] = False,
    largest_component: Annotated[
        bool, Option("--largest-component", help="Measure the largest strong component alone.")
    ] = False,
    radius: Radius = False,
    distances: WithDistances = False,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The two columns, by name or counted from 1.")
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Such as edge-list, adjacency-list or matrix. [default: detected]"
        ),
    ] = None,
    separator: Annotated[
        str | None,
        Option(metavar="TEXT", help="Such as blanks, tab, comma or ::. [default: detected]"),
    ] = None,
    skip: Annotated[
        int | None, Option(metavar="N", help="Leave out the first N lines. [default: any title]")
    ] = None,
    nodes: Annotated[
        int | None, Option(metavar="N", help="An edge list's ids number N nodes, from 0 or 1.")
    ] = None,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Store the rows in this folder of tables.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
    csv: Annotated[bool, Option("--csv", help="Print a row of CSV for each graph.")] = False,
    json: Json = False,
) -> None:
    """Measure any graphs: their exact diameters and more.

    Example: pipeline measure edges.csv --undirected --largest-component
    """
    refuse_any("does not go with --json", csv=csv and json)
    try:
        result = call(pipeline.measure, locals(), graph=paths if csv or paths[1:] else paths[0])
    except PipelineError as error:
        if json and error.source:
            output.as_json({"errors": [str(error)], "refused": [Refusal.of(error)]})
        raise
    if not hasattr(result, "graphs"):
        _print_one(result, json)
        return
    rows = result.graphs
    only = rows[0] if len(rows) == len(paths) == 1 and not Path(paths[0]).is_dir() else {}
    if json:
        output.as_json(only | vars(result))
    elif csv:
        output.csv(result.frame())
    elif only:
        output.fields({name: value for name, value in only.items() if name not in _NOT_PRINTED})
    elif rows:
        listed = [*_LISTED, *["radius"] * radius, *["mean_distance"] * distances]
        output.table([rounded(row) for row in rows], listed)
    if apart := sum(row["strong_components"] > 1 for row in rows):
        terminal.tell(
            f"note: {apart:,} of {len(rows):,} are not strongly connected, and so have no "
            "diameter; try --largest-component"
        )
    terminal.end_with(result.errors, f"measured {counted(len(rows), 'graph')}" if rows else "")


def _print_one(result: "Measured", json: bool) -> None:
    values = dict(vars(result))
    del values["distances"], values["eccentricities"], values["reading"]
    if json:
        histograms = vars(result.distances) if result.distances else {}
        output.as_json(values | histograms | {"reading": result.reading})
    else:
        output.fields(values)
        if result.distances:
            print_histograms(result.distances)
    if result.strong_components > 1:
        also = ", or --undirected if its arcs go both ways" if result.directed else ""
        terminal.tell(
            f"note: the graph is not strongly connected, so it has no diameter; "
            f"try --largest-component{also}"
        )
