"""`pipeline measure`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import pipeline
from pipeline.cli import output, terminal
from pipeline.cli.distances import WithDistances, print_histograms
from pipeline.cli.options import Json, Radius, call


def measure(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="An edge list, a matrix, GraphML, DOT or another graph file; - is standard input.",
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
    json: Json = False,
) -> None:
    """Measure any graph: its exact diameter and more.

    Example: pipeline measure edges.csv --undirected --largest-component
    """
    result = call(pipeline.measure, locals(), graph=file)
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
