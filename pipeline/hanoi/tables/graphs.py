"""Hanoi graphs, and the states that all graphs of one size share."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar

import pyarrow as pa

from pipeline.base.validation import Numbers
from pipeline.hanoi.puzzles.moves import expected_arcs
from pipeline.hanoi.puzzles.states import count_states, parse_discs
from pipeline.hanoi.puzzles.variants import NAMED, Moves, Variant, choose, from_name
from pipeline.store.kinds import Kind
from pipeline.store.schema import (
    DELTA,
    Column,
    File,
    Record,
    Table,
    flag,
    large,
    optional,
    real,
    small,
    text,
)
from pipeline.store.views import View

_SIZE_PATTERN = r"p([2-9])-n(0[1-9]|[1-5]\d|6[0-4])"
GRAPH_PATTERN = rf"({'|'.join(NAMED)}|moves(?:-[1-9][1-9])+)-{_SIZE_PATTERN}"


@dataclass(frozen=True)
class StatesKey:
    pegs: int
    n: int

    pattern: ClassVar = re.compile(_SIZE_PATTERN)

    @classmethod
    def named(cls, name: str) -> "StatesKey":
        return cls(*map(int, name.removeprefix("p").split("-n")))

    @property
    def states(self) -> int:
        return count_states(self.pegs, self.n)

    @property
    def name(self) -> str:
        """Such as `p3-n07`."""
        return f"p{self.pegs}-n{self.n:02}"

    @property
    def columns(self) -> Record:
        return {"pegs": self.pegs, "n": self.n}


@dataclass(frozen=True)
class GraphKey:
    variant: Variant
    n: int

    pattern: ClassVar = re.compile(GRAPH_PATTERN)

    @classmethod
    def named(cls, name: str) -> "GraphKey":
        variant, size = graph_parts(name)
        return cls(from_name(variant, size.pegs), size.n)

    @classmethod
    def of(cls, row: Record) -> "GraphKey":
        return cls(from_name(row["variant"], row["pegs"]), row["n"])

    @property
    def size(self) -> StatesKey:
        return StatesKey(self.variant.pegs, self.n)

    @property
    def states(self) -> int:
        return self.size.states

    @property
    def name(self) -> str:
        """Such as `cyclic-p3-n07`."""
        return f"{self.variant.name}-{self.size.name}"

    @property
    def columns(self) -> Record:
        return {"variant": self.variant.name, **self.size.columns}

    @property
    def options(self) -> str:
        """As typed on the command line."""
        return f"--n {self.n} --pegs {self.variant.pegs} --variant {self.variant.name}"


def graph_parts(name: str) -> tuple[str, StatesKey]:
    """The variant and size in a name that begins with a graph's. It is quicker than `named`."""
    match = GraphKey.pattern.match(name)
    assert match, name
    return match[1], StatesKey(int(match[2]), int(match[3]))


_PEGS = small("pegs", "Number of pegs, 2 to 9.", DELTA)
_N = small("n", "Number of discs.", DELTA)
_VARIANT = text("variant", "The move set: a name, or its sorted moves as in `moves-12-23-32`.")
GRAPH_COLUMNS = (_VARIANT, _PEGS, _N)
FROM_PEG = small("from_peg", "The peg on which the whole tower starts.")
PLACEMENT = Column(
    "placement", pa.string(), "Each disc's peg, largest disc first.", encoding="DELTA_BYTE_ARRAY"
)
TRANSFER_KEY = (*GRAPH_COLUMNS, FROM_PEG, small("to_peg", "The peg to which it is carried."))
TRANSFER_VALUES = (
    optional(large("length", "Fewest moves that carry the tower; null if it is impossible.")),
    optional(
        replace(
            text(
                "optimal_solutions", "How many solutions have that length, in decimal; 0 if none."
            ),
            decimal=True,
        )
    ),
    optional(real("optimal_solutions_approx", "The same count as a float.")),
)

HANOI_STATES = Table(
    "hanoi_states",
    "Every way to stack n discs on the pegs. All move sets share these.",
    (_PEGS, _N, large("state", "The placement, one less in each digit, read in base `pegs`.")),
    (
        PLACEMENT,
        Column(
            "masks",
            pa.list_(pa.field("element", pa.int64(), nullable=False)),
            "A bit mask of discs for each peg; bit 0 is the smallest disc.",
            encoding=DELTA,
        ),
    ),
    named_by=StatesKey,
)

HANOI_EDGES = Table(
    "hanoi_edges",
    "A row for each legal move.",
    (
        *GRAPH_COLUMNS,
        large("src", "The state before the move."),
        large("dst", "The state after it."),
    ),
    (
        small("disc", "The disc that moves; 1 is the smallest.", DELTA),
        small("from_peg", "The peg that it leaves.", DELTA),
        small("to_peg", "The peg on which it lands.", DELTA),
    ),
    named_by=GraphKey,
)

