"""`predecessors`: boards that step to the given ones. No data folder is used."""

from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, Refusal
from pipeline.base.files import local_path
from pipeline.base.options import takes
from pipeline.base.progress import notices
from pipeline.base.results import Displayed
from pipeline.base.threads import check_jobs, cores
from pipeline.base.validation import refuse_together, require_within
from pipeline.execution.workers import Processes
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.formats.sources import FileReading, SourceLog
from pipeline.life.options import PredecessorsOptions
from pipeline.life.predecessors.problems import (
    MAX_UNKNOWN_CELLS,
    PredecessorAnswer,
    PredecessorQuery,
)
from pipeline.life.report.descriptions import describe_predecessor
from pipeline.life.runs.trajectory import Trajectory
from pipeline.life.stages.arrays import Opened
from pipeline.life.stages.export import as_rle, kind_of, write_boards
from pipeline.life.stages.starts import Start, from_options, with_two_states
from pipeline.store.ownership import refuse_if_owned
from pipeline.store.schema import Record

_MOMENT = 1.0  # Seconds
_SPARE_MARGIN = 3  # By default, the margin is this much more than the number of steps.


@dataclass(frozen=True)
class PredecessorsResult(Displayed):
    """`patterns` has a record for each, in the order given; docs/predecessors.md lists its fields.

    `errors` has a message and `refused` a record for each file that could not be used, and
    `readings` a record for the others. `out` is the file that was written, if one was.
    """

    patterns: list[Record]
    errors: list[str]
    refused: list[Refusal]
    readings: list[FileReading]
    out: Path | None = None


@takes(PredecessorsOptions)
def predecessors(options: PredecessorsOptions) -> PredecessorsResult:
    """Find a board that steps to each pattern, or prove that there is none.

    >>> [block] = pipeline.predecessors("xs4_33", fewest=True).patterns
    >>> block["verdict"], block["cells"], block["fewest"]
    ('found', 3, True)
    >>> int(pipeline.evolve(block["rle"]).sum())
    4
    """
    question, log = _question(options), SourceLog()
    if not find_spec("pysat"):
        raise PipelineError("predecessors needs a SAT solver; run `pip install python-sat`")
    starts = with_two_states(from_options(options.paths, options, log), log)
    if options.count and options.margin is None and not all(s.setup.world.finite for s in starts):
        raise PipelineError(
            f"an infinite world has no end of predecessors to count; give a {option('margin')}"
        )
    out = None if options.out is None else local_path(options.out, "out")
    if out:
        kind_of(out, len(starts))
        refuse_if_owned([out], f"choose another {option('out')}")
    patterns, found = [], []
    for start, answer in zip(starts, _answers(starts, question, options.jobs), strict=True):
        if isinstance(answer, Refusal):
            log.refused.append(answer)
            continue
        patterns.append(_record(start, question, answer))
        if answer.cells is not None:
            earlier = Trajectory(start.setup.with_cells(answer.cells))
            found.append(Opened(f"{start.source} predecessor", earlier, [0]))
    if out and found:
        write_boards(found, out, are_many=len(starts) > 1)
    elif out:
        notices.warning(f"no predecessor was found, so {option('out')} is not written")
    errors = [each.message for each in log.refused]
    return PredecessorsResult(patterns, errors, log.refused, log.readings, out if found else None)


def _question(options: PredecessorsOptions) -> PredecessorQuery:
    check_jobs(options.jobs)
    refuse_together(fewest=options.fewest, count=options.count)
    require_within(options.steps, "steps", range(1, 1001))
    margin = options.steps + _SPARE_MARGIN if options.margin is None else options.margin
    require_within(margin, "margin", range(MAX_UNKNOWN_CELLS))
    if not options.seconds > 0:
        raise PipelineError(f"{option('seconds')} takes a number above 0, not {options.seconds}")
    return PredecessorQuery(options.steps, margin, options.seconds, options.fewest, options.count)


def _answers(
    starts: list[Start], question: PredecessorQuery, jobs: int | None
) -> list[PredecessorAnswer | Refusal]:
    """The solver holds the GIL and cannot be interrupted, so it runs in child processes.

    They take a while to start. Where only one would work, each pattern first has a moment here.
    """
    processes = min(jobs or cores(), len(starts))
    answers: dict[int, PredecessorAnswer | Refusal] = {}
    with progress.task("predecessors", len(starts)) as task:
        if processes == 1:
            brief = replace(question, seconds=min(question.seconds, _MOMENT))
            for number, start in enumerate(starts):
                progress.stop_if_cancelled()
                _, answer = _attempt(number, start, brief)
                needs_longer = isinstance(answer, PredecessorAnswer) and answer.is_cut_short
                if not needs_longer or brief == question:
                    answers[number] = answer
                    task.advance()
        if due := [number for number in range(len(starts)) if number not in answers]:
            calls = (partial(_attempt, number, starts[number], question) for number in due)
            with Processes(processes) as workers:
                for number, answer in workers.as_finished(calls):
                    answers[number] = answer
                    task.advance()
    return [answers[number] for number in range(len(starts))]


def _attempt(
    number: int, start: Start, question: PredecessorQuery
) -> tuple[int, PredecessorAnswer | Refusal]:
    from pipeline.life.predecessors.search import find_predecessor  # Late, for it needs the solver.

    try:
        return number, find_predecessor(start.setup, question)
    except PipelineError as error:
        return number, Refusal(str(start.source), "too-large", f"{start.source}: {error}")


def _record(start: Start, question: PredecessorQuery, answer: PredecessorAnswer) -> Record:
    setup, cells = start.setup, answer.cells
    is_found, is_counted = isinstance(cells, Bitmap), question.count and answer.is_complete
    record = {
        "source": start.source,
        "verdict": answer.verdict,
        "rule": setup.rule.name,
        "topology": setup.world.topology,
        "width": setup.world.width or None,
        "height": setup.world.height or None,
        "steps": question.steps,
        "margin": None if setup.world.finite else question.margin,
        "cells": None if cells is None else cells.population,
        "fewest": answer.is_complete if question.fewest and is_found else None,
        "count": answer.count if is_counted else None,
        "at_least": answer.count if question.count else None,
        "rle": None if cells is None else as_rle(setup.with_cells(cells)),
    }
    return record | {"description": describe_predecessor(record)}
