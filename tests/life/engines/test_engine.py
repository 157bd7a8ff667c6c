import random
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from conftest import PATTERNS, SMALL_GRID, saved
from one_pattern import parse_pattern, read_pattern
from twins import as_set, plain_boards, random_map, random_setup

from pipeline.base.threads import limit_cores
from pipeline.life.boards.bitmap import Bitmap
from pipeline.life.boards.rules import parse_rule
from pipeline.life.boards.setup import Overrides, Setup, set_up
from pipeline.life.boards.soups import soup
from pipeline.life.boards.worlds import parse_world
from pipeline.life.engines import logic, tiles
from pipeline.life.engines.logic_kernels import ADDRESS, INTERPRETED
from pipeline.life.formats import rle
from pipeline.life.runs.running import run
from pipeline.life.runs.trajectory import boards

NON_TOTALISTIC = Path("/usr/share/golly/Patterns/Non-Totalistic")


def counted_by_bgolly(path, steps):
    printed = subprocess.check_output(["bgolly", "-m", str(steps), "-i", "1", path], text=True)
    counts = [line.split(": ")[1] for line in printed.splitlines() if line[0].isdigit()]
    return [int(count.replace(",", "")) for count in counts]


def assert_steps_plainly(setup, steps, engine="tiles"):
    expected, history = plain_boards(setup, steps), run(setup, steps, engine=engine)
    assert [as_set(cells) for cells in boards(setup, range(steps + 1), engine)] == expected
    assert history.live.tolist() == [len(live) for live in expected]
    assert history.births[1:].tolist() == [len(b - a) for a, b in pairwise(expected)]
    assert history.deaths[1:].tolist() == [len(a - b) for a, b in pairwise(expected)]


@pytest.mark.parametrize("seed", range(120))
def test_random_rules_and_worlds_match_the_plain_stepper(seed):
    draw = random.Random(seed)
    assert_steps_plainly(random_setup(draw, [1, 2, 3, 6, 9, 14], b0=True, stuck=True), 14)


@pytest.mark.parametrize("topology", ["box", "torus"])
@pytest.mark.parametrize("side", [62, 63, 64, 65, 127, 128, 129])
def test_sides_around_a_word(side, topology):
    for size in ((side, 5), (5, side)):
        options = Overrides(topology=topology, stuck=("corners",) * (side % 2))
        assert_steps_plainly(set_up(soup(*size, side, 0.4), options), 10)


@pytest.mark.parametrize("seed", range(10))
def test_worlds_of_several_tiles(seed):
    assert_steps_plainly(random_setup(random.Random(seed), [63, 64, 70], b0=True, stuck=True), 6)


@pytest.mark.parametrize("seed", range(40))
def test_a_few_cells_at_the_edges_of_tiles_and_of_their_row_groups(seed):
    draw = random.Random(seed)
    near = [edge + step for edge in (8, 56, 64, 72, 128) for step in (-2, -1, 0, 1)]
    cells = Bitmap.from_points([draw.choices(near, k=2) for _ in range(12)])
    rule = parse_rule(draw.choice(["B1/S", "B2/S0", "B12/S1H", "B1/S01V"]))
    assert_steps_plainly(Setup(cells, rule, parse_world(draw.choice(["P130", "T130"]))), 3)


@pytest.mark.parametrize("engine", ["tiles", "hash"])
@pytest.mark.parametrize("seed", range(12))
def test_both_engines_match_the_plain_stepper_on_random_map_rules(seed, engine):
    draw = random.Random(seed)
    cells = soup(7, 5, seed, 0.5).cells.moved(draw.randint(-99, 99), draw.randint(-99, 99))
    assert_steps_plainly(Setup(cells, random_map(draw)), 19, engine)


