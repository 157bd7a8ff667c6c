"""`pipeline measure`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pipeline
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.text import counted
from pipeline.base.validation import refuse_any
from pipeline.cli import output, terminal
from pipeline.cli.commands import Csv, Json
from pipeline.cli.distances import print_histograms, rounded
from pipeline.graph.options import MeasureOptions

if TYPE_CHECKING:
    from pipeline.graph.stages.one_graph import GraphResult

_LISTED = ("source", "nodes", "arcs", "directed", "strong_components", "diameter")
_NOT_PRINTED = ("options", "reading", "digest", "distance_histogram", "stale")
_NOT_IN_JSON = ("distances", "eccentricities", "weighted_eccentricities", "source", "options")
_IN_STEPS = ("diameter", "radius", "longest_distance", "distance")
_ALWAYS_PRINTED = ("diameter", "radius")
_MAX_LABELS = 12  # The JSON has all of a longer list.


def measure(options: MeasureOptions, csv: Csv = False, json: Json = False) -> None:
    """Measure any graphs: their exact diameters and more.

    Example: pipeline measure roads.csv --undirected --weight km
    """
    refuse_any("does not go with --json", csv=csv and json)
    try:
        paths = options.graph
        result = pipeline.measure(
            **vars(options) | {"graph": paths if csv or paths[1:] else paths[0]}
        )
    except PipelineError as error:
        if json and error.source:
            output.as_json({"errors": [str(error)], "refused": [Refusal.of(error)]})
        raise
    if isinstance(result, pipeline.GraphResult):
        _print_one(result, json)
        return
    rows = result.graphs
    only = rows[0] if len(rows) == len(paths) == 1 and not Path(paths[0]).is_dir() else {}
    if json:
        output.as_json(result)
    elif options.dry_run:
        output.estimate(result.estimate)
    elif csv:
        output.csv(result.frame())
    elif only:
        _print_fields({name: value for name, value in only.items() if name not in _NOT_PRINTED})
    elif rows:
        _print_rows(rows, options)
    if apart := sum(row["strong_components"] > 1 for row in rows):
        terminal.tell(
            f"note: {apart:,} of {len(rows):,} are not strongly connected, and so have a "
            "longest_distance and no diameter"
        )
    terminal.end_with(result.errors, f"measured {counted(len(rows), 'graph')}" if rows else "")


def _print_rows(rows: list[dict[str, Any]], options: MeasureOptions) -> None:
    """A column is added only where some graph needs it."""
    apart = [row for row in rows if row["diameter"] is None]
    wanted = {
        "longest_distance": apart,
        "nodes_left_out": any(row["nodes_left_out"] for row in rows),
        "radius": options.radius or options.centre,
        "mean_distance": options.distances,
        "distance": options.goal is not None,
    }
    names = [*_LISTED, *(name for name, is_wanted in wanted.items() if is_wanted)]
    weighted = ["weight", *(f"weighted_{name}" for name in names), "weight_remark"]
    names += [name for name in weighted if any(row.get(name) is not None for row in rows)]
    output.table([rounded(row) for row in rows], names)


def _print_one(result: "GraphResult", json: bool) -> None:
    values = {name: value for name, value in vars(result).items() if name not in _NOT_IN_JSON}
    depths = {name: values.pop(name) for name in ("depths", "weighted_depths")}
    if json:
        values |= {name: _by_text(each) for name, each in depths.items()}
        output.as_json(values | (vars(result.distances) if result.distances else {}))
    else:
        _print_fields({name: value for name, value in values.items() if name != "reading"})
        if result.distances:
            print_histograms(result.distances)
        if result.depths:
            columns = {name[:-1]: each for name, each in depths.items() if each}
            nodes = sorted(result.depths, key=list(columns.values())[-1].__getitem__)
            rows = [{"node": n, **{name: each[n] for name, each in columns.items()}} for n in nodes]
            output.say()
            output.table(rows, rows[0])
    if result.strong_components > 1:
        terminal.tell(
            "note: the graph is not strongly connected, so it has a longest_distance and no "
            "diameter"
        )


def _by_text(by_label: dict[Any, Any] | None) -> dict[str, Any] | None:
    """JSON has only text for keys."""
    return by_label and {str(label): value for label, value in by_label.items()}


def _print_fields(values: dict[str, Any]) -> None:
    """A line for each value that applies, which says what it counts."""
    left_out, always = values.pop("nodes_left_out"), [*_ALWAYS_PRINTED]
    always += ["distance"] * (values["goal"] is not None)
    if values["diameter"] is not None:
        del values["longest_distance"], values["weighted_longest_distance"]
    shown = {name: value for name, value in values.items() if value is not None or name in always}
    for name, value in shown.items():
        if isinstance(value, list):
            shown[name] = in_short(value, " -> " if name.endswith("path") else ", ")
        elif name in _IN_STEPS and value is not None:
            shown[name] = f"{value} step" + "s" * (value != 1)
        elif name.removeprefix("weighted_") in _IN_STEPS and value is not None:
            shown[name] = f"{value} by {values['weight']}"
        elif name in ("mean_distance", "effective_diameter"):
            shown[name] = round(value, 6)
    if left_out:
        shown["nodes"] = f"{values['nodes']} of {values['nodes'] + left_out}"
    width = max(map(len, shown))
    output.fields({name.ljust(width): value for name, value in shown.items()})


def in_short(labels: list[Any], between: str, most: int = _MAX_LABELS) -> str:
    """A list on one line, without its middle if it is long."""
    if len(labels) > most:
        half = most // 2
        labels = [*labels[:half], f"({len(labels) - 2 * half} more)", *labels[-half:]]
    return between.join(map(str, labels))
