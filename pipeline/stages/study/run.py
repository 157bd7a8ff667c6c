"""`study`: run what a study file declares, whole or one stage of it."""

import json
import os
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.base import defaults
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError
from pipeline.base.files import local_path, require_folder, write_durably
from pipeline.base.notebook import Displayed
from pipeline.base.progress import notices
from pipeline.base.text import PathLike, display_name
from pipeline.base.validation import parse_choice, refuse_any
from pipeline.base.yaml_file import read_yaml
from pipeline.registry import TABLES, DataFolder
from pipeline.stages.analyze import analyze
from pipeline.stages.report import report_folder, write_report
from pipeline.stages.study import dvc
from pipeline.stages.study.entries import Entry, read_entries
from pipeline.stages.study.numbers import extras
from pipeline.stages.study.sections import STAGES, Stage
from pipeline.store.commit import commit, refuse_if_not_ours, staging_area
from pipeline.store.kinds import Change
from pipeline.store.schema import Record

_PLAN, _REPORT = "plan", "report"  # The stages before and after those that write tables.
_STAGE_NAMES = (_PLAN, *(stage.name for stage in STAGES), _REPORT)


@dataclass(frozen=True)
class Studied(Displayed):
    """The entries that were run, the report's page if it was drawn, and the files of a new study.

    `errors` has a message for each input that could not be read; all else is stored all the same.
    """

    entries: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    index: Path | None = None
    written: list[Path] = field(default_factory=list)


@checked
def study(
    file: PathLike | None = None,
    *,
    stage: str | None = None,
    init: PathLike | None = None,
    out: PathLike = defaults.REPORT,
    data: PathLike = defaults.DATA,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Studied:
    """Make the calls that a study file declares, analyze what they store, and write the report.

    Args:
        file: The study, by default `params.yaml`. Paths in it start from its folder.
        stage: Run only this stage of dvc.yaml, such as `"simulate"`.
        init: Run nothing, but start a small study in this folder, with the files that DVC needs.
        out: The report's folder.
        data: The folder of tables.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on.
        force: Redo what is already stored.

    >>> _ = pipeline.study(init="mine")
    >>> pipeline.study("mine/params.yaml", stage="simulate").entries
    ['life.glider', 'life.soups']
    """
    if init is not None:
        refuse_any(f"does not go with {option('init')}", file=file, stage=stage)
        require_folder(init, "init")
        return Studied(written=dvc.start_study(local_path(init, "init")))
    path = Path(file or defaults.STUDY)
    if file is None and not path.exists():
        raise PipelineError(f"there is no {path} here; {option('init', 'DIR')} starts a study")
    chosen = _STAGE_NAMES[1:] if stage is None else [parse_choice(stage, "stage", _STAGE_NAMES)]
    declared, store = read_yaml(path), DataFolder(data)
    folder = report_folder(store, out).absolute() if _REPORT in chosen else None
    shared = {"data": store.root, "jobs": jobs, "scheduler": scheduler, "force": force}
    studied = Studied()
    with chdir(path.parent):
        if not (entries := read_entries(declared)):
            notices.info(f"{declared.name} declares no entries")
        if chosen != [_REPORT]:
            refuse_if_not_ours(store, TABLES)
        if _PLAN in chosen:
            dvc.warn_of_unwatched(entries)
            for each in STAGES:
                _write(store, "plan", each, dvc.plan(_entries_of(each, entries)))
        for each in (each for each in STAGES if each.name in chosen):
            _run(each, _entries_of(each, entries), store, shared, studied)
    if folder:
        write_report(store, folder, partial(extras, entries, _rows_made(entries, store)))
        return replace(studied, index=Path(out) / "index.html")
    return studied


def _entries_of(stage: Stage, entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.section.stage == stage.name]


def _run(
    stage: Stage, entries: Sequence[Entry], store: DataFolder, shared: Record, studied: Studied
) -> None:
    """Make a stage's calls, and leave the rows that they give for the report."""
    plan = dvc.plan(entries)
    if "DVC_STAGE" in os.environ and _read(store, "plan", stage) not in (plan, None):
        # DVC would remember the new tables as those of the old plan.
        raise PipelineError("the study has changed since it was planned; run all of `dvc repro`")
    with staging_area(store) as staging, store.locked():
        commit(store, staging, Change())  # DVC wants each table to exist, even with no entry.
    rows = {}
    for entry in entries:
        result = entry.call(**shared)
        rows[entry.name] = entry.section.rows(result)
        studied.entries.append(entry.name)
        studied.errors.extend(map(entry.place, getattr(result, "errors", ())))
    if stage.analysis:
        analyze(**stage.analysis, **{k: v for k, v in shared.items() if k != "force"})
    _write(store, "made", stage, plan | {"rows": rows})


def _rows_made(entries: Sequence[Entry], store: DataFolder) -> dict[str, list[Record]]:
    """Of the entries that have been run as they now stand."""
    rows = {}
    for stage in STAGES:
        made = _read(store, "made", stage) or {"calls": []}
        for entry in _entries_of(stage, entries):
            if [entry.name, entry.options] in made["calls"]:
                rows[entry.name] = made["rows"][entry.name]
            else:
                notices.warning(entry.place(f"not yet run; see {option('stage', stage.name)}"))
    return rows


def _write(store: DataFolder, folder: str, stage: Stage, content: Record) -> None:
    write_durably(store.root / folder / f"{stage.name}.json", json.dumps(content).encode())


def _read(store: DataFolder, folder: str, stage: Stage) -> Any:
    path = store.root / folder / f"{stage.name}.json"
    try:
        return json.loads(path.read_bytes()) if path.exists() else None
    except ValueError:
        raise PipelineError(f"{display_name(path)} is damaged; delete it") from None
