"""A report as a list of blocks, from which come both the page and its Markdown twin."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import polars as pl
from PIL import Image

from pipeline.base.text import capitalised, listed
from pipeline.render.table_text import cell_texts

HEADLINES, MAX_FINDINGS = 3, 10
PAGE_ROWS = 1000
MAX_SORTED_ROWS = 1_000_000  # A longer table cannot be sorted or filtered in a browser.
MIN_PRINTED_POINTS = 6.3
_SLIGHT = 30  # A finding of this weight or less is listed only to fill the headlines.


class Term(NamedTuple):
    """It is defined below the first passage that uses it."""

    name: str
    meaning: str
    pattern: str = ""  # A regular expression for its uses; by default the name and its plural.

    def is_in(self, text: str) -> bool:
        pattern = self.pattern or f"{re.escape(self.name)}s?"
        return re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE) is not None


@dataclass(frozen=True)
class Picture:
    """It goes into `figures/`, under the name `file`."""

    file: str
    content: bytes
    alt: str
    caption: str

    @property
    def size(self) -> tuple[int, int]:
        """In CSS pixels, so that the page does not jump while pictures load."""
        if found := re.search(rb'width="([\d.]+)pt" height="([\d.]+)pt"', self.content[:600]):
            return round(float(found[1]) * 4 / 3), round(float(found[2]) * 4 / 3)
        return Image.open(io.BytesIO(self.content)).size

    @property
    def least_printed_width(self) -> int:
        """The least width at which it can be read on paper, in CSS pixels.

        Any narrower, and its smallest text would be too small to read.
        """
        sizes = re.findall(rb'font(?:-size)?[:=][ "](?:\d00 )?([\d.]+)', self.content)
        if not self.file.endswith(".svg") or not sizes:
            return 0
        return round(self.size[0] * MIN_PRINTED_POINTS / min(map(float, sizes)))


class Block:
    """The macro that is named by `kind` shows it, in `blocks.html` and in `blocks.md`."""

    kind: ClassVar[str]

    @property
    def words(self) -> str:
        """What the reader reads in it, and so may need to have defined."""
        return ""

    @property
    def figures(self) -> dict[str, bytes]:
        return {}

    @property
    def data(self) -> dict[str, Any]:
        """What the page loads only when it is needed, by the path of its script."""
        return {}


class Widget(Block):
    """A subject's own block. The folder `templates` beside its module shows it, with files that are
    named by `kind`: `.html`, `.css` and `.js` for the page, and `.md` for the twin."""


@dataclass(frozen=True, eq=False)
class Heading(Block):
    kind: ClassVar = "heading"
    text: str
    level: int = 3


@dataclass(frozen=True)
class Text(Block):
    kind: ClassVar = "text"
    text: str

    @property
    def words(self) -> str:
        return self.text


@dataclass(frozen=True)
class Definitions(Block):
    kind: ClassVar = "definitions"
    terms: list[Term]


@dataclass(frozen=True)
class Finding(Block):
    """Something worth knowing. The weightiest claims are also listed at the top, so each must be
    true alone: one short sentence in everyday words, which names what it ranges over."""

    kind: ClassVar = "finding"
    claim: str
    detail: str
    weight: int = 50

    @property
    def words(self) -> str:
        return f"{self.claim} {self.detail}"


@dataclass(frozen=True)
class Pictures(Block):
    """Side by side where there is room."""

    kind: ClassVar = "pictures"
    pictures: list[Picture]

    @property
    def words(self) -> str:
        return " ".join(picture.caption for picture in self.pictures)

    @property
    def figures(self) -> dict[str, bytes]:
        return {picture.file: picture.content for picture in self.pictures}


@dataclass(frozen=True)
class Tile:
    """A small square picture, with a name and a few words below it."""

    file: str
    content: bytes
    title: str
    detail: str
    command: str = ""  # What leads to its source.


@dataclass(frozen=True)
class Gallery(Block):
    kind: ClassVar = "gallery"
    caption: str
    tiles: list[Tile]

    @property
    def words(self) -> str:
        return " ".join([self.caption, *(tile.detail for tile in self.tiles)])

    @property
    def figures(self) -> dict[str, bytes]:
        return {tile.file: tile.content for tile in self.tiles}


@dataclass(frozen=True)
class Sheet(Block):
    """All of `rows` goes into `tables/NAME.csv`. The page shows the first of them."""

    kind: ClassVar = "table"
    name: str
    caption: str
    rows: pl.DataFrame
    columns: tuple[str, ...] = ()  # Those on the page; all if empty.
    keys: int = 1  # How many of them, from the left, name a row.
    identifiers: tuple[str, ...] = ()  # Columns of numbers whose digits are not grouped.
    decimals: tuple[str, ...] = ()  # Columns of text that spells numbers past 64 bits.
    nicknames: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # See `Document`.

    @property
    def numbers(self) -> list[bool]:
        """For each column on the page, whether it holds numbers."""
        return [each.dtype.is_numeric() or each.name in self.decimals for each in self.shown]

    def as_text(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Some of the shown rows as the reader sees them."""
        rows = rows.with_columns(
            pl.col(column).replace({value: f"{value} ({name})" for value, name in names.items()})
            for column, names in self.nicknames.items()
            if column in rows.columns
        )
        pairs = zip(rows, self.numbers, strict=True)
        return pl.DataFrame(
            [
                cell_texts(each, is_number and each.name not in self.identifiers)
                for each, is_number in pairs
            ]
        )

    @property
    def script(self) -> str | None:
        """Where the page gets a long table's rows when it is to sort or filter them."""
        return f"tables/{self.name}.js" if PAGE_ROWS < len(self.rows) <= MAX_SORTED_ROWS else None

    @property
    def data(self) -> dict[str, Any]:
        if not self.script:
            return {}
        return {self.script: [each.str.join("\t").item() for each in self.as_text(self.shown)]}

    @property
    def shown(self) -> pl.DataFrame:
        return self.rows.select(self.columns or pl.all())

    @property
    def words(self) -> str:
        return f"{self.caption} {', '.join(self.shown.columns).replace('_', ' ')}"


