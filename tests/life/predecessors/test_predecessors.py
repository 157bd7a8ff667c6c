"""`predecessors`, against stepping every board of a small world, `basins`, and Golly's lexicon."""

import random
import re
import signal
import subprocess
import time
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_refused, command, running, saved
from twins import as_set, plain_boards, random_setup

import pipeline
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.predecessors.problems import PredecessorQuery
from pipeline.life.predecessors.search import find_predecessor
from pipeline.life.stages import predecessors as stage

LEXICON = Path("/usr/share/golly/Help/Lexicon/lex_g.htm")


def one(source, **options):
    [pattern] = pipeline.predecessors(source, **options).patterns
    return pattern


def noise(side, seed=0):
    return np.random.default_rng(seed).random((side, side)) < 0.5


@pytest.mark.parametrize(
    ("size", "topology", "rule"),
    [((3, 3), "torus", "Life"), ((4, 2), "box", "B36/S23"), ((7, 1), "torus", "W110")],
)
def test_every_board_has_as_many_parents_as_basins_gives_it(size, topology, rule):
    [space] = pipeline.basins([size], topology=topology, rule=rule, edges=True).spaces
    parents = Counter(pipeline.read("life_edges")["dst"])
    boards = range(space["states"])
    addresses = [f"{space['space']}:{board}" for board in boards]
    found = pipeline.predecessors(addresses, count=True, jobs=1).patterns
    assert [each["count"] for each in found] == [parents[board] for board in boards]
    assert sum(each["verdict"] == "none" for each in found) == space["gardens_of_eden"]


@pytest.mark.parametrize("seed", range(40))
def test_any_rule_and_world_equals_trying_every_board(seed):
    draw = random.Random(seed)
    setup, steps = random_setup(draw, [1, 2, 3], b0=True, stuck=True), draw.choice([1, 1, 2, 3])
    world = setup.world
    places = list(product(range(world.width or 2), range(world.height or 2)))
    stuck = tuple(each for each in setup.stuck if each in places)
    setup = type(setup)(setup.cells, setup.rule, world, stuck)

    def after(cells):
        return plain_boards(setup.with_cells(Bitmap.from_points([*cells, *stuck])), steps)[-1]

    target = (
        after(draw.sample(places, len(places) // 2)) if world.finite else {*places[::3], *stuck}
    )
    goal = setup.with_cells(Bitmap.from_points(list(target)))
    left, top, width, height = goal.cells.bounds
    xs = range(world.width) if world.width else range(left, left + width)
    ys = range(world.height) if world.height else range(top, top + height)
    free = [each for each in product(xs, ys) if each not in stuck]
    boards = (each for count in range(len(free) + 1) for each in combinations(free, count))
    parents = [{*board, *stuck} for board in boards if after(board) == target]
    counted = find_predecessor(goal, PredecessorQuery(steps, 0, 60, count=True))
    least = find_predecessor(goal, PredecessorQuery(steps, 0, 60, fewest=True))
    assert (counted.count, counted.is_complete, least.is_complete) == (len(parents), True, True)
    assert (least.verdict == "found") == bool(parents)
    if parents:
        assert as_set(least.cells) in parents and least.cells.population == len(parents[0])


def test_the_parents_within_a_margin_are_all_counted():
    boards = np.array(list(product([False, True], repeat=15))).reshape(-1, 3, 5)
    stepped = pipeline.evolve(np.pad(boards, ((0, 0), (1, 1), (1, 1))))
    blinker = np.pad(np.ones((1, 3), bool), 2)
    assert one("3o!", count=True, margin=1)["count"] == (stepped == blinker).all(axis=(1, 2)).sum()


@pytest.mark.skipif(not LEXICON.exists(), reason="Golly is not installed")
def test_the_gardens_of_eden_of_the_lexicon_are_proved():
    entry = LEXICON.read_text().partition("name=gardenofeden")[2]
    gardens = re.findall(r'lexpatt:">\n(.*?)</a>', entry, re.DOTALL)[:2]
    assert [len(each.split()) for each in gardens] == [12, 10]
    assert [each["verdict"] for each in pipeline.predecessors(gardens, jobs=1).patterns] == [
        "garden-of-eden"
    ] * 2
    assert one(gardens[1].replace("O", ".", 1), margin=0)["verdict"] == "none"


def test_the_verdicts_are_kept_apart(cli):
    assert cli("predecessors o! --margin 0").out == (
        "text has no parent on the plane, within a margin of 0 (proved).\n"
    )
    assert one("o!", rule="B/S")["verdict"] == "garden-of-eden"
    assert one(np.ones((3, 3)), rule="B/S")["verdict"] == "none"
    hard = one(
        pipeline.evolve(noise(30), 9, topology="torus"), steps=5, topology="torus", seconds=0.1
    )
    assert (hard["verdict"], hard["rle"]) == ("unknown", None)
    many = one("xs4_33", count=True, margin=4, seconds=0.3)
    assert (many["verdict"], many["count"]) == ("found", None) and many["at_least"] > 0


def test_a_search_that_outlasts_its_first_moment_gets_its_whole_time(monkeypatch):
    monkeypatch.setattr(stage, "_MOMENT", 1e-9)
    assert one("xs4_33", fewest=True)["cells"] == 3


def test_what_is_written_steps_to_what_was_given(cli):
    boards = pipeline.evolve(np.array([noise(8, seed) for seed in range(3)]), 4, topology="torus")
    np.save("boards.npy", boards)
    result = cli(
        "predecessors boards.npy missing.rle --topology torus --steps 2 --jobs 2 --out a.npz"
    )
    assert (result.code, result.out.count("2 steps back on an 8x8 torus")) == (2, 3)
    earlier = np.array(list(np.load("a.npz").values()))
    assert (pipeline.evolve(earlier, 2, topology="torus") == boards).all()
    printed = cli("predecessors xq4_153 --steps 3").out
    window = (-9, -9, 20, 20)
    again = pipeline.evolve(printed, 3, window=window)
    assert (again == pipeline.evolve("xq4_153", 0, window=window)).all()


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--count", "--margin"),
        ("--count --fewest", "not both"),
        ("--steps 0", "--steps"),
        ("--margin -1", "--margin"),
        ("--margin 5000", "the limit is 250,000"),
        ("--seconds nan", "--seconds"),
        ("--out a.doc", "--out"),
        ("xp2_7 --out a.png", "2 runs"),
    ],
)
def test_bad_options_are_refused(cli, options, word):
    assert_refused(cli(f"predecessors xq4_153 {options}"), word)


def test_without_the_solver_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(stage, "find_spec", lambda _: None)
    assert_refused(cli("predecessors xq4_153"), "pip install python-sat")


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_ends_a_search(count):
    np.save("a.npy", pipeline.evolve(np.array([noise(40, i) for i in range(count)]), 9))
    words = command("predecessors a.npy --steps 6 --seconds 1000 --out", saved("a.rle", "mine"))
    with running(words, stderr=subprocess.PIPE, text=True) as process:
        assert "read as" in process.stderr.readline()
        time.sleep(4)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) in (130, -signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert Path("a.rle").read_text() == "mine"
