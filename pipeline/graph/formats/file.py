"""A graph file's text, with what the user has said about it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from pipeline.base.arrays import Ints
from pipeline.base.errors import PipelineError, excerpt, fault
from pipeline.base.files import is_zip, member_bytes, open_zip
from pipeline.base.limits import free_memory
from pipeline.base.progress import stop_if_cancelled
from pipeline.base.text import (
    PathLike,
    display_name,
    in_bytes,
    inflated,
    read_bytes,
    text_of,
    uncompressed_name,
)
from pipeline.graph.formats.table import TextTable, compact
from pipeline.graph.metrics.digraph import require_room

MOST_BYTES = 4_000_000_000

_BYTES_PER_CHARACTER = 8  # The least memory that reading takes, for each byte of text.
_BYTES_PER_LINE = 120
_CHARACTERS_PER_CALL = 1 << 21
_HEAD = 1 << 16
_NO_GRAPH = re.compile(r"(^|/)(readme|licen[cs]e|meta\.)", re.I)


@dataclass
class GraphFile:
    name: str
    text: str
    ending: str  # Such as `.mtx`, in lower case and without any `.gz`.
    columns: Sequence[str] | None
    header: bool | None
    chosen: bool  # Whether the user named the format.
    remarks: list[str] = field(default_factory=list)  # How it was read, and what was left out.

    @classmethod
    def open(
        cls, path: PathLike, columns: Sequence[str] | None, header: bool | None, chosen: bool
    ) -> "GraphFile":
        name, limit = display_name(path), min(MOST_BYTES, free_memory() // _BYTES_PER_CHARACTER)
        data = read_bytes(path, limit)
        if is_zip(data):
            name, data = _only_member(data, limit, name)
        text = text_of(inflated(data, limit, name), name)
        del data
        if not text.isascii():
            text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
        ending = uncompressed_name(name.lower()).suffix
        return cls(name, text, ending, columns, header, chosen)

    @cached_property
    def head(self) -> str:
        """The start of the text, which is enough to recognise most formats."""
        return self.text[:_HEAD].lstrip()

    @cached_property
    def opening(self) -> str:
        """The head from its first line that is not a comment."""
        return re.sub(r"\A(?:\s+|(?:[#%]|//).*|/\*(?s:.*?)\*/)*+", "", self.head)

    def lines(self) -> pl.DataFrame:
        """Every line: its number as `line`, and its `text`."""
        count = self.text.count("\n") + 1
        size = 2 * len(self.text) + count * _BYTES_PER_LINE
        require_room(size, f"{self.name}, with {count:,} lines,")
        pieces, start = [], 0
        while start <= len(self.text):
            stop_if_cancelled()
            stop = self.text.find("\n", start + _CHARACTERS_PER_CALL)
            stop = len(self.text) if stop < 0 else stop
            pieces.append(compact(pl.Series([self.text[start:stop]]).str.split("\n")[0]))
            start = stop + 1
        return pl.DataFrame({"text": pl.concat(pieces)}).with_row_index("line", 1)

    def words(self, comment: str) -> pl.DataFrame:
        """The lines that are neither blank nor match `comment`, each with its `words`."""
        text = pl.col("text")
        kept = self.lines().filter(~text.str.contains(rf"^\s*($|{comment})"))
        return kept.with_columns(words=text.str.extract_all(r"\S+"))

    def node_numbers(self, lines: pl.DataFrame, word: pl.Expr, nodes: int) -> Ints:
        """One word of each line, which must be a number from 1 to `nodes`."""
        numbers = lines.select(word.cast(pl.Int64, strict=False)).to_series()
        wrong = ~numbers.is_between(1, nodes).fill_null(False)
        self.refuse_any(lines.filter(wrong), f"expected nodes from 1 to {nodes:,}, and found")
        return numbers.to_numpy()

    @cached_property
    def table(self) -> TextTable:
        """The file as rows of fields."""
        return TextTable.split(self.lines(), self.name)

    def refuse_any(self, wrong: pl.DataFrame, complaint: str) -> None:
        """If there are such lines, quote the first after the complaint."""
        if len(wrong):
            raise self.fault(f"{complaint} {excerpt(wrong['text'][0])}", wrong["line"][0])

    def fault(self, message: str, line: int | None = None) -> PipelineError:
        return fault(self.name, line, message)


def _only_member(data: bytes, limit: int, name: str) -> tuple[str, bytes]:
    """The name and bytes of the one file in a zip archive, read-me files and the like aside."""
    archive, files = open_zip(data, name)
    members = [each for each in files if not _NO_GRAPH.search(each.filename)]
    if len(members) != 1:
        raise fault(
            name, None, f"this archive holds {len(members):,} files; unpack the one to measure"
        )
    [member] = members
    if member.file_size > limit:
        raise fault(name, None, f"holds more than the limit of {in_bytes(limit)}")
    name = f"{name}/{member.filename}"
    return name, member_bytes(archive, member, name)


def word(place: int) -> pl.Expr:
    """One of a line's `words`, or null if it has too few."""
    return pl.col("words").list.get(place, null_on_oob=True)
