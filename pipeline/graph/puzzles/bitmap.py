"""The layers of a permutation puzzle, with two bits for each arrangement of its symbols.

Once fewer states are unseen than the last layer has, the search goes from the unseen side, after
Beamer, Asanović and Patterson, "Direction-Optimizing Breadth-First Search" (2012).
"""

from functools import partial

import numpy as np

from pipeline.base import progress
from pipeline.base.arrays import Ints, Words, ceil_div, spans
from pipeline.base.limits import free_memory
from pipeline.base.threads import Pool
from pipeline.graph.puzzles import kernels
from pipeline.graph.puzzles.permutations import Permutations
from pipeline.graph.puzzles.search import Layers

MAX_RANKS = 1 << 44  # Times the positions, that is still exact as a float.
MAX_SPARSITY = 512  # A hash table is better if a smaller share of the arrangements is reached.
_WORDS_PER_CALL = 1 << 13


def memory_for(puzzle: Permutations) -> int:
    return puzzle.arrangements // 4


def fits(puzzle: Permutations) -> bool:
    return puzzle.arrangements <= MAX_RANKS and memory_for(puzzle) < 0.9 * free_memory()


def search(puzzle: Permutations, max_states: int | None) -> Layers:
    total, words = puzzle.arrangements, ceil_div(puzzle.arrangements, 64)
    marks = np.zeros(2 * words, np.uint64)
    marks[-2] = 2**64 - 2 ** (total - 64 * (words - 1))  # What is past the last rank is seen.
    word, bit = divmod(_rank(puzzle.start), 64)
    marks[2 * word : 2 * word + 2] |= np.uint64(1 << bit)
    goal = None if puzzle.goal is None else _rank(puzzle.goal)
    sizes, goal_depth = [1], None
    with Pool() as pool, progress.task("states", puzzle.expected_states or total) as task:
        task.advance()
        while True:
            if goal is not None and int(marks[goal // 64 * 2 + 1]) >> goal % 64 & 1:
                goal_depth = len(sizes) - 1
            before = task.done
            grow = partial(_grow, puzzle, marks, total - before < sizes[-1])
            for new in pool.map(grow, spans(words, _WORDS_PER_CALL)):
                task.advance(new, f"depth {len(sizes)}")
                if max_states is not None and task.done > max_states:
                    return Layers(sizes, False, goal_depth)
            if task.done == before:
                return Layers(sizes, True, goal_depth)
            sizes.append(task.done - before)
            kernels.settle(marks)


def _grow(puzzle: Permutations, marks: Words, backwards: bool, span: tuple[int, int]) -> int:
    moves, conditions = _inverse(puzzle) if backwards else (puzzle.moves, puzzle.conditions)
    lanes, symbols = kernels.LANES, np.sort(puzzle.start)
    rows = np.zeros((len(symbols) + 4, lanes), np.uint8)
    block = kernels.RankingArrays(
        rows[4:], np.zeros(lanes, np.int64), *np.zeros((2, lanes)), *rows[:4]
    )
    ranking = symbols, puzzle.arrangements
    return kernels.grow(marks, *span, backwards, *ranking, moves, conditions, block)


def _inverse(puzzle: Permutations) -> tuple[Ints, Ints]:
    """The moves undone. A condition then holds where its symbol has gone."""
    moves, conditions = puzzle.moves.argsort(axis=1), puzzle.conditions.copy()
    conditions[:, 1] = moves[conditions[:, 0], conditions[:, 1]]
    return moves, conditions


def _rank(state: kernels.Bytes) -> int:
    rank, ways = 0, 1
    for position in reversed(range(len(state))):
        rest = state[position:].tolist()
        rank += ways * sum(symbol < rest[0] for symbol in rest) // rest.count(rest[0])
        ways = ways * len(rest) // rest.count(rest[0])
    return rank
