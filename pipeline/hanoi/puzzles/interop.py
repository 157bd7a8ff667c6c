"""A Hanoi graph in other people's terms: frames, networkx, igraph and graph files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline.base import defaults, progress
from pipeline.base.arguments import checked
from pipeline.base.arrays import Ints, ceil_div, spans
from pipeline.base.errors import PipelineError
from pipeline.base.limits import require_disk, require_memory
from pipeline.hanoi.puzzles.moves import Edges, expected_arcs, legal_moves
from pipeline.hanoi.puzzles.states import State, count_states, placements, to_state
from pipeline.hanoi.puzzles.variants import Moves, Variant, choose_one

if TYPE_CHECKING:
    import polars as pl

_DETAILS = Edges._fields[2:]

_MOST_STATES = 100_000


@checked
def edges(
    states: str | Iterable[State] | None = None,
    *,
    n: int,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    within: bool = False,
) -> "pl.DataFrame":
    """The legal moves from some states (by default all), sorted by `src` and `dst`.

    Args:
        states: Each an id such as `9`, a placement such as `"211"`, or masks such as `[3, 4, 0]`.
        n: The number of discs.
        pegs: The number of pegs.
        variant: A named move set; `classic` by default.
        moves: Your own move set, as in `"12,23,31"`.
        within: Leave out the moves that lead to any other state. A state may then be in no row, so
            to measure these states, give them to `to_networkx` or `to_igraph`.

    >>> edges("11", n=2)["dst"].to_list()
    [1, 2]
    """
    import polars as pl

    chosen = choose_one(pegs, variant, moves)
    ids = _ids(states, chosen, n, 80)
    if not within:
        return pl.DataFrame(legal_moves(ids, chosen, n)._asdict())
    found = _moves_within(ids, chosen, n)
    if alone := len(ids) - len(np.union1d(found.src, found.dst)):
        progress.notices.warning(
            f"no row names {alone:,} of these states, which no move joins to the others; "
            "`to_networkx(n, states=…)` gives a graph that keeps them"
        )
    return pl.DataFrame(found._asdict())


@checked
def to_networkx(
    n: int,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    *,
    states: str | Iterable[State] | None = None,
) -> Any:
    """A `networkx.DiGraph` whose nodes are placements, with the attributes `state` and `label`.

    Each arc has `disc`, `from_peg` and `to_peg`.

    Args:
        n, pegs, variant, moves: As for `edges`.
        states: Keep only these states, and the moves between them.

    >>> list(to_networkx(2, states=["11", "12", "33"]).degree)
    [('11', 2), ('12', 2), ('33', 0)]
    """
    import networkx as nx

    chosen = choose_one(pegs, variant, moves)
    ids = _ids(states, chosen, n, 800)
    graph = nx.DiGraph(name=f"{chosen.name}, {pegs} pegs, {n} discs")
    labels = zip(ids.tolist(), placements(ids, pegs, n), strict=True)
    graph.add_nodes_from((text, {"state": state, "label": text}) for state, text in labels)
    arcs = _arcs(chosen, n) if states is None else _rows(_moves_within(ids, chosen, n), pegs, n)
    graph.add_edges_from(
        (src, dst, dict(zip(_DETAILS, details, strict=True))) for src, dst, *details in arcs
    )
    return graph


@checked
def to_igraph(
    n: int,
    pegs: int = defaults.PEGS,
    variant: str | None = None,
    moves: Moves | None = None,
    *,
    states: str | Iterable[State] | None = None,
) -> Any:
    """A directed `igraph.Graph` whose vertex numbers are states and whose names are placements.

    Each arc has `disc`, `from_peg` and `to_peg`.

    Args:
        n, pegs, variant, moves: As for `edges`.
        states: Keep only these states, numbered anew in their order, and the moves between them.

    >>> to_igraph(2).ecount()
    24
    """
    import igraph

    chosen = choose_one(pegs, variant, moves)
    ids = _ids(states, chosen, n, 300)
    found = _moves_within(ids, chosen, n)
    graph = igraph.Graph(len(ids), directed=True)
    graph.vs["name"] = placements(ids, pegs, n)
    details = {name: getattr(found, name).tolist() for name in _DETAILS}
    graph.add_edges(np.searchsorted(ids, np.stack([found.src, found.dst], axis=1)), details)
    return graph


def write_graphml(variant: Variant, n: int, path: Path) -> None:
    import networkx as nx

    _require_room(variant, n, 3000, path)
    nx.write_graphml_xml(to_networkx(n, variant.pegs, variant.name), path)


def write_gexf(variant: Variant, n: int, path: Path) -> None:
    import networkx as nx

    _require_room(variant, n, 4000, path)
    nx.write_gexf(to_networkx(n, variant.pegs, variant.name), path)


def write_dot(variant: Variant, n: int, path: Path) -> None:
    _require_room(variant, n, 0, path)
    with path.open("w", newline="\n") as file:
        file.write(f'digraph "{variant.name}" {{\n')
        for start, stop in spans(variant.pegs**n, 1 << 14):
            labels = placements(np.arange(start, stop), variant.pegs, n)
            file.writelines(f'  "{label}";\n' for label in labels)
        arc = '  "{}" -> "{}" [disc={}, from_peg={}, to_peg={}];\n'
        file.writelines(arc.format(*row) for row in _arcs(variant, n))
        file.write("}\n")


def write_csv(variant: Variant, n: int, path: Path) -> None:
    _require_room(variant, n, 0, path)
    with path.open("w", newline="\n") as file:
        file.write(",".join(Edges._fields) + "\n")
        file.writelines("{},{},{},{},{}\n".format(*row) for row in _arcs(variant, n))


def _ids(states: str | Iterable[State] | None, variant: Variant, n: int, bytes_each: int) -> Ints:
    """The distinct ids of some states, or of all, in ascending order."""
    total = count_states(variant.pegs, n)
    if states is None:
        _require_room(variant, n, bytes_each)
        return np.arange(total)
    if isinstance(states, np.ndarray) and states.ndim == 1 and states.dtype.kind == "i":
        return np.unique(states)
    given = [states] if isinstance(states, str) else states
    return np.unique(np.array([to_state(state, variant.pegs, n) for state in given], np.int64))


def _moves_within(ids: Ints, variant: Variant, n: int) -> Edges:
    found = legal_moves(ids, variant, n)
    inside = np.isin(found.dst, ids)
    return Edges(*(column[inside] for column in found))


def _rows(found: Edges, pegs: int, n: int) -> Iterator[tuple[Any, ...]]:
    ends = (placements(end, pegs, n) for end in found[:2])
    return zip(*ends, *(column.tolist() for column in found[2:]), strict=True)


def _arcs(variant: Variant, n: int) -> Iterator[tuple[Any, ...]]:
    """Every edge, with placements for its two states."""
    with progress.task("listing moves", variant.pegs**n) as task:
        for start, stop in spans(variant.pegs**n, 1 << 14):
            yield from _rows(legal_moves(np.arange(start, stop), variant, n), variant.pegs, n)
            task.advance(stop - start)


def _require_room(variant: Variant, n: int, bytes_each: int, path: Path | None = None) -> None:
    items = count_states(variant.pegs, n) + expected_arcs(variant, n)
    what, advice = f"the graph of {n} discs", "use fewer discs, or `generate` and read its tables"
    require_memory(items * bytes_each, what, advice)
    if path:
        require_disk(items * (2 * n + 40 + bytes_each // 20), path.parent, what, advice)


def write_graph6(variant: Variant, n: int, path: Path) -> None:
    """The upper triangle of the adjacency matrix, column by column."""
    if variant != variant.reversed():
        raise PipelineError(
            f"graph6 holds no one-way arcs, and {variant.name} has some; write .d6, for digraph6"
        )
    states, found = _for_a_matrix(variant, n, path)
    row, column = (end[found.src < found.dst].astype(np.int64) for end in found[:2])
    ones = column * (column - 1) // 2 + row
    _write_six_bits(path, b"", states, states * (states - 1) // 2, ones)


def write_digraph6(variant: Variant, n: int, path: Path) -> None:
    """The whole adjacency matrix, row by row."""
    states, found = _for_a_matrix(variant, n, path)
    _write_six_bits(path, b"&", states, states**2, found.src.astype(np.int64) * states + found.dst)


def _for_a_matrix(variant: Variant, n: int, path: Path) -> tuple[int, Edges]:
    states = count_states(variant.pegs, n)
    if states > _MOST_STATES:
        raise PipelineError(
            f"graph6 and digraph6 take a bit for each pair of states, and are written for up to "
            f"{_MOST_STATES:,} states, not {states:,}; write .csv or .graphml"
        )
    what, advice = f"the matrix of {states:,} states", "write .csv or .graphml"
    require_memory(states**2 // 6, what, advice)
    require_disk(states**2 // 6, path.parent, what, advice)
    return states, legal_moves(np.arange(states), variant, n)


def _write_six_bits(path: Path, prefix: bytes, nodes: int, bits: int, ones: Ints) -> None:
    """The number of nodes, then the bits. Each character is 63 plus six of them."""
    count = [nodes] if nodes < 63 else [63, nodes >> 12, nodes >> 6 & 63, nodes & 63]
    characters = np.full(ceil_div(bits, 6), 63, np.uint8)
    np.add.at(characters, ones // 6, (32 >> ones % 6).astype(np.uint8))
    with path.open("wb") as file:
        file.writelines([prefix, bytes(63 + part for part in count), characters.data, b"\n"])
