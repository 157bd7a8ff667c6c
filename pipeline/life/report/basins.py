"""The part of the report about all boards of small worlds."""

import polars as pl

from pipeline.base.text import counted
from pipeline.life.basins.places import first_boards, whole_basins
from pipeline.life.basins.space import Space
from pipeline.life.report import basin_figures
from pipeline.life.report.basin_figures import Basin, BoardTile
from pipeline.life.report.names import opening_for, under
from pipeline.life.report.terms import BASIN_TERMS
from pipeline.life.tables.results import beside_published
from pipeline.life.tables.spaces import LIFE_ATTRACTORS, LIFE_DEPTHS, LIFE_SPACES
from pipeline.render.document import Document, Finding, Heading, Picture, Pictures, Sheet, Text
from pipeline.store import frames
from pipeline.store.schema import Record
from pipeline.store.views import Snapshot

_MAX_FEATURED = 12  # Spaces that get figures.
_MAX_ATTRACTORS = 42  # So that the figure fits on a sheet, and the next can stand beside it.
_MAX_CYCLE_BOARDS = 30
_MAX_STATES_FOR_TREES = 1 << 16
_MAX_TREES = 4
_GRIDS = {"torus": "wrap-around grid", "box": "walled grid"}
_COLUMNS = (
    *("space", "rule", "states", "gardens_of_eden", "attractors"),
    *("longest_period", "longest_transient", "transient_start"),
)
_IN_BASINS = pl.col("basin") * pl.col("copies")


def add_basins(report: Document, snapshot: Snapshot) -> None:
    """Adds nothing if no space is stored."""
    spaces = frames.whole(snapshot, LIFE_SPACES)
    if spaces.is_empty():
        return
    spaces = spaces.sort("states", "topology", "space", descending=[False, True, False])
    rows = spaces.to_dicts()
    worlds = counted(len(rows), "small world")
    report.begin("All boards of small worlds", "Life", [worlds], BASIN_TERMS)
    report.add(
        Text("On a small world every board has one successor, so every run ends on a cycle."),
        _finding(max(rows, key=lambda row: row["longest_transient"])),
        Sheet(
            "life_spaces",
            "Each world, under each rule.",
            spaces,
            _COLUMNS,
            identifiers=("transient_start",),
        ),
    )
    _add_comparison(report, snapshot, [Space.named(row["space"]) for row in rows])
    featured = _to_feature(spaces).to_dicts()
    for row in featured:
        _add_space(report, snapshot, row)
    if len(featured) < len(rows):
        report.left_out.append(f"{len(featured)} of the {worlds} have figures of their own.")


def _to_feature(spaces: pl.DataFrame) -> pl.DataFrame:
    """Under each rule and topology the largest world, and the largest whose basins can be drawn."""
    has_trees = pl.col("states") <= _MAX_STATES_FOR_TREES
    is_largest = pl.col("states") == pl.col("states").max().over("rule", "topology", has_trees)
    return spaces.filter(is_largest).tail(_MAX_FEATURED)


def _finding(row: Record) -> Finding:
    space = Space.named(row["space"])
    return Finding(
        f"{opening_for(space.rule.name)}, all {counted(row['states'], 'board')} of the "
        f"{_world(space, _GRIDS[space.topology])} start looping within "
        f"{counted(row['longest_transient'], 'step')}.",
        f"That is the {space.topology}. Of its boards, "
        f"{_share(row['gardens_of_eden'], row['states'])} are Gardens of Eden.",
        68,
    )


def _add_comparison(report: Document, snapshot: Snapshot, spaces: list[Space]) -> None:
    if (values := beside_published(snapshot, spaces)).is_empty():
        return
    agreeing = len(values.filter(verdict="agrees"))
    report.add(
        Heading("Small worlds beside published values"),
        Text(
            f"Beside the OEIS, {counted(agreeing, 'value agrees', 'values agree')} and "
            f"{counted(len(values) - agreeing, 'differs', 'differ')}. A run is counted in boards. "
            "The still lifes of the plane that fit in a box are those of its fixed boards that "
            "would give no birth outside it."
        ),
        Sheet("published_life_values", "Each value that our reference table has.", values),
    )


