"""What `grade` and `check` have to mark: each answer, and the problem that it answers."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.files import without_home
from pipeline.hanoi.grading.envelopes import replies_in, values_at
from pipeline.hanoi.grading.marking import Setting, StatesVisited, Submission
from pipeline.hanoi.grading.reader.naming import Notation
from pipeline.hanoi.grading.spellings import pegs_from_one
from pipeline.hanoi.stages.fields import LOG_NAMES, Fields, names_a_record, plain
from pipeline.hanoi.stages.logs import Times, TrialLog
from pipeline.hanoi.stages.records import RecordFile, records_of
from pipeline.store.schema import Record

_IDS = ("problem", "problemid", "customid", "id", "taskid", "sampleid", "puzzleid", "key")
_OUR_ID = re.compile(r"-p\d-n\d+-\d")


class GradingTask(NamedTuple):
    submission: Submission
    row: Record  # The fields to keep beside its verdict.
    place: int | None  # The place of its record in the file; None for a trial.
    problem: str = ""  # Its id.
    group: tuple[str, ...] = ()
    has_failed: bool = False  # A tool says that the request got no answer.
    times: Times | None = None


class ProblemFile:
    """The problems to which records refer by their ids."""

    def __init__(self, given: Any, fallback: Setting) -> None:
        file = records_of(given, "the problems", lambda names: "problem" in map(str.lower, names))
        self.name, self.fields = file.name, Fields(file, {})
        if file.broken:
            raise fault(file.name, None, next(iter(file.broken.values())))
        paths = [x for name in _IDS for x in self.fields.names if plain(x) == name]
        if not paths or not all(ids := self.fields.texts(paths[0])):
            raise fault(file.name, None, "a row has no `problem`")
        self.ids, self.settings = ids, dict[str, Setting]()
        for name, setting in zip(ids, _settings(self.fields, (), fallback)[0], strict=True):
            if self.settings.setdefault(name, setting) != setting:
                raise fault(file.name, None, f"two problems are called {excerpt(name)}")

    def column(self, path: str) -> dict[str, str] | None:
        """Each problem's value in a column, if the file has that."""
        has = path in self.fields.paths
        return dict(zip(self.ids, self.fields.texts(path), strict=True)) if has else None

    def unanswered(self, tasks: Iterable[GradingTask], group: Sequence[str]) -> list[Submission]:
        """A submission with no answer for each problem that a group has left out."""
        answered: dict[tuple[str, ...], set[str]] = {}
        for task in tasks:
            if task.problem in self.settings and not task.has_failed:
                answered.setdefault(task.group, set()).add(task.problem)
        columns, nothing = list(map(self.column, group)), PipelineError("it has no answer")
        return [
            Submission(setting, nothing, group=", ".join(values))
            for values, names in answered.items()
            for name, setting in self.settings.items()
            if name not in names
            and all(not x or x[name] == value for x, value in zip(columns, values, strict=True))
        ]


@dataclass(frozen=True)
class Instructions:
    """What the user has said about the records."""

    fallback: Setting
    told: Notation
    column: str | None = None
    mapped: dict[str, str] = field(default_factory=dict)
    by: Sequence[str] = ()
    group: Sequence[str] = ()
    problems: ProblemFile | None = None
    takes_any_record: bool = False  # A lone record with no known column is itself the answer.

    def records(self, given: Any) -> RecordFile:
        moves = map(self.mapped.get, ("from", "to", "move", "state"))
        told = tuple(filter(None, (self.column, *moves)))
        return records_of(given, "the answers", lambda names: names_a_record(tuple(names), told))


def tasks_in(file: RecordFile, said: Instructions) -> list[GradingTask]:
    if len(file.broken) == len(file.rows):
        raise fault(file.name, None, next(iter(file.broken.values()), "holds no records"))
    fields = Fields(file, said.mapped)
    is_log = bool(said.by) or any(name in said.mapped for name in LOG_NAMES)
    path = None if is_log and not file.is_text else fields.answer_path(said.column)
    is_unknown = len(file.rows) == 1 and not names_a_record(tuple(fields.names), ())
    log = (
        None
        if path or (said.takes_any_record and is_unknown)
        else TrialLog(fields, said.by, said.told)
    )
    used = [path or "", *(log.paths.values() if log else ())]
    ids = _ids(fields, said.problems)
    settings: Sequence[Setting | PipelineError]
    if said.problems:
        lacks = f"in {said.problems.name}"
        known, states = said.problems.settings, _states(fields, log)
        settings = [
            known.get(x) or PipelineError(f"there is no problem {excerpt(x)} {lacks}") for x in ids
        ]
    else:
        settings, states = _settings(fields, used, said.fallback, log)
        if any(x and _OUR_ID.search(x) and not s.start for x, s in zip(ids, settings, strict=True)):
            raise fault(file.name, None, f"its ids refer to problems; give {option('problems')}")
    groups = _groups(fields, said, ids)
    if log:
        return _trials(log, fields, settings, states, ids, groups)
    name = file.name if file.is_text or said.takes_any_record else path or ""
    is_request = bool(fields.tool_path) and said.column is None
    lack = PipelineError("the request failed" if is_request else f"it has no {path or 'answer'}")
    tasks = []
    for place, reply in _replies(file.rows, path):
        setting = PipelineError(file.broken[place]) if place in file.broken else settings[place]
        answer, group = lack if reply is None else reply, groups[place]
        submission = Submission(setting, answer, name, file.name, ", ".join(group))
        has_failed = is_request and reply is None
        tasks.append(
            GradingTask(submission, file.rows[place], place, ids[place], group, has_failed)
        )
    return tasks


