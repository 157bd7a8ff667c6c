"""Files of records, as other tools write them: JSON, JSON Lines, CSV, Parquet or an Inspect log."""

import csv
import json
import os
import re
import struct
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import polars as pl
import pyarrow as pa

from pipeline.base import progress
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.files import is_zip, member_bytes, open_zip
from pipeline.base.limits import require_memory
from pipeline.base.text import (
    PathLike,
    display_name,
    inflated,
    read_bytes,
    text_of,
    uncompressed_name,
)
from pipeline.hanoi.grading.reader.lines import known_lines
from pipeline.hanoi.grading.reader.naming import Notation
from pipeline.hanoi.stages.record_output import nested_as_json
from pipeline.store.schema import Record

MAX_RECORDS = 2_000_000
MAX_BYTES = 2_000_000_000

_MEMORY_PER_BYTE = 4
_DECODER = json.JSONDecoder(strict=False)
_ZSTANDARD = 93  # This is its number among the methods of a zip archive.
_LISTS = ("samples", "results")  # Under these keys of a wrapper are its records, and nowhere else.
_NO_RECORD = ("```", "#", "//")  # A Markdown fence or a comment may stand in JSON Lines.
_SUM = re.compile(r"-?[\d.,]*%?")
_OBJECTS = re.compile(r"\s*(?:(?:```|#|//).*\s+)*+(?=(?:\[\s*)?\{\s*[\"}])")

IsHeader = Callable[[Collection[str]], bool]  # Whether these are the names of a record's fields.


@dataclass
class RecordFile:
    """The records of one file, frame or list. A file of plain text is one record."""

    name: str
    rows: list[Record] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # Where each row starts, in a file of lines.
    broken: dict[int, str] = field(default_factory=dict)  # Why some rows are empty, by place.
    frame: pl.DataFrame | None = None  # The same rows, if they came with types.
    is_text: bool = False

    def add(self, row: Record | str, line: int | None = None) -> None:
        """A text in place of the row says why it cannot be read."""
        if isinstance(row, str):
            self.broken[len(self.rows)] = row
        self.rows.append({} if isinstance(row, str) else row)
        self.lines += [line] if line else []
        _require_few(self.name, len(self.rows))
        progress.stop_if_cancelled()


def _require_few(name: str, count: int) -> None:
    if count > MAX_RECORDS:
        message = f"holds more than the limit of {MAX_RECORDS:,} records; split it"
        raise fault(name, None, message).because("too-large")


def records_of(given: Any, name: str, is_header: IsHeader) -> RecordFile:
    """The records of a file, a frame or a list. `name` serves those that are no file."""
    if isinstance(given, str | os.PathLike):
        return _in_file(given, is_header)
    if isinstance(given, pl.LazyFrame | pl.DataFrame) or hasattr(given, "to_batches"):
        frame = given.collect() if hasattr(given, "collect") else pl.DataFrame(given)
        return _in_frame(name, frame)
    if hasattr(given, "iloc") and given.ndim == 2:  # The columns of pandas may mix types.
        given = given.astype(object).where(given.notna(), None).to_dict("records")
    if isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise PipelineError("records come as a file, a frame, or a list of mappings or texts")
    found = RecordFile(name)
    for item in given:
        is_mapping = isinstance(item, Mapping)
        found.add({str(k): v for k, v in item.items()} if is_mapping else _record(item))
    return found


def _record(item: Any) -> Record:
    return item if isinstance(item, dict) else {"response": item}


def _in_frame(name: str, frame: pl.DataFrame) -> RecordFile:
    _require_few(name, len(frame))
    return RecordFile(name, nested_as_json(frame).to_dicts(), frame=frame)


