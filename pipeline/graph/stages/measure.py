"""`measure`: the graph columns for anyone's graphs."""

import os
from typing import TYPE_CHECKING, Any

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.options import takes
from pipeline.base.text import display_name
from pipeline.base.threads import check_jobs, limit_cores
from pipeline.base.validation import refuse_any
from pipeline.graph.formats import holds_many, tell_reading
from pipeline.graph.options import MeasureOptions
from pipeline.graph.stages.request import Request

if TYPE_CHECKING:
    from pipeline.graph.stages.many_files import MeasureResult


@takes(MeasureOptions)
def measure(options: MeasureOptions) -> "MeasureResult":
    """Measure any graph exactly, in steps and by its weights. Nodes keep their own labels.

    One graph gives a `GraphResult`. A list of files, a folder of them, or `data` gives a
    `GraphsResult`, with a row for each.

    >>> found = measure([("a", "b", 0.1), ("b", "c", 0.2)], undirected=True)
    >>> found.diameter, found.weighted_diameter
    (2, 0.3)
    """
    graph, request = options.graph, Request.of(options)
    if options.data is None:
        for_storing = {name: getattr(options, name) for name in ("scheduler", "force", "dry_run")}
        refuse_any(f"needs {option('data')}", **for_storing)
    check_jobs(options.jobs)
    with limit_cores(options.jobs):
        if options.data is None and not _are_files(graph):
            source = display_name(graph) if _is_path(graph) else None
            outcome = request.measure(graph, source)
            if source:
                tell_reading(source, outcome.how)
            return outcome.result

        from pipeline.execution.execute import Settings  # One graph needs no store.
        from pipeline.graph.stages import many_files
        from pipeline.registry import DataFolder

        if not _is_path(graph) and not _are_files(graph):
            raise PipelineError(f"{option('data')} stores the graphs of files, not of objects")
        refuse_any("is for one graph that is not stored", hints=options.hints, draw=options.draw)
        files = many_files.listed([graph] if _is_path(graph) else graph)
        if options.data is None:
            return many_files.measure_all(files, request)
        store = DataFolder(options.data)
        settings = Settings(store, options.jobs, options.scheduler, options.force, options.dry_run)
        return many_files.store_all(files, request, settings)


def _is_path(graph: Any) -> bool:
    return isinstance(graph, str | os.PathLike)


def _are_files(graph: Any) -> bool:
    if isinstance(graph, list | tuple):
        return bool(graph) and all(map(_is_path, graph))
    return _is_path(graph) and holds_many(graph)
