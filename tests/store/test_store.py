import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import PATTERNS, ROOT, assert_refused, contents, saved
from folders import fill, fill_every_table

import pipeline
from pipeline.hanoi.tables.searches import HANOI_LAYERS
from pipeline.registry import TABLES, table_named
from pipeline.store import writer
from pipeline.store.schema import VERSION_KEY


@pytest.mark.parametrize("filled", [True, False])
def test_all_readers_see_the_same_rows(filled):
    if filled:
        fill_every_table("data")
        pipeline.generate("1..6", pegs=4, moves="12,23", data="data")
    else:
        Path("data").mkdir()
    pipeline.analyze(data="data")
    for table in TABLES:
        folder, ours = f"data/{table.name}", pipeline.read(table.name, "data")
        assert ours.is_empty() != filled
        assert pq.read_table(folder).schema.equals(table.schema, check_metadata=False)
        others = [
            pl.DataFrame(pq.read_table(folder)),
            pl.read_parquet(folder),
            duckdb.sql(f"from '{folder}/*.parquet'").pl(),
            pl.DataFrame(pa.Table.from_pandas(pd.read_parquet(folder), table.schema)),
        ]
        for other in others:
            assert other.schema == ours.schema
            assert other.sort(table.key_names).equals(ours)


@pytest.mark.slow
def test_an_older_duckdb_reads_every_table():
    old = Path(sys.prefix, "old-duckdb")
    if not old.is_dir():
        pytest.skip("`make test-slow` installs it")
    fill_every_table("data")
    pipeline.generate(8, data="data")
    script = (
        "import duckdb, sys; "
        "print(duckdb.__version__[:3], [duckdb.sql(query).fetchall() for query in sys.argv[1:]])"
    )
    queries = [f"from 'data/{table.name}/*.parquet' order by all" for table in TABLES]
    printed = subprocess.check_output(
        [sys.executable, "-c", script, *queries], text=True, env=os.environ | {"PYTHONPATH": old}
    )
    assert printed == f"1.4 {[duckdb.sql(query).fetchall() for query in queries]}\n"


def test_scan_is_lazy_and_has_the_rows_that_read_has():
    pipeline.generate("1..9", variant="cyclic")
    lazy = pipeline.scan("hanoi_edges")
    assert isinstance(lazy, pl.LazyFrame)
    assert lazy.collect().sort("n", "src", "dst").equals(pipeline.read("hanoi_edges"))


@pytest.mark.parametrize("value", [2**32 + 7, -(2**31) - 1, 2**64, 1.5])
@pytest.mark.parametrize("container", [list, np.array])
def test_a_value_that_its_column_cannot_hold_is_refused(tmp_path, value, container):
    rows = {"from_peg": container([value]), "depth": [0], "states": [1]}
    with pytest.raises(TypeError, match="cannot hold"):
        writer.write(tmp_path, HANOI_LAYERS, "name", [rows], {"variant": "star", "pegs": 3, "n": 1})


def test_reading_nothing_gives_a_typed_frame_and_makes_no_folder():
    assert pipeline.read("life_steps", "absent").schema["live"] == pl.Int64
    assert not Path("absent").exists()


def test_files_describe_themselves():
    fill("data")
    for path in Path("data").glob("*/*.parquet"):
        schema = pq.read_schema(path)
        assert (
            schema.metadata[VERSION_KEY.encode()] == b"%d" % table_named(path.parent.name).version
        )
        assert all(field.metadata[b"description"] for field in schema)


@pytest.mark.slow
def test_bytes_do_not_depend_on_threads():
    for jobs in (1, 4):
        fill(f"data{jobs}", jobs=jobs)
        pipeline.generate(9, data=f"data{jobs}", jobs=jobs)
        pipeline.simulate(soup="8x8", seeds="1..2100", steps=10, data=f"data{jobs}", jobs=jobs)
        pipeline.analyze(data=f"data{jobs}", jobs=jobs)
    assert contents("data1") == contents("data4")


def test_bytes_do_not_depend_on_how_rows_are_cut(tmp_path):
    key, rows = {"variant": "star", "pegs": 3, "n": 1, "from_peg": 1}, np.arange(1_200_000)

    def written(pieces):
        parts = ({"depth": part, "states": part % 7} for part in np.array_split(rows, pieces))
        return writer.write(tmp_path, HANOI_LAYERS, "name", parts, key).path.read_bytes()

    assert written(1) == written(37)


@pytest.mark.parametrize(
    "rows",
    [{"depth": [1]}, {"depth": [None], "states": [1]}, {"depth": np.array([0.5]), "states": [1]}],
)
def test_the_write_check_follows_the_declaration(tmp_path, rows):
    key = {"variant": "star", "pegs": 3, "n": 1, "from_peg": 1}
    with pytest.raises(TypeError):
        writer.write(tmp_path, HANOI_LAYERS, "name", [rows], key)


@pytest.mark.parametrize("folder", ["d[1]", "run:1", "n=3", "a b*"])
def test_odd_folder_names(folder):
    fill(folder)
    assert len(pipeline.read("hanoi_edges", folder)) == 12
    assert pipeline.verify(data=folder).problems == []


@pytest.mark.parametrize(
    "line", ["show", "generate --n 1", "analyze", "verify", "report", "remove *"]
)
def test_a_newer_format_is_refused(cli, line):
    fill("data/local")
    path = Path("data/local/hanoi_edges/cyclic-p3-n02.parquet")
    pq.write_table(pq.read_table(path).replace_schema_metadata({VERSION_KEY: "2"}), path)
    before = contents("data")
    assert_refused(cli(line), "format version 2", "upgrade")
    assert contents("data") == before


def test_commands_by_hand_keep_out_of_what_dvc_owns(cli, monkeypatch):
    shutil.copy(ROOT / "dvc.yaml", ".")
    for line in (
        "generate --n 1 --data data/study",
        "report --out reports/study",
        "export --n 1 --out reports/study/a.dot",
    ):
        assert_refused(cli(line), "dvc repro")
    assert not Path("data").exists()
    monkeypatch.setenv("DVC_STAGE", "generate")
    assert cli("generate --n 1 --data data/study").code == 0


def test_a_journal_cannot_reach_outside_its_folder(cli):
    saved("data/local/.tmp/journal.json", '[["../../mine", null]]')
    mine = saved("mine", "precious")
    assert_refused(cli("show"), "outside")
    assert mine.exists()


def test_small_commands_import_no_heavy_library():
    probe = "import sys; from pipeline import cli; cli.run(sys.argv[1:]); print(*sys.modules)"
    for words, heavy in (
        (["--help"], {"numpy", "rich"}),
        (["simulate", PATTERNS / "lights.txt"], {"pandas", "polars", "matplotlib"}),
    ):
        loaded = subprocess.check_output([sys.executable, "-c", probe, *words], text=True)
        assert not heavy & set(loaded.split())
