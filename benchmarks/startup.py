"""Small commands, against importing the libraries that they need, and with nothing compiled."""

import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import PATTERNS, Row, Timed, command, median, pipeline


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
    """A newcomer's four commands with nothing compiled, and then again on new data."""

    def seconds(cache: int, turn: int) -> float:
        run = partial(pipeline, NUMBA_CACHE_DIR=folder / f"cache{cache}")
        data = folder / f"{cache}-{turn}"
        commands = [
            run("simulate", PATTERNS / "lights.txt", "--data", data),
            run("generate", "--n", "1..10", "--data", data),
            run("analyze", "--data", data),
            run("report", "--data", data, "--out", f"{data}-report"),
        ]
        return sum(each.seconds for each in commands)

    pairs = [(seconds(cache, 0), seconds(cache, 1)) for cache in range(3)]
    cold, warm = (statistics.median(side) for side in zip(*pairs, strict=True))
    yield Row("The four first commands, with nothing compiled", cold, warm, "compiled", cost=2)


CASES = [help, puzzle, first_minutes]