def _in_file(path: PathLike, is_header: IsHeader) -> RecordFile:
    name = display_name(path)
    data = inflated(read_bytes(path, MAX_BYTES), MAX_BYTES, name)
    require_memory(_MEMORY_PER_BYTE * len(data), f"reading {name}", "split it")
    if data.startswith(b"PAR1"):
        return _in_parquet(name, data)
    if is_zip(data):
        return _in_inspect_log(name, data)
    text, ending = text_of(data, name), uncompressed_name(name).suffix.lower()
    del data
    is_json = ending in (".json", ".jsonl", ".ndjson")
    found = _in_json(name, text, is_json, is_header)
    found = found or _in_csv(name, text, ending in (".csv", ".tsv"), is_header)
    is_empty = (not text or text.isspace()) and (is_json or ending == ".csv")
    return found or RecordFile(name, [] if is_empty else [{"response": text}], is_text=True)


def _in_parquet(name: str, data: bytes) -> RecordFile:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _require_few(name, file.metadata.num_rows)
        size = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
        require_memory(_MEMORY_PER_BYTE * size, f"reading {name}", "split it")
        return _in_frame(name, pl.DataFrame(file.read()))
    except (OSError, pa.ArrowException, pl.exceptions.PolarsError):
        raise fault(name, None, "the Parquet file is damaged") from None


def _in_inspect_log(name: str, data: bytes) -> RecordFile:
    """A `.eval` file is a zip archive with a JSON file for each sample. A later copy counts."""
    (archive, members), found = open_zip(data, name), RecordFile(name)
    samples = {x.filename: x for x in members if re.fullmatch(r"samples/.*\.json", x.filename)}
    if not samples:
        raise fault(name, None, "this zip archive is no Inspect log with samples; unpack it first")
    size = sum(member.file_size for member in samples.values())
    require_memory(_MEMORY_PER_BYTE * size, f"reading {name}", "split it")
    for member in samples.values():
        try:
            found.add(_record(json.loads(_unpacked(archive, member, data, name))))
        except (OSError, ValueError, RecursionError, struct.error):
            raise fault(name, None, f"its sample {excerpt(member.filename)} is damaged") from None
    return found


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, data: bytes, name: str) -> bytes:
    if member.compress_type != _ZSTANDARD:  # `zipfile` reads that only from Python 3.14 on.
        return member_bytes(archive, member, name)
    header = member.header_offset  # It has 30 bytes, a name and an extra field.
    start = header + 30 + sum(struct.unpack_from("<HH", data, header + 26))
    packed = pa.BufferReader(data[start : start + member.compress_size])
    return bytes(pa.CompressedInputStream(packed, "zstd").read(member.file_size))


def _in_json(name: str, text: str, is_json: bool, is_header: IsHeader) -> RecordFile | None:
    start, found = _OBJECTS.match(text), RecordFile(name)
    if not (start or is_json or re.match(r'\s*\[\s*(?:"|\[\s*\[)', text)):
        return None
    try:
        indent = len(text[:999]) - len(text[:999].lstrip())
        document, end = _DECODER.raw_decode(text, start.end() if start else indent)
    except (ValueError, RecursionError) as error:
        document, end = None, 0
        if is_json and not re.search(r"^\{.*\},?$", text, re.M) and not text.isspace() and text:
            line = getattr(error, "lineno", None)
            raise fault(name, line, "the JSON is broken or cut short here") from None
    if end and not re.compile(r"[^\s`]").search(text, end):
        if isinstance(document, list) and (not document or _is_one_move(document[0])):
            return RecordFile(name, [{"response": document}], is_text=True)
        for item in document if isinstance(document, list) else [document]:
            for row in _records_in(item, is_header):
                found.add(row)
        return found
    found = _in_json_lines(name, text, is_header)
    return found if is_json or 2 * len(found.broken) < len(found.rows) else None


def _in_json_lines(name: str, text: str, is_header: IsHeader) -> RecordFile:
    _require_few(name, text.count("\n{") if text.count("\n") > MAX_RECORDS else 0)
    found = RecordFile(name)
    for number, line in enumerate(_lines(text), 1):
        line = line.strip().removesuffix(",")
        if not line or line.startswith(_NO_RECORD):
            continue
        try:
            item = _DECODER.decode(line)
        except (ValueError, RecursionError):
            found.add(f"line {number} is no JSON: {excerpt(line)}", number)
            continue
        is_record = isinstance(item, dict) and is_header(tuple(item))
        for row in [item] if is_record else _records_in(item, is_header):
            found.add(row, number)
    return found


