"""Which two columns of an edge list hold its ids, and when that cannot be told."""

import polars as pl

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt
from pipeline.graph.formats.columns import choose_columns, names_rows, names_weights, usual_columns
from pipeline.graph.formats.edge_header import Header
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.table import ARROWS, NUMBER, TextTable, all_numbers

_SAMPLE = 20_000
_WHOLE = r"^-?[0-9]+$"


def choose(file: GraphFile, header: Header, body: TextTable) -> list[int]:
    """The places of the source and target columns."""
    names = header.names or ([] if len(body) else ["", ""])
    names = names + [""] * (max(body.widths.head(1), default=0) - len(names))
    where = f"{file.name}, line {file.table.line(0)}"
    places = choose_columns(names, file.columns, where)
    if file.columns is not None or not len(body):
        return places
    _refuse_blanks_in_labels(file, header, body)
    if usual_columns(names):
        return places
    top = body.head(_SAMPLE)
    first = next((p for p in range(len(names) - 2) if (top.column(p) != "").any()), len(names) - 2)
    if len(names) - first > 2 and _has_row_names(file, header, body, first):
        first += 1
    _refuse_matrix(file, top, first)
    _refuse_other_columns(file, top, first)
    return [first, first + 1]


def _has_row_names(file: GraphFile, header: Header, body: TextTable, place: int) -> bool:
    top = body.head(_SAMPLE)
    first, second, third = (top.column(place + step) for step in range(3))
    if first.n_unique() < len(first):
        return False
    if len(header.names) > place + 2:
        name = header.names[place]
        if name == "" and len(header.names) > place + 3 and not all_numbers(first):
            raise _doubt(file, body, "this is an edge list with row names, or a matrix", place)
        if names_weights(header.names[place + 2]):
            return False
        if name == "" or (names_rows(name) and all_numbers(first) and name != "x"):
            return True
    if top.rows["text"].str.contains(r'^\s*"[0-9]+"[^"]+$').all():  # R quotes row names only.
        return True
    if header.nodes is not None or not _counts_rows(first) or not _counts_rows(body.column(place)):
        return False
    if (third == "").any():
        return False
    if not all_numbers(second) and _overlap(second, third):
        return True
    if _may_be_ids(first, second, third):
        raise _doubt(file, body, f"column {place + 1} numbers the rows or holds ids", place)
    return False


def _counts_rows(column: pl.Series) -> bool:
    numbers = column.cast(pl.Int64, strict=False)
    if len(numbers) < 2 or numbers.null_count():
        return False
    return numbers[0] in (0, 1) and bool((numbers.diff().drop_nulls() == 1).all())


def _may_be_ids(first: pl.Series, second: pl.Series, third: pl.Series) -> bool:
    """Whether the third column could hold targets, and is not clearly the weights of a path."""
    if not second.str.contains(_WHOLE).all():
        return not all_numbers(third) or all_numbers(second)
    if not third.str.contains(_WHOLE).all():
        return False
    is_path = (second.head(-1) == first.tail(-1)).all()
    if not is_path or (third == "0").any():
        return True
    nodes = pl.concat([first, second]).implode()
    return third.n_unique() == len(third) and bool((~third.is_in(nodes)).sum() <= 1)


def _refuse_matrix(file: GraphFile, top: TextTable, place: int) -> None:
    """A matrix with a title, a total or a stray cell was not recognised, but is no edge list."""
    cells = pl.concat([top.column(place + step) for step in range(3)])
    numbers = cells.cast(pl.Float64, strict=False)
    zeros, ones = (int((numbers == value).sum()) for value in (0, 1))
    third_has_zero = (numbers.tail(len(top)) == 0).any()
    if len(top) > 3 and third_has_zero and zeros + ones >= 0.8 * len(cells):
        raise file.fault(
            f"this looks like a matrix, but not every row fits; say {option('format', 'matrix')}"
            f" to learn which, or {option('columns', '1,2')} if it is an edge list"
        )


def _refuse_other_columns(file: GraphFile, top: TextTable, place: int) -> None:
    """Refuse if the first two columns share no id, and something suggests that others do."""
    first, second, third = (top.column(place + step) for step in range(3))
    if _overlap(first, second):
        return
    if (third == "").all():
        if first.str.contains(_WHOLE).all() and second.str.contains(r"^-?\d+\.\d*[1-9]").any():
            raise _doubt(file, top, f"column {place + 2} holds ids or weights", place)
        return
    kinds = {(all_numbers(ids), ids.str.contains(_WHOLE).all()) for ids in (first, second)}
    starts_with_time = first.str.contains(r"^1[0-9]{9}").all() and _overlap(second, third)
    if all_numbers(third) and len(kinds) == 1 and not starts_with_time:  # Such as ratings.
        return
    if _overlap(third, first) or _overlap(third, second):
        raise _doubt(file, top, f"column {place + 3} holds ids", place)


def _refuse_blanks_in_labels(file: GraphFile, header: Header, body: TextTable) -> None:
    """Refuse rows whose further words may belong to the labels, or may be more neighbours."""
    if body.separator in ARROWS:
        src, dst = (body.column(place).str.contains(r"[\s;]") for place in (0, 1))
        odd = (body.widths > 2) | (dst & (not src.any()))
        file.refuse_any(body.rows.filter(odd), "expected one id on each side of the arrow:")
    if body.separator != " " or not (body.widths > 2).any():
        return
    if header.names and (body.widths <= len(header.names)).all():
        return
    wide = TextTable(
        body.rows.filter(body.widths > 2).head(_SAMPLE), " ", has_quotes=body.has_quotes
    )
    first, second, third = (wide.column(place) for place in range(3))
    top = body.head(_SAMPLE)
    if all_numbers(pl.concat([top.column(0), top.column(1)])) or top.has_quotes:
        return
    uniform = body.widths.n_unique() == 1
    numbers_follow = all_numbers(third) and all_numbers(wide.column(3).replace("", "0"))
    if numbers_follow and (uniform or not second.str.contains(NUMBER).any()):
        return
    ids = pl.concat([first, second])
    if uniform and _overlap(first, second) and not _overlap(third, ids):
        return
    line, text, _ = wide.rows.row(0)
    raise file.fault(
        f"cannot tell whether the labels in {excerpt(text)} hold blanks; if so, separate them by "
        f"tabs or commas, and if not, say {option('columns', '1,2')} or whichever hold the ids",
        line,
    )


def _overlap(a: pl.Series, b: pl.Series) -> bool:
    return bool(a.is_in(b.implode()).any())


def _doubt(file: GraphFile, body: TextTable, question: str, place: int) -> PipelineError:
    choices = [option("columns", f"{first},{first + 1}") for first in (place + 1, place + 2)]
    return file.fault(
        f"cannot tell whether {question}; name the two columns of ids, as in "
        f"{' or '.join(choices)}, or give {option('format')}",
        body.line(0),
    )
