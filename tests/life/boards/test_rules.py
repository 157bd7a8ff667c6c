import base64
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import saved

from pipeline.base.errors import PipelineError
from pipeline.life.boards.neighbourhoods import SYMMETRIES, letters
from pipeline.life.boards.rules import LIFE, NAMED, golly_note, parse_rule

MAP_LIFE = (
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
)


def random_hensel(draw):
    def condition(count):
        listed = draw.sample(list(letters(count)), draw.randint(0, len(letters(count))))
        return f"{count}{draw.choice(['', '-'])}{''.join(listed)}"

    birth, survival = (map(condition, draw.sample(range(least, 9), 5)) for least in (1, 0))
    return f"B{''.join(birth)}/S{''.join(survival)}"


@pytest.mark.parametrize(
    ("canonical", "others"),
    [
        ("B3/S23", ["b3s23", "S23/B3", "23/3", "s32b33", "Life", "LifeHistory", " B3 / S23 "]),
        ("B3/S23", ["B3_S23", "B3/S23/2", "23/3/2", "B3/S23/C2", "g2b3s23", "Conway's Life"]),
        ("B36/S23", ["23/36", "B36/S23History", "HighLife", "high life"]),
        ("B3678/S34678", ["Day & Night", "DayAndNight", "day-and-night"]),
        ("B2/S", ["B2", "/2", "Seeds"]),
        ("B2/S013V", ["013/2v", "013/2/2V"]),
        ("B246/S34H", ["b246s34h"]),
        ("B2-a/S12", ["B2cekin/S12", "12/2-a", "B2-A_S12", "JustFriends"]),
        ("B4aceikny/S", ["B4-qjrtwz/S"]),
        ("B23/S", ["B2aceikn3/S", "B2-3/S"]),
        ("B3/S", ["B2-aceikn3/S"]),
        (MAP_LIFE, [MAP_LIFE + "==", "map" + MAP_LIFE[3:]]),
    ],
)
def test_rule_spellings(canonical, others):
    assert {str(parse_rule(text)) for text in [canonical, *others]} == {canonical}


@pytest.mark.parametrize(
    ("rule", "family"),
    [
        ("345/2/4", "Generations"),
        ("B2/S/C3", "Generations"),
        ("B2-a/S12/12", "Generations"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("W256", "W0 to W255"),
        ("LifeSuper", "named"),
        ("B39/S23", "8 neighbours"),
        ("B5/SV", "4 neighbours"),
        ("B1a/S", "1a; 1 takes ce"),
        ("B2e/S3H", "all 8 neighbours"),
        ("B2a2-c/S", "twice"),
        ("B3/S23x", "cannot read"),
        ("MAPAAAA", "86, 22 or 6"),
        ("", "cannot read"),
    ],
)
def test_other_rules_are_refused_by_name(rule, family):
    with pytest.raises(PipelineError, match=family):
        parse_rule(rule)


def test_every_name_gives_its_rule():
    assert {name: str(parse_rule(name)) for name in NAMED} == NAMED


@pytest.mark.parametrize(("suffix", "around"), [("", "01235678"), ("V", "1357"), ("H", "013578")])
def test_tables_count_neighbours_and_equal_their_maps(suffix, around):
    cells = sorted(int(cell) for cell in around)
    rule = parse_rule(f"B13/S024{suffix}")
    entries = {}
    for arrangement in range(512):
        bits = f"{arrangement:09b}"
        count = sum(bits[cell] == "1" for cell in cells)
        assert rule.table[arrangement] == (count in ((0, 2, 4) if bits[4] == "1" else (1, 3)))
        entries["".join(bits[cell] for cell in sorted([*cells, 4]))] = rule.table[arrangement]
    number = int("".join(str(entries[key]) for key in sorted(entries)), 2)
    digits = base64.b64encode(number.to_bytes(len(entries) // 8, "big")).decode()
    assert parse_rule(f"MAP{digits}").table == rule.table


def test_letters_split_the_arrangements_between_them():
    found = [each for count in range(9) for ones in letters(count).values() for each in set(ones)]
    assert sorted(found) == [each for each in range(1, 495) if not each & 16]


def test_what_a_rule_says_of_itself():
    assert parse_rule(MAP_LIFE).totals == LIFE.totals == ({3}, {2, 3})
    assert parse_rule("B2-a/S12").totals is parse_rule("B2/SV").totals is None
    assert parse_rule("B2-a/S12").symmetries == SYMMETRIES
    hexagonal = ((1, 0, 0, 1), (-1, 0, 0, -1), (0, 1, 1, 0), (0, -1, -1, 0))
    assert parse_rule("B2/S34H").symmetries == hexagonal
    assert golly_note(LIFE) is None
    assert "holes" in golly_note(parse_rule("AntiLife"))
    assert "every other step" in golly_note(parse_rule("B03/S23"))


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs bgolly, from Golly")
@pytest.mark.parametrize("seed", range(30))
def test_spelling_is_gollys(seed):
    text = random_hensel(random.Random(seed))
    path = saved("in.rle", f"x = 1, y = 1, rule = {text}\no!\n")
    subprocess.run(["bgolly", "-m", "0", "-o", "out.rle", path], check=True, capture_output=True)
    assert f"rule = {parse_rule(text)}\n" in Path("out.rle").read_text()
