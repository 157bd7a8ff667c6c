"""Parquet: one file, or a folder of them, with a row for each arc."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from pipeline.base.errors import PipelineError
from pipeline.base.text import PathLike
from pipeline.graph.formats import objects
from pipeline.graph.formats.columns import choose_columns, names_weights, usual_columns
from pipeline.graph.formats.labelled import Labelled
from pipeline.graph.metrics.digraph import require_room

_BYTES_PER_ARC = 200


def files_at(path: PathLike) -> list[Path]:
    """The Parquet files that a path stands for; none if it is something else."""
    files = sorted(Path(path).glob("*.parquet")) if Path(path).is_dir() else [Path(path)]
    try:
        if not files or not files[0].is_file():
            return []
        with files[0].open("rb") as file:
            return files if file.read(4) == b"PAR1" else []
    except OSError:
        return []  # Reading it as text will say why.


def read(files: list[Path], columns: Sequence[str] | None, name: str) -> Labelled:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        opened = [pq.ParquetFile(pa.OSFile(str(p)), page_checksum_verification=True) for p in files]
        rows, names = sum(file.metadata.num_rows for file in opened), opened[0].schema_arrow.names
        require_room(rows * _BYTES_PER_ARC, f"{name}, with {rows:,} arcs,")
        if columns is not None or usual_columns(names):  # Only those two need be read.
            columns = [names[place] for place in choose_columns(names, columns, name)]
        tables = (file.read(list(dict.fromkeys(columns or names))) for file in opened)
        frame = pl.DataFrame(pa.concat_tables(tables))
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise PipelineError(f"{name}: cannot read this Parquet: {error}".splitlines()[0]) from None
    graph = objects.from_frame(frame, columns, name)
    return replace(graph, weighted=any(map(names_weights, names)))
