"""Rules of every family go through `simulate`, `analyze` and `report`."""

import base64
import random

import pytest

import pipeline
from pipeline.life.boards.neighbourhoods import letters
from pipeline.life.report import runs
from pipeline.life.stages import analyze


def counts(draw, among, with_letters=False):
    chosen = sorted(draw.sample(among, draw.randint(1, 2)))
    some = (
        (lambda count: draw.choice(["", "-"]) + draw.choice([*letters(count)]))
        if with_letters
        else (lambda _: "")
    )
    return "".join(f"{count}{some(count)}" for count in chosen)


def sparse_map(draw):
    bits = "".join(
        str(int(2 <= each.bit_count() <= 4 and draw.random() < 0.3)) for each in range(512)
    )
    return "MAP" + base64.b64encode(int(bits, 2).to_bytes(64)).decode()


FAMILIES = {
    "totalistic": lambda draw: f"B{counts(draw, [3, 4, 5, 6])}/S{counts(draw, range(6))}",
    "hexagonal": lambda draw: f"B{counts(draw, [3, 4, 5])}/S{counts(draw, range(1, 5))}H",
    "von Neumann": lambda draw: f"B{counts(draw, [2, 3, 4])}/S{counts(draw, range(5))}V",
    "letters": lambda draw: f"B{counts(draw, [3, 4], True)}/S{counts(draw, [1, 2, 3], True)}",
    "MAP": sparse_map,
    "B0": lambda draw: f"B0{counts(draw, [1, 2, 3])}/S{counts(draw, range(9))}:T12,12",
}


@pytest.mark.parametrize("family", FAMILIES)
def test_an_apgcode_has_one_description_under_a_rule(family, caplog):
    draw = random.Random(family)
    rules = [FAMILIES[family](draw) for _ in range(4)] + ["B3/S23H"] * (family == "hexagonal")
    stored = pipeline.simulate(soup="10x10", seeds="1..30", rule=rules, steps=40, cells="last")
    assert sum(pipeline.analyze().fates.values()) == pipeline.report().runs == len(stored.runs)
    assert [each.message for each in caplog.records if each.levelname == "WARNING"] == []
    objects = pipeline.read("life_objects").join(
        pipeline.read("life_runs").select("run", "rule"), "run"
    )
    sorts = objects.drop("run", "count").unique()
    assert len(sorts) == sorts.select("rule", "apgcode").n_unique()


def test_a_run_that_fails_holds_up_no_other(cli, monkeypatch):
    def failing_once(function):
        calls = []
        return lambda *a, **k: function(*a, **k) if calls or calls.append(1) else 1 / 0

    pipeline.simulate(["2o$2o!", "3o!"], steps=4)
    monkeypatch.setattr(analyze, "fate_of", failing_once(analyze.fate_of))
    monkeypatch.setattr(runs, "shoot", failing_once(runs.shoot))
    assert "has no census: ZeroDivisionError" in cli("analyze").err
    assert pipeline.read("life_summary")["objects"].to_list() == [None, 1]
    assert "could not be drawn: ZeroDivisionError" in cli("report").err
    assert pipeline.report().index.read_text().count("<canvas") == 2