class Listed(NamedTuple):
    """A finding, with the heading of its evidence and that of its part."""

    finding: Finding
    heading: Heading
    part: Heading


@dataclass
class Document:
    subjects: list[str] = field(default_factory=list)  # They make the title.
    holdings: list[str] = field(default_factory=list)  # What is stored, such as `7 Life runs`.
    opening: list[Block] = field(default_factory=list)  # It comes right after the headlines.
    blocks: list[Block] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    downloads: dict[str, pl.DataFrame] = field(default_factory=dict)  # CSV files, by name.
    # For a column of any table, what else its values are called: `B36/S23` is `HighLife`.
    nicknames: dict[str, Mapping[str, str]] = field(default_factory=dict)
    _terms: Sequence[Term] = ()  # Those of the current part.
    _defined: set[Term] = field(default_factory=set)

    @property
    def title(self) -> str:
        subjects = listed(list(dict.fromkeys(self.subjects)))
        return f"{capitalised(subjects)}, measured" if subjects else "An empty report"

    def begin(self, heading: str, subject: str, holdings: list[str], terms: Sequence[Term]) -> None:
        """Start a part. It has terms of its own, since a word may mean otherwise in another."""
        self.subjects.append(subject)
        self.holdings += holdings
        self.blocks.append(Heading(heading, 2))
        self._terms = terms

    def add(self, *blocks: Block, to_opening: bool = False) -> None:
        """Each block is followed by the definitions of the terms that it is the first to use."""
        added = self.opening if to_opening else self.blocks
        for block in blocks:
            if isinstance(block, Sheet):
                self.downloads[block.name] = block.rows
                added.append(replace(block, nicknames=self.nicknames))
            else:
                added.append(block)
            unmet = (term for term in self._terms if term not in self._defined)
            if terms := [term for term in unmet if term.is_in(block.words)]:
                self._defined.update(terms)
                added.append(Definitions(terms))

    def findings(self) -> tuple[list[Listed], list[Listed]]:
        """The headlines, from different parts where that can be; and then the next weightiest."""
        found = list(self._findings())
        ranked = sorted(found, key=lambda each: -each.finding.weight)
        weighty = [each for each in ranked if each.finding.weight > _SLIGHT]
        best_of_part = {each.part: each for each in reversed(weighty)}
        ranked.sort(key=lambda each: each not in best_of_part.values())
        further = [each for each in ranked[HEADLINES:MAX_FINDINGS] if each in weighty]
        return ranked[:HEADLINES], [each for each in found if each in further]

    def _findings(self) -> Iterator[Listed]:
        heading = part = Heading("")
        for block in self.blocks:
            if isinstance(block, Heading):
                heading, part = block, block if block.level == 2 else part
            elif isinstance(block, Finding):
                yield Listed(block, heading, part)
