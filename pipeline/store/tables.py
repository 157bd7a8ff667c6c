"""Every table and column, declared once."""

from dataclasses import replace

import pyarrow as pa

from pipeline.base.errors import PipelineError, excerpt
from pipeline.store.schema import Column, Table

_DELTA = "DELTA_BINARY_PACKED"


def _text(name: str, description: str) -> Column:
    return Column(name, pa.string(), description)


def _small(name: str, description: str) -> Column:
    return Column(name, pa.int32(), description)


def _large(name: str, description: str) -> Column:
    return Column(name, pa.int64(), description, encoding=_DELTA)


def _flag(name: str, description: str) -> Column:
    return Column(name, pa.bool_(), description)


def _optional(column: Column) -> Column:
    return replace(column, nullable=True)


_PEGS = replace(_small("pegs", "Number of pegs, 2 to 9."), encoding=_DELTA)
_N = replace(_small("n", "Number of discs."), encoding=_DELTA)
_VARIANT = _text("variant", "The move set: a name, or its sorted moves as in `moves-12-23-32`.")
_GRAPH = (_VARIANT, _PEGS, _N)
_FROM_PEG = _small("from_peg", "The peg on which the whole tower starts.")
_TRANSFER_KEY = (*_GRAPH, _FROM_PEG, _small("to_peg", "The peg to which it is carried."))
_TRANSFER = (
    _optional(_large("length", "Fewest moves that carry the tower; null if it is impossible.")),
    _optional(
        _text("optimal_solutions", "How many solutions have that length, in decimal; 0 if none.")
    ),
    _optional(Column("optimal_solutions_approx", pa.float64(), "The same count as a float.")),
)
_RUN = _text("run", "The run's id: a slug of the file's stem, or `soup`, and 12 hex digits.")
_STEP = _large("step", "Generation; 0 is the start, with stuck cells already lit.")

HANOI_STATES = Table(
    "hanoi_states",
    "Every way to stack n discs on the pegs. All move sets share these.",
    (_PEGS, _N, _large("state", "The placement, one less in each digit, read in base `pegs`.")),
    (
        Column(
            "placement",
            pa.string(),
            "Each disc's peg, largest disc first.",
            encoding="DELTA_BYTE_ARRAY",
        ),
        Column(
            "masks",
            pa.list_(pa.field("element", pa.int64(), nullable=False)),
            "A bit mask of discs for each peg; bit 0 is the smallest disc.",
            encoding="BYTE_STREAM_SPLIT",
        ),
    ),
)

HANOI_EDGES = Table(
    "hanoi_edges",
    "A row for each legal move.",
    (*_GRAPH, _large("src", "The state before the move."), _large("dst", "The state after it.")),
    (
        replace(_small("disc", "The disc that moves; 1 is the smallest."), encoding=_DELTA),
        replace(_small("from_peg", "The peg that it leaves."), encoding=_DELTA),
        replace(_small("to_peg", "The peg on which it lands."), encoding=_DELTA),
    ),
)

HANOI_METRICS = Table(
    "hanoi_metrics",
    "A row for each graph, measured from its stored edges.",
    _GRAPH,
    (
        _text("moves", "The allowed moves, as in `12,23,31`."),
        _large("nodes", "Number of states."),
        _large("arcs", "Number of legal moves; each direction counts."),
        _large("undirected_edges", "Pairs of states with a move in either direction."),
        _large("one_way_arcs", "Arcs that have no reverse."),
        _flag("directed", "Whether there is a one-way arc."),
        _large("weak_components", "Components when directions are ignored."),
        _large("strong_components", "Components in which every state reaches every other."),
        _flag("is_path", "Whether the underlying undirected graph is a path."),
        _large("min_out_degree", "Fewest legal moves from a state."),
        _large("max_out_degree", "Most legal moves from a state."),
        _optional(_large("diameter", "The longest shortest path; null unless strongly connected.")),
        _optional(_large("diameter_src", "Where one such path starts.")),
        _optional(_large("diameter_dst", "Where it ends.")),
        _optional(_large("radius", "The least out-eccentricity; null unless strongly connected.")),
        _flag("diameter_computed", "False where a null diameter means that it was not asked for."),
        _flag("radius_computed", "False where a null radius means that it was not asked for."),
    ),
    owner=HANOI_EDGES,
    derived=True,
)

