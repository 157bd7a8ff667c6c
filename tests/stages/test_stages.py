import csv
import io
import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from conftest import PATTERNS, assert_refused, contents, saved

import pipeline
from pipeline.hanoi.tables.graphs import HANOI_EDGES
from pipeline.registry import TABLES
from pipeline.store.writer import write


def test_the_main_job(cli):
    assert [cli(line).code for line in ("generate --n 1..10", "analyze", "report")] == [0, 0, 0]
    rows = cli("show hanoi_metrics --json --where", "n = 10").json["rows"]
    columns = (
        "variant",
        "directed",
        "strong_components",
        "is_path",
        "nodes",
        "diameter",
        "radius_computed",
    )
    assert [tuple(row[name] for name in columns) for row in rows] == [
        ("classic", False, 1, False, 59_049, 1023, False),
        ("cyclic", True, 1, False, 59_049, 24_959, False),
        ("linear", False, 1, True, 59_049, 59_048, False),
    ]
    state = pipeline.read("hanoi_states", where="n = 3 and state = 9").rows()
    assert state == [(3, 3, 9, "211", [3, 4, 0])]


def test_finished_work_is_skipped_and_force_drops_what_was_derived():
    pipeline.generate("1..2", variant="classic,cyclic")
    pipeline.analyze()
    before = contents("data")
    assert pipeline.generate("1..2", variant="cyclic").written == pipeline.analyze().graphs == []
    pipeline.generate(2, variant="cyclic", force=True)
    assert len(pipeline.read("hanoi_metrics")) == 3
    assert pipeline.analyze().graphs == ["cyclic-p3-n02"]
    assert contents("data") == before


def test_analyze_adds_what_is_asked_and_keeps_what_it_has():
    pipeline.generate(3, variant="classic")
    for options, expected in (
        ({"diameter": False}, (None, None, False, False)),
        ({"diameter": False, "radius": True}, (None, 6, False, True)),
        ({}, (7, 6, True, True)),
        ({"diameter": False}, (7, 6, True, True)),
    ):
        pipeline.analyze(**options)
        assert (
            pipeline.read("hanoi_metrics")
            .select("diameter", "radius", "diameter_computed", "radius_computed")
            .row(0)
            == expected
        )


def test_analyze_can_be_kept_to_some_sizes():
    pipeline.generate("1..3", variant="cyclic")
    assert pipeline.analyze(n="1,3", distances=True).graphs == ["cyclic-p3-n01", "cyclic-p3-n03"]
    assert pipeline.analyze().graphs == ["cyclic-p3-n02"]
    assert set(pipeline.read("hanoi_distances")["n"]) == {1, 3}


def test_analyze_measures_the_stored_edges_and_not_the_rules():
    pipeline.generate(3, variant="classic,linear")
    linear = pipeline.edges(n=3, variant="linear").to_dict(as_series=False)
    key = {"variant": "classic", "pegs": 3, "n": 3}
    staged = write(Path(), HANOI_EDGES, "classic-p3-n03", [linear], key)
    staged.path.replace("data/local/hanoi_edges/classic-p3-n03.parquet")
    pipeline.analyze()
    assert pipeline.read("hanoi_metrics")["diameter"].to_list() == [26, 26]


def test_remove_takes_derived_rows_and_nothing_else(cli):
    for data, seeds, variant in (
        ("data/local", "1..3", "classic,cyclic"),
        ("less", "1,3", "classic"),
    ):
        pipeline.generate("1..2", variant=variant, data=data)
        runs = pipeline.simulate(soup="6x6", seeds=seeds, data=data).runs
        pipeline.analyze(data=data)
    [doomed] = set(pipeline.read("life_runs")["run"]) - {run.run for run in runs}
    assert_refused(cli("remove soup-"), "3 runs")
    assert_refused(cli("remove nothing"), "nothing matches")
    assert (
        cli("remove * --dry-run").code
        == cli("remove cyclic").code
        == cli("remove", doomed[:11]).code
        == 0
    )
    assert contents("data/local") == contents("less")
    cli("remove *")
    assert set(contents("data/local")) == {f"{table.name}/empty.parquet" for table in TABLES}


def test_show_streams_a_large_table(cli):
    pipeline.generate(12, variant="classic")
    assert len(cli("show hanoi_edges").out.splitlines()) == 201
    assert cli("show hanoi_edges --csv --where", "disc = 12").out.count("\n") == 7
    assert len(cli("show hanoi_edges --json --where", "src = max(src)").json["rows"]) == 2
    assert_refused(cli("show hanoi_edges --where", "cast(variant as int) = 1"), "cannot select")
    assert cli("show hanoi_edges --json --limit 2").json["rows"][1]["dst"] == 2


