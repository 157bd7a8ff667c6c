"""Rewrite what follows from the table declarations: most of tables.md, and dvc.yaml."""

from pathlib import Path

from pipeline.registry import TABLES
from pipeline.stages.study.dvc import dvc_yaml

page = Path(__file__).with_name("tables.md")
head, mark, _ = page.read_text().partition("`make docs` rewrites what follows. -->\n")
page.write_text(head + mark + "".join(f"\n{table.markdown()}" for table in TABLES))
page.parents[1].joinpath("dvc.yaml").write_text(dvc_yaml(["pipeline", "data/patterns"]))
