"""Timing, peak memory, and the rows of the result table."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
PATTERNS = ROOT / "data" / "patterns"
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Row:
    """The ratio is peer / ours against a `speedup` target, and ours / peer against a `cost` one."""

    case: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    speedup: float | None = None
    cost: float | None = None
    memory: int | None = None
    most_memory: int | None = None
    note: str = ""


class Timed(NamedTuple):
    seconds: float
    result: Any
    memory: int
    processor_seconds: float = 0.0  # Of a command, with its children.


def call(function: Callable[[], Any], repeats: int = 1) -> Timed:
    """The median time of a function, and this process's peak memory so far."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT
    return Timed(sorted(times)[repeats // 2], result, peak)


def command(*words: object, **environment: object) -> Timed:
    """A whole command's time, standard output and peak memory.

    A child's peak counts from its parent's size, so run commands before loading anything large.
    """
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in words],
            stdout=output,
            stderr=errors,
            env=os.environ | {name: str(value) for name, value in environment.items()},
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
        if child.returncode:
            errors.seek(0)
            raise RuntimeError(f"{words} failed:\n{text}{errors.read()}")
    return Timed(seconds, text, usage.ru_maxrss * _RSS_UNIT, usage.ru_utime + usage.ru_stime)


def pipeline(*words: object, **environment: object) -> Timed:
    return command(sys.executable, "-P", "-m", "pipeline", *words, **environment)


def median(runs: list[Timed]) -> Timed:
    return sorted(runs)[len(runs) // 2]


def agree(ours: object, theirs: object, what: str) -> None:
    if ours != theirs:
        raise AssertionError(f"{what}: we have {str(ours)[:200]}, the peer {str(theirs)[:200]}")
