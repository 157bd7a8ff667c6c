"""Small commands, against importing the libraries that they need, and against the last release."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import (
    PATTERNS,
    RELEASE,
    Row,
    Timed,
    command,
    last_release,
    median,
    pipeline,
)


def _against_imports(case: str, run: Callable[[int], Timed], cost: float) -> Row:
    imports = (sys.executable, "-c", "import numba, pyarrow.parquet, typer")
    pairs = [(run(turn), command(*imports)) for turn in range(11)]
    ours, peer = (median(list(side)) for side in zip(*pairs, strict=True))
    return Row(case, ours.seconds, peer.seconds, "imports", cost=cost, memory=ours.memory)


def help(folder: Path) -> Iterator[Row]:
    yield _against_imports("`--help`", lambda _: pipeline("--help"), 0.6)


def puzzle(folder: Path) -> Iterator[Row]:
    def run(turn: int) -> Timed:
        return pipeline("simulate", PATTERNS / "lights.txt", "--data", folder / str(turn))

    yield _against_imports("`simulate` the 100×100 puzzle", run, 2.5)


def first_minutes(folder: Path) -> Iterator[Row]:
    """A newcomer's four commands with nothing compiled, and then each again on new data."""
    programs = {"ours": pipeline, "released": last_release(folder)}

    def session(name: str, cache: int, turn: int) -> list[Timed]:
        run = partial(programs[name], NUMBA_CACHE_DIR=folder / f"{name}-cache{cache}")
        data = folder / f"{name}-{cache}-{turn}"
        return [
            run("simulate", PATTERNS / "lights.txt", "--data", data),
            run("generate", "--n", "1..10", "--data", data),
            run("analyze", "--data", data),
            run("report", "--data", data, "--out", f"{data}-report"),
            run("--help"),
        ]

    def medians(sessions: list[list[Timed]]) -> list[float]:
        return [median(list(runs)).seconds for runs in zip(*sessions, strict=True)]

    cold = [[session(name, cache, 0)[:4] for name in programs] for cache in range(3)]
    ours, released = (sum(medians(list(side))) for side in zip(*cold, strict=True))
    yield Row("The four first commands, with nothing compiled", ours, released, RELEASE, cost=0.7)

    warm = [[session(name, 0, turn) for name in programs] for turn in range(1, 8)]
    sides = (medians(list(side)) for side in zip(*warm, strict=True))
    names = "simulate", "generate", "analyze", "report", "--help"
    for name, ours, released in zip(names, *sides, strict=True):
        yield Row(f"`{name}` of those, compiled", ours, released, RELEASE, cost=1)


CASES = [help, puzzle, first_minutes]
