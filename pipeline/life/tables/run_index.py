"""Which batch holds which run."""

import hashlib
from collections.abc import Collection, Iterable

from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.tables.runs import LIFE_RUNS
from pipeline.store.footer import Label
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View

_AFTER_ALL = "\U0010ffff"


def batch_name(runs: Iterable[str]) -> str:
    return "batch-" + hashlib.sha256(" ".join(sorted(runs)).encode()).hexdigest()[:16]


def runs_of(view: View, batch: str) -> list[str]:
    pieces = view.file(LIFE_RUNS, batch).batches(["run"])
    return [run for piece in pieces for run in piece["run"].to_pylist()]


def locate(view: View, runs: Collection[str]) -> dict[str, str]:
    """The batch of each of these runs that is stored."""
    if not runs:
        return {}
    known = view.remembered(_Index).covering(view, min(runs), max(runs))
    return {run: known[run] for run in runs if run in known}


def starting_with(view: View, prefix: str) -> dict[str, str]:
    """The batch of each run whose id starts like this."""
    known = view.remembered(_Index).covering(view, prefix, prefix + _AFTER_ALL)
    return {run: batch for run, batch in known.items() if run.startswith(prefix)}


def find_run(view: View, prefix: str) -> tuple[str, str]:
    """The one run whose id starts like this, and its batch."""
    batch_of = starting_with(view, prefix)
    found = [prefix] if prefix in batch_of else sorted(batch_of)
    if not found:
        raise PipelineError(f"no run starts with {excerpt(prefix)}; see `pipeline show life_runs`")
    if len(found) > 1:
        some = ", ".join(found[:4]) + (", …" if len(found) > 4 else "")
        raise PipelineError(f"{len(found):,} runs start with {excerpt(prefix)}: {some}")
    return found[0], batch_of[found[0]]


class _Index:
    """Reads a batch at most once, and only when its label says that it may hold a wanted run.

    A batch is named after its runs, so what is known about a name never goes out of date.
    """

    def __init__(self) -> None:
        self._unread: dict[str, Label] = {}
        self._read: set[str] = set()
        self._batch_of: dict[str, str] = {}

    def covering(self, view: View, first: str, last: str) -> dict[str, str]:
        """The batch of every stored run from `first` to `last`, and perhaps of others."""
        stored = set(view.names(LIFE_RUNS))
        if self._read - stored:
            self._read &= stored
            self._batch_of = {run: name for run, name in self._batch_of.items() if name in stored}
        for name in sorted(stored - self._read):
            try:
                if name not in self._unread:
                    self._unread[name] = view.label(LIFE_RUNS, name)
                label = self._unread[name]
                if (label.first or "") <= last and first <= (label.last or _AFTER_ALL):
                    self._batch_of |= dict.fromkeys(runs_of(view, name), name)
                    self._read.add(name)
            except DamagedFile:
                if view.exists(LIFE_RUNS, name):  # Otherwise another command has just removed it.
                    raise
        return self._batch_of
