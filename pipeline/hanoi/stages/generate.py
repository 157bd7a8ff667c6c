"""`generate`: the states and edges of Hanoi graphs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from pipeline.base import defaults
from pipeline.base.arguments import checked
from pipeline.base.limits import Estimate
from pipeline.base.notebook import Displayed
from pipeline.base.text import PathLike, counted
from pipeline.base.threads import Pool
from pipeline.base.validation import Numbers
from pipeline.execution.execute import Plan, Settings, execute
from pipeline.execution.jobs import Context, Job, Output
from pipeline.hanoi.puzzles.definitions import Definition, named
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.states import spell
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.tables.graphs import HANOI_STATES, PUZZLE_STATES, GraphKey
from pipeline.hanoi.tables.rules import has_rules, requested, staged_rules
from pipeline.registry import DataFolder
from pipeline.store import columns
from pipeline.store.schema import Rows, Table
from pipeline.store.views import View
from pipeline.store.writer import write

_MEMORY_PER_JOB = 300 << 20


@dataclass(frozen=True)
class Generated(Displayed):
    """Names of graphs: those that were due, those written (none in a dry run), and the others."""

    written: list[str]
    skipped: list[str]
    estimate: Estimate
    due: list[str]


@checked
def generate(
    n: Numbers,
    *,
    pegs: int = defaults.PEGS,
    variant: str | Iterable[str] | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    data: PathLike = defaults.DATA,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> Generated:
    """Write the states and edges of graphs. Those that are stored whole are skipped.

    Move sets go into `hanoi_states` and `hanoi_edges`, and other puzzles into `puzzle_*`.

    Args:
        n: Numbers of discs: `7`, `"1..10"` or `[1, 3, 5]`.
        pegs: Number of pegs, 2 to 9.
        variant: Named move sets and puzzles, or `"all"`; by default classic, linear and cyclic.
        moves: A move set of your own instead, as `"12,23,31"` or pairs of pegs.
        puzzle: Or a puzzle of your own: a YAML file, or a mapping with the same keys.
        data: The folder of tables.
        jobs: Threads to use on each machine; by default all cores.
        scheduler: The address of a Dask scheduler to run on.
        force: Write stored graphs again, and drop the rows derived from them.
        dry_run: Only estimate.

    >>> pipeline.generate("1..2", variant="cyclic").written
    ['cyclic-p3-n01', 'cyclic-p3-n02']
    """
    if variant is None and moves is None and puzzle is None:
        variant = defaults.VARIANTS_TO_GENERATE
    store = DataFolder(data)
    puzzles = requested(store, n, pegs, variant, moves, puzzle)
    own = {GraphKey.of(each): _jobs(each) for each in puzzles}
    largest = max(reversed(puzzles), key=lambda each: each.states)
    plan = Plan(
        label="generate",
        tables=list(dict.fromkeys(table for key in own for table in key.tables)),
        jobs=list(dict.fromkeys(job for key in reversed(own) for job in own[key])),  # Largest first
        what=f"generating up to n = {puzzles[-1].n}, with {counted(largest.states, 'state')},",
        advice="`search` finds distances without an edge table"
        if largest.move_set
        else "use fewer discs",
    )
    executed = execute(plan, Settings(store, jobs, scheduler, force, dry_run))
    was_due = set(executed.due)
    due = [key.name for key in own if was_due.intersection(own[key])]
    skipped = [key.name for key in own if was_due.isdisjoint(own[key])]
    return Generated([] if dry_run else due, skipped, executed.estimate, due)


def _jobs(puzzle: Puzzle) -> list[Job]:
    if puzzle.move_set:
        return [_SharedStates(Puzzle(named("classic", puzzle.pegs), puzzle.n)), _Graph(puzzle)]
    return [_Graph(puzzle)]


def _estimate(rows: int, size: int) -> Estimate:
    return Estimate(min(_MEMORY_PER_JOB, 200 * rows), size + 8_000, rows)


@dataclass(frozen=True)
class _SharedStates(Job):
    """Those of all move sets of one size."""

    puzzle: Puzzle

    def estimate(self) -> Estimate:
        return _estimate(self.puzzle.states, 2 * self.puzzle.pegs * self.puzzle.states)

    def is_done(self, view: View) -> bool:
        return view.is_finished(HANOI_STATES, GraphKey.of(self.puzzle).size.name)

    def run(self, context: Context) -> Iterator[Output]:
        size = GraphKey.of(self.puzzle).size
        rows = _placements(self.puzzle)
        yield Output([write(context.staging, HANOI_STATES, size.name, rows, size.columns)])


@dataclass(frozen=True)
class _Graph(Job):
    """A puzzle's edges; and unless it is a move set, its states and its rules."""

    puzzle: Puzzle

    def estimate(self) -> Estimate:
        arcs, states = self.puzzle.most_arcs, self.puzzle.states
        if self.puzzle.move_set:
            return _estimate(arcs, arcs // 2)
        return _estimate(arcs + states, 2 * (arcs + states))

    def is_done(self, view: View) -> bool:
        key = GraphKey.of(self.puzzle)
        return view.is_finished(key.tables[1], key.name) and has_rules(view, self.puzzle)

    def run(self, context: Context) -> Iterator[Output]:
        puzzle, key, staging = self.puzzle, GraphKey.of(self.puzzle), context.staging
        parts: list[tuple[Table, Iterator[Rows]]] = [
            (key.tables[1], (edges._asdict() for edges in puzzle.all_moves()))
        ]
        if not puzzle.move_set:
            parts.append((PUZZLE_STATES, _stacks(puzzle)))
        with Pool() as pool:
            files = pool.each(lambda p: write(staging, p[0], key.name, p[1], key.columns), parts)
        yield Output([*files, *staged_rules(staging, puzzle)])


def _placements(puzzle: Puzzle) -> Iterator[Rows]:
    for states in puzzle.all_states("states"):
        characters, masks = spell(states, puzzle.pegs, puzzle.n)
        yield {
            "state": states,
            "placement": columns.text_rows(characters),
            "masks": columns.list_rows(masks, HANOI_STATES.schema.field("masks").type),
        }


def _stacks(puzzle: Puzzle) -> Iterator[Rows]:
    for states in puzzle.all_states("states"):
        text, offsets = map(pa.py_buffer, puzzle.numbering.spell(states))
        yield {"state": states, "stacks": pa.StringArray.from_buffers(len(states), offsets, text)}
