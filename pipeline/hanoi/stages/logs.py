"""Logs with a row for each move or state, as trials."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import chain, pairwise
from math import fsum, isfinite
from typing import Any

from pipeline.base import progress
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.text import counted
from pipeline.hanoi.grading.marking import StatesVisited
from pipeline.hanoi.grading.reader import tables
from pipeline.hanoi.grading.reader.answers import Rows
from pipeline.hanoi.grading.reader.lines import known_lines
from pipeline.hanoi.grading.reader.naming import Notation
from pipeline.hanoi.grading.reader.vocabulary import SILENT
from pipeline.hanoi.grading.spellings import as_typed
from pipeline.hanoi.stages.fields import LOG_NAMES, Fields, plain
from pipeline.store.schema import Record

_STATE = r"(?:current|new|board)?(?:state|config|configuration|position|board)(?:after)?|current"
_DURATION = r"(?:move)?(?:rt|duration|latency|reactiontime|responsetime|movetime)(?:ms|s|sec)?"
_TIME = r"(?:trial|elapsed)?(?:t|time|timestamp|elapsed|ms|seconds)(?:elapsed)?(?:ms|s|sec)?"
_MARKUP = re.compile(r"[\s\u200b\ufeff`]|\.$|\*\*|</?\w+ ?/?>|&nbsp;|\x1b\[[\d;]*m")
_EPOCH = 1e9  # A greater time is a date, and does not count from the start of a trial.

Times = tuple[float | None, float | None]  # A trial's total, and the time to its first move.


class TrialLog:
    """Which columns of a log hold what, and which of its rows belong to each trial."""

    def __init__(self, fields: Fields, by: Sequence[str], told: Notation) -> None:
        self._fields, self._name, self._told = fields, fields.file.name, told
        self.keys = list(dict.fromkeys(fields.named(name, "by") for name in by))
        self.paths = self._paths()
        if fields.file.broken:  # The row may be a move of any trial.
            raise fault(self._name, None, next(iter(fields.file.broken.values())))
        self._cells = {name: fields.texts(path) for name, path in self.paths.items()}
        self._as_written = self._trials()
        self.trials = list(map(self._in_order, self._as_written))  # The places of each one's rows.

    def _paths(self) -> dict[str, str]:
        fields = self._fields
        taken = {*self.keys, *fields.mapped.values()}
        free = tuple(x for x in fields.names if x not in taken and x.lower() not in ("start", "n"))
        places = tables.columns_of(free)[:5]
        roles = zip(("disc", "from", "to", "move", "step"), places, strict=True)
        found = {name: free[k] for name, k in roles if k is not None}
        found["state"] = next((x for x in free if re.fullmatch(_STATE, plain(x))), "")
        found |= {name: path for name, path in fields.mapped.items() if name in LOG_NAMES}
        found = {name: path for name, path in found.items() if path}
        has_pegs = "to" in found and ("from" in found or "disc" in found)
        if "move" in found and all(x.isdecimal() or not x for x in fields.texts(found["move"])):
            is_count = has_pegs or "state" in found
            found |= {"step": found.pop("move")} if is_count and "step" not in found else {}
        self.state_path = found.get("state")
        if fields.mapped.get("state") or not (has_pegs or "move" in found):
            kept = ["state"]
        else:
            kept = ["disc", "from", "to"] if has_pegs else ["disc", "move"]
        if kept[-1] not in found:
            example = option("map", "from=PATH,to=PATH")
            advice = f"give {option('column')}; or for a log, {example} or state=PATH"
            raise fields.refusal("has no column of answers, moves or states", advice)
        return {name: found[name] for name in (*kept, "step", "time", "duration") if name in found}

    def _trials(self) -> list[list[int]]:
        """The places of each trial's rows. A row that may belong to another trial is refused."""
        normal = partial(unicodedata.normalize, "NFC")
        columns = [list(map(normal, self._fields.texts(path))) for path in self.keys]
        for path, ids in zip(self.keys, columns, strict=True):
            blank = next((k for k, own in enumerate(ids) if not own and self._acts(k)), None)
            if blank is not None and any(ids):
                advice = f"fill it in on every row, or leave it out of {option('by')}"
                raise self._doubt(f"{self._row(blank)} has no {excerpt(path)}; {advice}")
        trials: dict[tuple[str, ...], list[int]] = {}
        for place, *own in zip(range(len(self._fields.rows)), *columns, strict=True):
            trials.setdefault(tuple(own), []).append(place)
        spellings: dict[tuple[str, ...], tuple[str, ...]] = {}
        for key in trials:
            other = spellings.setdefault(tuple(map(_folded, key)), key)
            if other != key:
                places = [(", ".join(x), self._row(trials[x][0])) for x in (other, key)]
                a, b = (f"{excerpt(name)} on {row}" for name, row in places)
                raise self._doubt(
                    f"{a} and {b} differ only in case, blanks or markup; spell them alike if they "
                    f"are one trial, or else add a column that tells them apart to {option('by')}"
                )
        return list(trials.values())

    def _row(self, place: int) -> str:
        lines = self._fields.file.lines
        return f"line {lines[place]:,}" if lines else f"row {place + 1:,}"

    def _doubt(self, message: str) -> PipelineError:
        return fault(self._name, None, message).because("ambiguous")

    def _in_order(self, places: list[int]) -> list[int]:
        steps = [_number(self._cells["step"][k]) for k in places] if "step" in self._cells else []
        known = [(step, k) for step, k in zip(steps, places, strict=False) if step is not None]
        if not steps or any(self._acts(k) for j, k in enumerate(places) if steps[j] is None):
            return places
        ordered = (k for _, k in sorted(known))  # A row with no step and no move keeps its place.
        return [k if step is None else next(ordered) for step, k in zip(steps, places, strict=True)]

    def _acts(self, place: int) -> bool:
        names = ("from", "to", "move", "state")
        return any(self._cells[name][place] for name in names if name in self._cells)

    def answers(self, states: Sequence[str]) -> Iterator[Rows | StatesVisited | PipelineError]:
        """Each trial's answer. `states` has the state of each row, in a log of states."""
        names = [name for name in ("disc", "from", "to", "move") if name in self._cells]
        columns, known = tables.columns_of(tuple(names)), known_lines(self._told.grammar(0, 0))
        line_of = cache(lambda cells: tables.row_of(columns, cells, known))
        lines = list(map(line_of, zip(*(self._cells[name] for name in names), strict=True)))
        if events := sum(line.kind == SILENT for line in lines):
            progress.notices.info(f"{self._name}: {counted(events, 'row')} held no move")
        self._moved = [bool(line.moves) for line in lines]
        numbers = self._fields.file.lines
        for written, places in zip(self._as_written, self.trials, strict=True):
            try:
                self._require_one_trial(written)
            except PipelineError as error:
                yield error
                continue
            if states:
                yield StatesVisited(filter(None, (states[k] for k in places)))
            else:
                yield Rows([lines[k] for k in places], [numbers[k] for k in places if numbers])

    def _require_one_trial(self, places: list[int]) -> None:
        names, rows = self._fields.names, self._fields.rows
        owners = [] if self.keys else [names[k] for k in tables.columns_of(tuple(names)).owners]
        steps = self._cells.get("step")
        cells = [
            [steps[k] if steps else "", *(as_typed(rows[k].get(name)) for name in owners)]
            for k in filter(self._acts, places)
        ]
        columns = tables.MoveColumns(None, None, None, None, 0, tuple(range(1, len(owners) + 1)))
        tables.require_one_list(["", *owners], columns, cells)

    def rows(self) -> list[Record]:
        """A record for each trial. A column that changes within a trial becomes a list."""
        fields, found = self._fields, [dict[str, Any]() for _ in self.trials]
        for name in dict.fromkeys([*(x for x in self.keys if x in fields.names), *fields.names]):
            values = fields.values(name)
            lists = [[values[k] for k in places] for places in self.trials]
            given = [[x for x in each if x is not None] or [None] for each in lists]
            varies = name in self.paths.values() or any(x.count(x[0]) < len(x) for x in given)
            for row, every, some in zip(found, lists, given, strict=True):
                row[name] = every if varies and name not in self.keys else some[0]
        return found

    def times(self, starts: Sequence[str]) -> list[Times] | None:
        """Each trial's total time and that to its first move, if the log has times."""
        if not (path := self._time_path()):
            return None
        values = list(map(_number, self._fields.values(path)))
        series = [[x for k in places if (x := values[k]) is not None] for places in self.trials]
        if not any(series):
            return None
        is_rising = all(a <= b for each in series for a, b in pairwise(each))
        is_duration = path == self.paths.get("duration") or (
            path != self.paths.get("time")
            and (re.fullmatch(_DURATION, plain(path)) or not is_rising)
        )
        kind = "each row's own duration" if is_duration else "a clock"
        progress.notices.info(f"{self._name}: {excerpt(path)} is read as {kind}")
        # A clock that only rises from one trial to the next is that of a whole session.
        ends = [(a[-1], b[0]) for a, b in pairwise(filter(None, series))]
        runs_on = 2 * sum(a <= b for a, b in ends) > len(ends) or max(chain(*series)) > _EPOCH
        found: list[Times] = []
        for places, start in zip(self.trials, starts, strict=True):
            times, first = [values[k] for k in places], self._first_move(places, start)
            moves = [] if first is None else [values[k] for k in places[first:] if self._acts(k)]
            if is_duration:
                found.append(_by_durations(times, moves, first))
            else:  # Without a row before the first move, a clock that runs on has no origin.
                origin = times[0] if first != 0 else None if runs_on else 0.0
                found.append(_by_clock(times, moves, origin))
        return found

    def _first_move(self, places: list[int], start: str) -> int | None:
        if states := self._cells.get("state"):
            start = start or next(filter(None, (states[k] for k in places)), "")
            return next((j for j, k in enumerate(places) if states[k] not in ("", start)), None)
        return next((j for j, k in enumerate(places) if self._moved[k]), None)

    def _time_path(self) -> str | None:
        fields = self._fields
        if "time" in fields.mapped or "duration" in fields.mapped:
            return self.paths.get("time") or self.paths.get("duration")
        names = [x for x in fields.names if re.fullmatch(f"{_DURATION}|{_TIME}", plain(x))]
        varying = [
            name
            for name in names
            if (texts := fields.texts(name))
            and any(len({texts[k] for k in places} - {""}) > 1 for places in self.trials)
        ]
        if varying[1:]:
            said = f"{option('map', f'time={varying[0]}')} or duration={varying[0]}"
            progress.notices.info(f"{self._name}: for the times of its trials, choose as in {said}")
        return varying[0] if len(varying) == 1 else None


def _by_durations(times: list[float | None], moves: list[float | None], first: int | None) -> Times:
    """`times` has each row's, and `moves` each move's. A sum that would lack a move's is null."""
    known = [time for time in times if time is not None]
    total = fsum(known) if known and None not in moves else None
    if first is None or times[first] is None:
        return total, None
    return total, fsum(filter(None, times[: first + 1]))


def _by_clock(times: list[float | None], moves: list[float | None], origin: float | None) -> Times:
    known = [time for time in times if time is not None]
    if origin is None or not known:
        return None, None
    total = None if None in moves[-1:] else known[-1] - origin
    return total, moves[0] - origin if moves and moves[0] is not None else None


def _folded(name: str) -> str:
    """An id without what typing or pasting may have changed."""
    return _MARKUP.sub("", unicodedata.normalize("NFKC", name).casefold())


def _number(value: Any) -> float | None:
    """A step or a time. A date or a duration is in seconds."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    with suppress(ValueError, TypeError, OverflowError):
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
        return number if isfinite(number) else None
    with suppress(ValueError, OverflowError):
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)).total_seconds()
    return None
