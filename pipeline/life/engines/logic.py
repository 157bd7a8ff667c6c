"""A rule as data that `logic_kernels` can run, so that a new rule starts with no compiling."""

from functools import lru_cache
from threading import Lock

import numpy as np

from pipeline.base.instructions import LANES
from pipeline.life.boards.rules import LIFE, Rule
from pipeline.life.engines.diagrams import Circuit, Diagram, diagram_of
from pipeline.life.engines.logic_kernels import ADDRESS, CONWAY, DIAGRAM, INTERPRETED, TOTALS

WORTH_COMPILING = 100_000  # Interpreting a diagram so many times takes about as long.


class Logic:
    """Kernels take its `words`, which are good for as long as it lives."""

    def __init__(self, rule: Rule) -> None:
        self._diagram: Diagram | None = None
        self._circuit: Circuit | None = None
        self._compiling = Lock()
        if rule.table == LIFE.table:
            words = [CONWAY]
        elif rule.totals:
            masks = [-1 if count in half else 0 for count in range(9) for half in rule.totals]
            words = [TOTALS, *masks]
        else:
            self._diagram = diagram_of(rule)
            words = [DIAGRAM, 0, 0, *_listed(self._diagram)]
        self.words = np.array(words, np.int64).view(np.uint64)

    def compile_if_much_used(self) -> None:
        """A sweep over many rules on small boards is quicker if none of them is compiled."""
        if self._diagram and not self._circuit and self.words[INTERPRETED] >= WORTH_COMPILING:
            with self._compiling:
                self._circuit = self._circuit or Circuit(self._diagram)
                self.words[ADDRESS] = self._circuit.address


@lru_cache(maxsize=1024)
def logic_of(rule: Rule) -> Logic:
    return Logic(rule)


def _listed(diagram: Diagram) -> list[int]:
    """For each level its cell, the number of its nodes, and those; last the root.

    A slot is given by where it starts.
    """
    words = []
    for cell, nodes in diagram.levels:
        words += [LANES * cell, len(nodes), *(LANES * slot for node in nodes for slot in node)]
    return [*words, LANES * diagram.root]
