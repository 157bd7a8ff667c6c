"""What a job is. It only stages files, so it may be retried, run twice or die without harm."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.base.limits import Estimate
from pipeline.execution.workers import Workers
from pipeline.store.folder import Store
from pipeline.store.schema import File
from pipeline.store.views import View
from pipeline.store.writer import Staged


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
