"""The Hanoi part of the report."""

import polars as pl

from pipeline.base.text import capitalised, counted
from pipeline.hanoi.puzzles.variants import is_move_set
from pipeline.hanoi.report.graphs import IS_UNNAMED, add_graphs, featured
from pipeline.hanoi.report.growth import add_comparison, add_growth, add_sequences
from pipeline.hanoi.report.names import setting_of
from pipeline.hanoi.report.puzzles import add_puzzles
from pipeline.hanoi.report.survey import add_beyond_towers, add_survey
from pipeline.hanoi.tables.results import GRAPH, Histogram, Results
from pipeline.render import charts
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Sheet, Term
from pipeline.store.schema import Record

HANOI_TERMS = (
    Term(
        "State",
        "a position, as each disc’s peg with the largest disc first: 112 has the smallest of three "
        "on peg 2.",
    ),
    Term("Arc", "a legal move from one state to another."),
    Term("Diameter", "the most moves that are ever needed to get from one state to another."),
    Term("Directed", "some move cannot be undone at once."),
    Term("Strongly connected", "every state can reach every other."),
    Term("Strong component", "a largest set of states that can all reach each other."),
    Term("Tower transfer", "the fewest moves that carry all discs from one peg to another."),
    Term(
        "Move set",
        "the pegs between which a disc may go. moves-12-23 allows 1→2 and 2→3. A table’s variant "
        "is its move set or puzzle, and n its number of discs.",
        "move sets?|variant",
    ),
    Term(
        "Eccentricity",
        "the distance from a state to the farthest one that it reaches.",
        "eccentricity|eccentricities",
    ),
    Term("Radius", "the fewest moves within which some one state reaches every other."),
    Term("Nodes", "the number of states."),
    Term("Search", "a visit to every state that a tower leads to, nearest first.", "search(es)?"),
    Term("Layer", "the states at one distance from a tower."),
    Term("Optimal solutions", "how many ways there are to do it in the fewest moves."),
    Term("Recurrence", "a formula for each value, a(n), from the values before it."),
    Term("OEIS", "the On-Line Encyclopedia of Integer Sequences."),
)

_NAMED_FIRST = (IS_UNNAMED, "pegs", "variant", "n")
_MAX_PROFILES = 6


def add_hanoi(report: Document, data: Results) -> None:
    """Adds nothing if nothing is stored."""
    metrics, searches = data.metrics, data.searches
    if not (len(metrics) or len(data.lengths) or len(data.diameters)):
        return
    holdings = [counted(len(metrics), "Hanoi graph")] if len(metrics) else []
    if count := searches.select(*GRAPH, "from_peg").n_unique() + data.searches_for_lengths:
        holdings.append(counted(count, "Hanoi search", "Hanoi searches"))
    lengths, diameters = data.lengths, data.diameters

    report.begin("Tower of Hanoi", "Hanoi", holdings, HANOI_TERMS)
    add_graphs(report, metrics, lengths)
    add_puzzles(report, data)
    add_growth(report, diameters, lengths)
    add_sequences(report, data)
    add_beyond_towers(report, data)
    for pegs in lengths["pegs"].unique().sort():
        add_survey(report, pegs, diameters, searches)
    if len(data.distances):
        _add_distances(report, data)
    if len(searches):
        _add_searches(report, data)
    add_comparison(report, data)
    if len(metrics):
        columns = (*GRAPH, "nodes", "arcs", "directed", "strong_components", "diameter", "radius")
        shown = tuple(name for name in columns if name != "radius" or metrics[name].count())
        rows = metrics.sort(_NAMED_FIRST)
        report.add(Heading("Every graph"), Sheet("hanoi_metrics", "Each graph.", rows, shown, 3))


def _largest_featured(rows: pl.DataFrame) -> pl.DataFrame:
    """The first of these rows for each featured move set, the named ones first."""
    largest = pl.concat(
        rows.filter(variant=name, pegs=pegs).head(1)
        for pegs, names in featured(rows)
        for name in names
    )
    is_path = (pl.col("variant") == "linear") & (pl.col("pegs") == 3)  # Its profile is a line.
    varied = largest.filter(~is_path | is_path.all())
    return varied.sort(IS_UNNAMED, maintain_order=True).head(_MAX_PROFILES)


def _puzzle(row: Record) -> str:
    size = (
        f"with {counted(row['n'], 'disc')}" if is_move_set(row["variant"]) else f"at n = {row['n']}"
    )
    return f"{row['variant']} {size} on {row['pegs']} pegs"


