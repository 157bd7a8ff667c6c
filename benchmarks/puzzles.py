"""Puzzles that are no move sets, against a plain search in Python."""

from collections import deque
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

from benchmarks.harness import Row, agree, call, median, pipeline


def plain_oxford(n: int) -> tuple[int, int]:
    """The states and moves that a breadth-first search over tuples meets. It writes nothing."""
    start = (tuple(range(n, 0, -1)), (), ())
    seen, queue, moves = {start}, deque([start]), 0
    pairs = list(permutations(range(3), 2))
    while queue:
        stacks = queue.popleft()
        for a, b in pairs:
            if stacks[a]:
                moved = list(stacks)
                moved[a], moved[b] = stacks[a][:-1], stacks[b] + stacks[a][-1:]
                moves += 1
                if (after := tuple(moved)) not in seen:
                    seen.add(after)
                    queue.append(after)
    return len(seen), moves


def oxford(folder: Path, n: int = 8) -> Iterator[Row]:
    words = ("generate", "--variant", "oxford", "--force", "--data")
    ours = median([pipeline(*words, folder, "--n", n) for _ in range(3)])
    larger = pipeline(*words, folder / "larger", "--n", n + 1)
    peer = call(lambda: plain_oxford(n))

    from pipeline import show

    rows = {size.table: size.rows for size in show(data=folder).tables}
    agree((rows["puzzle_states"], rows["puzzle_edges"]), peer.result, "states and moves")
    yield Row(
        f"`generate` oxford, n = {n}",
        ours.seconds,
        peer.seconds,
        "a search in Python",
        speedup=5,
        memory=ours.memory,
        most_memory=10**9,
    )
    yield Row(
        f"`generate` oxford, n = {n + 1}",
        larger.seconds,
        ours.seconds,
        f"n = {n}",
        cost=1.2 * (n + 3),
        memory=larger.memory,
        most_memory=10**9,
        note=f"{n + 3} times the states",
    )


CASES = [oxford]
