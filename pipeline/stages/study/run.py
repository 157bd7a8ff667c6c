"""`study`: run what a study file declares, whole or one stage of it."""

import os
from contextlib import chdir
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pipeline.base import defaults
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.files import local_path, require_folder
from pipeline.base.options import takes
from pipeline.base.progress import notices
from pipeline.base.results import Displayed
from pipeline.base.validation import parse_choice, refuse_any
from pipeline.base.yaml_file import read_yaml
from pipeline.life.stages.simulate import in_batches
from pipeline.life.tables.batches import regrouped
from pipeline.life.tables.runs import LIFE_RUNS
from pipeline.registry import TABLES, DataFolder
from pipeline.stages.analyze import analyze
from pipeline.stages.options import StudyOptions
from pipeline.stages.report import report_folder, write_report
from pipeline.stages.study import dvc
from pipeline.stages.study.entries import entries_of, read_entries, short_hash
from pipeline.stages.study.ledger import Ledger, subset
from pipeline.stages.study.notes import write_note
from pipeline.stages.study.numbers import extras
from pipeline.stages.study.sections import STAGES
from pipeline.stages.study.setup import set_up
from pipeline.store.commit import commit, refuse_if_not_ours, staging_area
from pipeline.store.kinds import Change
from pipeline.store.schema import Record

_PLAN, _REPORT = "plan", "report"  # The stages before and after those that write tables.
_STAGE_NAMES = (_PLAN, *(stage.name for stage in STAGES), _REPORT)


@dataclass(frozen=True)
class StudyResult(Displayed):
    """The entries that were run, the report's page if it was drawn, and the files of a new study.

    `errors` has a message for each input that could not be read; all else is stored all the same.
    """

    entries: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    index: Path | None = None
    written: list[Path] = field(default_factory=list)


@takes(StudyOptions)
def study(options: StudyOptions) -> StudyResult:
    """Make the calls that a study file declares, analyze what they store, and write the report.

    >>> _ = pipeline.study(init="mine")
    >>> pipeline.study("mine/params.yaml", stage="simulate").entries
    ['life.glider', 'life.soups']
    """
    if options.init is not None:
        refuse_any(f"does not go with {option('init')}", file=options.file, stage=options.stage)
        require_folder(options.init, "init")
        return StudyResult(written=set_up(local_path(options.init, "init")))
    path = Path(options.file or defaults.STUDY)
    if options.file is None and not path.exists():
        raise PipelineError(f"there is no {path} here; {option('init', 'DIR')} starts a study")
    chosen = (
        _STAGE_NAMES[1:]
        if options.stage is None
        else [parse_choice(options.stage, "stage", _STAGE_NAMES)]
    )
    declared, store = read_yaml(path), DataFolder(options.data)
    folder = report_folder(store, options.out).absolute() if _REPORT in chosen else None
    shared = {"jobs": options.jobs, "scheduler": options.scheduler, "force": options.force}
    studied, whose = (
        StudyResult(),
        short_hash(os.path.relpath(path.resolve(), store.root.resolve())),
    )
    with chdir(path.parent):
        if not (entries := read_entries(declared)):
            notices.info(f"{declared.name} declares no entries")
        dvc.require_tracked_inputs(declared, entries)
        if chosen != [_REPORT]:
            refuse_if_not_ours(store, TABLES)
        if _PLAN in chosen:
            dvc.require_current_stages()
            dvc.warn_of_unwatched(entries)
            for each in STAGES:
                write_note(store, "plan", each, dvc.plan(entries_of(each, entries)))
            return studied
        ledgers = {each.name: Ledger(store, each, whose, entries) for each in STAGES}
        running = [ledger for name, ledger in ledgers.items() if name in chosen]
        for ledger in running:
            dvc.require_planned(store, ledger.stage, ledger.entries)
        for ledger in reversed(ledgers.values()) if running else ():
            ledger.drop_outdated()  # In every stage: a puzzle's old rules would bar its new ones.
        for ledger in running:
            _run(ledger, list(ledgers.values()), shared, studied)
        if not folder:
            return studied
        rows = {name: each for ledger in ledgers.values() for name, each in ledger.rows().items()}
        shown = DataFolder(subset(list(ledgers.values())))
    for entry in (entry for entry in entries if entry.name not in rows):
        notices.warning(entry.place(f"not yet run; see {option('stage', entry.section.stage)}"))
    write_report(shown, folder, partial(extras, entries, rows))
    return replace(studied, index=Path(options.out) / "index.html")


def _run(ledger: Ledger, ledgers: list[Ledger], shared: Record, studied: StudyResult) -> None:
    """Bring one stage's tables to what its entries would store in an empty folder."""
    stage, store = ledger.stage, ledger.store
    with staging_area(store) as staging, store.locked():
        commit(store, staging, Change())  # DVC wants each table to exist, even with no entry.
    # An analysis works on all that it finds, so it gets to see only the study's own things.
    data = subset(ledgers, for_analysis=True) if stage.analysis else store.root
    ledger.drop_moved(DataFolder(data))
    all_are_due = shared["force"] or stage.analysis
    due = [entry for entry in ledger.entries if all_are_due or not entry.is_self_contained]
    errors = {}
    while True:
        for entry in ledger.entries:
            if entry in due or not (ledger.is_current(entry) or entry.name in errors):
                with ledger.calling(entry):
                    result = entry.call(data=data, **shared)
                errors[entry.name] = list(map(entry.place, getattr(result, "errors", ())))
                ledger.enter(entry, result, DataFolder(data))
        if not (due := ledger.drop_unwanted()):
            break
    if LIFE_RUNS in stage.tables:
        _cut_batches(ledger)
    if stage.analysis:
        analyze(**stage.analysis, data=data, jobs=shared["jobs"], scheduler=shared["scheduler"])
    ledger.save()
    studied.entries.extend(entry.name for entry in ledger.entries)
    studied.errors.extend(error for each in errors.values() for error in each)


def _cut_batches(ledger: Ledger) -> None:
    """Which runs share a file depends on what was stored before, until they are grouped anew."""
    store, groups, seen = ledger.store, list[set[str]](), set[str]()
    for rows in ledger.rows().values():
        groups += in_batches({row["run"]: row["step"] for row in rows if row["run"] not in seen})
        seen.update(row["run"] for row in rows)
    with staging_area(store) as staging, store.locked():
        commit(store, staging, regrouped(store, staging, groups))
