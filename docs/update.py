"""Rewrite what follows from the table declarations: most of tables.md, and dvc.yaml."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.registry import TABLES
from pipeline.stages.study.setup import dvc_yaml
from pipeline.store.schema import Column

PAGE = Path(__file__).with_name("tables.md")
INPUTS = ("data/patterns", "data/networks")


def reference() -> Iterator[str]:
    """The lines of a section for each table. A column that tables share is described once."""
    described: set[str] = set()
    for table in TABLES:
        new = [_row(column) for column in table.columns if _row(column) not in described]
        shared = [column for column in table.values if _row(column) in described]
        described.update(new)
        yield from ("", f"## {table.name}", "", table.description, "")
        yield f"Key: {_names(table.key)}." + (f" As above: {_names(shared)}." if shared else "")
        if new:
            yield from ("", "| Column | Type | Meaning |", "|---|---|---|", *new)


def _row(column: Column) -> str:
    kind = f"list of {column.type.value_type}" if column.type.num_fields else column.type
    return f"| `{column.name}` | {kind}{'?' if column.nullable else ''} | {column.description} |"


def _names(columns: Iterable[Column]) -> str:
    return ", ".join(f"`{column.name}`" for column in columns)


if __name__ == "__main__":
    head, mark, _ = PAGE.read_text().partition("`make docs` rewrites what follows. -->\n")
    PAGE.write_text(head + mark + "\n".join(reference()) + "\n")
    PAGE.parents[1].joinpath("dvc.yaml").write_text(dvc_yaml(["pipeline", *INPUTS]))
