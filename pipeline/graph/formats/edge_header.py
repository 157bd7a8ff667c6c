"""What stands above the arcs of an edge list: a title, the columns' names, or counts."""

import re
from dataclasses import dataclass, field, replace

import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.graph.formats.columns import names_rows, names_weights, usual_columns
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.table import NUMBER, TextTable, all_numbers, is_number

_DEFAULT_NAMES = (["V1", "V2"], ["X1", "X2"], ["u", "v"], ["Column1", "Column2"])


@dataclass(frozen=True)
class Header:
    names: list[str] = field(default_factory=list)  # Empty if the columns have none.
    nodes: int | None = None  # How many nodes a line of counts promises.


def split_off(file: GraphFile) -> tuple[Header, TextTable]:
    """The header, and the rows below it."""
    table = _without_title(file, file.table)
    if file.header is not False and (counts := _counts(file, table)):
        return counts
    has_header = _has_header(file, table) if file.header is None else file.header
    if not has_header:
        return Header(), table
    names, body = table.row(0), table.skip(1)
    file.remarks.append(f"line {table.line(0)} is the header")
    if (again := body.rows["text"] == table.rows["text"][0]).any() and not is_number(names[0]):
        file.remarks.append(f"it is repeated on line {body.rows['line'].filter(again)[0]}")
        body = replace(body, rows=body.rows.filter(~again))
    if _has_unnamed_row_names(file, table):
        names = ["", *names]
    return Header(names), body


def _without_title(file: GraphFile, table: TextTable) -> TextTable:
    """Drop a title and the like from above the header, or from above rows of numbers."""
    start = 0
    for place in range(min(10, len(table))):
        fields = table.row(place)
        if usual_columns(fields) and max(map(len, fields)) < 40:
            start = place
            break
        if table.has_attributes and table.rows["text"][place].rstrip().endswith(("}", '}"')):
            start = 0 if is_number(table.row(0)[0]) else place
            break
        if sum(map(is_number, fields[:2])) == 2:
            start = _title_above_numbers(table, place)
            break
    if start:
        file.remarks.append(f"what stands above line {table.line(start)} is skipped")
    return table.skip(start)


def _title_above_numbers(table: TextTable, place: int) -> int:
    """How many of the rows above `place` can be neither arcs, nor counts, nor the header."""
    above = [table.row(row) for row in range(place)]
    if not above or any(is_number(fields[0]) or not fields[0] for fields in above):
        return 0
    body = table.skip(place).head(1000)
    ids = pl.concat([body.column(0), body.column(1)])
    if not all_numbers(ids) or ids.is_in([field for row in above for field in row[1:2]]).any():
        return 0
    may_be_header = len(above[-1]) > 1 and body.widths[0] - len(above[-1]) in (0, 1)
    is_title = all(len(fields) != body.widths[0] for fields in above[:-1])
    return place - may_be_header if is_title else 0


def _has_unnamed_row_names(file: GraphFile, table: TextTable) -> bool:
    """R's `write.table` and pandas' `to_string` put no name above the row names.

    A header may also lack a name for the weights, at its other end.
    """
    names, body = table.row(0), table.skip(1)
    if not len(body) or not (body.widths == len(names) + 1).all():
        return False
    first, second, last = body.column(0), body.column(1), body.column(len(names))
    if first.n_unique() < len(first) or (last == "").all():
        return False
    indented = table.rows["text"][0].startswith(" ")
    if indented or names[:2] in _DEFAULT_NAMES or body.rows["text"].str.starts_with('"').all():
        return True
    numbers = first.cast(pl.Int64, strict=False)
    fractions = len(names) == 2 and last.str.contains(r"^\d*\.\d+$").any()
    if numbers.null_count() or not numbers.is_sorted() or fractions:
        return False
    is_path = (second.head(-1) == first.tail(-1)).all()
    if not is_path and numbers[0] in (0, 1) and numbers[-1] - numbers[0] == len(body) - 1:
        return True
    if file.columns is None:
        raise file.fault(
            "the header is one name short, so cannot tell whether column 1 numbers the rows; "
            f"say {option('columns', '1,2')} or {option('columns', '2,3')}",
            table.line(0),
        )
    return False


