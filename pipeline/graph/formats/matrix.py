"""Adjacency matrices as text, with or without labels above the columns and before the rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import excerpt
from pipeline.graph.formats import objects
from pipeline.graph.formats.columns import usual_columns
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.formats.table import TextTable, all_numbers, is_number

TITLE = "an adjacency matrix"

_NO_ARC = ("", "-", ".", "na", "nan", "null", "inf", "∞", "false", "f")
_WORDS = dict.fromkeys(_NO_ARC, "0") | dict.fromkeys(("true", "t"), "1")


@dataclass(frozen=True)
class _Layout:
    body: TextTable
    above: list[str] | None  # The labels of the columns.
    beside: list[str] | None  # Those of the rows.
    width: int  # Of the entries alone.

    @property
    def labels_agree(self) -> bool:
        return bool(self.above and self.beside and sorted(self.above) == sorted(self.beside))


def recognises(file: GraphFile) -> bool:
    """Whether this is clearly a matrix. If it might as well be an edge list, the user must say."""
    table = file.table
    if file.columns is not None or len(table) < 2 or table.has_attributes:
        return False
    if (max(table.widths.head(2)) < 3 and len(table) > 2) or usual_columns(table.row(0)):
        return False
    layout = _layout(file)
    if not layout or not layout.width or (layout.width == 1 and table.row(0)[0]):
        return False
    size = len(layout.body)
    entries = _entries(replace(layout, body=layout.body.head(max(200, layout.width))))
    if np.isnan(entries).any():
        return False
    binary = np.isin(entries, (0, 1)).all()
    if size != layout.width:
        if binary and layout.width > 2:
            raise _doubt(file, f"{size:,} rows of {layout.width:,} zeros and ones")
        return False
    if layout.labels_agree and (size > 3 or binary or layout.above != ["0", "1", "2"][:size]):
        return True
    hollow, symmetric = not entries.diagonal().any(), (entries == entries.T).all()
    if size <= 2:
        bare = size == 2 and not (layout.above or layout.beside)
        if bare and binary and not (hollow and symmetric and entries.any()):
            raise _doubt(file, "2 rows of 2 zeros and ones")
        return bool(layout.above and layout.beside and binary and layout.above == ["V1", "V2"])
    if binary or (hollow and symmetric) or (size > 3 and (hollow or symmetric)):
        return True
    ends = entries[:, :2]
    could_be_ids = np.isfinite(ends).all() and (ends == ends.round()).all()
    if size > 3 or hollow or (entries == 0).sum() > 3 or not could_be_ids:
        raise _doubt(file, f"{size:,} rows of {size:,} numbers")
    return False


def parse(file: GraphFile) -> Labelled:
    layout = _layout(file)
    if not layout:
        table = file.table
        row = (table.widths.tail(-1) != table.widths[-1]).arg_max() if len(table) > 1 else None
        line = None if row is None else table.line(row + 1)
        raise file.fault("a matrix needs rows that are all as long", line)
    entries = _entries(layout)
    if np.isnan(entries).any():
        row, column = np.argwhere(np.isnan(entries))[0].tolist()
        field = layout.body.row(row)[column + bool(layout.beside)]
        raise file.fault(f"{excerpt(field)} is not a number", layout.body.line(row))
    above, beside = layout.above, layout.beside
    if above and beside and layout.labels_agree and len(set(above)) == len(above):
        place = {label: column for column, label in enumerate(above)}
        entries = entries[:, [place[label] for label in beside]]
    graph = objects.from_dense(entries, first=1)
    if entries.shape[0] != entries.shape[1]:
        file.remarks.append("as it is rectangular, its rows and columns are different nodes")
        return graph
    if above and beside and not (layout.labels_agree or _numbered(above, beside) or file.chosen):
        raise file.fault(
            "the rows and columns of this matrix have different labels; if they are the same "
            f"nodes in the same order, say {option('format', 'matrix')}"
        )
    file.remarks.append("an entry other than 0 is an arc from its row to its column")
    labels: list[Any] | None = beside or above
    if not labels:
        return graph
    if all(label.isascii() and label.isdigit() and len(label) < 19 for label in labels):
        labels = [int(label) if str(int(label)) == label else label for label in labels]
    return graph.named(dict(enumerate(labels)))


def _numbered(above: list[str], beside: list[str]) -> bool:
    """Whether one of the two is mere numbering, as R and pandas give an axis without labels."""
    digits = ([label.strip("VX[],") for label in labels] for labels in (above, beside))
    counting = [[str(first + k) for k in range(len(above))] for first in (0, 1)]
    return any(labels in counting for labels in digits)


def _layout(file: GraphFile) -> _Layout | None:
    """Where the labels are, if the rows are all as long."""
    table = file.table
    if len(table) > 1 and table.row(0) == [str(len(table) - 1)]:
        table = table.skip(1)  # The number of nodes.
    if not len(table) or table.widths.tail(-1).n_unique() > 1:
        return None
    first, width = table.row(0), int(table.widths[-1])
    if len(first) not in (width, width - 1):
        return None
    short = len(first) < width
    if width > 2 and not first[-1] and (table.head(200).column(width - 1) == "").all():
        first, width = first[:-1], width - 1  # Each row ends in a separator.
    distinct = len(set(first)) == len(first)
    has_above = short or not all(map(_is_entry, first[1:])) or (distinct and first[0] == "")
    corner = distinct and width > 2 and len(table) == width and first[1:] == _names(table.skip(1))
    has_above |= (corner and not is_number(first[0])) or (corner and width > 3)
    has_above |= distinct and width > 2 and len(table) == width + 1
    has_above = has_above if file.header is None else file.header
    if short and not has_above:
        return None
    body = table.skip(has_above)
    top = body.head(1000).column(0)
    has_beside = short or (has_above and (first[0] == "" or corner))
    has_beside |= not all(map(_is_entry, top))
    has_beside |= width == len(body) + 1 and width > 3 and top.n_unique() == len(top)
    if has_beside and top.n_unique() < len(top) and not (has_above and len(body) == width - 1):
        return None
    width -= has_beside
    above = first[len(first) - width :] if has_above else None
    beside = _names(body) if has_beside and len(body) <= 100_000 else None
    if has_beside and not beside:
        return None
    return _Layout(body, above, beside, width)


def _names(body: TextTable) -> list[str]:
    return body.column(0).to_list()


def _is_entry(field: str) -> bool:
    return is_number(field) or (field.lower() in _WORDS and field not in ("f", "t"))


def _entries(layout: _Layout) -> Any:
    """The entries as floats, with NaN for any that is no number."""
    rows = layout.body.rows["fields"].list.slice(int(layout.beside is not None), layout.width)
    fields = layout.body.unquoted(rows.explode(empty_as_null=False))
    if not all_numbers(fields):
        fields = fields.str.to_lowercase().replace(_WORDS)
    numbers = fields.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return numbers.to_numpy().reshape(len(rows), layout.width)


def _doubt(file: GraphFile, what: str) -> Exception:
    return file.fault(
        f"cannot tell whether these {what} are a matrix or an edge list; "
        f"say {option('format', 'matrix')} or {option('format', 'edge-list')}"
    )