def _records_in(item: Any, is_header: IsHeader) -> list[Record]:
    return list(_unwrapped(item, {}, is_header)) or [_record(item)]


def _is_one_move(item: Any) -> bool:
    if isinstance(item, list):
        return not any(isinstance(part, list | dict) or len(str(part).split()) > 2 for part in item)
    return isinstance(item, str) and len(known_lines(Notation().grammar(0, 0))[item].moves) == 1


def _lines(text: str) -> Iterator[str]:
    """The lines with their ends, one at a time, since the text may be large."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _unwrapped(value: Any, outer: Record, is_header: IsHeader, depth: int = 0) -> Iterator[Record]:
    """The records under a wrapper. Each gets the wrapper's own short values and settings."""
    if isinstance(value, dict) and is_header(tuple(value)) and not any(map(value.get, _LISTS)):
        yield outer | value if outer else value
    elif isinstance(value, dict) and depth < 8:
        outer = outer | {
            key: each
            for key, each in value.items()
            if not isinstance(each, list | dict) or re.match("config|meta|start|goal|init", key)
            if len(str(each)) < 500
        }
        parts = {k: list(_unwrapped(x, outer, is_header, depth + 1)) for k, x in value.items()}
        keys = [key for key in parts if parts[key]]
        keys = [key for key in keys if key in _LISTS] or keys
        for key in keys:  # Records under several keys can be told apart by the field `key`.
            yield from ({"key": key} | row if keys[1:] else row for row in parts[key])
    elif isinstance(value, list) and depth < 8:
        yield from (x for each in value for x in _unwrapped(each, outer, is_header, depth + 1))


def _in_csv(name: str, text: str, is_csv: bool, is_header: IsHeader) -> RecordFile | None:
    """Values stay text. The header is the first line that names an answer's or a move's column."""
    csv.field_size_limit(MAX_BYTES)
    head = [line[:100_000] for line in islice(_lines(text), 20)]
    heads = [(k, max(",;\t|", key=line.count)) for k, line in enumerate(head) if line.strip()]
    headers = (
        (k, mark)
        for k, mark in heads[: None if is_csv else 1]
        if is_header([x.strip(' "\n') for x in head[k].split(mark)])
        and (is_csv or _is_table_of_records(head[k], mark))
    )
    if not (header := next(headers, None)) and is_csv and heads:
        first_line = head[heads[0][0]]
        is_move = known_lines(Notation().grammar(0, 0))[first_line].moves and "_" not in first_line
        header = heads[0] if re.search(r"[^\W\d]{2}", first_line) and not is_move else None
    if header is None:
        return None
    (skip, separator), found, names = header, RecordFile(name), list[str]()
    lines = islice(_lines(text), skip, None)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    while True:
        first = skip + rows.line_num + 1
        try:
            row = next(rows)
        except StopIteration:
            return found
        except csv.Error:
            found.add(f"lines {first} to {skip + rows.line_num} have a stray quote", first)
            continue
        if not names:
            for each in map(str.strip, row):
                names.append(each if each and each not in names else f"{each}_{len(names) + 1}")
        elif any(row[len(names) :]):
            counts = f"{len(row)} fields and the header {len(names)}"
            found.add(f"line {first} has {counts}; put text in quotes", first)
        elif _is_totals(row):
            progress.notices.info(f"{name}: left out the totals on line {first}")
        elif any(cell.strip(" -`") for cell in row) and row != names:
            cells = (cell if cell.strip() else None for cell in row)
            found.add(dict(zip(names, cells, strict=False)), first)


def _is_totals(row: list[str]) -> bool:
    """Whether this is a spreadsheet's row of sums, which has its label and only numbers."""
    label, *cells = [cell.strip() for cell in row] or [""]
    return label.lower() in ("total", "totals") and all(map(_SUM.fullmatch, cells))


def _is_table_of_records(header: str, separator: str) -> bool:
    """In a file with another ending, a title, a Markdown table or a move is no header."""
    is_move = known_lines(Notation().grammar(0, 0))[header].moves
    return separator != "|" and separator in header and not is_move
