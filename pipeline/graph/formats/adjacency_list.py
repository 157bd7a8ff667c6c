"""Adjacency lists: a node and then its neighbours, as in `1 2 3` or `1: 2, 3`."""

import re

import polars as pl

from pipeline.base.arguments import option
from pipeline.graph.formats import labelled
from pipeline.graph.formats.columns import usual_columns
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.formats.table import ARROWS, NUMBER, all_numbers, is_number

TITLE = "an adjacency list"

NETWORKX_COMMENT = re.compile(r"\A#.*\n# GMT .*\n#")
_MARKED = r"^\s*([^\s:,]+?)\s*(?::(?:\s|$)|->|→)(.*)"
_SAMPLE = 20_000


def recognises(file: GraphFile) -> bool:
    table = file.table
    if file.columns is not None or table.has_attributes or not len(table):
        return False
    if file.ending in (".adjlist", ".adj") or NETWORKX_COMMENT.match(file.head) or _is_marked(file):
        return True
    if file.header or table.separator in ARROWS or max(table.widths.head(1)) == 0:
        return False
    if any(usual_columns(table.row(row)) for row in range(min(10, len(table)))):
        return False
    has_title = not is_number(table.row(0)[0]) and is_number(table.row(-1)[0])
    if has_title and table.widths.filter(table.column(0).str.contains(NUMBER)).n_unique() == 1:
        return False
    if _has_lists_in_one_field(file):
        return True
    return bool((table.widths > 2).any()) and _by_shape(file)


def parse(file: GraphFile) -> Labelled:
    marked = _is_marked(file) or _has_lists_in_one_field(file)
    entries = _marked_entries(file) if marked else _entries(file)
    nodes, arcs = entries.unique("line")["node"], entries.drop_nulls()
    if NETWORKX_COMMENT.match(file.head) and not _lists_each_once(entries):
        raise file.fault(
            "networkx gives each node one line, and these lines do not: the file is cut short, or "
            "its labels hold blanks and it needs a tab or a comma as its delimiter"
        )
    return labelled.from_columns(arcs["node"], arcs["neighbour"], nodes)


def _is_marked(file: GraphFile) -> bool:
    """Whether a colon follows each node, or an arrow that may lead to several."""
    top = file.table.rows["text"].head(200)
    one_arc_each = file.table.separator in ARROWS and not file.chosen
    return bool(len(top) and top.str.contains(_MARKED).all()) and not one_arc_each


def _has_lists_in_one_field(file: GraphFile) -> bool:
    """Whether a tab follows each number, and its neighbours have a separator of their own."""
    top = file.table.rows["text"].head(200)
    if file.table.separator != "\t" or not top.str.contains(r"^\d+\t[\d, ]*$").all():
        return False
    return bool(top.str.contains(r"\d[, ]+\d").any()) and _lists_each_once(_marked_entries(file))


def _marked_entries(file: GraphFile) -> pl.DataFrame:
    text = pl.col("text").str.replace_all(r"""['"\[\]{}]""", "")
    text = text.str.replace(r"^(\d+)\t", "$1: ")
    rows = file.table.rows.with_columns(
        node=text.str.extract(_MARKED, 1), rest=text.str.extract(_MARKED, 2)
    )
    rest = pl.col("rest")
    weighted = rest.str.contains(r"[:()=]|\S,\S+\s+\S+,\S")
    wrong = rows.filter(rest.is_null() | weighted)
    file.refuse_any(wrong, "expected a node and its neighbours alone, not")
    neighbours = rest.str.replace_all("->|→", " ").str.extract_all(r"[^\s,;]+")
    return _one_per_neighbour(rows.select("line", "node", neighbour=neighbours))


def _entries(file: GraphFile) -> pl.DataFrame:
    """A `line`, its `node` and a `neighbour`, which is null for a node that has none."""
    table = file.table.skip(1 if file.header else 0)
    rows = table.rows.select("line", node=table.column(0), neighbour=pl.col("fields").list.slice(1))
    entries = _one_per_neighbour(rows)
    return entries.with_columns(table.unquoted(entries["neighbour"]).replace("", None))


def _one_per_neighbour(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.explode("neighbour", empty_as_null=True)


def _lists_each_once(entries: pl.DataFrame) -> bool:
    nodes = entries.unique("line")["node"]
    listed = entries["neighbour"].drop_nulls().is_in(nodes.implode()).all()
    return nodes.n_unique() == len(nodes) and bool(listed)


def _by_shape(file: GraphFile) -> bool:
    """Tell an adjacency list from an edge list with further columns, or refuse to."""
    table = file.table
    heads = table.head(_SAMPLE).column(0)
    if heads.n_unique() < len(heads):
        thirds = table.head(_SAMPLE).column(2).replace("", "0")
        if table.widths.n_unique() > 3 and all_numbers(thirds):
            raise _doubt(file)
        return False
    entries = _entries(file)
    arcs = entries.drop_nulls().select("node", "neighbour")
    widths = entries.group_by("line", maintain_order=True).agg(pl.col("neighbour").count())
    degrees = widths["neighbour"]
    if (degrees < 2).all():
        return False
    ragged = degrees.tail(-1).n_unique() > 1
    simple = not arcs.is_duplicated().any() and not (arcs["node"] == arcs["neighbour"]).any()
    if _lists_each_once(entries):
        back = arcs.select(node="neighbour", neighbour="node")
        symmetric = arcs.join(back, on=arcs.columns, how="anti").is_empty()
        if simple and symmetric and len(table) > 3:
            return True
        if ragged and (degrees > 2).any() and all_numbers(arcs["node"]):
            return True
        if simple or ragged:
            raise _doubt(file)
    if degrees.n_unique() == 1 or (not ragged and degrees[0] < 2 and not simple):
        return False
    further = entries.filter(pl.int_range(pl.len()).over("line") > 0)["neighbour"].drop_nulls()
    like_ids = all_numbers(further) == all_numbers(heads) and not further.str.contains(r"\.").any()
    if like_ids and (
        ragged or (degrees[0] > degrees[1] and all_numbers(heads) and not _is_size(file))
    ):
        raise _doubt(file)
    return False


def _is_size(file: GraphFile) -> bool:
    """Whether the first row may be `nodes nodes arcs`."""
    first = file.table.row(0)
    return len(first) == 3 and first[0] == first[1]


def _doubt(file: GraphFile) -> Exception:
    table = file.table
    return file.fault(
        "cannot tell whether each line lists a node's neighbours, or is one arc with further "
        f"columns; say {option('format', 'adjacency-list')} or {option('columns', '1,2')} "
        "(labels that hold blanks need tabs or commas between them)",
        table.line(int((table.widths > 2).arg_true()[0])),
    )
