"""Reading one file of a table, so that no number ever comes from a damaged one."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.base.errors import PipelineError
from pipeline.base.progress import checkpoint
from pipeline.store import seal
from pipeline.store.schema import FORMAT_VERSION, VERSION_KEY, Table

_UNREADABLE = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError, UnicodeDecodeError)


class DamagedFile(PipelineError):
    """A stored file is not what was written."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = path, reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}; `pipeline verify` says how to rebuild it"


@contextmanager
def opened(table: Table, path: Path, coded: Collection[str] = ()) -> Iterator[pq.ParquetFile]:
    """The file, once its seal, version and schema are right. `coded` come as dictionaries."""
    if not path.exists():
        raise DamagedFile(path, "it is missing")
    try:
        with pa.OSFile(str(path)) as source:
            footer = pq.ParquetFile(source)
            if seal.is_broken(path):
                raise DamagedFile(path, "its checksum does not match")
            _check_declaration(table, path, footer)
            yield pq.ParquetFile(
                source, page_checksum_verification=True, read_dictionary=list(coded)
            )
    except (OSError, *_UNREADABLE) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise DamagedFile(path, f"it cannot be read ({reason})") from None


def _check_declaration(table: Table, path: Path, file: pq.ParquetFile) -> None:
    if _version(file) != FORMAT_VERSION:
        raise DamagedFile(path, f"it does not carry format version {FORMAT_VERSION}")
    schema = file.schema_arrow
    if (schema.names, schema.types) != (table.schema.names, table.schema.types):
        raise DamagedFile(path, f"its columns are not those of {table.name}")


def _version(file: pq.ParquetFile) -> int:
    stored = (file.metadata.metadata or {}).get(VERSION_KEY.encode(), b"")
    return int(stored) if stored.isdigit() else 0


def refuse_newer(path: Path) -> None:
    """Refuse a file from a later release. Only the footer is read, and damage is let pass."""
    with suppress(OSError, *_UNREADABLE), pa.OSFile(str(path)) as source:
        version = _version(pq.ParquetFile(source))
        if version > FORMAT_VERSION and not seal.is_broken(path):
            raise PipelineError(
                f"{path} has format version {version}, and this release reads up to version "
                f"{FORMAT_VERSION}; upgrade hanoi-life-pipeline"
            )


def is_whole(table: Table, path: Path) -> bool:
    """Whether the file exists and is, to the byte, what was written."""
    try:
        with opened(table, path):
            return seal.is_present(path)
    except DamagedFile:
        return False


def row_count(table: Table, path: Path) -> int:
    with opened(table, path) as file:
        return int(file.metadata.num_rows)


def batches(
    table: Table,
    path: Path,
    names: list[str] | None = None,
    coded: Collection[str] = (),
    first_key: str | None = None,
) -> Iterator[pa.RecordBatch]:
    """The rows, a row group at a time; with `first_key`, only the groups that may have that."""
    with opened(table, path, coded) as file:
        for group in range(file.num_row_groups):
            checkpoint()
            span = file.metadata.row_group(group).column(0).statistics if first_key else None
            if span is None or span.min_raw <= str(first_key).encode() <= span.max_raw:
                yield from file.read_row_group(group, names, use_threads=False).to_batches()


def records(table: Table, path: Path, names: list[str] | None = None) -> list[dict[str, Any]]:
    """The rows of a small file, as dictionaries."""
    return [row for batch in batches(table, path, names) for row in batch.to_pylist()]