HANOI_METRICS = Table(
    "hanoi_metrics",
    "A row for each graph, measured from its stored edges.",
    GRAPH_COLUMNS,
    (
        text("moves", "The allowed moves, as in `12,23,31`."),
        large("nodes", "Number of states."),
        large("arcs", "Number of legal moves; each direction counts."),
        large("undirected_edges", "Pairs of states with a move in either direction."),
        large("one_way_arcs", "Arcs that have no reverse."),
        flag("directed", "Whether there is a one-way arc."),
        large("weak_components", "Components when directions are ignored."),
        large("strong_components", "Components in which every state reaches every other."),
        flag("is_path", "Whether the underlying undirected graph is a path."),
        large("min_out_degree", "Fewest legal moves from a state."),
        large("max_out_degree", "Most legal moves from a state."),
        optional(large("diameter", "The longest shortest path; null unless strongly connected.")),
        optional(large("diameter_src", "Where one such path starts.")),
        optional(large("diameter_dst", "Where it ends.")),
        optional(large("radius", "The least out-eccentricity; null unless strongly connected.")),
        flag("diameter_computed", "False where a null diameter means that it was not asked for."),
        flag("radius_computed", "False where a null radius means that it was not asked for."),
    ),
    owner=HANOI_EDGES,
    derived=True,
    on_request=("diameter_computed", "radius_computed"),
)

HANOI_TRANSFERS = Table(
    "hanoi_transfers",
    "Carrying the whole tower, for each graph and each ordered pair of different pegs.",
    TRANSFER_KEY,
    TRANSFER_VALUES,
    owner=HANOI_METRICS,
)

HANOI_DISTANCES = Table(
    "hanoi_distances",
    "How many pairs of states lie at each distance, from `analyze --distances`.",
    (*GRAPH_COLUMNS, large("distance", "Fewest moves from one state to the other, from 0.")),
    (large("pairs", "Ordered pairs at that distance; unreachable ones are left out."),),
    owner=HANOI_EDGES,
    derived=True,
    since=2,
)

HANOI_ECCENTRICITIES = Table(
    "hanoi_eccentricities",
    "How many states have each eccentricity, from `analyze --distances`.",
    (
        *GRAPH_COLUMNS,
        large("eccentricity", "Distance from a state to the farthest one that it reaches."),
    ),
    (large("states", "Number of states with that eccentricity."),),
    owner=HANOI_DISTANCES,
    since=2,
)


class HanoiKind(Kind):
    """A kind whose names begin with that of a graph."""

    def matches(self, name: str, glob: str) -> bool:
        """A variant's name matches all its sizes, and a complete `n7` is `n07`."""
        padded = re.sub(r"-n(\d|\[[^]]*\])(?=-|$)", r"-n0\1", glob)
        return super().matches(name, padded) or glob == graph_parts(name)[0]


class _States(Kind):
    plural = None
    tables = (HANOI_STATES,)

    def rows_due(self, table: Table, name: str) -> int:
        return StatesKey.named(name).states

    def rebuild(self, view: View, table: Table, name: str) -> str | None:
        """Generating any graph that uses them brings them back."""
        users = (graph for graph in view.names(HANOI_EDGES) if (table, name) in GRAPHS.needs(graph))
        return next((GRAPHS.rebuild(view, HANOI_EDGES, graph) for graph in users), None)


class _Graphs(HanoiKind):
    plural = "graphs"
    tables = (HANOI_EDGES, HANOI_METRICS, HANOI_TRANSFERS, HANOI_DISTANCES, HANOI_ECCENTRICITIES)

    def needs(self, name: str) -> list[File]:
        _, size = graph_parts(name)
        return [(HANOI_STATES, size.name)]

    def rows_due(self, table: Table, name: str) -> int | None:
        graph = GraphKey.named(name)
        pegs = graph.variant.pegs
        return {
            HANOI_EDGES: expected_arcs(graph.variant, graph.n),
            HANOI_METRICS: 1,
            HANOI_TRANSFERS: pegs * (pegs - 1),
        }.get(table)

    def rebuild(self, view: View, table: Table, name: str) -> str:
        if table is HANOI_EDGES:
            return f"generate {GraphKey.named(name).options}"
        is_histogram = table in (HANOI_DISTANCES, HANOI_ECCENTRICITIES)
        return "analyze --distances" if is_histogram else "analyze"


STATES = _States()
GRAPHS = _Graphs()


def requested(
    n: Numbers, pegs: int, variant: str | Iterable[str] | None, moves: Moves | None
) -> list[GraphKey]:
    """Each move set with each number of discs, smallest first."""
    sizes = parse_discs(n)
    variants = choose(pegs, variant, moves)
    return [GraphKey(each, size) for size in sizes for each in variants]


def transfer_row(from_peg: int, to_peg: int, length: int | None, count: int | None) -> Record:
    """The columns that `hanoi_transfers` and `hanoi_searches` share, after the graph's."""
    approximate = None
    if count is not None:
        approximate = float(count) if count <= sys.float_info.max else float("inf")
    return {
        "from_peg": from_peg,
        "to_peg": to_peg,
        "length": length,
        "optimal_solutions": None if count is None else str(count),
        "optimal_solutions_approx": approximate,
    }
