"""Ten times the work should take at most ten times the time and the memory.

Each size is written and then analysed, as whole commands. Even the smaller size takes more than
twice as long as starting them.
"""

import random
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import PATTERNS, Row, pipeline


def _rows(
    what: str,
    folder: Path,
    sizes: list[int],
    words: Callable[[int], tuple[object, ...]],
    work: Callable[[int], int] = int,
) -> Iterator[Row]:
    costs = {}
    for size in sizes:
        data = ("--data", folder / str(size))
        runs = [pipeline(*words(size), *data), pipeline("analyze", *data)]
        costs[size] = sum(run.seconds for run in runs), max(run.memory for run in runs)
    for small, large in pairwise(sizes):
        growth = round(work(large) / work(small))
        (seconds, memory), (peer, peer_memory) = costs[large], costs[small]
        yield Row(
            f"{large:,} {what}",
            seconds,
            peer,
            f"{small:,} {what}",
            cost=growth,
            memory=memory,
            most_memory=growth * peer_memory,
        )


def discs(folder: Path) -> Iterator[Row]:
    def words(n: int) -> tuple[object, ...]:
        return "generate", "--n", f"1..{n}"

    yield from _rows("discs", folder, [14, 16], words, lambda n: 3**n)


def steps(folder: Path) -> Iterator[Row]:
    def words(count: int) -> tuple[object, ...]:
        return "simulate", PATTERNS / "acorn.lif", "--steps", count

    yield from _rows("steps", folder, [10_000_000, 100_000_000], words)


def files(folder: Path) -> Iterator[Row]:
    def words(count: int) -> tuple[object, ...]:
        inputs, draw = folder / f"files{count}", random.Random(count)
        inputs.mkdir()
        for number in range(count):
            rows = ("".join(draw.choices(".O", k=16)) + "\n" for _ in range(16))
            (inputs / f"{number}.cells").write_text("".join(rows))
        return "simulate", inputs

    yield from _rows("files", folder, [5000, 50_000], words)


def soups(folder: Path) -> Iterator[Row]:
    def words(count: int) -> tuple[object, ...]:
        return "simulate", "--soup", "16x16", "--seeds", f"1..{count}"

    yield from _rows("soups", folder, [10_000, 100_000], words)


CASES = [discs, steps, files, soups]
