import math
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import ROOT, assert_refused, contents, running, spawn, wait_for
from twins import count_shortest_paths, hanoi_igraph, random_variant

import pipeline
from pipeline.base.validation import parse_bytes
from pipeline.hanoi.puzzles.published import all_series
from pipeline.hanoi.puzzles.states import to_state, tower
from pipeline.hanoi.puzzles.variants import NAMED, from_name
from pipeline.hanoi.search import bitmap, from_tower, layout


@pytest.mark.parametrize("seed", range(70))
def test_searches_match_igraph(seed, monkeypatch):
    draw = random.Random(seed)
    pegs, n = draw.choice([(2, 6), (3, 1), (3, 7), (4, 2), (4, 5), (4, 6), (5, 5), (6, 4), (7, 3)])
    # Small blocks, and threads from the start, put small graphs through every path.
    monkeypatch.setattr(layout, "BLOCK", draw.choice([8, 64, 300]))
    monkeypatch.setattr(bitmap, "_WIDE", draw.choice([2, 512]))
    variant = random_variant(draw, pegs) if seed % 2 else from_name(draw.choice([*NAMED]), pegs)
    start, graph = draw.randint(1, pegs), hanoi_igraph(variant, n)
    [distance] = graph.distances(tower(start, pegs, n))
    layers = Counter(depth for depth in distance if depth != math.inf)
    ways = count_shortest_paths(graph, tower(start, pegs, n))

    rows = pipeline.search(n, pegs=pegs, variant=variant.name, from_peg=start, count=True).searches
    assert pipeline.read("hanoi_layers").select("depth", "states").rows() == sorted(layers.items())
    farthest = [state for state, depth in enumerate(distance) if depth == max(layers)]
    stored = pipeline.read("hanoi_farthest")
    assert [to_state(text, pegs, n) for text in stored["placement"]] == farthest
    assert stored["state"].to_list() == farthest
    assert [row["to_peg"] for row in rows] == [peg for peg in range(1, pegs + 1) if peg != start]
    for row in rows:
        goal = tower(row["to_peg"], pegs, n)
        assert row["length"] == (distance[goal] if ways[goal] else None)
        assert row["optimal_solutions"] == str(ways[goal])
        assert (row["reached"], row["eccentricity"]) == (layers.total(), max(layers))


@pytest.mark.parametrize(
    "series", [s for s in all_series() if s.rules.move_set], ids=lambda series: series.source
)
def test_published_values(series):
    pegs, name = series.rules.pegs, series.rules.name
    sizes = [n for n in range(1, len(series.values) + 1) if pegs**n <= 4**9]
    if series.quantity == "wiener_index":
        pipeline.generate("1..6", variant=name)
        found = pipeline.analyze(diameter=False, distances=True).distances
        assert tuple(row["wiener_index"] for row in found) == series.values[:6]
        return
    if series.quantity == "undirected_edges":
        pipeline.generate(sizes, variant=name)
        pipeline.analyze(diameter=False)
        rows = pipeline.read("hanoi_metrics")
    else:
        counting = series.quantity == "optimal_solutions"
        pipeline.search(sizes, pegs=pegs, variant=name, from_peg=series.from_peg, count=counting)
        rows = pipeline.read("hanoi_searches").filter(to_peg=series.to_peg or pegs)
    assert tuple(map(int, rows[series.quantity])) == series.values[: len(sizes)]


def test_a_deep_thin_graph_comes_in_many_pieces():
    pieces = list(from_tower.Search(from_name("linear", 3), 12, 1).layers())
    assert len(pieces) > 2
    assert np.array_equal(np.concatenate(pieces), np.ones(3**12))


def test_counts_past_64_bits_agree_between_search_and_analyze():
    pipeline.generate(8, pegs=4, variant="cyclic")
    pipeline.analyze(diameter=False)
    pipeline.search(8, pegs=4, variant="cyclic", count=True)
    transfers = pipeline.read("hanoi_transfers").filter(from_peg=1)
    assert pipeline.read("hanoi_searches").select(transfers.columns).equals(transfers)
    assert max(map(int, transfers["optimal_solutions"])) > 2**64


def test_counts_are_added_and_then_kept():
    assert pipeline.search(4, pegs=4).searches[0]["optimal_solutions"] is None
    assert pipeline.search(4, pegs=4, count=True).written == ["classic-p4-n04-from1"]
    assert pipeline.search(4, pegs=4).searches[0]["optimal_solutions"] == "22"


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "pegs", "n"), [("classic", 4, 12), ("cyclic", 3, 14)])
def test_tables_have_the_same_bytes_for_any_cap_and_threads(variant, pegs, n, monkeypatch):
    pipeline.search(n, pegs=pegs, variant=variant, data="whole")
    monkeypatch.setattr(
        from_tower, "BitmapSearch", None
    )  # Nothing may now be searched in one piece.
    for memory, jobs in [("700kB", 1), (850_000, 3)]:
        pipeline.search(n, pegs=pegs, variant=variant, memory=memory, jobs=jobs, data=f"{jobs}")
        assert contents(f"{jobs}") == contents("whole")


