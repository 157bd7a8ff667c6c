"""`export`: one graph or one run as a file, in the format that its ending names."""

import os
from pathlib import Path

from pipeline.base import defaults
from pipeline.base.arguments import checked, option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.base.files import local_path
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers
from pipeline.hanoi.puzzles.definitions import Definition, choose_one
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.variants import Moves
from pipeline.hanoi.stages.export import GRAPH_FILES, GRAPH_PICTURES, export_graph
from pipeline.life.stages.export import RUN_FILES, export_run, print_run
from pipeline.store.ownership import refuse_if_owned


@checked
def export(
    out: PathLike,
    *,
    n: int | None = None,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    puzzle: Definition | None = None,
    labels: str | None = None,
    solution: bool = False,
    start: int | str | None = None,
    goal: int | str | None = None,
    run: str | None = None,
    step: Numbers | None = None,
    data: PathLike = defaults.DATA,
) -> Path:
    """Write the graph of `n` discs, which need not be stored, or the boards of a stored `run`.

    Args:
        out: The file, whose ending names the format. `"-"` prints a run's boards instead.
        n: The number of discs.
        pegs: Number of pegs, 2 to 9.
        variant: A named move set or puzzle; by default classic.
        moves: A move set of your own instead, as `"12,23,31"` or pairs of pegs.
        puzzle: Or a puzzle of your own: a YAML file, or a mapping with the same keys.
        labels: In a picture of a graph: `"placement"`, `"masks"`, `"discs"` or `"none"`.
        solution: Mark an optimal solution in a picture of the graph, or animate it as `.gif`.
        start: Where the solution starts, as for `solve`; by default on peg 1.
        goal: Where it ends; by default on the last peg.
        run: A run's id, or the start of it; the address of a board of a small world; or a soup of
            Catagolue, such as `"C1:k_abc17"`.
        step: One step, by default the last, or many, as `"0..10"` or `[0, 5]`. A GIF of one step
            runs from 0 to there, and so does a PNG of a world of one row.
        data: The folder of tables.

    >>> run = pipeline.simulate("xp2_7", steps=10).runs[0].run
    >>> _ = pipeline.export("-", run=run, step=1)
    step 1: 3 live, top left at -1,1
    ###
    """
    path, is_printed = local_path(out, "out"), os.fspath(out) == "-"
    kind = path.suffix.lower().removeprefix(".")
    if not is_printed:
        refuse_if_owned([path], f"choose another {option('out')}")
    if labels is not None and (n is None or kind not in GRAPH_PICTURES):
        raise PipelineError(f"{option('labels')} is for a graph as .svg, .png or .pdf")
    if n is None and (solution or start is not None or goal is not None):
        raise PipelineError(f"a solution needs {option('n')}, the number of discs")
    if n is not None and run is None and step is None:
        _require_kind(kind, GRAPH_FILES, "a graph")
        chosen = Puzzle(choose_one(pegs, variant, moves, puzzle), n)
        export_graph(chosen, kind, path, labels=labels, solution=solution, start=start, goal=goal)
    elif run is not None and pegs == defaults.PEGS and (n, variant, moves, puzzle) == (None,) * 4:
        if is_printed:
            print_run(data, run, step)
        else:
            _require_kind(kind, RUN_FILES, "a run")
            export_run(data, run, step, kind, path)
    else:
        raise PipelineError(
            f"give {option('n')} (with {option('pegs')}, {option('variant')}, "
            f"{option('moves')} or {option('puzzle')}), "
            f"or {option('run')} (with {option('step')})"
        )
    return path


def _require_kind(kind: str, known: tuple[str, ...], what: str) -> None:
    if kind not in known:
        endings = ", ".join(f".{ending}" for ending in known)
        raise PipelineError(
            f"{what} is written as {endings}; {option('out')} ends in {excerpt('.' + kind)}"
        )