def _has_header(file: GraphFile, table: TextTable) -> bool:
    """Whether the first row names the columns. Where nothing tells, the user must."""
    first, body = table.row(0), table.skip(1)
    if usual_columns(first) or any(not column.isdigit() for column in file.columns or ()):
        return True
    if not len(body) or table.has_attributes or len(first) < 2:
        return False
    if len(first) > 2 and first[0] == "" and (body.head(1000).column(0) != "").all():
        return True
    if first == [str(place) for place in range(len(first))]:
        return _has_pandas_header(file, table)
    places = [int(column) - 1 for column in file.columns or ("1", "2") if len(column) < 5]
    ends = [first[place] for place in places if 0 <= place < len(first)]
    if len(ends) != 2 or "" in ends or any(map(is_number, ends)):
        return False
    for rows in (body.head(1000), body):
        ids = pl.concat([rows.column(place) for place in places])
        if ids.is_in(ends).any():
            return False
    if all_numbers(ids) or ends in _DEFAULT_NAMES:
        return True
    if len(first) > 2 and first[-1] and all_numbers(body.column(len(first) - 1)):
        return not is_number(first[-1])
    if len(first) > 2 and (names_rows(first[0]) or names_weights(first[-1])):
        return True
    raise _doubt(file, table, f"{excerpt(ends[0])} and {excerpt(ends[1])} name the columns")


def _has_pandas_header(file: GraphFile, table: TextTable) -> bool:
    """pandas calls unnamed columns 0, 1 …, which is also a very common first arc."""
    first, body = table.row(0), table.skip(1)
    if table.rows["text"][0].startswith(" ") and _has_unnamed_row_names(file, table):
        return True
    if table.separator == " " or table.line(0) > 1:
        return False
    ids = pl.concat([body.column(0), body.column(1)])
    if not ids.head(1000).str.contains(NUMBER).any():
        return True
    float_weights = len(first) == 3 and body.column(2).str.contains(".", literal=True).all()
    if float_weights or not ids.is_in(["0", "1"]).any():
        raise _doubt(file, table, "0 and 1 name the columns, as pandas writes them,")
    file.remarks.append(f"line 1 is an arc (if it names the columns, say {option('header', True)})")
    return False


def _counts(file: GraphFile, table: TextTable) -> tuple[Header, TextTable] | None:
    """Read `nodes arcs`, `nodes nodes arcs`, or either count on a line of its own."""
    alone = next((row for row in range(min(3, len(table))) if table.widths[row] > 1), None)
    if alone is None or table.has_attributes:
        return None
    fields = [table.row(row)[0] for row in range(alone)] or table.row(0)
    if not all(re.fullmatch("[0-9]{1,18}", text) for text in fields):
        return None
    counts, body = [int(text) for text in fields], table.skip(alone or 1)
    if not len(body) or len(counts) > 3 or (len(counts) == 3 and counts[0] != counts[1]):
        return None
    stands_out = alone > 0 or (body.widths != len(counts)).all()
    if len(counts) > 1 and counts[-1] != len(body) and not stands_out:
        return None
    fits = _holds_ids(body, counts[0])
    if len(counts) == 1 and counts[0] == len(body) and not fits:
        file.remarks.append(f"line {table.line(0)} counts the arcs")
        return Header(), body
    if not fits:
        return None
    if len(counts) > 1 and counts[-1] != len(body):
        if counts == [0, 1] or file.header:
            return None
        message = f"this counts {counts[-1]:,} arcs, but {len(body):,} follow"
        raise file.fault(
            f"{message}; if it is an arc, say {option('header', False)}", table.line(0)
        )
    if len(counts) == 1 and counts[0] == len(body) and not _names_all(body, counts[0]):
        raise file.fault(
            "cannot tell whether this counts the nodes or the arcs; write both counts, nodes first",
            table.line(0),
        )
    if not stands_out and len(counts) == 2 and file.header is None:
        raise _doubt(file, table, f"{counts[0]} and {counts[1]} count the nodes and arcs")
    file.remarks.append(f"line {table.line(0)} counts the nodes")
    return Header(nodes=counts[0]), body


def _holds_ids(body: TextTable, nodes: int) -> bool:
    """Whether the ids are those of so many nodes, counted from 0 or from 1."""
    ids = pl.concat([body.column(0), body.column(1)]).cast(pl.Int64, strict=False)
    return not ids.null_count() and any(ids.is_between(k, k + nodes - 1).all() for k in (0, 1))


def _names_all(body: TextTable, nodes: int) -> bool:
    return pl.concat([body.column(0), body.column(1)]).n_unique() == nodes


def _doubt(file: GraphFile, table: TextTable, reading: str) -> PipelineError:
    return file.fault(
        f"cannot tell whether {reading} or are an arc; "
        f"say {option('header', True)} or {option('header', False)}",
        table.line(0),
    )
