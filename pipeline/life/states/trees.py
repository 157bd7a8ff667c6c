"""Making decision diagrams, from a function of the neighbourhood or from a table's lines."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np

from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError
from pipeline.base.progress import stop_if_cancelled

MAX_VISITS = 1_000_000  # To nodes, while one diagram is made. It takes some seconds.

T = TypeVar("T", bound=Hashable)
Choices = tuple[frozenset[int], ...]  # The states that a line accepts in each of its places.


class TreeBuilder:
    """Nodes, of which equal ones are held once. A node of level 1 holds states."""

    def __init__(self, states: int) -> None:
        self.states = states
        self._nodes: list[tuple[int, ...]] = []  # Each is its children, and then its level.
        self._numbers: dict[tuple[int, ...], int] = {}
        self._visits = 0

    def node(self, level: int, children: Sequence[int]) -> int:
        self.count_work(1 + self.states // 32)
        if (key := (*children, level)) not in self._numbers:
            self._numbers[key] = len(self._nodes)
            self._nodes.append(key)
        return self._numbers[key]

    def count_work(self, visits: int) -> None:
        stop_if_cancelled()
        self._visits += visits
        if self._visits > MAX_VISITS:
            raise PipelineError(
                f"the rule expands past the limit of {MAX_VISITS:,} decisions"
            ).because("too-large")

    def grown(
        self, levels: int, start: T, add: Callable[[T, int, int], T], end: Callable[[Any], int]
    ) -> int:
        """The root for a function that sums up the answers, and gives the new state at the `end`.

        `add` takes the summary so far, the number of a question, and its answer.
        """

        @cache
        def below(summary: T, asked: int) -> int:
            summaries = [add(summary, asked, state) for state in range(self.states)]
            self.count_work(self.states // 2)
            if asked == levels - 1:
                return self.node(1, [end(each) for each in summaries])
            return self.node(levels - asked, [below(each, asked + 1) for each in summaries])

        return below(start, 0)

    def overlaid(
        self, root: int, images: frozenset[Choices], in_any_order: bool, result: int
    ) -> int:
        """The root that gives `result` wherever one of the images matches, and is otherwise alike.

        If they match `in_any_order`, only the last place keeps its own choice.
        """
        known: dict[tuple[int, frozenset[Choices]], int] = {}

        @cache
        def branches(left: frozenset[Choices]) -> list[tuple[frozenset[Choices], list[int]]]:
            """What may be left to match after the next answer, and the answers that lead there."""
            rests: dict[int, set[Choices]] = {}
            for choices in left:
                for place in range(max(len(choices) - 1, 1) if in_any_order else 1):
                    rest = choices[:place] + choices[place + 1 :]
                    for state in choices[place]:
                        rests.setdefault(state, set()).add(rest)
            self.count_work(sum(map(len, rests.values())) // 16)
            answers: dict[frozenset[Choices], list[int]] = {}
            for state, each in rests.items():
                answers.setdefault(frozenset(each), []).append(state)
            return list(answers.items())

        def over(node: int, left: frozenset[Choices]) -> int:
            if (node, left) not in known:
                *children, level = self._nodes[node]
                for rest, answers in branches(left):
                    for state in answers:
                        children[state] = result if level == 1 else over(children[state], rest)
                known[node, left] = self.node(level, children)
            return known[node, left]

        return over(root, images)

    def rows(self, root: int) -> Ints:
        """The nodes under a root, children first: for each its level, and then its children."""
        rows: list[list[int]] = []

        @cache
        def number(node: int) -> int:
            *children, level = self._nodes[node]
            rows.append([level, *(children if level == 1 else map(number, children))])
            return len(rows) - 1

        number(root)
        return np.array(rows)