HANOI_TRANSFERS = Table(
    "hanoi_transfers",
    "Carrying the whole tower, for each graph and each ordered pair of different pegs.",
    _TRANSFER_KEY,
    _TRANSFER,
    owner=HANOI_METRICS,
)

HANOI_SEARCHES = Table(
    "hanoi_searches",
    "Transfers found by a complete search from one tower. Counts are null without `--count`.",
    _TRANSFER_KEY,
    (
        *_TRANSFER,
        _large("reached", "States that the search reached, the start included."),
        _large("eccentricity", "Distance from the start to the farthest state that it reaches."),
    ),
)

HANOI_LAYERS = Table(
    "hanoi_layers",
    "How many states lie at each distance from the tower of a search.",
    (*_GRAPH, _FROM_PEG, _large("depth", "Fewest moves from the tower.")),
    (_large("states", "Number of states at that depth."),),
    owner=HANOI_SEARCHES,
)

LIFE_RUNS = Table(
    "life_runs",
    "A row for each run: how it was set up and how it ends.",
    (_RUN,),
    (
        _optional(_text("source", "The file's name; null for a soup.")),
        _text("rule", "The rule in canonical form, as in `B3/S23`."),
        _text(
            "topology",
            "`box`, `torus`, `plane`, or Golly's spelling of another grid, as in `K40*,20`.",
        ),
        _optional(_large("width", "Width of the world; null where it is infinite.")),
        _optional(_large("height", "Height of the world; null where it is infinite.")),
        _optional(_text("stuck", "Cells held on: `corners`, or `X,Y` pairs with blanks between.")),
        _large("steps", "Number of steps that were run."),
        _optional(_large("seed", "A soup's seed.")),
        _optional(Column("density", pa.float64(), "A soup's chance that a cell starts alive.")),
        _text("cells", "The steps kept in `life_cells`: `all`, `last`, `none` or `every:K`."),
        _text("outcome", "`extinct`, `still`, `oscillating`, `moving` or `unresolved`."),
        _optional(_large("cycle_start", "The first step whose whole board recurs.")),
        _optional(_large("period", "After how many steps it recurs.")),
        _optional(_large("dx", "How far right it has moved by then.")),
        _optional(_large("dy", "How far down it has moved by then.")),
    ),
)

LIFE_STEPS = Table(
    "life_steps",
    "Counts for every step of every run.",
    (_RUN, _STEP),
    (
        _large("live", "Live cells."),
        _optional(_large("births", "Cells that came alive in this step; null at step 0.")),
        _optional(_large("deaths", "Cells that died in this step; null at step 0.")),
    ),
    owner=LIFE_RUNS,
)

LIFE_CELLS = Table(
    "life_cells",
    "A row for each live cell of each kept step. Step 0 is always kept.",
    (
        _RUN,
        _STEP,
        _large("y", "Row, counted downwards."),
        _large("x", "Column, counted rightwards."),
    ),
    owner=LIFE_RUNS,
)

LIFE_SUMMARY = Table(
    "life_summary",
    "A row for each run, from its stored counts.",
    (_RUN,),
    (
        _large("initial", "Live cells at step 0."),
        _large("final", "Live cells at the last step."),
        _large("peak", "The highest live count."),
        _large("peak_step", "The first step with that count."),
        _optional(_large("extinct_step", "The first step from which no cell lives.")),
        _optional(
            _large("settled_step", "The first step from which the live count stays periodic.")
        ),
    ),
    owner=LIFE_RUNS,
    derived=True,
)

# Each table comes after its owner.
TABLES = (
    HANOI_STATES,
    HANOI_EDGES,
    HANOI_METRICS,
    HANOI_TRANSFERS,
    HANOI_SEARCHES,
    HANOI_LAYERS,
    LIFE_RUNS,
    LIFE_STEPS,
    LIFE_CELLS,
    LIFE_SUMMARY,
)


def table_named(name: str) -> Table:
    for table in TABLES:
        if table.name == name:
            return table
    names = ", ".join(table.name for table in TABLES)
    raise PipelineError(f"there is no table {excerpt(name)}; the tables are {names}")


def family(table: Table) -> list[Table]:
    """The table, then every table whose files go when its files go."""
    return [table] + [kin for other in TABLES if other.owner is table for kin in family(other)]
