"""The part of the report that compares many move sets."""

import numpy as np
import polars as pl

from pipeline.base.text import counted, listed
from pipeline.hanoi.puzzles.states import placement_of
from pipeline.hanoi.puzzles.variants import Variant, from_name
from pipeline.hanoi.report.graph_figures import peg_places
from pipeline.hanoi.report.graphs import IS_MOVE_SET, IS_UNNAMED
from pipeline.hanoi.tables.results import GRAPH, Results
from pipeline.render.document import Document, Finding, Gallery, Heading, Sheet, Text, Tile
from pipeline.render.drawing import arrow_head, icon_svg, svg_point
from pipeline.render.palette import BLUE, GREY, INK, PAPER
from pipeline.store.schema import Record

_MIN_SURVEYED = 5
_MAX_DIAGRAMS = 90
_MAX_TIES_NAMED = 3


def add_survey(
    report: Document, pegs: int, diameters: pl.DataFrame, searches: pl.DataFrame
) -> None:
    """Rank the move sets at the size at which most were measured; by diameter if that is known."""
    sources = {"diameter": diameters, "eccentricity": searches.filter(from_peg=1)}
    options = [
        (len(rows), column == "diameter", n, column, rows)
        for column, source in sources.items()
        for (n,), rows in source.filter(IS_MOVE_SET, pegs=pegs).unique(GRAPH).group_by("n")
    ]
    if not options:
        return
    count, _, n, column, rows = max(options, key=lambda option: option[:3])
    if count < _MIN_SURVEYED:
        return
    allowed = {name: len(from_name(name, pegs).moves) for name in rows["variant"]}
    ranked = rows.select(
        "variant", pl.col("variant").replace_strict(allowed).alias("allowed_moves"), "n", column
    ).sort(column, IS_UNNAMED, -pl.col("allowed_moves"), "variant")
    what = "diameter" if column == "diameter" else "eccentricity of the tower on peg 1"
    least, most = ranked[column][0], ranked[column][-1]
    setting = f"With {counted(n, 'disc')} on {pegs} pegs"
    task = "the hardest task" if column == "diameter" else "the longest way from a tower"
    if least == most:
        claim = f"{setting}, {task} takes {counted(most, 'move')} under all {count:,} rules."
        finding = Finding(claim, f"That is the {what} of each move set.", 20)
    else:
        best, worst = (_holders(ranked.filter(pl.col(column) == end)) for end in (least, most))
        finding = Finding(
            f"{setting}, {task} takes from {least:,} to {most:,} moves under {count:,} rules.",
            f"Over those move sets, the {what} runs from {least:,} ({best}) to {most:,} ({worst}).",
            66 if count > _MIN_SURVEYED else 25,
        )
    drawn, which = ranked, "Each move set"
    if count > _MAX_DIAGRAMS:
        drawn = pl.concat([ranked.head(_MAX_DIAGRAMS // 2), ranked.tail(_MAX_DIAGRAMS // 2)])
        which = f"The first and the last {_MAX_DIAGRAMS // 2} move sets"
        report.left_out.append(
            f"The survey on {pegs} pegs draws {len(drawn)} of {count:,} move sets."
        )
    tiles = [_tile(row["variant"], pegs, f"{column} {row[column]:,}") for row in drawn.to_dicts()]
    report.add(
        Heading(f"The survey of move sets on {pegs} pegs"),
        finding,
        Gallery(f"{which}, by {what}. A grey line goes both ways.", tiles),
    )
    report.downloads[f"survey_{pegs}_pegs"] = ranked


def _holders(rows: pl.DataFrame) -> str:
    names = rows["variant"].to_list()
    if len(names) == 1:
        return str(names[0])
    if len(names) <= _MAX_TIES_NAMED:
        return f"a tie of {listed(names)}"
    return f"a tie of {names[0]} and {len(names) - 1:,} others"


def _tile(name: str, pegs: int, detail: str) -> Tile:
    return Tile(f"pegs-{name}-p{pegs}.svg", move_set_icon(from_name(name, pegs)), name, detail)


def add_beyond_towers(report: Document, results: Results) -> None:
    """The move sets' graphs in which two states lie farther apart than any two towers."""
    both = results.diameters_beside_transfers().filter(IS_MOVE_SET)
    beyond = both.filter(pl.col("diameter") > pl.col("longest_transfer"))
    if beyond.is_empty():
        if len(both) > 1:
            text = (
                f"In all {len(both):,} graphs of move sets for which both are known, the "
                "diameter equals the longest tower transfer."
            )
            report.add(Heading("Farther than any tower"), Text(text))
        return
    excess = pl.col("diameter") - pl.col("longest_transfer")
    rows = beyond.sort(-excess, "pegs", "n", IS_UNNAMED, "variant").select(
        *GRAPH,
        "diameter",
        "longest_transfer",
        from_state=_placement("diameter_src"),
        to_state=_placement("diameter_dst"),
    )
    _add_graphs_beyond(report, rows, both.select("variant", "pegs").n_unique())


def _add_graphs_beyond(report: Document, rows: pl.DataFrame, compared: int) -> None:
    """`compared` is the number of move sets that were looked at."""
    first = rows.row(0, named=True)
    sets = rows.unique(["variant", "pegs"], maintain_order=True, keep="first")
    finding = Finding(
        f"Under {len(sets):,} of {counted(compared, 'rule')} for Hanoi, moving a whole tower is "
        "not always the hardest task.",
        f"There the diameter can exceed every tower transfer. Under {first['variant']} with "
        f"{counted(first['n'], 'disc')} on {first['pegs']} pegs, no tower takes more than "
        f"{first['longest_transfer']:,} moves, but {first['from_state']} to {first['to_state']} "
        f"takes {first['diameter']:,}.",
        74,
    )
    drawn = sets.head(_MAX_DIAGRAMS // 5)
    tiles = [
        _tile(
            row["variant"], row["pegs"], f"{row['diameter']:,} against {row['longest_transfer']:,}"
        )
        for row in drawn.to_dicts()
    ]
    which = "These move sets" if len(drawn) == len(sets) else f"The first {len(drawn)} of them"
    report.add(
        Heading("Farther than any tower"),
        finding,
        Gallery(f"{which}, each with its diameter and its longest transfer.", tiles),
        Sheet("beyond_towers", "Each such graph, and two states that far apart.", rows, keys=3),
    )


def _placement(column: str) -> pl.Expr:
    def spell(row: Record) -> str:
        return "".join(map(str, placement_of(row[column], row["pegs"], row["n"])))

    return pl.struct(column, "pegs", "n").map_elements(spell, pl.String)


def move_set_icon(variant: Variant) -> bytes:
    """Numbered pegs, joined by a grey line if discs go both ways and by an arrow if one way."""
    places = peg_places(variant) * (1, -1)
    places = places - (places.max(axis=0) + places.min(axis=0)) / 2
    places = places * 39 / np.abs(places).max()
    shapes = []
    for a, b in sorted(variant.moves):
        start, stop = places[a - 1], places[b - 1]
        line = f"M{svg_point(start)}L{svg_point(stop)}"
        if (b, a) not in variant.moves:
            head = arrow_head(start + 0.64 * (stop - start), stop - start, 11)
            shapes.append(f'<path d="{line}" stroke="{BLUE}"/><path d="{head}" fill="{BLUE}"/>')
        elif a < b:
            shapes.append(f'<path d="{line}" stroke="{GREY}"/>')
    for peg, (x, y) in enumerate(places.tolist(), 1):
        shapes.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9.5" fill="{INK}"/>'
            f'<text x="{x:.1f}" y="{y + 4.8:.1f}" fill="{PAPER}">{peg}</text>'
        )
    style = 'stroke-width="2" font-family="system-ui,sans-serif" font-size="13.5"'
    return icon_svg("-50 -50 100 100", f'<g {style} text-anchor="middle">', *shapes, "</g>")
