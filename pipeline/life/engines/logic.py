"""A rule as data that `logic_kernels` can run, so that all rules but Conway's share one compiling.

A non-totalistic rule is a decision diagram. Every value in it has a *slot*: dead, alive, the
nine cells in reading order, and then the nodes.
"""

from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features

from pipeline.base.instructions import LANES
from pipeline.life.boards.rules import LIFE, Rule
from pipeline.life.engines.logic_kernels import (
    ADDRESS,
    DIAGRAM,
    FIRST_CELL,
    FIRST_NODE,
    INTERPRETED,
    TOTALS,
    RuleWords,
)

WORTH_COMPILING = 100_000  # Interpreting a diagram so many times takes about as long.

# In which order a diagram asks about the nine cells. Taking opposite cells together gave within a
# tenth of the smallest diagrams for the rules of Golly's patterns.
_ORDER = (0, 8, 2, 6, 1, 7, 3, 5, 4)

_LOOP = """
define void @next_state(ptr %start) nounwind {{
entry:
    br label %loop
loop:
    %done = phi i64 [0, %entry], [%next, %loop]
    %slots = getelementptr i64, ptr %start, i64 %done
    {body}
    store {result}, ptr %slots, align 8
    %next = add i64 %done, {words}
    %is_last = icmp eq i64 %next, {lanes}
    br i1 %is_last, label %end, label %loop
end:
    ret void
}}
"""


class Level(NamedTuple):
    cell: int  # The slot that it asks about
    nodes: list[tuple[int, int]]  # Each takes the first slot if that cell is dead, or the second


class Diagram(NamedTuple):
    levels: list[Level]  # From the bottom
    root: int


class Logic:
    """Kernels take its `words`, which are good for as long as it lives."""

    def __init__(self, rule: Rule) -> None:
        self._diagram: Diagram | None = None
        self._circuit: Circuit | None = None
        self._compiling = Lock()
        self.words: RuleWords = None
        if rule.table == LIFE.table:
            return
        if rule.totals:
            masks = [-1 if count in half else 0 for count in range(9) for half in rule.totals]
            words = [TOTALS, *masks]
        else:
            self._diagram = diagram_of(rule)
            words = [DIAGRAM, 0, 0, *_listed(self._diagram)]
        self.words = np.array(words, np.int64).view(np.uint64)

    def compile_if_much_used(self, foreseen: int = 0) -> None:
        """A sweep over many rules on small boards is quicker if none of them is compiled.

        `foreseen` is how many more uses the caller expects.
        """
        if self.words is None or self._diagram is None or self._circuit:
            return
        if int(self.words[INTERPRETED]) + foreseen >= WORTH_COMPILING:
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


def diagram_of(rule: Rule) -> Diagram:
    """Each level halves the table of outcomes, by deciding one cell."""
    table = np.frombuffer(rule.table, np.uint8).reshape([2] * 9).transpose(_ORDER)
    outcomes, levels, used = table.ravel().tolist(), [], FIRST_NODE
    for cell in reversed(_ORDER):
        pairs = list(zip(outcomes[::2], outcomes[1::2], strict=True))
        nodes = sorted({(dead, alive) for dead, alive in pairs if dead != alive} - {(0, 1)})
        slot_of = {node: slot for slot, node in enumerate(nodes, used)}
        slot_of[0, 1] = FIRST_CELL + cell
        outcomes = [slot_of.get(pair, pair[0]) for pair in pairs]
        levels.append(Level(FIRST_CELL + cell, nodes))
        used += len(nodes)
    return Diagram(levels, outcomes[0])


class Circuit:
    """For as long as this lives, `address` is that of a function for `instructions.call`.

    Given the slots, it leaves the next state in the first. It goes straight to LLVM, which takes
    milliseconds where numba would take seconds.
    """

    def __init__(self, diagram: Diagram) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        features = get_host_cpu_features()
        machine = binding.Target.from_default_triple().create_target_machine(
            binding.get_host_cpu_name(), features, opt=1, jit=True
        )
        # The values stay in registers only if each fits in one.
        words = LANES if "+avx512f" in features else LANES // 2
        module = binding.parse_assembly(_assembly(diagram, words))
        self._code = binding.create_mcjit_compiler(module, machine)
        self.address: int = self._code.get_function_address("next_state")


def _assembly(diagram: Diagram, words: int) -> str:
    """A loop that takes so many words of each slot at a time."""
    vector = f"<{words} x i64>"
    values, lines = ["zeroinitializer", "splat (i64 -1)"], []
    for slot in range(FIRST_CELL, FIRST_NODE):
        lines.append(f"%at{slot} = getelementptr i64, ptr %slots, i64 {LANES * slot}")
        lines.append(f"%slot{slot} = load {vector}, ptr %at{slot}, align 8")
        values.append(f"%slot{slot}")
    for cell, nodes in diagram.levels:
        for dead, alive in nodes:
            slot = len(values)
            lines.append(f"%differ{slot} = xor {vector} {values[dead]}, {values[alive]}")
            lines.append(f"%flip{slot} = and {vector} %differ{slot}, {values[cell]}")
            lines.append(f"%slot{slot} = xor {vector} %flip{slot}, {values[dead]}")
            values.append(f"%slot{slot}")
    return _LOOP.format(
        body="\n".join(lines), result=f"{vector} {values[diagram.root]}", words=words, lanes=LANES
    )