def _replies(rows: list[Record], path: str | None) -> Iterator[tuple[int, Any]]:
    """Each reply, or None where there is none, after the place of its record."""
    steps, seen = path.split(".") if path else [], set[str]()
    for place, row in enumerate(rows):
        if path == "resps.0.*":  # lm-evaluation-harness writes a sample again for each filter.
            if (sample := str(row.get("doc_id"))) in seen:
                continue
            seen.add(sample)
        for value in [row[path]] if path in row else values_at(row, steps):
            for reply in replies_in(value):
                yield place, reply


def _ids(fields: Fields, problems: ProblemFile | None) -> list[str]:
    """Each record's id of a problem, from the first likely field that has one."""
    if "problem" in fields.mapped:
        return fields.texts(fields.mapped["problem"])
    for path in (x for name in _IDS for x in fields.paths if plain(x) == name):
        ids = fields.texts(path)
        if any(map(problems.settings.__contains__ if problems else _OUR_ID.search, ids)):
            return ids
    if problems and fields.file.is_text:
        return [re.sub(r"(?s).*[/\\]|\.\w+$", "", fields.file.name)]
    if problems:
        lack = f"has no column with the ids in {problems.name}"
        raise fields.refusal(lack, f"name it, as in {option('map', 'problem=PATH')}")
    return [""] * len(fields.rows)


def _states(fields: Fields, log: TrialLog | None) -> Sequence[str]:
    return pegs_from_one(fields.texts(log.paths["state"])) if log and "state" in log.paths else []


def _settings(
    fields: Fields, used: Collection[str], fallback: Setting, log: TrialLog | None = None
) -> tuple[list[Setting], Sequence[str]]:
    """Each row's problem, and its state in a log of states."""
    found, count = fields.settings(used), len(fields.rows)
    if log and "state" in log.paths:
        found["state"] = fields.texts(log.paths["state"])
    elif log and log.state_path and "goal" in found and not ("start" in found or fallback.start):
        what = f"it has goals and no starts, and {excerpt(log.state_path)} may hold its states"
        raise fields.ambiguity(what, {"state": log.state_path})
    names = [name for name in ("start", "goal", "state") if name in found]
    states = pegs_from_one([state for name in names for state in found[name]])
    found |= {name: list(states[k * count : (k + 1) * count]) for k, name in enumerate(names)}
    if log:  # A trial may state its problem in only one of its rows.
        for column in (found[name] for name in Setting._fields if name in found):
            for places in log.trials:
                own = next(filter(None, (column[k] for k in places)), "")
                for k in places:
                    column[k] = column[k] or own
    columns = (
        [own or other for own in found[name]] if name in found else [other] * count
        for name, other in fallback._asdict().items()
    )
    return list(map(Setting, *columns)), found.get("state", [])


def _groups(fields: Fields, said: Instructions, ids: list[str]) -> list[tuple[str, ...]]:
    columns = []
    for path in said.group:
        if said.problems and (of_problem := said.problems.column(path)):
            columns.append([of_problem.get(name, "") for name in ids])
        elif path == "file" and path not in fields.names:
            columns.append([without_home(fields.file.name)] * len(ids))
        elif _has_only_failures(fields):
            columns.append([""] * len(ids))
        else:
            columns.append(fields.texts(fields.named(path, "group")))
    return list(zip(*columns, strict=True)) or [()] * len(ids)


def _has_only_failures(fields: Fields) -> bool:
    path = fields.tool_path
    return path is not None and all(replies_in(value) == [None] for value in fields.values(path))


def _trials(
    log: TrialLog,
    fields: Fields,
    settings: Sequence[Setting | PipelineError],
    states: Sequence[str],
    ids: list[str],
    groups: list[tuple[str, ...]],
) -> list[GradingTask]:
    tasks, starts, name = [], [], fields.file.name
    for places, answer, row in zip(log.trials, log.answers(states), log.rows(), strict=True):
        first = next((k for k in places if ids[k]), places[0])
        setting = settings[first]
        group = next((groups[k] for k in places if any(groups[k])), groups[first])
        starts.append(setting.start if isinstance(setting, Setting) else "")
        if isinstance(setting, Setting):
            others = [x for k in places if isinstance(x := settings[k], Setting)]
            parts = zip(Setting._fields, zip(*others, strict=True), strict=True)
            varying = [part for part, values in parts if len(set(values)) > 1]
            varying += ["group"] * (len({groups[k] for k in places if any(groups[k])}) > 1)
            if varying:
                advice = f"add its column to {option('by')}"
                setting = PipelineError(f"its rows differ in `{varying[0]}`; {advice}")
            elif isinstance(answer, StatesVisited) and answer and not setting.start:
                setting = setting._replace(start=answer[0])
        submission = Submission(setting, answer, name, name, ", ".join(group))
        tasks.append(GradingTask(submission, row, None, ids[first], group))
    times = log.times(starts)
    return [x._replace(times=y) for x, y in zip(tasks, times, strict=True)] if times else tasks
