"""What a table declaration is, and the Arrow schema and documentation that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

FORMAT_VERSION = 1
VERSION_KEY = "pipeline.format_version"


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    nullable: bool = False
    encoding: str | None = None  # A Parquet encoding; None means a dictionary.


@dataclass(frozen=True, eq=False)
class Table:
    """A flat folder of Parquet files with one schema.

    Files with the same name in different tables describe the same graph, search or batch of runs.
    A file counts only while its `owner` table has one of that name, and goes when that one does.
    """

    name: str
    description: str
    key: tuple[Column, ...]
    values: tuple[Column, ...] = ()
    owner: "Table | None" = None
    derived: bool = False  # Added by `analyze`, so its owner is complete without it.

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.key + self.values

    @property
    def key_names(self) -> list[str]:
        return [column.name for column in self.key]

    @cached_property
    def schema(self) -> pa.Schema:
        fields = [
            pa.field(c.name, c.type, c.nullable, {"description": c.description})
            for c in self.columns
        ]
        return pa.schema(
            fields, {VERSION_KEY: str(FORMAT_VERSION), "description": self.description}
        )

    def markdown(self) -> str:
        """The table's section of `docs/tables.md`."""
        lines = [f"## {self.name}", "", self.description, ""]
        lines += ["| Column | Type | Meaning |", "|---|---|---|"]
        for column in self.columns:
            name = f"`{column.name}`" + (" (key)" if column in self.key else "")
            kind = f"list of {column.type.value_type}" if column.type.num_fields else column.type
            null = " or null" if column.nullable else ""
            lines.append(f"| {name} | {kind}{null} | {column.description} |")
        return "\n".join(lines) + "\n"
