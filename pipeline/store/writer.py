"""The one way in which a table's file is written."""

import base64
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.base.arrays import stretch_starts
from pipeline.base.progress import stop_if_cancelled
from pipeline.store import columns, footer
from pipeline.store.schema import Column, Rows, Table

ROW_GROUP = 1 << 19


@dataclass(frozen=True)
class Staged:
    """A finished file that waits outside its table until a commit moves it in."""

    table: str
    name: str
    path: Path


class _Encoder:
    """Streams rows, given in key order, into a sink.

    Row groups have a fixed size, so the bytes depend on the rows alone and not on how they were
    cut up. `constants` are the columns that have one value in the whole file.
    """

    def __init__(self, sink: pa.NativeFile, table: Table, constants: Rows | None) -> None:
        self._table = table
        self._constants = constants or {}
        self._varying = [c for c in table.columns if c.name not in self._constants]
        self._filled: dict[str, pa.Array] = {}
        self._pending: list[pa.RecordBatch] = []
        self._rows = 0
        self._first: str | None = None
        self._last: str | None = None
        self._has = list(table.on_request)
        self._schema = pa.schema([pa.field(c.name, _carrier(c), c.nullable) for c in table.columns])
        encoded = [column for column in table.columns if column.encoding]
        self._file = pq.ParquetWriter(
            sink,
            self._schema,
            compression="zstd",
            use_dictionary=[c.name for c in table.columns if not c.encoding],
            column_encoding={_leaf(column): column.encoding for column in encoded},
            write_statistics=table.key_names,
            write_page_checksum=True,
            write_batch_size=1 << 14,
            max_rows_per_page=1 << 17,
            store_schema=False,
        )

    def add(self, rows: Rows) -> None:
        names = [column.name for column in self._varying]
        if set(rows) != set(names):
            raise TypeError(f"{self._table.name} takes the columns {names}, not {list(rows)}")
        arrays = [_checked(rows[column.name], column) for column in self._varying]
        self._pending.append(pa.RecordBatch.from_arrays(arrays, names))
        self._flush(ROW_GROUP)

    def close(self, name: str) -> None:
        """Write the footer, with a blank seal."""
        self._flush(1)
        # Readers take the declared schema from here, whatever carried the values to the file.
        declared = self._table.schema
        encoded = base64.b64encode(declared.serialize())
        table, ends = self._table, (self._first, self._last)
        own = footer.Label(table.name, name, table.version, self._rows, *ends, self._has).encode()
        self._file.add_key_value_metadata(
            {
                **declared.metadata,
                b"ARROW:schema": encoded,
                footer.LABEL_KEY: own,
                footer.SEAL_KEY: footer.BLANK_SEAL,
            }
        )
        self._file.close()

    def _flush(self, at_least: int) -> None:
        """Write row groups for as long as so many rows are waiting."""
        while sum(map(len, self._pending)) >= at_least:
            stop_if_cancelled()
            waiting = pa.Table.from_batches(self._pending)
            self._pending = waiting.slice(ROW_GROUP).to_batches()
            group = waiting.slice(0, ROW_GROUP)
            arrays = [self._column(group, column) for column in self._table.columns]
            whole = pa.Table.from_arrays(arrays, schema=self._schema)
            self._file.write_table(whole)
            self._note_for_label(whole)

    def _note_for_label(self, group: pa.Table) -> None:
        if self._table.key[0].type == pa.string():
            self._first = self._first if self._rows else group[0][0].as_py()
            self._last = group[0][-1].as_py()
        self._rows += len(group)
        self._has = [name for name in self._has if _is_filled(group[name])]

    def _column(self, group: pa.Table, column: Column) -> pa.Array:
        if column.name not in self._constants:
            array = pa.concat_arrays(group[column.name].chunks)
            return _in_order_of_use(array) if pa.types.is_dictionary(array.type) else array
        if column.name not in self._filled:  # No later group is larger than the first.
            value, count = self._constants[column.name], len(group)
            filler = (
                columns.repeated_text([value], [count])
                if isinstance(value, str)
                else np.full(count, value)
            )
            self._filled[column.name] = _checked(filler, column)
        return self._filled[column.name].slice(0, len(group))