def _add_space(report: Document, snapshot: Snapshot, row: Record) -> None:
    space = Space.named(row["space"])
    name, title = space.name, _title(space)
    attractors = frames.lazy(snapshot, LIFE_ATTRACTORS, [name])
    depths = frames.whole(snapshot, LIFE_DEPTHS, [name])
    dying = attractors.filter(board=0, period=1).select(pl.col("basin").sum()).collect().item()
    pictures = [
        *([_longest_cycle(space, attractors)] if row["longest_period"] > 1 else []),
        _attractor_picture(space, attractors),
        Picture(
            f"depths-{name}.svg",
            basin_figures.depths(depths["states"].to_numpy()),
            f"A histogram of the boards of the {title} by their depth",
            "How many steps the boards take to reach a cycle.",
        ),
    ]
    if space.states <= _MAX_STATES_FOR_TREES:
        pictures.append(_basin_picture(space, attractors))
    report.add(
        Heading(f"The {title}"),
        Text(
            f"{counted(row['states'], 'board')}, {counted(row['attractors'], 'attractor')}; "
            f"{counted(dying, 'board dies', 'boards die')} out, which is "
            f"{_share(dying, row['states'])}. The longest transient, of "
            f"{counted(row['longest_transient'], 'step')}, starts at "
            f"{name}:{row['transient_start']}, which pipeline simulate runs."
        ),
        Pictures(pictures),
    )


def _longest_cycle(space: Space, attractors: pl.LazyFrame) -> Picture:
    longest = attractors.sort(-pl.col("period"), "board").head(1)
    board, period = longest.select("board", "period").collect(engine="streaming").row(0)
    boards = first_boards(space, board, min(period, _MAX_CYCLE_BOARDS))
    part = f", up to step {len(boards) - 1}" if len(boards) < period else ""
    return Picture(
        f"cycle-{space.name}.svg",
        basin_figures.cycle(space, boards),
        f"The longest cycle of the {_title(space)}",
        f"A longest cycle, of {period:,} steps, from {space.name}:{board}{part}.",
    )


def _attractor_picture(space: Space, attractors: pl.LazyFrame) -> Picture:
    count = frames.count(attractors)
    largest = attractors.sort(-_IN_BASINS, "board").head(_MAX_ATTRACTORS)
    rows = largest.select("board", "period", _IN_BASINS).collect(engine="streaming").rows()
    tiles = [
        BoardTile(
            board, [f"period {period}" if period < 100 else f"p {period}", _share(n, space.states)]
        )
        for board, period, n in rows
    ]
    which = "each attractor"
    if count > len(tiles):
        which = f"the {len(tiles)} attractors with the largest shares, of {count:,} shapes"
    return Picture(
        f"attractors-{space.name}.svg",
        basin_figures.attractors(space, tiles),
        f"Attractors of the {_title(space)}",
        f"One board of {which}, and the share of all boards that end on it or on a symmetric copy.",
    )


def _basin_picture(space: Space, attractors: pl.LazyFrame) -> Picture:
    chosen = attractors.sort(-_IN_BASINS, "board").head(_MAX_TREES).collect()
    basins = [
        Basin(cycle, successors, f"period {len(cycle):,}, {counted(len(successors), 'board')}")
        for cycle, successors in whole_basins(space, chosen["board"].to_list())
    ]
    share = _share(chosen.select(_IN_BASINS.sum()).item(), space.states)
    caption = (
        f"The {counted(len(basins), 'basin')} in which, with their symmetric copies, most boards "
        f"lie: {share} of all. Each board steps inwards to the cycle, and then clockwise. The tips "
        "are Gardens of Eden."
    )
    thinned = [basin_figures.thinned(basin) for basin in basins]
    if thinned != basins:
        caption += " A large basin shows only a sample of its ways in, with a longest among them."
    alt = f"Basins of the {_title(space)}, as trees around their cycles"
    return Picture(f"basins-{space.name}.svg", basin_figures.trees(space, thinned), alt, caption)


def _title(space: Space) -> str:
    """Such as `4×4 box with stuck corners under B1/S2`."""
    return _world(space, space.topology) + under(space.rule.name)


def _world(space: Space, noun: str) -> str:
    cells = "corners" if space.stuck == space.corners else f"cells {space.stuck_text}"
    stuck = f" with stuck {cells}" if space.stuck else ""
    return f"{space.width}×{space.height} {noun}{stuck}"


def _share(part: int, whole: int) -> str:
    """Short enough for a tile. Only all is 100%, and only none is 0%."""
    percent = 100 * part / whole
    if 0 < percent < 0.00001:
        return f"{percent:.0e}%".replace("e-0", "e-")
    if 0 < percent < 0.001:
        return f"{percent:.5f}".rstrip("0") + "%"
    if percent > 99.9 and part < whole:
        return ">99.9%"
    return f"{percent:.{3 if percent >= 10 else 2}g}%"
