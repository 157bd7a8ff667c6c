"""`census` against its general path and against Catagolue, and `evolve` against numpy."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, Timed, agree, call, pipeline

NON_TOTALISTIC = "B3/S2-i34q"  # tlife
WITHOUT_AVX_512 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+popcnt"}
OTHER_CENSUSES = [
    *(("B3/S23", symmetry) for symmetry in ("C2_4", "C4_1", "D2_x", "D4_+2", "D8_1")),
    *((rule, "C1") for rule in ("B36/S23", "B38/S23", "B3678/S34678", "B36/S125", NON_TOTALISTIC)),
]


def _census(folder: Path, soups: int, *words: object, **environment: object) -> Timed:
    """After a small one that compiles."""
    more = ("--force", "--json", "--data", folder / "census", *words)
    pipeline("census", "--soups", 3000, *more, **environment)
    return pipeline("census", "--soups", soups, *more, **environment)


def _row(case: str, soups: int, ours: Timed) -> Row:
    return Row(
        f"`census`, {soups:,} soups of {case}, processor time",
        ours.processor_seconds,
        memory=ours.memory,
        most_memory=5 * 10**8,
        note=f"{soups / ours.processor_seconds:,.0f} a second",
    )


def life(folder: Path, soups: int = 1_000_000) -> Iterator[Row]:
    one, two = (_census(folder, soups, "--jobs", jobs) for jobs in (1, 2))
    agree(one.result, two.result, "the tallies on one core and on two")
    yield _row("Life", soups, one)
    yield Row("the same on two cores", two.seconds, one.seconds, "one", 1.9, memory=two.memory)
    narrow = _census(folder, soups, "--jobs", 1, **WITHOUT_AVX_512)
    agree(narrow.result, one.result, "the tallies with AVX2")
    yield _row("Life, with AVX2 only", soups, narrow)


def rules(folder: Path, soups: int = 200_000) -> Iterator[Row]:
    for rule in ("B36/S23", NON_TOTALISTIC):
        yield _row(rule, soups, _census(folder, soups, "--rule", rule, "--jobs", 1))


def general_path(folder: Path, of_life: int = 100_000, of_others: int = 5000) -> Iterator[Row]:
    """The arena must give the tallies, seeds and finds that soups give one by one."""
    from pipeline.life.boards.rules import parse_rule
    from pipeline.life.census.arena import tally_of
    from pipeline.life.census.general_path import settle_soup
    from pipeline.life.census.tally import Soups, Tally

    def one_by_one() -> Tally:
        tally = Tally()
        for number in numbers:
            tally.note(settle_soup(soups, number))
        return tally

    for rule, symmetry in [("B3/S23", "C1"), *OTHER_CENSUSES]:
        soups = Soups(parse_rule(rule), symmetry, "soup")
        numbers = range(of_others if (rule, symmetry) in OTHER_CENSUSES else of_life)
        ours, peer = call(lambda: tally_of(soups, numbers)), call(one_by_one)  # noqa: B023
        agree(ours.result, peer.result, f"the tallies of {soups.name}")
        yield Row(f"{len(numbers):,} soups of {soups.name}", ours.seconds, peer.seconds, "singly")


def catagolue(folder: Path, parts: int = 20, soups: int = 500_000) -> Iterator[Row]:
    """Objects come in clusters, so the sampling error is taken from the spread of the parts.

    The block is reported and not held to it: we count nothing of a soup that grows for ever, and
    most of those lay blocks.
    """
    from pipeline.life.census.published import CATAGOLUE_PERCENT

    seconds, percents = 0.0, {code: list[float]() for code in CATAGOLUE_PERCENT}
    for part in range(parts):
        words = ("--soups", soups, "--root", f"part{part}_", "--json", "--data", folder)
        ours = pipeline("census", *words)
        tallies = json.loads(ours.result)["tallies"]
        counts = {row["apgcode"]: row["count"] for row in tallies}
        seconds += ours.seconds
        for code, found in percents.items():
            found.append(100 * counts[code] / sum(counts.values()))
    errors = []
    for code, found in percents.items():
        mean = sum(found) / parts
        variance = sum((each - mean) ** 2 for each in found) / (parts - 1) / parts
        rounding = 0.001**2 / 12  # Catagolue's percentages have three decimals.
        errors.append(abs(mean - CATAGOLUE_PERCENT[code]) / math.sqrt(variance + rounding))
    block, *others = errors
    agree(max(others) < 4, True, f"the deviations from Catagolue, {others}, are small")
    note = f"standard errors from Catagolue: block {block:.1f}, the next eleven {max(others):.1f}"
    yield Row(f"`census`, {parts * soups:,} soups", seconds, note=note)


def evolve(folder: Path, boards: int = 100_000, steps: int = 5) -> Iterator[Row]:
    import numpy as np

    from pipeline import evolve

    stack = np.random.default_rng(0).random((boards, 25, 25)) < 0.5

    def plain() -> Any:
        cells = stack.view(np.uint8)
        for _ in range(steps):
            rows = cells + np.roll(cells, 1, 1) + np.roll(cells, -1, 1)
            near = rows + np.roll(rows, 1, 2) + np.roll(rows, -1, 2)
            cells = ((near == 3) | ((near == 4) & (cells == 1))).view(np.uint8)
        return cells

    ours, peer = call(lambda: evolve(stack, steps, topology="torus"), 5), call(plain, 5)
    agree(np.array_equal(ours.result, peer.result), True, "the boards")
    case = f"`evolve`, {boards:,} boards of 25², {steps} steps"
    yield Row(case, ours.seconds, peer.seconds, "numpy", speedup=3)


CASES = [life, rules, general_path, catagolue, evolve]
