"""Many graph files: a row for each, perhaps stored."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

import polars as pl

from pipeline.base import progress
from pipeline.base.errors import PipelineError, Refusal, excerpt
from pipeline.base.files import digest_of, files_under, without_home, without_sidecars
from pipeline.base.limits import Estimate, free_memory, how_many_fit
from pipeline.base.progress import notices
from pipeline.base.results import JobsResult
from pipeline.base.text import PathLike, counted, display_name
from pipeline.base.threads import Pool, cores
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Context, Job, Output
from pipeline.graph.formats import holds_many, tell_reading
from pipeline.graph.formats.file import NO_GRAPH
from pipeline.graph.stages.one_graph import GraphResult, as_frame, has_measures
from pipeline.graph.stages.request import Outcome, Request
from pipeline.graph.tables import FILES, GRAPH_METRICS, GRAPH_NODES, FileKey
from pipeline.store.schema import Record, Rows
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View
from pipeline.store.writer import Staged, by_column, write

_MEMORY_PER_BYTE = 40  # Reading and measuring take so much for each byte of a file.


@dataclass(frozen=True)
class GraphsResult(JobsResult):
    """A row of `graph_metrics` for each file, in the order given, whether it is new or not.

    The names are the ids of stored graphs. A file that cannot be measured has its message in
    `errors` and its cause in `refused`, and holds up no other.
    """

    graphs: list[Record]
    errors: list[str]
    refused: list[Refusal]

    def frame(self) -> pl.DataFrame:
        return as_frame(self.graphs)

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"the result has no `{name}`; each graph's row is in `graphs`")


MeasureResult = GraphResult | GraphsResult


@dataclass(frozen=True)
class _Row:
    row: Record
    how: str  # How the file was read, in words.


def listed(paths: Iterable[PathLike]) -> list[PathLike]:
    """Each file once, with those of folders in their place."""
    files: list[PathLike] = []
    for path in without_sidecars(paths):
        if "\0" in str(path):
            raise PipelineError(f"{excerpt(str(path))} cannot be the name of a file")
        if not holds_many(path):
            files.append(path)
            continue
        inside = files_under(path)[0]
        graphs = [file for file in inside if not NO_GRAPH.search(file.name)]
        if not graphs:
            raise PipelineError(f"{display_name(path)}: the folder holds no graph files")
        if others := len(inside) - len(graphs):
            notices.info(f"{display_name(path)}: left out {counted(others, 'read-me or licence')}")
        files += [_table_of(file, Path(path)) for file in graphs]
    return list({os.path.normpath(file): file for file in files}.values())


def _table_of(file: Path, top: Path) -> Path:
    """The folder below `top` that is named `….parquet` and is one graph, or else the file."""
    named = (folder for folder in file.parents if folder.suffix == ".parquet")
    return next((f for f in named if top in f.parents and not holds_many(f)), file)


def measure_all(files: Sequence[PathLike], request: Request) -> GraphsResult:
    def measure(path: PathLike) -> _Row | Refusal:
        return _attempt(path, display_name(path), request)[0]

    results, estimate = [], Estimate.of_all(map(_estimate, files))
    at_once = min(cores(), how_many_fit(estimate.memory_bytes))
    with Pool(at_once) as pool, progress.task("graphs", len(files)) as task:
        for result in pool.map(measure, files):
            results.append(result)
            task.advance()
    rows = [each.row for each in results if isinstance(each, _Row)]
    return _gathered(rows, results, JobsResult.of([], [], estimate, dry_run=False))


def store_all(files: Sequence[PathLike], request: Request, settings: Settings) -> GraphsResult:
    for file in files:
        if os.fspath(file) == "-" or (os.access(file, os.R_OK) and Path(file).is_fifo()):
            raise PipelineError(f"{display_name(file)}: only a file can be stored; save it first")
    store, results = settings.store, list[_Row | Refusal]()
    keys = {file: FileKey.of(file, store.root, request.options) for file in files}
    asked = [
        MeasureJob(
            Path(file).absolute() if settings.scheduler else file,
            display_name(file),
            key,
            digest_of(file),
            request,
        )
        for file, key in keys.items()
    ]
    what, things = counted(len(asked), "graph"), {job.key.name: [job] for job in asked}
    plan = Plan("graphs", FILES.tables, asked, what, "make some room", things=things)
    done = execute(plan, settings, lambda output: results.append(output.value)).result
    if settings.dry_run:
        return GraphsResult([], [], [], **vars(done))
    place = {without_home(display_name(file)): number for number, file in enumerate(files)}
    results.sort(key=lambda each: place[without_home(_source(each))])
    rows = {each.row["graph"]: each.row for each in results if isinstance(each, _Row)}
    done = replace(done, written=list(rows))
    rows |= {name: store.file(GRAPH_METRICS, name).records()[0] for name in done.skipped}
    for file, key in keys.items():
        if key.name not in rows and store.exists(GRAPH_METRICS, key.name):
            notices.warning(f"{display_name(file)}: its earlier rows stay, as {key.name}")
    return _gathered([rows[key.name] for key in keys.values() if key.name in rows], results, done)


@dataclass(frozen=True)
class MeasureJob(Job):
    path: PathLike
    source: str
    key: FileKey
    digest: str
    request: Request

    def estimate(self) -> Estimate:
        return _estimate(self.path)

    def is_done(self, view: View) -> bool:
        if not view.is_finished(GRAPH_METRICS, self.key.name):
            return False
        [row], request = view.file(GRAPH_METRICS, self.key.name).records(), self.request
        ends = {"start": request.start, "goal": request.goal}
        return (
            row["digest"] == self.digest
            and not row["stale"]
            and row["nodes_left_out"] is not None  # Format 3 had other rules, and fewer columns.
            and has_measures(row, request.wanted)
            and all(end is None or row[name] == str(end) for name, end in ends.items())
        )

    def run(self, context: Context) -> Iterator[Output]:
        found, outcome = _attempt(self.path, self.source, self.request)
        if isinstance(found, Refusal) or outcome is None:
            yield self._marked_stale(context, found)
            return
        row = found.row | {"graph": self.key.name, "digest": self.digest}
        row["source"] = without_home(self.source)
        files = self._staged(context, row, outcome.measured.node_rows())
        yield Output(files, value=replace(found, row=row))

    def _staged(self, context: Context, row: Record, nodes: Iterable[Rows]) -> list[Staged]:
        stage = partial(write, context.staging, name=self.key.name)
        return [
            stage(GRAPH_METRICS, pieces=by_column([row])),
            stage(GRAPH_NODES, pieces=nodes, constants=self.key.columns),
        ]

    def _marked_stale(self, context: Context, refusal: object) -> Output:
        """If rows are stored from other content, they stay, and say that the file has changed."""
        store, name = context.store, self.key.name
        with suppress(DamagedFile):
            if store.is_finished(GRAPH_METRICS, name):
                [row] = store.file(GRAPH_METRICS, name).records()
                if row["digest"] != self.digest and not row["stale"]:
                    names = [column.name for column in GRAPH_NODES.columns[1:]]
                    nodes = (b.to_pydict() for b in store.file(GRAPH_NODES, name).batches(names))
                    return Output(
                        self._staged(context, row | {"stale": True}, nodes), value=refusal
                    )
        return Output([], value=refusal)


def _attempt(
    path: PathLike, source: str, request: Request
) -> tuple[_Row | Refusal, Outcome | None]:
    try:
        outcome = request.measure(path, source)
    except PipelineError as error:
        return Refusal(source, error.cause, str(error)), None
    return _Row(outcome.result.graphs[0], outcome.how), outcome


def _gathered(
    rows: list[Record], results: Sequence[_Row | Refusal], done: JobsResult
) -> GraphsResult:
    """Files that were read alike share one note."""
    alike: dict[str, list[str]] = {}
    for each in results:
        if isinstance(each, _Row):
            alike.setdefault(each.how, []).append(_source(each))
    for how, (first, *more) in alike.items():
        tell_reading(f"{first} and {len(more):,} more" if more else first, how)
    refused = [each for each in results if isinstance(each, Refusal)]
    return GraphsResult(rows, [each.message for each in refused], refused, **vars(done))


def _source(result: _Row | Refusal) -> str:
    return result.source if isinstance(result, Refusal) else str(result.row["source"])


def _estimate(path: PathLike) -> Estimate:
    """A rough one, from the size of the file. A graph too large is refused when it is read."""
    size = os.path.getsize(path) if os.path.isfile(path) else 0  # noqa: PTH113, PTH202
    memory = _MEMORY_PER_BYTE * size
    return Estimate(memory if memory < 1 << 25 else min(memory, free_memory() // 2), size // 4, 0)
