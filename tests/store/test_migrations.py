"""Every release must pass these with the fixtures as they are."""

import shutil

import polars as pl
import pyarrow.parquet as pq
import pytest
from conftest import PATTERNS, contents
from folders import (
    DATA,
    FORMAT_1,
    FORMAT_2,
    FORMAT_3,
    FORMAT_4,
    assert_whole_to_outsiders,
    fill,
    fill_as_format_2,
    fill_as_format_3,
    fill_every_table,
    killed_copies,
)

import pipeline
from pipeline.registry import TABLES, table_named
from pipeline.store.schema import VERSION_KEY

OLD_TABLES = sorted(path.name for path in FORMAT_1.iterdir())


@pytest.fixture(autouse=True)
def old_folder(in_a_fresh_folder):
    shutil.copytree(FORMAT_1, DATA)


def all_rows(data):
    return {table.name: pipeline.read(table.name, data).rows() for table in TABLES}


def test_a_folder_of_format_1_opens_whole():
    fill("new")
    assert pipeline.verify().problems == []
    for table in OLD_TABLES:
        stored = pl.read_parquet(FORMAT_1 / table)
        old = pipeline.read(table).select(stored.columns)
        assert len(old) == len(stored) > 0
        assert old.equals(pipeline.read(table, "new").select(stored.columns))
    assert pipeline.report().runs == 3
    assert "3o" in pipeline.export("glider.rle", run="glider").read_text()


@pytest.mark.parametrize(
    ("fixture", "fill_alike", "runs"),
    [
        (FORMAT_2, fill_as_format_2, 4),
        (FORMAT_3, fill_as_format_3, 4),
        (FORMAT_4, fill_every_table, 5),
    ],
)
def test_a_folder_of_a_later_format_opens_whole(fixture, fill_alike, runs):
    shutil.copytree(fixture, "old")
    fill_alike("new")
    assert pipeline.verify(data="old").problems == []
    for table in (path.name for path in fixture.iterdir()):
        stored = pl.read_parquet(fixture / table)
        if fixture == FORMAT_3 and table.startswith("graph_"):  # That list now needs `directed`.
            stored = stored.drop("graph", "options", "reading", strict=False)
        old = pipeline.read(table, "old").select(stored.columns)
        assert len(old) == len(stored) > 0
        assert old.equals(pipeline.read(table, "new").select(stored.columns))
    assert pipeline.report(data="old").runs == runs


@pytest.mark.parametrize("table", ["hanoi_metrics", "hanoi_diameters"])
def test_the_ends_of_a_diameter_are_spelled_out_also_in_old_rows(table):
    shutil.copytree(FORMAT_3, "old")
    pipeline.search(2, variant="magnetic", diameter=True, data="old")
    for row in pipeline.read(table, "old").to_dicts():
        graph = pipeline.to_networkx(row["n"], variant=row["variant"])
        for end in ("diameter_src", "diameter_dst"):
            spelled = row[f"{end}_placement"]
            assert (spelled and graph.nodes[spelled]["state"]) == row[end]


def test_the_newest_fixture_holds_every_table_of_its_format():
    assert {path.name for path in FORMAT_4.iterdir()} == {table.name for table in TABLES}


@pytest.mark.parametrize("table", OLD_TABLES)
def test_the_declarations_remember_format_1(table):
    assert table_named(table).as_of(1).schema.equals(pq.read_table(FORMAT_1 / table).schema)


def test_reading_changes_nothing_and_shows_the_new_columns(cli):
    for line in ("show", "verify", "show life_sources", "export --run glider --out a.rle"):
        assert cli(line).code == 0
    for line in ("generate --n 1", "simulate --soup 4x4", "analyze", "remove cyclic"):
        assert cli(line, "--dry-run").code == 0
    assert pipeline.read("life_runs")["counts"].to_list() == ["all"] * 3
    assert set(pipeline.read("life_sources").drop("run").rows()) == {
        ("glider.lif", None, None, None, None, None),
        (None, 1, 0.5, None, None, "C1"),
        (None, 2, 0.5, None, None, "C1"),
    }
    assert {size.table: size.rows for size in pipeline.show().tables}["life_sources"] == 3
    assert contents(DATA) == contents(FORMAT_1)
    assert sorted(path.name for path in DATA.iterdir()) == OLD_TABLES


def test_the_first_write_rewrites_only_the_tables_that_changed(cli):
    before = all_rows(DATA)
    assert "upgraded" in cli("generate --n 2 --variant cyclic").err
    assert all_rows(DATA) == before
    old, new = contents(FORMAT_1), contents(DATA)
    changed = {name.split("/")[0] for name in old if old[name] != new[name]}
    assert changed == {t.name for t in TABLES if t.version > t.since == 1}
    for table in TABLES:
        stored = pq.read_table(DATA / table.name)
        assert stored.schema.metadata[VERSION_KEY.encode()] == b"%d" % table.version
        assert len(stored) == len(before[table.name])
    assert pipeline.verify().problems == []
    assert "upgraded" not in cli("generate --n 1").err


def test_old_runs_are_skipped_and_a_soup_regains_its_size():
    assert pipeline.simulate(PATTERNS / "glider.lif", steps=4).skipped == 1
    soups = pipeline.simulate(soup="5x4", seeds=1, steps=3, topology="box", stuck="corners")
    assert soups.skipped == 1
    sizes = pipeline.read("life_sources", where="seed > 0").sort("seed")["soup_width"]
    assert sizes.to_list() == [5, None]


def test_an_old_file_copied_over_its_neighbour_is_found():
    first, second = sorted((DATA / "life_steps").iterdir())
    shutil.copy(first, second)
    shutil.copy(DATA / "hanoi_states/p3-n02.parquet", DATA / "hanoi_states/p3-n03.parquet")
    assert len(pipeline.verify().problems) == 2
    with pytest.raises(pipeline.PipelineError, match="its n is not"):
        pipeline.read("hanoi_states")


def test_a_damaged_old_file_is_left_as_it_is_and_can_be_removed(cli):
    path = min((DATA / "life_runs").iterdir())
    path.write_bytes(damaged := path.read_bytes()[:40] + b"?" + path.read_bytes()[41:])
    assert path.name in cli("generate --n 1").err
    assert path.read_bytes() == damaged
    assert cli("remove", path.stem).code == 0
    assert pipeline.verify().problems == []


@pytest.mark.slow
def test_sigkill_all_along_a_migration(cli):
    line, before = "generate --n 2 --variant cyclic", all_rows(DATA)
    *copies, calm = killed_copies(line, stride=5)
    assert len(copies) > 8
    for copy in copies:
        assert_whole_to_outsiders(copy, [table.name for table in TABLES if table.since > 1])
        assert all_rows(copy) == before
        assert pipeline.verify(data=copy).problems == []
        assert cli(line, "--data", copy).code == 0
        assert contents(copy) == contents(calm)
