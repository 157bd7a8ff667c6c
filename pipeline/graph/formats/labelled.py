"""Users' graphs: their own labels for nodes, and perhaps loops and repeated arcs."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from pipeline.base.arrays import Flags, Ints
from pipeline.base.errors import PipelineError

# `007` and `+7` stay text, apart from 7. pandas writes 7 as `7.0`, and numpy as `7.000e+00`.
_INTEGER = r"^(0|-?[1-9][0-9]{0,999})(\.0)?$"
_SCIENTIFIC = r"^-?[0-9](\.[0-9]{1,30})?[eE]\+0?[01][0-9]$"


@dataclass(frozen=True)
class Labelled:
    """Arcs between nodes numbered from 0, as given."""

    nodes: int
    src: Ints
    dst: Ints
    label: Callable[[int], Any]
    undirected: bool = False
    weighted: bool = False  # Whether the arcs came with weights, which are not kept.

    def named(self, names: Mapping[int, Any]) -> "Labelled":
        """The graph with these labels for some nodes, provided that they tell those apart."""
        if len(set(names.values())) < len(names):
            return self
        return replace(self, label=lambda node: names[node] if node in names else self.label(node))

    def both_ways(self, which: Flags) -> "Labelled":
        """The graph in which the flagged arcs are edges."""
        if which.all():
            return replace(self, undirected=True)
        back = which & (self.src != self.dst)
        src = np.concatenate([self.src, self.dst[back]])
        return replace(self, src=src, dst=np.concatenate([self.dst, self.src[back]]))


def from_pairs(pairs: Iterable[Sequence[Hashable]], nodes: Iterable[Hashable] = ()) -> Labelled:
    """Nodes are numbered as they come: first `nodes`, then any other that a pair names."""
    number = {node: place for place, node in enumerate(dict.fromkeys(nodes))}
    ends = [
        (number.setdefault(a, len(number)), number.setdefault(b, len(number))) for a, b in pairs
    ]
    src, dst = np.array(ends, np.int64).reshape(-1, 2).T
    return Labelled(len(number), src, dst, list(number).__getitem__)


def from_text_pairs(pairs: Sequence[Sequence[str]], nodes: Iterable[str] = ()) -> Labelled:
    """As `from_columns`, for a reader that collects its ids in lists."""
    src, dst = (pl.Series([pair[end] for pair in pairs], dtype=pl.String) for end in (0, 1))
    return from_columns(src, dst, pl.Series(list(nodes), dtype=pl.String))


def from_numbers(nodes: int, src: Ints, dst: Ints, first: int = 1) -> Labelled:
    """So many nodes, whose labels count from `first`."""
    return Labelled(nodes, src - first, dst - first, lambda node: node + first)


def from_two_sides(sizes: tuple[int, int], names: tuple[str, str], a: Ints, b: Ints) -> Labelled:
    """A bipartite graph, each side of which numbers its own nodes from 0."""

    def label(node: int) -> str:
        return f"{names[0]} {node + 1}" if node < sizes[0] else f"{names[1]} {node - sizes[0] + 1}"

    return Labelled(sum(sizes), a, b.astype(np.int64) + sizes[0], label, undirected=True)


def from_matrix(shape: tuple[int, int], rows: Ints, columns: Ints, first: int = 0) -> Labelled:
    """An arc for each entry. The rows and columns of a rectangular matrix are different nodes."""
    if shape[0] != shape[1]:
        return from_two_sides(shape, ("row", "column"), rows, columns)
    return Labelled(shape[0], rows, columns, lambda node: node + first)


def from_columns(src: pl.Series, dst: pl.Series, nodes: pl.Series | None = None) -> Labelled:
    """Nodes are numbered by sorted label. `nodes` may name some that no arc does."""
    for ids in (src, dst):
        if ids.dtype.is_nested() or ids.dtype == pl.Object:
            raise PipelineError(f"ids must be numbers or text, not {ids.dtype}")
        if ids.null_count():
            raise PipelineError(f"row {ids.is_null().arg_true()[0] + 1} has no {ids.name}")
    parts = [src, dst] if nodes is None else [src, dst, nodes]
    if any(ids.dtype != src.dtype for ids in parts) or not src.dtype.is_numeric():
        parts = [_as_text(ids) for ids in parts]
        parts = _as_plain_integers(parts) or parts
    if parts[0].dtype.is_numeric():
        ids = pl.concat(parts)
        values, places = ids.unique().sort(), ids.rank("dense").to_numpy().astype(np.int64) - 1
        tails, heads, _ = np.split(places, [len(src), 2 * len(src)])
        return Labelled(len(values), tails, heads, values.__getitem__)
    return _from_text(parts)


def _from_text(parts: list[pl.Series]) -> Labelled:
    """Only the distinct ids are parsed and sorted, which is several times as quick."""
    distinct = pl.concat([ids.unique() for ids in parts]).unique()
    whole = _as_integers(distinct)
    keys = distinct if whole is None else whole
    labels, numbers = keys.unique().sort(), keys.rank("dense").cast(pl.Int64) - 1
    tails, heads = (
        ids.replace_strict(distinct, numbers).to_numpy() if len(ids) else np.empty(0, np.int64)
        for ids in parts[:2]
    )
    return Labelled(
        len(labels), tails, heads, lambda node: labels[node] if whole is None else int(labels[node])
    )


def _as_text(ids: pl.Series) -> pl.Series:
    """Text in which the float 7.0 is the same id as the integer 7."""
    text = ids.cast(pl.String)
    return text.str.strip_suffix(".0") if ids.dtype.is_float() else text


def _as_plain_integers(parts: list[pl.Series]) -> list[pl.Series] | None:
    """The common case: each id is an integer of 64 bits, spelled as Python would."""
    numbers = []
    for ids in parts:
        numbers.append(ids.cast(pl.Int64, strict=False))
        if numbers[-1].null_count() or (numbers[-1].cast(pl.String) != ids).any():
            return None
    return numbers


def _as_integers(ids: pl.Series) -> pl.Series | None:
    """Text ids that are all whole numbers, in one spelling. Those past 64 bits stay text."""
    if not ids.str.contains(f"{_INTEGER}|{_SCIENTIFIC}").all():
        return None
    if len(scientific := ids.filter(ids.str.contains("[eE]"))):
        values = [Decimal(text) for text in scientific]
        if any(value != int(value) for value in values):
            return None
        ids = ids.replace(scientific, [str(int(value)) for value in values])
    ids = ids.str.strip_suffix(".0")
    narrow = ids.cast(pl.Int64, strict=False)  # Numeric order keeps neighbours close in memory.
    return ids if narrow.null_count() else narrow