class Writer(_Encoder):
    """Streams rows, given in key order, into a staged file."""

    def __init__(self, staging: Path, table: Table, constants: Rows | None = None) -> None:
        self._path = staging / f"{uuid.uuid4().hex}.part"
        self._sink = pa.OSFile(os.fsencode(self._path), "wb")
        super().__init__(self._sink, table, constants)

    def finish(self, name: str) -> Staged:
        self.close(name)
        self._sink.close()
        with pa.OSFile(os.fsencode(self._path)) as source:
            position, digits = footer.make_seal(source)
        with self._path.open("r+b") as file:
            file.seek(position)
            file.write(digits)
            file.flush()
            os.fsync(file.fileno())
        return Staged(self._table.name, name, self._path)


def encode(table: Table, name: str, pieces: Iterable[Rows]) -> bytes:
    """A whole file in memory."""
    sink = pa.BufferOutputStream()
    encoder = _Encoder(sink, table, None)
    for rows in pieces:
        encoder.add(rows)
    encoder.close(name)
    content = bytearray(sink.getvalue())
    position, digits = footer.make_seal(pa.BufferReader(content))
    content[position : position + len(digits)] = digits
    return bytes(content)


def write(
    staging: Path, table: Table, name: str, pieces: Iterable[Rows], constants: Rows | None = None
) -> Staged:
    """Stage a whole file."""
    writer = Writer(staging, table, constants)
    for rows in pieces:
        writer.add(rows)
    return writer.finish(name)


def by_column(records: Sequence[Rows]) -> Iterator[Rows]:
    """A few rows, each a mapping, as the pieces that `write` takes."""
    if records:
        yield {name: [record[name] for record in records] for name in records[0]}


def _is_filled(values: pa.ChunkedArray) -> bool:
    return not values.null_count and (values.type != pa.bool_() or all(values.to_pylist()))


def _carrier(column: Column) -> pa.DataType:
    """The type in which values reach Parquet: texts that repeat travel as a dictionary."""
    repeats = column.type == pa.string() and not column.encoding and not column.nullable
    return pa.dictionary(pa.int32(), pa.string()) if repeats else column.type


def _leaf(column: Column) -> str:
    return f"{column.name}.list.element" if pa.types.is_list(column.type) else column.name


def _checked(values: Any, column: Column) -> pa.Array:
    """The values as an Arrow array that the declaration allows."""
    carrier = _carrier(column)
    if isinstance(values, np.ndarray):
        values = columns.numbers(values, column.type)
    elif not isinstance(values, pa.Array):
        values = columns.from_list(values, column.type)
    if values.null_count and not column.nullable:
        raise TypeError(f"{column.name} may not be null")
    if values.type == pa.string() and carrier != pa.string():
        values = columns.repeated_text(values.to_pylist(), [1] * len(values))
    if values.type != carrier:
        raise TypeError(f"{column.name} is {column.type}, not {values.type}")
    return values


def _in_order_of_use(array: pa.DictionaryArray) -> pa.DictionaryArray:
    """The same texts over a dictionary that holds each once and nothing else."""
    if len(array.dictionary) == 1:
        return array
    indices = columns.to_numpy(array.indices)
    starts = stretch_starts(indices)
    known = array.dictionary.to_pylist()
    texts = [known[index] for index in indices[starts].tolist()]
    code = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    codes = np.array([code[text] for text in texts], np.int32)
    return pa.DictionaryArray.from_arrays(
        columns.numbers(np.repeat(codes, np.diff(starts, append=len(array))), pa.int32()),
        columns.from_list(list(code), pa.string()),
        safe=False,
    )
