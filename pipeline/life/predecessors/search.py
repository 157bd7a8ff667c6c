"""Finding a predecessor, the one with the fewest cells, or all of them, within a time limit."""

from collections.abc import Iterable
from time import monotonic

import numpy as np
from pysat.card import ITotalizer  # type: ignore[import-untyped]
from pysat.solvers import Cadical195  # type: ignore[import-untyped]

from pipeline.base.arguments import option
from pipeline.base.arrays import Flags, Ints
from pipeline.base.limits import require_memory
from pipeline.base.progress import stop_if_cancelled
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.setup import Setup
from pipeline.life.predecessors.clauses import TRUE, Clause
from pipeline.life.predecessors.problems import (
    Encoding,
    PredecessorAnswer,
    PredecessorQuery,
    orphan_formula,
    predecessor_problem,
)
from pipeline.life.runs.trajectory import Trajectory

# CaDiCaL cannot be interrupted, so it works in turns of so many conflicts. It searches badly in
# short ones, so they grow as far as the time that is left allows.
_MIN_CONFLICTS, _MAX_CONFLICTS = 2000, 500_000
_GROWTH = 4
_BYTES_PER_CLAUSE = 300


def find_predecessor(target: Setup, question: PredecessorQuery) -> PredecessorAnswer:
    """What is known when the time is up is the answer. A find has been stepped forward."""
    answer, deadline = PredecessorAnswer(), monotonic() + question.seconds
    problem = predecessor_problem(target, question.steps, question.margin)
    try:
        _search(problem, question, deadline, answer)
        if answer.verdict == "none" and target.is_free:
            with _Solver(deadline) as solver:
                solver.add(orphan_formula(target, question.margin).pieces())
                answer.verdict = "none" if solver.is_satisfiable() else "garden-of-eden"
    except TimeoutError:
        answer.is_cut_short = True
    if answer.cells is not None:
        reached = Trajectory(target.with_cells(answer.cells), "tiles").board(question.steps)
        if reached != target.cells.bitmap():
            raise AssertionError("the solver's board does not step to the target")
    return answer


def _search(
    problem: Encoding, question: PredecessorQuery, deadline: float, answer: PredecessorAnswer
) -> None:
    """Fill in the answer as it becomes known."""
    free = problem.first[problem.first > TRUE]
    with _Solver(deadline) as solver:
        solver.add(problem.formula.pieces())
        more_than: list[int] = []  # Literal k is true if over k of the free cells live.
        while solver.is_satisfiable():
            live = solver.values(free)
            if question.fewest or not answer.count:
                answer.verdict, answer.cells = "found", _cells_of(problem, free[live])
            answer.count += 1
            if question.count:
                solver.add([[np.where(live, -free, free).tolist() or [-TRUE]]])
            elif not question.fewest:
                return
            elif population := int(live.sum()):
                more_than = more_than or _counter(solver, problem, free, population)
                solver.add([[[-more_than[population - 1]]]])
            else:
                break
    answer.verdict, answer.is_complete = "found" if answer.count else "none", True


def _cells_of(problem: Encoding, live: Ints) -> Bitmap:
    picture = np.isin(problem.first, [TRUE, *live])
    return Bitmap.from_picture(picture).moved(problem.box.left, problem.box.top)


def _counter(solver: "_Solver", problem: Encoding, free: Ints, most: int) -> list[int]:
    """Add a totalizer, which counts the live cells up to `most`, and give its outputs."""
    advice = f"leave out {option('fewest')}"
    require_memory(_BYTES_PER_CLAUSE * len(free) * most, "counting the cells", advice)
    with ITotalizer(free.tolist(), most, problem.formula.variables) as totalizer:
        solver.add([totalizer.cnf.clauses])
        return list(totalizer.rhs)


class _Solver:
    """CaDiCaL, which raises `TimeoutError` once the deadline has passed."""

    def __init__(self, deadline: float) -> None:
        self._deadline, self._cadical = deadline, Cadical195()
        self._cadical.configure({"phase": 0})  # It tries dead cells first.

    def __enter__(self) -> "_Solver":
        return self

    def __exit__(self, *_: object) -> None:
        self._cadical.delete()

    def add(self, pieces: Iterable[list[Clause]]) -> None:
        for clauses in pieces:
            self._check_time()
            self._cadical.append_formula(clauses)

    def is_satisfiable(self) -> bool:
        conflicts = _MIN_CONFLICTS
        while True:
            self._check_time()
            began = monotonic()
            self._cadical.conf_budget(conflicts)
            if (verdict := self._cadical.solve_limited()) is not None:
                return bool(verdict)
            turns_left = (self._deadline - monotonic()) / max(monotonic() - began, 1e-6)
            growth = min(_GROWTH, 0.7 * turns_left)  # Later conflicts take longer.
            conflicts = min(max(int(conflicts * growth), _MIN_CONFLICTS), _MAX_CONFLICTS)

    def values(self, variables: Ints) -> Flags:
        """A variable that no clause mentions may be missing from the model, and is then false."""
        return np.isin(variables, self._cadical.get_model())

    def _check_time(self) -> None:
        stop_if_cancelled()
        if monotonic() > self._deadline:
            raise TimeoutError
