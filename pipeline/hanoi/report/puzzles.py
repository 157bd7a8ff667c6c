"""The part of the report about puzzles that are no move sets: their rules, graphs and solutions."""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from pipeline.base.errors import PipelineError
from pipeline.base.text import capitalised, counted, listed
from pipeline.graph.metrics.digraph import Digraph
from pipeline.hanoi.puzzles.moves import Edges
from pipeline.hanoi.puzzles.puzzle import Problem, Puzzle
from pipeline.hanoi.puzzles.rules import Rules
from pipeline.hanoi.puzzles.solution import Step
from pipeline.hanoi.report import disc_pictures, graph_figures
from pipeline.hanoi.report.explorer import first_moves, route_from
from pipeline.hanoi.report.graphs import IS_MOVE_SET, featured
from pipeline.hanoi.report.names import title_of, ways_of
from pipeline.hanoi.tables.results import Results
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Text
from pipeline.store.schema import Record

_MAX_DRAWN = 1000  # States
_MAX_MOVES_ANIMATED = 40
_STACKINGS = {
    "smaller": "A disc may not lie on a smaller one.",
    "any": "The discs may lie in any order.",
    "bottom": "No disc may be larger than the bottom one of its stack.",
}


def add_puzzles(report: Document, results: Results) -> None:
    lengths, drawn = results.lengths.filter(~IS_MOVE_SET), 0
    for pegs, names in featured(lengths):
        for name in names:
            own = lengths.filter(variant=name, pegs=pegs).sort("n")
            sizes = results.metrics.filter(variant=name, pegs=pegs).sort("n")
            rules = results.puzzle(own.row(0, named=True)).rules
            heading = Heading(f"{capitalised(title_of(name))}, on {pegs} pegs")
            report.add(heading, Text(" ".join(_words(rules))))
            row = _to_draw(sizes)
            if row:
                pictures = _pictures(results.puzzle(row), results.edges(row), row)
                report.add(_finding(row, rules), Pictures(pictures))
                drawn += 1
            if len(sizes) and (largest := sizes.row(-1, named=True)) != row:
                report.add(_finding(largest, rules))
    if undrawn := lengths.select("variant", "pegs").n_unique() - drawn:
        report.left_out.append(
            f"No graph is drawn of {counted(undrawn, 'puzzle')}; pipeline export draws small ones."
        )


def _words(rules: Rules) -> Iterator[str]:
    """The rules in sentences."""
    if rules.copies > 1:
        yield f"There are {rules.copies} discs of each of the n sizes."
    within = f"A disc may lie above smaller ones only if it is {rules.stacking} sizes of each."
    yield _STACKINGS.get(rules.stacking, within)
    if rules.capacity:
        yield f"Of n discs, the pegs hold {listed([str(room) for room in rules.capacity])}."
    if rules.colours:
        yield f"The sizes have {rules.colours} colours in turn, and like colours may not touch."
    if rules.flip:
        yield "Each move turns its disc over, and like faces may not touch; north is drawn dark."
    for discs, variant in rules.by_disc:
        whose = f"Disc {discs}" if discs.isdigit() else f"An {discs} disc"
        yield f"{whose} may go {ways_of(variant)}."
    if rules.by_disc or rules.moves.name != "classic":
        yield f"{'Any other' if rules.by_disc else 'A'} disc may go {ways_of(rules.moves)}."
    if rules.forbidden:
        yield f"{counted(len(rules.forbidden), 'state is', 'states are')} forbidden."
    if rules.legal:
        yield "A Python function forbids further moves."
    yield "A state is spelled peg by peg, bottom first, as in 3,2//1."


def _finding(row: Record, rules: Rules) -> Finding:
    discs, positions = counted(row["n"] * rules.copies, "disc"), counted(row["nodes"], "position")
    size = f"With {discs} on {row['pegs']} pegs, {title_of(row['variant'])} has {positions}"
    one_way = f"{row['one_way_arcs']:,}" if row["directed"] else "none"
    arcs = f"It has {counted(row['arcs'], 'arc')}, {one_way} of them one-way."
    if row["strong_components"] > 1:
        parts = f"They fall into {row['strong_components']:,} strong components."
        return Finding(f"{size}, and not all reach each other.", f"{parts} {arcs}", 28)
    if row["diameter"] is None:
        return Finding(f"{size}, and each reaches every other.", arcs, 25)
    return Finding(f"{size}, none over {counted(row['diameter'], 'move')} from another.", arcs, 45)


def _to_draw(sizes: pl.DataFrame) -> Record | None:
    """The largest graph whose states can show their discs, or else the smallest, if it is small."""
    small = sizes.filter(pl.col("nodes") <= graph_figures.LABELLED_UNASKED).tail(1)
    rows = small if len(small) else sizes.filter(pl.col("nodes") <= _MAX_DRAWN).head(1)
    return rows.row(0, named=True) if len(rows) else None


def _pictures(puzzle: Puzzle, edges: Edges, row: Record) -> list[Picture]:
    """The graph with a solution marked, and that solution state by state and in motion."""
    problem, route, steps = _problem(puzzle, row), list[int](), list[Step]()
    name, caption = f"{row['variant']}-p{row['pegs']}", f"The graph of {puzzle}."
    if problem:
        best = first_moves(problem, edges, Digraph.from_arcs(puzzle.states, edges.src, edges.dst))
        route = route_from(puzzle.id_of(problem.start), best)
        steps = [Step(*move[1:]) for state in route if (move := best[state])]
    ends = (puzzle.spell(puzzle.stacks_of(state)) for state in route[:1] + route[-1:])
    way = f"way from {' to '.join(ends)}, in {counted(len(steps), 'move')}"
    labels = graph_figures.choose_labels(puzzle, None)
    graph = graph_figures.state_graph(puzzle, edges, labels, route if steps else [])
    alt = f"The {puzzle.states} states of {puzzle}"
    marked = f" A quickest {way}, is marked." if steps else ""
    pictures = [Picture(f"graph-{name}.svg", graph, alt, caption + marked)]
    if problem and 0 < len(steps) <= _MAX_MOVES_ANIMATED:
        stills = graph_figures.route_in_rows(puzzle, route)
        film = disc_pictures.animation(puzzle, problem.start, steps)
        pictures += [
            Picture(f"solution-{name}.svg", stills, "The state after each move", f"The {way}."),
            Picture(f"solution-{name}.gif", film, "Discs in motion", "The same in motion."),
        ]
    return pictures


def _problem(puzzle: Puzzle, row: Record) -> Problem | None:
    """The puzzle's own, or if its start or goal is no state, the two states farthest apart."""
    with suppress(PipelineError):
        return puzzle.problem()
    if row["diameter"] is None:
        return None
    return puzzle.problem(f"state:{row['diameter_src']}", f"state:{row['diameter_dst']}")
