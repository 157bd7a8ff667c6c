"""`report`: what is stored, as a page and its Markdown twin."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.base import defaults, progress
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError
from pipeline.base.files import local_path
from pipeline.base.limits import require_disk
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike, display_name
from pipeline.execution.jobs import Job
from pipeline.render import page
from pipeline.render.basins_part import add_basins
from pipeline.render.document import Document
from pipeline.render.folder import publish
from pipeline.render.hanoi_part import add_hanoi
from pipeline.render.headline import headline_numbers
from pipeline.render.life_part import add_life, to_feature
from pipeline.stages.analyze import analyze
from pipeline.stages.hanoi import analyze as analyze_hanoi
from pipeline.stages.life import analyze as analyze_life
from pipeline.stages.report_data import hanoi_data, life_data
from pipeline.store.folder import Store
from pipeline.store.frames import whole
from pipeline.store.kinds import TABLES
from pipeline.store.kinds.graphs import HANOI_DISTANCES, HANOI_ECCENTRICITIES, HANOI_TRANSFERS
from pipeline.store.kinds.run_tables import LIFE_OBJECTS, LIFE_RUNS, LIFE_STEPS, LIFE_SUMMARY
from pipeline.store.kinds.searches import HANOI_LAYERS, HANOI_SEARCHES
from pipeline.store.kinds.spaces import LIFE_ATTRACTORS, LIFE_DEPTHS, LIFE_SPACES
from pipeline.store.ownership import refuse_if_owned
from pipeline.store.views import Snapshot

# Tables that are copied as CSV only if they have at most so many rows.
_MOST_CSV_ROWS = {
    HANOI_LAYERS: 100_000,
    HANOI_DISTANCES: 10_000,
    HANOI_ECCENTRICITIES: 10_000,
    LIFE_STEPS: 100_000,
    LIFE_OBJECTS: 100_000,
    LIFE_ATTRACTORS: 100_000,
    LIFE_DEPTHS: 100_000,
}


@dataclass(frozen=True)
class Reported(Displayed):
    """The page, and how many things of each kind it is about."""

    index: Path
    graphs: int
    searches: int
    runs: int
    spaces: int = 0


@checked
def report(*, out: PathLike = defaults.REPORT, data: PathLike = defaults.DATA) -> Reported:
    """Write `index.html`, `README.md`, `metrics.json`, figures and CSV; analyze first if due.

    Args:
        out: The report's folder. Only files that an earlier report wrote there are replaced.
        data: The folder of tables.

    >>> _ = pipeline.simulate(soup="8x8", steps=2)
    >>> pipeline.report(out="reports/mine").index.as_posix()
    'reports/mine/index.html'
    """
    store, folder = Store(data), local_path(out, "out")
    refuse_if_owned([folder], f"choose another {option('out')}")
    if folder.exists() and not folder.is_dir():
        raise PipelineError(f"{display_name(out)} is a file; {option('out')} takes a folder")
    if any(folder.resolve().is_relative_to((store.root / t.name).resolve()) for t in TABLES):
        raise PipelineError(
            f"{display_name(out)} is inside a table; choose another {option('out')}"
        )
    while True:  # Another command may store more between the analysis and the next look.
        snapshot = store.snapshot(*TABLES)
        jobs: dict[str, Sequence[Job]] = {
            "hanoi": analyze_hanoi.jobs(snapshot, diameter=False, radius=False),
            "life": analyze_life.jobs(snapshot),
        }
        due = [part for part in jobs if not all(job.is_done(snapshot) for job in jobs[part])]
        if not due:
            with progress.task("drawing the report"):
                return _render(snapshot, folder)
        for part in due:
            analyze(only=part, data=data)


def _render(snapshot: Snapshot, folder: Path) -> Reported:
    document, hanoi = Document(), hanoi_data(snapshot)
    if len(hanoi.metrics) or len(hanoi.searches) or len(hanoi.diameters):
        add_hanoi(document, hanoi)
    runs, summary = whole(snapshot, LIFE_RUNS), whole(snapshot, LIFE_SUMMARY)
    life = life_data(snapshot, runs, summary)
    if len(runs):
        add_life(document, life)
    add_basins(document, snapshot)
    loaded = {HANOI_TRANSFERS: hanoi.transfers, LIFE_RUNS: runs, LIFE_SUMMARY: summary}
    document.downloads |= {table.name: rows for table, rows in loaded.items() if len(rows)}
    _add_short_tables(document, snapshot)
    headline = headline_numbers(hanoi.metrics, len(runs), to_feature(life.runs))
    files = {"metrics.json": headline, **page.files(document)}
    require_disk(
        sum(map(len, files.values())), folder, "the report", f"choose another {option('out')}"
    )
    publish(files, folder)
    searches, spaces = (len(snapshot.names(table)) for table in (HANOI_SEARCHES, LIFE_SPACES))
    return Reported(folder / "index.html", len(hanoi.metrics), searches, len(runs), spaces)


def _add_short_tables(document: Document, snapshot: Snapshot) -> None:
    for table, most in _MOST_CSV_ROWS.items():
        rows = sum(snapshot.file(table, name).rows for name in snapshot.names(table))
        if rows > most:
            document.left_out.append(f"{table.name} has {rows:,} rows and is not copied here.")
        elif rows:
            document.downloads[table.name] = whole(snapshot, table)
    document.left_out.append(
        "States, edges and cells are not copied here; pipeline show TABLE --csv prints any table."
    )
