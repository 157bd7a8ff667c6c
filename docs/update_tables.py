"""Rewrite the part of tables.md that follows from the table declarations."""

from pathlib import Path

from pipeline.registry import TABLES

page = Path(__file__).with_name("tables.md")
head, mark, _ = page.read_text().partition("`make docs` rewrites what follows. -->\n")
page.write_text(head + mark + "".join(f"\n{table.markdown()}" for table in TABLES))