def _histogram(
    file: str, histogram: Histogram, x_label: str, y_label: str, bars: str, caption: str
) -> Picture:
    if histogram.stretch > 1:
        caption += f" Each bar is the highest of {histogram.stretch:,} {bars}."
        y_label += f", most of every {histogram.stretch:,}"
    content = charts.profile(histogram.curve, x_label, y_label)
    if not caption.startswith("moves-"):
        caption = capitalised(caption)
    return Picture(file, content, f"{y_label} by {x_label.lower()}", caption)


def _add_distances(report: Document, data: Results) -> None:
    chosen = _largest_featured(data.distances.sort("n", descending=True)).to_dicts()
    pictures = [
        _histogram(
            f"distances-{row['variant']}-p{row['pegs']}.svg",
            data.pairs(row),
            "Distance",
            "Pairs",
            "distances",
            f"{_puzzle(row)}: ordered pairs of states by their distance{_mean(row)}.",
        )
        for row in chosen
    ]
    if others := len(data.distances) - len(chosen):
        report.left_out.append(f"The distances of {counted(others, 'more graph')} are not drawn.")
    rows = data.distances.sort(_NAMED_FIRST)
    rows = rows.with_columns(pl.col("mean_distance").cast(pl.Float64).round(2))
    caption = (
        "The Wiener index sums the distances of all pairs, each way only if the graph is "
        "directed. The centre holds the states of least eccentricity, and the periphery those "
        "of greatest."
    )
    report.add(
        Heading("Distances between all states"),
        Pictures(pictures),
        Sheet("distance_summaries", caption, rows, keys=3, decimals=("wiener_index",)),
    )


def _mean(row: Record) -> str:
    mean = row["mean_distance"]
    return "" if mean is None else f", which is {mean:,.1f} on average"


def _add_searches(report: Document, data: Results) -> None:
    starts = data.searches.group_by(*GRAPH, "from_peg").agg(
        pl.col("reached", "eccentricity", "length").max()
    )
    starts = starts.sort("reached", "n", "eccentricity", *GRAPH[:2], "from_peg", descending=True)
    report.add(Heading("Layers around a tower"))
    deeper = starts.filter(pl.col("eccentricity") > pl.col("length"), variant="classic")
    if len(deeper):
        row = deeper.row(-1, named=True)
        example = f" One such state is {state}." if (state := data.farthest(row)) else ""
        claim = (
            f"{setting_of('classic', row['pegs'])}, the farthest position from a tower of "
            f"{counted(row['n'], 'disc')} is not another tower."
        )
        report.add(Finding(claim, f"For {_describe(row)}{example}", 85))
    largest = starts.row(0, named=True)
    claim = f"The largest Hanoi search here visits {counted(largest['reached'], 'position')}."
    report.add(Finding(claim, f"It is {_describe(largest)}", 28))
    chosen = _largest_featured(starts)
    if others := len(starts) - len(chosen):
        report.left_out.append(
            f"The layers of {counted(others, 'more search', 'more searches')} are not drawn."
        )
    columns = (*GRAPH, "from_peg", "to_peg", "length", "optimal_solutions", "eccentricity")
    rows = data.searches.sort(*_NAMED_FIRST, "from_peg", "to_peg")
    shown = tuple(name for name in columns if name != "optimal_solutions" or rows[name].count())
    report.add(
        Pictures([_layers(data, row) for row in chosen.to_dicts()]),
        Sheet(
            "hanoi_searches",
            "Each tower transfer of each search.",
            rows,
            shown,
            5,
            decimals=("optimal_solutions",),
        ),
    )


def _describe(search: Record) -> str:
    length = search["length"]
    tower = "no other tower is reached" if length is None else f"the farthest tower {length:,}"
    return (
        f"{_puzzle(search)}: of the {counted(search['reached'], 'state')} reached from peg "
        f"{search['from_peg']}, the farthest lies {counted(search['eccentricity'], 'move')} away, "
        f"and {tower}."
    )


def _layers(data: Results, search: Record) -> Picture:
    layers = data.layers(search)
    widest = counted(int(layers.curve[1].max()), "state")
    return _histogram(
        f"layers-{search['variant']}-p{search['pegs']}.svg",
        layers,
        "Moves from the tower",
        "States",
        "layers",
        f"{_describe(search)} The widest layer holds {widest}.",
    )
