"""The part of the report that draws each move set's graph and says what was measured of it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from pipeline.base.text import counted
from pipeline.graph.metrics.summary import metrics as measure
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.puzzles.variants import NAMED, Variant, from_name, is_move_set
from pipeline.hanoi.report import graph_figures
from pipeline.hanoi.report.explorer import Explorers, explorer
from pipeline.hanoi.report.names import setting_of
from pipeline.hanoi.search.whole_graph import graph_of
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Text
from pipeline.store.schema import Record

MAX_FEATURED = 6  # Move sets drawn and charted for each number of pegs.
_MAX_PUZZLES = 9  # A chart has so many colours.
_SURVEY = 4  # More unnamed move sets than this belong to a survey, and are shown there.
_TRIO = ("classic", "linear", "cyclic")
_MORE_DISCS = {3: 5, 4: 3}  # In the larger drawings, by pegs.
_NUMBERS = {2: "two", 3: "three", 4: "four"}

IS_UNNAMED = pl.col("variant").str.starts_with("moves-")
IS_MOVE_SET = IS_UNNAMED | pl.col("variant").is_in(list(NAMED))

_Lengths = dict[tuple[int, int], int | None]  # The tower transfers' lengths, by their two pegs.


def featured(rows: pl.DataFrame) -> Iterator[tuple[int, list[str]]]:
    """For each number of pegs, the move sets that get figures; and then the other puzzles."""
    for pegs in rows["pegs"].unique().sort():
        stored = rows.filter(pegs=pegs)["variant"].unique().sort().to_list()
        others = [name for name in stored if name.startswith("moves-")]
        chosen = [name for name in NAMED if name in stored]
        if len(others) <= _SURVEY or not chosen:
            chosen += others
        puzzles = [name for name in stored if not is_move_set(name)]
        yield from (
            (pegs, names) for names in (chosen[:MAX_FEATURED], puzzles[:_MAX_PUZZLES]) if names
        )


def add_graphs(report: Document, metrics: pl.DataFrame, lengths: pl.DataFrame) -> None:
    """The classic, adjacent-only and one-way graphs open the report, if any of them is stored."""
    lengths = lengths.filter(IS_MOVE_SET)
    chosen = dict(featured(lengths))
    trio_pegs = next((p for p in _MORE_DISCS if set(_TRIO) & set(chosen.get(p, ()))), None)
    if trio_pegs:
        trio = [from_name(name, trio_pegs) for name in _TRIO]
        report.add(
            Heading("Three rules, three graphs", 2), *_explorers(trio, True), to_opening=True
        )
        report.add(Heading(f"More discs on {_NUMBERS[trio_pegs]} pegs"))
        _add_stories(report, metrics.filter(pegs=trio_pegs), lengths)
        report.add(Pictures([_larger(variant) for variant in trio]))
    for pegs, names in chosen.items():
        others = [name for name in names if pegs != trio_pegs or name not in _TRIO]
        if others:
            title = "Other move sets" if pegs == trio_pegs else "Move sets"
            variants = [from_name(name, pegs) for name in others]
            is_first = not trio_pegs and pegs == min(chosen)
            report.add(Heading(f"{title} on {pegs} pegs"), *_explorers(variants, is_first))
            for row in _largest(metrics.filter(pegs=pegs), others):
                if row["strong_components"] > 1:
                    report.add(_stranding(row, _lengths_of(row, lengths)))
    drawn = sum(map(len, chosen.values()))
    if more := lengths.select("variant", "pegs").n_unique() - drawn:
        report.left_out.append(
            f"The graphs of {counted(more, 'more move set')} are not drawn; "
            "pipeline export draws any."
        )


def _explorers(variants: list[Variant], is_first: bool) -> tuple[Text, Explorers]:
    explorers = [explorer(variant) for variant in variants]
    pegs, discs = variants[0].pegs, _NUMBERS[explorers[0].drawing["discs"]]
    text = f"Each graph and its numbers are for {discs} discs on {_NUMBERS.get(pegs, pegs)} pegs."
    if is_first:
        text = (
            "In the Tower of Hanoi, discs move one at a time, and never onto a smaller one. "
            f"{text} A line is a move that can be undone, and an arrow one that cannot. The "
            f"quickest way to peg {pegs} is marked."
        )
    return Text(text), Explorers(explorers)


def _larger(variant: Variant) -> Picture:
    n = _MORE_DISCS[variant.pegs]
    puzzle = Puzzle.of(variant, n)
    found = measure(graph_of(puzzle))
    shape = ""
    if found.is_path:
        shape = " It is one winding path."
    elif variant == from_name("classic", 3):
        shape = " Each disc more joins three copies, which makes the Sierpiński triangle."
    return Picture(
        f"graph-{variant.name}-p{variant.pegs}-n{n}.svg",
        graph_figures.state_graph(puzzle, puzzle.legal_moves(np.arange(puzzle.states)), "none"),
        f"The state graph of {variant.name} with {n} discs, coloured by the largest disc's peg",
        f"{variant.name.capitalize()} with {n} discs: {found.nodes:,} states, diameter "
        f"{found.diameter:,}.{shape}",
    )


def _largest(metrics: pl.DataFrame, names: list[str] | tuple[str, ...]) -> Iterator[Record]:
    for name in names:
        if len(sizes := metrics.filter(variant=name)):
            yield sizes.sort("n").row(-1, named=True)


def _lengths_of(row: Record, lengths: pl.DataFrame) -> _Lengths:
    own = lengths.filter(variant=row["variant"], pegs=row["pegs"], n=row["n"]).to_dicts()
    return {(each["from_peg"], each["to_peg"]): each["length"] for each in own}


def _add_stories(report: Document, metrics: pl.DataFrame, lengths: pl.DataFrame) -> None:
    stories = {"classic": _classic, "linear": _linear, "cyclic": _cyclic}
    for row in _largest(metrics, _TRIO):
        report.add(stories[row["variant"]](row, _lengths_of(row, lengths)))


def _moves(length: int | None) -> str:
    return "no number of moves" if length is None else counted(length, "move")


def _classic(row: Record, lengths: _Lengths) -> Finding:
    return Finding(
        f"{setting_of('classic', row['pegs'])}, a tower of {counted(row['n'], 'disc')} takes "
        f"{_moves(lengths[1, row['pegs']])}.",
        f"{'Not every' if row['directed'] else 'Every'} classic move can be undone: "
        f"{row['one_way_arcs']:,} of {row['arcs']:,} arcs are one-way.",
        35,
    )


def _linear(row: Record, lengths: _Lengths) -> Finding:
    length, discs = lengths[1, row["pegs"]], counted(row["n"], "disc")
    if row["is_path"] and length == row["nodes"] - 1:
        return Finding(
            f"If discs go only to a neighbouring peg, moving a tower of {row['n']} from end to "
            f"end visits all {row['nodes']:,} positions.",
            f"The whole graph is one path, of {_moves(length)}.",
            78,
        )
    return Finding(
        f"{setting_of('linear', row['pegs'])}, a tower of {discs} takes {_moves(length)} from "
        "end to end.",
        f"The graph has {row['nodes']:,} states, and is no single path.",
        20,
    )


def _cyclic(row: Record, lengths: _Lengths) -> Finding:
    is_connected = row["strong_components"] == 1
    return Finding(
        f"{'Even with one-way moves,' if is_connected else 'With one-way moves, not'} every "
        f"position of {counted(row['n'], 'disc')} can be reached from every other.",
        f"The cyclic graph has {row['one_way_arcs']:,} one-way arcs out of {row['arcs']:,}. "
        f"The tower takes {_moves(lengths[1, 2])} to the next peg and "
        f"{_moves(lengths[1, row['pegs']])} to the one before.",
        64,
    )


def _stranding(row: Record, lengths: _Lengths) -> Finding:
    impossible = sum(length is None for length in lengths.values())
    return Finding(
        f"{setting_of(row['variant'], row['pegs'])}, some positions of "
        f"{counted(row['n'], 'disc')} cannot reach others.",
        f"The {row['nodes']:,} states of {row['variant']} fall into "
        f"{row['strong_components']:,} strong components, so it has no diameter; {impossible} of "
        f"its {len(lengths)} tower transfers cannot be done.",
        55,
    )
