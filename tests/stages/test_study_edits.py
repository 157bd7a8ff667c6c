"""A study's results are those of its file, whatever ran before, and an edit redoes little."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import RING_OF_A_FILES_SIZE, assert_refused, contents, saved

import pipeline
from pipeline.execution import jobs
from pipeline.life.stages import census, simulate_batch

RING = "from,to\n1,2\n2,3\n3,1\n"
SOUPS = "life: {soup: 4x4, steps: 3, %s}"
# A study's file before and after an edit.
EDITS = {
    "sizes": ("hanoi: {n: 1..3}", "hanoi: {n: 2..4}"),
    "section": ("hanoi: {n: 1, variant: magnetic}\nbasins: {n: 2}", "search: {n: 1}"),
    "puzzle": [
        f"hanoi: &both {{n: 2, puzzle: {{stacking: {how}}}}}\nsearch: *both"
        for how in ("any", "within 2")
    ],
    "counts": [f"search: {{a: {{n: 1..2}}, b: {{n: {n}, count: true}}}}" for n in ("1..2", 1)],
    "diameter": ("search: {n: 2, diameter: true}", "search: {n: 2, length_only: true}"),
    "distances": [f"hanoi: {{n: 1..2}}\ndistances: {{n: {n}}}" for n in (2, 1)],
    "edges": ("basins: {n: 2, edges: true}", "basins: {n: 2}"),
    "fewer soups": ("census: {a: {soups: 9}, b: {soups: 5}}", "census: {b: {soups: 5}}"),
    "more soups": ("census: {soups: 5}", "census: {soups: 9, also: {soups: 3}}"),
    "seeds": (SOUPS % "seeds: 1..5", SOUPS % "seeds: 3..8"),
    "cells": (SOUPS % "cells: all", SOUPS % "cells: last"),
    "shared runs": (SOUPS % "seeds: 3..4", SOUPS % "seeds: 1..3, also: {seeds: 2..5}"),
    "sources": ("life: {file: [a.rle, a.txt]}", "life: {file: a.txt}"),
    "measures": (SOUPS % "seeds: 1..4" + "\nmeasures: {run: soup}", SOUPS % "seeds: 1..2"),
    "graphs": ("graphs: {file: '*.csv', distances: true}", "graphs: {file: b.csv}"),
    "explored sizes": [f"explore: {{puzzle: pancake, n: {n}}}" for n in ("1..3", "2..4")],
    "explored goal": [f"explore: {{puzzle: jugs, to: '{to}'}}" for to in ("5, 0", "0, 3")],
    "explored layers": ("explore: {puzzle: river}", "explore: {puzzle: river, layers_only: true}"),
}


@pytest.fixture(autouse=True)
def inputs(in_a_fresh_folder, monkeypatch):
    monkeypatch.setattr(
        "pipeline.render.page.files", lambda document: {"page": repr(document.holdings).encode()}
    )
    for name, text in {"a.rle": "3o!", "a.txt": "3o!", "a.csv": RING, "b.csv": RING}.items():
        saved(name, text)


def study(text):
    saved("params.yaml", text)
    pipeline.study()
    return json.loads(Path("reports/local/metrics.json").read_text())


def assert_as_if_fresh():
    edited = contents(".")
    shutil.rmtree("data")
    shutil.rmtree("reports")
    pipeline.study()
    assert {name for name, _ in edited.items() ^ contents(".").items()} == set()


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_gives_the_bytes_of_a_fresh_run(edit):
    before, after = EDITS[edit]
    study(before)
    study(after)
    assert_as_if_fresh()
    study(before)
    assert_as_if_fresh()


def test_an_edited_pattern_leaves_no_old_run():
    study("life: {file: a.rle, steps: 1}")
    saved("a.rle", "2o$2o!")
    assert study("life: {file: a.rle, steps: 1}") == {"life": {"step": 1, "live": 4}}
    assert len(pipeline.read("life_runs")) == 1


def test_an_edited_puzzle_is_explored_again():
    text = "def build(n):\n    return {'start': 0, 'moves': lambda k: [('up', (k + 1) %% (%s))]}"
    for states, reached in (("n", 3), ("2 * n", 6)):
        saved("ring.py", text % states)
        assert study("explore: {file: ring.py, n: 2..3}")["explore"]["reached"] == reached
    assert_as_if_fresh()


def test_a_puzzle_that_reads_a_file_follows_it():
    saved("ring.py", RING_OF_A_FILES_SIZE)
    for size in (3, 5):
        saved("size", str(size))
        assert study("explore: {file: ring.py}")["explore"]["reached"] == size


def test_a_graph_that_has_become_unreadable_loses_its_diameter(cli):
    study("graphs: {file: '*.csv'}")
    saved("a.csv", b"\0\1\2")
    assert_refused(cli("study"), "a.csv")
    assert pipeline.read("graph_metrics")["source"].to_list() == ["b.csv"]


def test_each_census_has_its_own_soups_every_time():
    text = "census: {big: {soups: 30}, small: {soups: 10, also: {soups: 40}}}"
    alone = pipeline.census(10, data="alone")
    for numbers in (study(text)["census"], study(text + "\nbasins: {n: 2}")["census"]):
        assert (numbers["big"]["soups"], numbers["small"]["also"]["soups"]) == (30, 40)
        assert (numbers["small"]["soups"], numbers["small"]["sorts"]) == (10, len(alone.tallies))


def test_only_what_is_new_is_computed(monkeypatch):
    text = "hanoi: {n: 1..%d, variant: classic}\ncensus: {a: {soups: 30}, b: {soups: %d}}\n"
    study(text % (3, 5) + SOUPS % "seeds: 1..5")
    soups = calls_of(monkeypatch, census, "tally_of")
    runs = calls_of(monkeypatch, simulate_batch, "run")
    commits = calls_of(monkeypatch, jobs, "commit")
    study(text % (4, 6) + SOUPS % "seeds: 2..6")
    assert ([call[1] for call in soups], len(runs)) == ([range(6)], 1)
    written = {file.name for *_, change in commits for file in change.put}
    assert {name for name in written if "batch" not in name} == {"p3-n04", "classic-p3-n04"}


def test_other_code_redoes_everything(monkeypatch):
    study(SOUPS % "seeds: 1..5")
    monkeypatch.setattr("pipeline.stages.study.ledger.code_digest", lambda: "other")
    runs = calls_of(monkeypatch, simulate_batch, "run")
    pipeline.study()
    assert len(runs) == 5


def test_what_an_interrupted_call_stored_is_used_or_dropped(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(jobs.Publisher, "finish", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        study("search: {n: 1..3, count: true}")
    assert len(pipeline.show().searches) == 3
    study("search: {n: 1}")
    assert_as_if_fresh()


def test_the_users_own_results_stay_and_are_not_reported():
    pipeline.generate("1..2", variant="classic")
    pipeline.simulate(soup="4x4", steps=3, seeds="1..4")
    study("census: {soups: 5}")
    pipeline.census(20)
    mine = {table: pipeline.read(table) for table in ("hanoi_edges", "life_steps", "life_censuses")}
    text = "hanoi: {n: 1, variant: classic}\ndistances: {n: 1..2}\ncensus: {soups: 6}\n"
    numbers = study(text + SOUPS % "seeds: 4..5")
    assert (numbers["distances"]["n"], numbers["census"]["soups"]) == (1, 6)
    assert Path("reports/local/page").read_text().count("2 Life runs") == 1
    assert study("") == {}
    assert all(pipeline.read(table).equals(rows) for table, rows in mine.items())


def test_another_study_in_the_same_folder_drops_nothing():
    study("basins: {n: 2}")
    pipeline.study(saved("other.yaml", "basins: {n: 3}"))
    assert len(pipeline.read("life_spaces")) == 2


def test_a_file_of_the_users_is_not_taken_for_a_note(cli):
    saved("params.yaml", "basins: {n: 2}")
    mine = saved("made/basins.json", "[1]")
    assert_refused(cli("study --data ."), "basins.json")
    assert mine.read_text() == "[1]"