@pytest.mark.parametrize("engine", ["tiles", "hash"])
@pytest.mark.parametrize("seed", range(4))
def test_a_rule_steps_alike_once_it_is_compiled(seed, engine, monkeypatch):
    monkeypatch.setattr(logic, "WORTH_COMPILING", 5)
    if seed % 2:  # As on a processor with narrower registers
        features = logic.get_host_cpu_features().replace("+avx512", "-avx512")
        monkeypatch.setattr(logic, "get_host_cpu_features", lambda: features)
    setup = Setup(soup(70, 5, seed, 0.5).cells, random_map(random.Random(f"{seed} {engine}")))
    assert_steps_plainly(setup, 9, engine)
    words = logic.logic_of(setup.rule).words
    interpreted = words[INTERPRETED]
    assert_steps_plainly(setup, 9, engine)
    assert words[ADDRESS] and words[INTERPRETED] == interpreted


@pytest.mark.parametrize("seed", range(30))
def test_border_step_is_the_first_with_a_cell_on_the_edge_of_a_box(seed):
    draw = random.Random(seed)
    width, height = draw.choice([(9, 12), (64, 65), (70, 0), (0, 129)])
    corner = [draw.choice([1, 2, side - 6, side - 5]) if side else -2 for side in (width, height)]
    setup = Setup(
        soup(4, 4, seed, 0.6).cells.moved(*corner), world=parse_world(f"P{width},{height}")
    )
    touching = [
        step
        for step, cells in enumerate(boards(setup, range(7)))
        for x, y in as_set(cells)
        if (width and x in (0, width - 1)) or (height and y in (0, height - 1))
    ]
    assert run(setup, 6).border_step == min(touching, default=None)


def test_only_a_box_has_a_border():
    pattern = soup(4, 4, 1, 1.0)
    found = [run(set_up(pattern, Overrides(topology=t)), 9) for t in ("box", "torus", "plane")]
    assert [history.border_step for history in found] == [0, None, None]


def test_sleeping_tiles_wake_and_empty_ones_are_dropped():
    """A glider crosses many tiles and then hits a blinker that has long been asleep."""
    setup = set_up(parse_pattern("bo$2bo$3o598$600b3o!"), Overrides(stuck=((-70, 0),)))
    assert_steps_plainly(setup, 2450)


def test_threads_change_nothing(monkeypatch):
    setup = set_up(soup(400, 300, 1, 0.5), Overrides())
    with limit_cores(1):
        alone = run(setup, 300, engine="tiles")
    monkeypatch.setattr(tiles, "_TILES_PER_THREAD", 4)
    with limit_cores(3):
        together = run(setup, 300, engine="tiles")
    assert np.array_equal(alone.births, together.births)
    assert alone.last == together.last


def test_cost_follows_the_live_region():
    far = 10**17
    setup = set_up(parse_pattern(f"3o{far}b3o{far}$3o!"), Overrides())
    assert run(setup, 1000).ending == ("oscillating", 0, 2, 0, 0)


@pytest.mark.parametrize(
    ("stuck", "counts"), [((), [15, 11, 8, 4, 4]), (("corners",), [17, 18, 18, 18, 14, 17])]
)
def test_the_puzzles_example(stuck, counts):
    setup = set_up(parse_pattern(SMALL_GRID), Overrides(stuck=stuck))
    assert run(setup, len(counts) - 1).live.tolist() == counts


def test_the_gun_adds_a_glider_every_30_steps():
    live = run(set_up(read_pattern(PATTERNS / "gosper-gun.lif"), Overrides()), 3000).live
    assert live[::30].tolist() == [36 + 5 * k for k in range(101)]


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly, from Golly")
@pytest.mark.parametrize("seed", range(150))
def test_random_rules_and_worlds_match_bgolly(seed):
    setup = random_setup(random.Random(seed), [4, 7, 20, 63, 64, 65, 130])
    path = saved("pattern.rle", rle.write(setup.cells, setup.rule, setup.world, ["a test"]))
    assert run(setup, 80).live.tolist() == counted_by_bgolly(path, 80)


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly, from Golly")
@pytest.mark.parametrize("path", sorted(NON_TOTALISTIC.rglob("*.rle")), ids=lambda path: path.stem)
def test_gollys_non_totalistic_patterns_match_bgolly(path):
    setup, expected = set_up(read_pattern(path), Overrides()), counted_by_bgolly(path, 300)
    for engine in ("tiles", "hash"):
        assert run(setup, 300, engine=engine).live.tolist() == expected
