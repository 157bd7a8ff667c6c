"""W0 to W255, against brute force in one row and against Golly elsewhere."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_refused, saved
from one_pattern import read_pattern
from PIL import Image

import pipeline

RULES = [f"W{number}" for number in range(256)]


def plain_step(rows, number, is_ring=True):
    left, right = np.roll(rows, 1, axis=-1), np.roll(rows, -1, axis=-1)
    if not is_ring:
        left[..., 0] = right[..., -1] = 0
    return number >> (4 * left + 2 * rows + right) & 1


def plain_history(row, number, steps, is_ring=True):
    rows = [row]
    for _ in range(steps):
        rows.append(plain_step(rows[-1], number, is_ring))
    return np.array(rows)


@pytest.mark.parametrize(("width", "topology"), [(67, "torus"), (7, "torus"), (9, "box")])
def test_every_rule_runs_as_brute_force_does(width, topology):
    row = np.random.default_rng(width).integers(0, 2, width)
    runs = pipeline.simulate(row[None], rule=RULES, topology=topology, steps=12).runs
    boards = pipeline.boards([run.run for run in runs], range(13))
    for number, run in enumerate(runs):
        history = plain_history(row, number, 12, topology == "torus")
        assert (boards[number, :, 0] == history).all(), run.rule
        rows = [each.tobytes() for each in history]
        first = next((step for step, each in enumerate(rows) if each in rows[step + 1 :]), None)
        assert run.outcome == "extinct" or run.cycle_start == first, run.rule
        assert (run.outcome == "extinct") == (number % 2 == 0 and not history[-1].any())
    assert sum(pipeline.analyze().fates.values()) == 256
    assert pipeline.read("life_objects").is_empty()


def test_every_rule_evolves_a_row_and_a_stack_of_rows():
    rows = np.random.default_rng(0).integers(0, 2, (3, 12))
    for number, rule in enumerate(RULES):
        history = plain_history(rows, number, 5)
        assert (
            pipeline.evolve(rows[0], "0..5", rule=rule, topology="torus") == history[:, 0]
        ).all()
        stack = pipeline.evolve(rows[:, None], 5, rule=rule, topology="torus")
        assert (stack[:, 0] == history[-1]).all(), rule


@pytest.mark.parametrize(
    "width", [6, *(pytest.param(each, marks=pytest.mark.slow) for each in (1, 2, 3, 12))]
)
def test_every_rule_has_the_basins_of_brute_force(width):
    spaces = pipeline.basins(f"{width}x1", rule=RULES).spaces
    attractors, bits = pipeline.read("life_attractors"), np.arange(width)
    boards = np.arange(1 << width)
    for number, space in enumerate(spaces):
        after = plain_step(boards[:, None] >> bits & 1, number) @ (1 << bits)
        ends, depth = boards, 0
        while len(set(after[ends].tolist())) < len(set(ends.tolist())):
            ends, depth = after[ends], depth + 1
        cycles = {}
        for board in set(ends.tolist()):
            cycle = [board]
            while after[cycle[-1]] != board:
                cycle.append(int(after[cycle[-1]]))
            cycles[board] = min(cycle), len(cycle)
        basins = Counter(cycles[board] for board in ends.tolist())
        own = attractors.filter(space=space["space"])["period", "basin", "copies"].rows()
        assert sorted((period, basin) for period, basin, n in own for _ in range(n)) == sorted(
            (period, basin) for (_, period), basin in basins.items()
        ), number
        assert space["gardens_of_eden"] == len(boards) - len(set(after.tolist()))
        assert space["longest_transient"] == depth


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize("number", [30, 54, 90, 110, 184])
def test_an_even_rule_runs_on_the_plane_as_in_golly(number):
    path = saved("start.rle", f"x = 5, y = 2, rule = W{number}\no2bo$b2obo!\n")
    subprocess.run(["bgolly", "-m", "20", "-o", "end.rle", path], check=True, capture_output=True)
    ours = np.argwhere(pipeline.evolve(path, 20))[:, ::-1]
    assert (ours - ours.min(axis=0) == read_pattern("end.rle").cells.points()).all()


def test_an_odd_rule_needs_one_row(cli):
    assert_refused(cli("simulate o! --rule W193"), "one row", "--size 101x1")
    assert_refused(cli("basins --size 4 --rule W193"), "one row", "--size 4x1")
    assert cli("simulate o! --rule W193 --size 101x1").code == 0
    spaces = cli("basins --size 3..4x1 --rule W193 --json").json["spaces"]
    assert [each["space"] for each in spaces] == ["torus-3x1-w193", "torus-4x1-w193"]
    assert cli("export --run torus-4x1-w193:0 --step 1 --out -").out.endswith("\n####\n")


def test_one_row_is_drawn_in_space_and_time(cli):
    [run] = pipeline.simulate("o!", rule="rule 90", size="7x1", steps=3).runs
    printed = cli(f"export --run {run.run} --step 0..3 --out -").out
    assert printed == "steps 0..3, a row each\n...#...\n..#.#..\n.#...#.\n#.#.#.#\n"
    pixels = np.asarray(Image.open(pipeline.export("all.png", run=run.run)).convert("L"))
    side = (pixels.shape[1] - 20) // 7
    dark = pixels[10 + side // 2 :: side, 10 + side // 2 :: side][:4, :7] < 128
    assert (dark == pipeline.boards(run.run, range(4))[:, 0]).all()
    assert "Golly" in pipeline.export("row.rle", run=run.run, step=0).read_text()
    assert pipeline.simulate(Path("row.rle"), steps=3).runs[0].final == 4
    assert "A space-time picture" in pipeline.report().index.read_text()
    assert_refused(cli("export --run torus-9x1-w30:1 --step 5000 --out a.png"), "--step 0..499")
