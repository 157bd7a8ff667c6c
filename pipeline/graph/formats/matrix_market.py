"""Matrix Market, by scipy's reader."""

import io
import re
from dataclasses import replace

import numpy as np
import polars as pl

from pipeline.base.errors import excerpt
from pipeline.graph.formats import labelled, objects
from pipeline.graph.formats.file import GraphFile, word
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.metrics.digraph import require_room

TITLE = "Matrix Market"

# The Network Repository's files have one per cent sign.
_BANNER = re.compile(
    r"%+ *MatrixMarket\s+matrix\s+(coordinate|array)\s+([a-z-]+)\s+"
    r"(general|symmetric|skew-symmetric|hermitian)",
    re.I,
)


def recognises(file: GraphFile) -> bool:
    return bool(re.match(r"%+ *MatrixMarket", file.head, re.I))


def parse(file: GraphFile) -> Labelled:
    from scipy.io import mmread

    banner = _BANNER.match(file.head)
    if not banner:
        example = "%%MatrixMarket matrix coordinate pattern general"
        raise file.fault(f"Matrix Market starts with a line such as `{example}`")
    storage, values, symmetry = (text.lower() for text in banner.groups())
    lines = file.words(comment="[%#]")
    shape = _shape(file, lines, storage, symmetry)
    entries = lines.slice(1)
    if storage == "coordinate":
        for place, size in enumerate(shape):  # scipy would take 1.5 for 1.
            file.node_numbers(entries, word(place), size)
        values = "pattern" if (entries["words"].list.len() == 2).all() else values
    _require_numbers(file, entries)
    body = lines.select(pl.col("words").list.join(" ").str.join("\n")).item()
    clean = f"%%MatrixMarket matrix {storage} {values} {symmetry}\n{body}\n"
    try:
        matrix = mmread(io.BytesIO(clean.encode()))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise file.fault(f"cannot read this Matrix Market: {error}") from None
    if storage == "array":
        graph = objects.from_dense(matrix, first=1)
    else:
        graph = labelled.from_matrix(shape, matrix.row, matrix.col, first=1)
        graph = replace(graph, weighted=bool((matrix.data != 1).any()))
        if zeros := np.count_nonzero(matrix.data == 0):
            file.remarks.append(f"stored entries of 0 count as arcs ({zeros:,} of them)")
    if shape[0] != shape[1]:
        file.remarks.append("as it is rectangular, its rows and columns are different nodes")
    return replace(graph, undirected=graph.undirected or symmetry != "general")


def _shape(file: GraphFile, lines: pl.DataFrame, storage: str, symmetry: str) -> tuple[int, int]:
    """The size line, checked against the file before scipy allocates by it."""
    wanted = "rows, columns and entries" if storage == "coordinate" else "rows and columns"
    line, text, words = lines.row(0) if len(lines) else (None, "", [])
    whole = all(re.fullmatch("[0-9]{1,15}", size) for size in words)
    if len(words) != (3 if storage == "coordinate" else 2) or not whole:
        raise file.fault(f"expected the numbers of {wanted}, not {excerpt(text)}", line)
    rows, columns, *stored = map(int, words)
    if symmetry != "general" and rows != columns:
        raise file.fault(f"a {symmetry} matrix must be square", line)
    if stored:
        [count] = stored
    elif symmetry == "general":
        count = rows * columns
    else:  # One triangle
        count = rows * (rows - 1) // 2 + (0 if symmetry == "skew-symmetric" else rows)
    if count != len(lines) - 1:
        raise file.fault(f"this promises {count:,} entries, but {len(lines) - 1:,} follow", line)
    if not rows * columns:
        raise file.fault("the matrix has no rows or no columns", line)
    require_room(100 * count, file.name)
    return rows, columns


def _require_numbers(file: GraphFile, entries: pl.DataFrame) -> None:
    numeric = pl.element().cast(pl.Float64, strict=False).is_not_null()
    wrong = entries.filter(~pl.col("words").list.eval(numeric).list.all())
    file.refuse_any(wrong, "expected numbers, not")