def test_users_text_stays_text(cli):
    names = ["=1+1.rle", "<b>$_$[v2].rle", "\x1b[31mred.rle", os.fsdecode(b"caf\xe9.rle")]
    assert cli("simulate", *(saved(name, "3o!") for name in names)).code == 0
    shown = cli("show life_runs").out
    assert "<b>$_$[v2].rle" in shown and "\\x1b[31mred" in shown and "\x1b" not in shown
    sources = {
        row["source"] for row in csv.DictReader(io.StringIO(cli("show life_runs --csv").out))
    }
    assert {"'=1+1.rle", "<b>$_$[v2].rle", "caf\ufffd.rle"} < sources
    assert pipeline.read("life_runs").filter(pl.col("source") == "=1+1.rle").height == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generate --n 0", "from 1 to 64"),
        ("generate --n 5..3", "backwards"),
        ("generate --n x", "cannot read"),
        ("generate --n 2 --pegs 10", "--pegs"),
        ("generate --n 2 --variant spiral", "no variant"),
        ("generate --n 2 --variant star --moves 12", "not both"),
        ("generate --n 2 --pegs 6 --variant all", "up to 5"),
        ("generate --n 2 --jobs 0", "--jobs"),
        ("generate --n 2 --data glider.lif", "is a file"),
        ("search --n 2 --from 4", "--from"),
        ("solve --n 3 --to 12", "no placement"),
        ("solve --n 3 --from 4", "no peg"),
        ("solve --n 3 --variant all", "give one"),
        ("simulate", "either"),
        ("simulate glider.lif --soup 4x4", "either"),
        ("simulate glider.lif --seeds 1", "--soup"),
        ("simulate glider.lif --steps -1", "--steps"),
        ("simulate glider.lif --stuck corners", "no corners"),
        ("simulate glider.lif --size 9x9 --stuck 9,0", "outside"),
        ("simulate glider.lif --size 2x2", "does not fit"),
        ("simulate glider.lif --topology plane --size 9x9", "--size"),
        ("simulate glider.lif --cells every:0", "--cells"),
        ("simulate --soup 0x4", "--soup"),
        ("simulate --soup 4x4 --density nan", "--density"),
        ("simulate --soup 4x4 --rule B0/S", "B0"),
        ("analyze --only chess", "--only"),
        ("show states", "no table"),
        ("show life_runs --where nonsense", "nonsense"),
        ("show life_runs --where (", "condition"),
        ("export --out a.svg", "--n"),
        ("export --n 2 --out a.rle", ".graphml"),
        ("export --n 6 --labels masks --out a.svg", "--labels none"),
        ("export --run glider --out a.rle", "no run"),
        ("measure absent.csv", "absent.csv"),
        ("verify", "no data folder"),
    ],
)
def test_bad_options_get_one_message_and_leave_nothing(cli, line, words):
    shutil.copy(PATTERNS / "glider.lif", ".")
    assert_refused(cli(line), words)
    assert list(contents(".")) == ["glider.lif"]


def test_a_forced_analysis_redoes_all_that_it_is_asked_and_gives_the_same_bytes():
    pipeline.generate(2, variant="classic")
    pipeline.simulate(soup="6x6", seeds="1..3", steps=30)
    pipeline.analyze(distances=True, per_step=True)
    before = contents("data/local")
    assert pipeline.analyze(distances=True, per_step=True).graphs == []
    again = pipeline.analyze(distances=True, per_step=True, force=True)
    assert (again.graphs, again.runs, again.measured) == (["classic-p3-n02"], 3, 3)
    assert contents("data/local") == before
    assert len(pipeline.read("life_objects")) > 0
    pipeline.analyze(census=False, force=True)
    assert pipeline.read("life_objects").is_empty() and pipeline.verify().problems == []


def test_a_dry_run_of_measure_names_what_is_due_and_writes_nothing(cli):
    files = [saved(name, "from,to\na,b\n") for name in ("old.csv", "new.csv")]
    [stored] = pipeline.measure(files[0], data="data/local").written
    before = contents("data/local")
    result = pipeline.measure(files, data="data/local", dry_run=True)
    assert (result.skipped, len(result.due), result.written) == ([stored], 1, [])
    assert "Nothing was written" in cli("measure new.csv --data data/local --dry-run").out
    assert_refused(cli("measure new.csv --dry-run"), "--dry-run needs --data")
    assert contents("data/local") == before
