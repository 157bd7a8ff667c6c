"""One graph as a file or a picture, or one solution as an animation."""

from collections.abc import Callable, Iterator
from pathlib import Path

from pipeline.base import defaults
from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError
from pipeline.base.files import replacing
from pipeline.hanoi.puzzles import interop
from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.puzzles.states import count_states, state_of
from pipeline.hanoi.puzzles.variants import Variant
from pipeline.hanoi.solve import solver
from pipeline.hanoi.solve.solver import Puzzle

_WRITERS: dict[str, Callable[[Variant, int, Path], None]] = {
    "graphml": interop.write_graphml,
    "gexf": interop.write_gexf,
    "dot": interop.write_dot,
    "csv": interop.write_csv,
    "g6": interop.write_graph6,
    "graph6": interop.write_graph6,
    "d6": interop.write_digraph6,
}
GRAPH_PICTURES = ("svg", "png", "pdf")
GRAPH_FILES = (*_WRITERS, *GRAPH_PICTURES, "gif")


def export_graph(
    variant: Variant,
    n: int,
    kind: str,
    path: Path,
    *,
    labels: str | None,
    solution: bool,
    start: int | str | None,
    goal: int | str | None,
) -> None:
    """Write the file of a kind among `GRAPH_FILES`."""
    if not solution and (kind == "gif" or start is not None or goal is not None):
        what = "a .gif of discs" if kind == "gif" else option("goal" if start is None else "start")
        raise PipelineError(f"{what} needs {option('solution', True)}")
    if solution and kind in _WRITERS:
        raise PipelineError(f"{option('solution', True)} is drawn as .svg, .png, .pdf or .gif")
    puzzle = Puzzle.parse(variant, n, defaults.START_PEG if start is None else start, goal)
    if kind != "gif":
        count_states(variant.pegs, n)
    with replacing(path) as scratch:
        if kind in _WRITERS:
            _WRITERS[kind](variant, n, scratch)
        elif kind == "gif":
            scratch.write_bytes(_animation(puzzle))
        else:
            from pipeline.hanoi.report import graph_figures

            graph_figures.choose_labels(variant.pegs**n, labels)  # Refuses before any search.
            route = list(_route(puzzle)) if solution else []
            scratch.write_bytes(graph_figures.single_picture(variant, n, labels, kind, route))


def _solved(puzzle: Puzzle) -> tuple[int, Callable[[], Iterator[Step]]]:
    found = solver.solve(puzzle)
    if found.length is None:
        raise PipelineError(f"there is no solution to draw: {found.reason}")
    return found.length, found.moves


def _route(puzzle: Puzzle) -> Iterator[int]:
    """The states that an optimal solution passes, both ends included."""
    _, moves = _solved(puzzle)
    pegs = puzzle.variant.pegs
    state = state_of(puzzle.start, pegs)
    yield state
    for disc, from_peg, to_peg in moves():
        state += (to_peg - from_peg) * pegs ** (disc - 1)
        yield state


def _animation(puzzle: Puzzle) -> bytes:
    from pipeline.hanoi.report import disc_pictures

    length, moves = _solved(puzzle)
    if length > disc_pictures.MOST_MOVES:
        raise PipelineError(
            f"a .gif shows up to {disc_pictures.MOST_MOVES:,} moves, and this solution has "
            f"{length:,}; use a smaller {option('n')}"
        )
    return disc_pictures.animation(puzzle.variant.pegs, puzzle.start, list(moves()))
