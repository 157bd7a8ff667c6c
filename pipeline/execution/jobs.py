"""What a job is, and how its outputs reach the tables.

A job only stages files, so it may be retried, run twice or die without harm. It leaves each
output in the staging folder as soon as it has it. That works alike for threads, processes and
machines, and lets a long job hand over what it has finished so far.
"""

import pickle
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.base.limits import Estimate
from pipeline.base.progress import notices
from pipeline.execution.workers import Threads, Workers
from pipeline.store.commit import commit
from pipeline.store.folder import Store
from pipeline.store.kinds import Change
from pipeline.store.schema import File
from pipeline.store.stored_file import DamagedFile
from pipeline.store.views import View
from pipeline.store.writer import Staged

_SECONDS_BETWEEN_COMMITS = 0.25  # Thousands of tiny jobs share a few commits.


@dataclass(frozen=True)
class Context:
    """What a running job may use."""

    store: Store  # To take a snapshot of its inputs from.
    staging: Path  # Where it writes its files.
    workers: Workers  # The command's own if the job `coordinates`, and otherwise local threads.
    checkpoint: Path | None = None  # A folder that it may make, and finds again after a crash.


@dataclass(frozen=True)
class Output:
    """Files that are to be published together, as soon as the job yields them."""

    files: list[Staged]
    # The stamp of each stored file that they were derived from, by its table's name and its own.
    # If another command has changed one meanwhile, they are not published.
    inputs: Mapping[tuple[str, str], bytes] = field(default_factory=dict)
    value: Any = None  # For the stage that planned the job.
    units: int = 1  # How far the progress bar moves.


class Job(ABC):
    """Work on one stored thing. It must be picklable, since it may run on another machine."""

    @property
    def runs_alone(self) -> bool:
        """Whether no other job of the command may run at the same time."""
        return False

    @property
    def coordinates(self) -> bool:
        """Whether it runs in the command's own process, and hands pieces to the workers."""
        return False

    @property
    def checkpoint(self) -> File | None:
        """The file under whose name a coordinating job keeps its progress, if it does.

        Only one command at a time works there. The checkpoint goes once the job has finished, even
        if this time it did not coordinate.
        """
        return None

    @abstractmethod
    def estimate(self) -> Estimate: ...

    @abstractmethod
    def is_done(self, view: View) -> bool: ...

    @abstractmethod
    def run(self, context: Context) -> Iterator[Output]: ...


def run_and_deliver(job: Job, store: Store, staging: Path) -> list[str]:
    """Run a job where a worker is. Gives the names of what it left for the command."""
    names = []
    with Threads() as threads:
        for output in job.run(Context(store, staging, threads)):
            names.append(f"{time.time_ns():020}-{uuid.uuid4().hex}.output")
            scratch = staging / f"{names[-1]}.part"
            scratch.write_bytes(pickle.dumps(output))
            scratch.replace(staging / names[-1])
    return names


class Publisher:
    """Commits outputs, and tells `on_published` of each."""

    def __init__(self, store: Store, staging: Path, on_published: Callable[[Output], None]) -> None:
        self._store, self._staging, self._on_published = store, staging, on_published
        self._waiting: list[Output] = []
        self._collected: set[str] = set()
        self._next_commit = time.monotonic() + _SECONDS_BETWEEN_COMMITS

    def collect(self, names: Iterable[str]) -> None:
        """Take what jobs have left. A network disk may be slow to list it, so names help."""
        for name in sorted(set(names) - self._collected):
            path = self._staging / name
            self._waiting.append(pickle.loads(path.read_bytes()))
            self._collected.add(name)
            path.unlink()

    def add(self, output: Output) -> None:
        self._waiting.append(output)

    def publish_if_due(self) -> None:
        if time.monotonic() >= self._next_commit:
            self.publish()

    def publish(self) -> None:
        """Commit all that has arrived, except what must wait for a file that it needs."""
        self.collect(path.name for path in self._staging.glob("*.output"))
        if arrived := self._waiting:
            self._waiting = []
            with self._store.locked():
                ready = self._ready([output for output in arrived if self._is_current(output)])
                commit(self._store, self._staging, self._change(ready))
            for output in ready:
                self._on_published(output)
        self._next_commit = time.monotonic() + _SECONDS_BETWEEN_COMMITS

    def finish(self) -> None:
        self.publish()
        for output in self._waiting:
            _warn_of_conflict(output.files[0].name)

    def _is_current(self, output: Output) -> bool:
        for (table, name), stamp in output.inputs.items():
            try:
                is_same = self._store.as_stored(self._store.table_named(table), name).stamp == stamp
            except DamagedFile:
                is_same = False
            if not is_same:
                _warn_of_conflict(name)
                return False
        return True

    def _ready(self, outputs: list[Output]) -> list[Output]:
        store, ready = self._store, list[Output]()
        coming = {store.file_of(file) for output in outputs for file in output.files}
        for output in outputs:
            files = map(store.file_of, output.files)
            needs = {need for table, name in files for need in store.kind_of(table).needs(name)}
            is_ready = all(need in coming or store.exists(*need) for need in needs)
            (ready if is_ready else self._waiting).append(output)
        return ready

    def _change(self, outputs: list[Output]) -> Change:
        """A job that was retried may have delivered a file twice."""
        files = {self._store.file_of(file): file for output in outputs for file in output.files}
        change = Change()
        for kind in self._store.kinds:
            if own := [file for (table, _), file in files.items() if table in kind.tables]:
                part = kind.reconcile(self._store, self._staging, own)
                change.put.extend(part.put)
                change.drop.extend(part.drop)
        return change


def _warn_of_conflict(name: str) -> None:
    notices.warning(
        f"another command changed {name} meanwhile, so this result is not stored; run this "
        "command again"
    )
