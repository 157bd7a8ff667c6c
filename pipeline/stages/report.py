"""`report`: what is stored, as a page and its Markdown twin."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.files import local_path, require_folder
from pipeline.base.limits import require_disk
from pipeline.base.options import takes
from pipeline.base.results import Displayed
from pipeline.base.text import PathLike, display_name
from pipeline.execution.jobs import Job
from pipeline.graph.report import add_graphs
from pipeline.graph.tables import FILES
from pipeline.hanoi.puzzles import variants
from pipeline.hanoi.report import section as hanoi
from pipeline.hanoi.report.accuracy import add_accuracy
from pipeline.hanoi.stages import analyze as analyze_hanoi
from pipeline.hanoi.tables.accuracy import HANOI_ACCURACY
from pipeline.hanoi.tables.graphs import HANOI_DISTANCES, HANOI_ECCENTRICITIES, HANOI_TRANSFERS
from pipeline.hanoi.tables.results import Results
from pipeline.hanoi.tables.searches import HANOI_LAYERS, HANOI_LENGTHS, HANOI_SEARCHES
from pipeline.life.boards import rules
from pipeline.life.report import section as life
from pipeline.life.report.basins import add_basins
from pipeline.life.report.censuses import add_censuses
from pipeline.life.stages import analyze as analyze_life
from pipeline.life.tables.censuses import LIFE_CENSUSES
from pipeline.life.tables.results import RunResults
from pipeline.life.tables.runs import (
    LIFE_MEASURES,
    LIFE_OBJECTS,
    LIFE_RUNS,
    LIFE_STEPS,
    LIFE_SUMMARY,
)
from pipeline.life.tables.spaces import LIFE_ATTRACTORS, LIFE_DEPTHS, LIFE_SPACES
from pipeline.registry import TABLES, DataFolder
from pipeline.render import page
from pipeline.render.document import Document
from pipeline.render.folder import publish
from pipeline.stages.analyze import analyze
from pipeline.stages.options import ReportOptions
from pipeline.store.frames import whole
from pipeline.store.ownership import refuse_if_owned
from pipeline.store.schema import Record
from pipeline.store.views import Snapshot

# Tables that are copied as CSV, if they have at most so many rows.
_MAX_CSV_ROWS = {
    HANOI_TRANSFERS: math.inf,
    LIFE_RUNS: math.inf,
    LIFE_SUMMARY: math.inf,
    HANOI_LAYERS: 100_000,
    HANOI_DISTANCES: 10_000,
    HANOI_ECCENTRICITIES: 10_000,
    LIFE_STEPS: 100_000,
    LIFE_MEASURES: 100_000,
    LIFE_OBJECTS: 100_000,
    LIFE_ATTRACTORS: 100_000,
    LIFE_DEPTHS: 100_000,
}


@dataclass(frozen=True)
class ReportResult(Displayed):
    """The page, and how many things of each kind it is about."""

    index: Path
    graphs: int
    searches: int
    runs: int
    spaces: int = 0
    censuses: int = 0
    measured: int = 0
    graded: int = 0


class Extras(NamedTuple):
    """A study's own metrics.json, and the CSV files that it adds."""

    metrics: Record
    tables: dict[str, pl.DataFrame]


@takes(ReportOptions)
def report(options: ReportOptions) -> ReportResult:
    """Write `index.html`, `README.md`, `metrics.json`, figures and CSV; analyze first if due.

    >>> _ = pipeline.simulate(soup="8x8", steps=2)
    >>> pipeline.report(out="reports/mine").index.as_posix()
    'reports/mine/index.html'
    """
    store = DataFolder(options.data)
    return write_report(store, report_folder(store, options.out))


def report_folder(store: DataFolder, out: PathLike) -> Path:
    folder = local_path(out, "out")
    refuse_if_owned([folder], f"choose another {option('out')}")
    require_folder(out, "out")
    if any(folder.resolve().is_relative_to((store.root / t.name).resolve()) for t in TABLES):
        raise PipelineError(
            f"{display_name(out)} is inside a table; choose another {option('out')}"
        )
    return folder


def write_report(
    store: DataFolder, folder: Path, extras: Callable[[Snapshot], Extras | None] = lambda _: None
) -> ReportResult:
    while True:  # Another command may store more between the analysis and the next look.
        snapshot = store.snapshot(*TABLES)
        jobs: dict[str, Sequence[Job]] = {
            "hanoi": analyze_hanoi.jobs(snapshot, diameter=False, radius=False),
            "life": analyze_life.jobs(snapshot),
        }
        due = [part for part in jobs if not all(job.is_done(snapshot) for job in jobs[part])]
        if not due:
            with progress.task("drawing the report"):
                return _render(snapshot, folder, extras(snapshot))
        del snapshot  # Windows would not replace the files that it holds.
        for part in due:
            analyze(only=part, data=store.location)


def _render(snapshot: Snapshot, folder: Path, extras: Extras | None) -> ReportResult:
    document, results, runs = Document(), Results.of(snapshot), RunResults.of(snapshot)
    document.nicknames |= {"rule": rules.NICKNAMES, "variant": variants.NICKNAMES}
    hanoi.add_hanoi(document, results)
    add_accuracy(document, snapshot)
    life.add_life(document, runs)
    add_censuses(document, snapshot)
    add_basins(document, snapshot)
    add_graphs(document, snapshot)
    _add_downloads(document, snapshot)
    document.downloads |= extras.tables if extras else {}
    counts = {
        "graphs": len(results.metrics),
        "searches": len({*snapshot.names(HANOI_SEARCHES), *snapshot.names(HANOI_LENGTHS)}),
        "runs": len(runs.runs),
        "spaces": len(snapshot.names(LIFE_SPACES)),
        "censuses": len(snapshot.names(LIFE_CENSUSES)),
        "measured": len(FILES.stored(snapshot)),
        "graded": len(snapshot.names(HANOI_ACCURACY)),
    }
    metrics = json.dumps(extras.metrics if extras else counts, indent=2, sort_keys=True) + "\n"
    files = {"metrics.json": metrics.encode(), **page.files(document)}
    require_disk(
        sum(map(len, files.values())), folder, "the report", f"choose another {option('out')}"
    )
    publish(files, folder)
    return ReportResult(folder / "index.html", **counts)


def _add_downloads(document: Document, snapshot: Snapshot) -> None:
    for table, most in _MAX_CSV_ROWS.items():
        rows = sum(snapshot.file(table, name).rows for name in snapshot.names(table))
        if rows > most:
            document.left_out.append(f"{table.name} has {rows:,} rows and is not copied here.")
        elif rows:
            document.downloads[table.name] = whole(snapshot, table)
    document.left_out.append(
        "The largest tables are not copied here; pipeline show TABLE --csv prints any table."
    )