@pytest.mark.parametrize("more", ["", "--count", "--diameter"])
def test_too_small_a_cap_is_refused_with_one_that_works(cli, more):
    line, memory = f"search --n 8 --pegs 4 {more} --memory", "1"
    while (result := cli(line, memory)).code:
        assert_refused(result, "more than --memory allows")
        assert not Path("data").exists()
        earlier, memory = memory, re.search(r"give --memory (\S+),", result.err)[1]
        assert parse_bytes(memory, "memory") > parse_bytes(earlier, "memory")
    assert memory != "1"


def test_sizes_as_people_type_them(cli):
    sizes = {"200MB": 2e8, " 1.5 gb ": 1.5e9, "2G": 2e9, "512MiB": 2**29, "64k": 64e3, 7: 7}
    assert {given: parse_bytes(given, "memory") for given in sizes} == sizes
    for given in ("", "0", "0.1B", "-1GB", "much", "1,5GB", "1e9", "2iB"):
        assert_refused(cli("search --n 2", f"--memory={given}"), "--memory must be a size")


def test_a_dry_run_estimates_time_and_writes_nothing(cli):
    found = cli("search --n 14 --pegs 4 --memory 3MB --dry-run --json").json
    assert (found["written"], found["due"]) == ([], ["classic-p4-n14-from1"])
    assert found["estimate"]["seconds"] > 0
    assert not Path("data").exists()


# It stops itself, since a signal from outside might come as late as its commit.
SEARCH_THAT_PAUSES = """
import signal
import pipeline
from pipeline.base.checkpoint import Checkpoint

def save_and_pause(checkpoint, identity, arrays, save=Checkpoint.save):
    save(checkpoint, identity, arrays)
    if arrays["searches"].sum() >= 10:
        signal.raise_signal(signal.SIGSTOP)

Checkpoint.is_due, Checkpoint.save = True, save_and_pause
pipeline.search(15, pegs=4, memory="7MB", jobs=1)
"""


@pytest.mark.slow
def test_an_interrupted_search_is_listed_and_goes_on(cli):
    name = "classic-p4-n15-from1"
    with running([sys.executable, "-c", SEARCH_THAT_PAUSES]) as process:
        wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
        assert pipeline.search(3).written  # The folder is not locked.
    assert name in cli("show").out
    assert_refused(cli("search --n 15 --pegs 4 --memory 1MB"), "going on with", f"remove {name}")
    shutil.copytree("data/local", "copy")
    pipeline.remove(name, data="copy")
    assert name not in cli("show --data copy").out

    assert "after 10 searches" in spawn("search --n 15 --pegs 4").err
    assert not Path("data/local/.checkpoints/hanoi_searches", name).exists()
    farthest = pipeline.read("hanoi_farthest", where="n = 15")
    assert pipeline.read("hanoi_layers", where="depth = 130")["states"].item() == 588
    assert len(farthest) == 588
    assert pipeline.solve(15, pegs=4, goal=farthest["placement"][0], length_only=True).length == 130


def test_a_search_of_format_1_is_whole_and_can_get_its_farthest_states(cli):
    shutil.copytree(ROOT / "tests" / "fixtures" / "format-1", "data/local")
    row = pipeline.read("hanoi_searches").row(0, named=True)
    line = "search --n {n} --pegs {pegs} --variant {variant} --from {from_peg} --json".format(**row)
    result = cli(line)
    assert result.json["written"] == []
    assert "--force adds them" in result.err
    assert pipeline.read("hanoi_farthest").is_empty()
    assert cli(line, "--force").err == ""
    assert not pipeline.read("hanoi_farthest").is_empty()


def test_diameters_are_stored_as_analyze_finds_them(cli):
    for moves in ("12,23,34,41", "12,21,23,32,24,42", "12,23,34"):
        pipeline.generate(4, pegs=4, moves=moves)
        [row] = cli(f"search --n 4 --pegs 4 --moves {moves} --diameter --json").json["diameters"]
        if row["diameter"] is not None:
            ends = {"start": f"state:{row['diameter_src']}", "goal": f"state:{row['diameter_dst']}"}
            assert pipeline.solve(4, pegs=4, moves=moves, **ends).length == row["diameter"]
    pipeline.analyze()
    ours, theirs = (pipeline.read(table) for table in ("hanoi_diameters", "hanoi_metrics"))
    assert ours.select("variant", "diameter").equals(theirs.select("variant", "diameter"))
    assert ours["diameter"].null_count() == 1
    assert pipeline.search(4, pegs=4, variant="cyclic", diameter=True).written == []
    assert_refused(cli("search --n 16 --pegs 4 --diameter"), "the limit is", "leave out --diameter")
