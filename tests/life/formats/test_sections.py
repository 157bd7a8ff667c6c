"""Patterns among other text, and several in one file."""

import random
import shutil
import subprocess

import pytest
from conftest import assert_refused, saved
from one_pattern import parse_pattern, read_pattern

from pipeline import PipelineError
from pipeline.life.boards.pattern import Pattern
from pipeline.life.boards.setup import Overrides, set_up
from pipeline.life.formats import parse_patterns, rle, sections

GLIDER = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]]
WITH_HEADER = {
    "rle": "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!",
    "one line": "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
    "bare": "bo$2bo$3o!",
    "1.05": "#Life 1.05\n#N\n#P 0 0\n.*\n..*\n***",
    "1.06": "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2",
    "macrocell": "[M2]\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#D A glider.\n#L .A$2.\n#L A$3A",
    "cells": "!Name: Glider\n!\n.O\n..O\nOOO",
    "apgcode": "xp4_456",
}
PICTURES = {
    "grid": ".#.\n..#\n###",
    "digits": "010\n001\n111",
    "csv": "0,1,0\n0,0,1\n1,1,1",
    "letters": ".O.\n..O\nOOO",
}
EVERY = WITH_HEADER | PICTURES
WRAPPINGS = [
    "I found this today:\n\nCode: Select all\n{}\n\nWhat do you think of it?\n",
    "## A glider\n\nHere it is!\n\n```text\n{}\n```\n\n---\nIt moves 1 cell in 4 steps...\n",
    "Starting board (t=0):\n{}\nThat is all.",
    "Look: [code]\n{}[/code]\nThanks",
]


def cells_in(text):
    return [pattern.cells.points().tolist() for pattern in parse_patterns(text).patterns]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("text", EVERY.values(), ids=EVERY)
def test_text_around_a_pattern_is_left_out(text, wrapping):
    wrapped = wrapping.format(text)
    assert cells_in(wrapped) == [GLIDER]
    assert wrapped.strip().count("\n") + 1 in parse_patterns(wrapped).left_out
    assert cells_in("".join(f"> {line}\n" for line in wrapped.split("\n"))) == [GLIDER]


@pytest.mark.parametrize("between", ["\n", "\n\n", "\nAnd then:\n", "\n```\n\nNext\n```\n"])
@pytest.mark.parametrize("first", WITH_HEADER.values(), ids=WITH_HEADER)
def test_each_pattern_of_a_file_is_read(first, between):
    for second in WITH_HEADER.values():
        assert cells_in(first + between + second) == [GLIDER, GLIDER], second


@pytest.mark.parametrize("between", ["\n\n", "\nStep 1\n", "\n\nAfter 1 step:\n", "\n---\n"])
@pytest.mark.parametrize("text", PICTURES.values(), ids=PICTURES)
def test_each_picture_of_a_file_is_read(text, between):
    assert cells_in(between.join([text] * 3)) == [GLIDER] * 3


@pytest.mark.parametrize(
    "text",
    [
        "x = 3, y = 3 bo$2bo$3o!",
        "x=3,y=3,rule=B3/S23,bo$2bo$3o!",
        "x = 3, y = 3, rule = B3 / S23 bo$ 2bo$\n3o!",
        "x = 3, y = 3, rule = LifeHistory .A$2.A$3A!",
        "Code: Select all x = 3, y = 3, rule = B3/S23 bo$2bo$3o! Nice, is it not?",
        "#N Glider #C All on one line. x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "[code]x = 3, y = 3\nbo$2bo$3o![/code]",
        "Try `bo$2bo$3o!` at x = 3, y = 4 for $5.",
        "```\nx = 3, y = 3\nbo$2bo$3o\n```\nNice!",
        "x = 3, y = 3\nbo$2bo$3o!\nIt looks like\n.#.\n..#\n###\nand is xq4_153.",
        "#C x = 1, y = 1\n#C o!\nx = 3, y = 3\nbo$2bo$3o!",
        "The glider is xp4_456, they say.",
        "3 3\n010\n001\n111",
        "7\n.#.\n..#\n###",
        ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
        '"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,1\n"3",1,1,1\n',
        ".#.\n\n..#\n###",
        "p2, p3, p4, p5, see [[1]] and {{cite}}:\nbo$2bo$3o!",
        "In B3/S23:\nbo$2bo$3o!",
    ],
)
def test_ways_to_paste_one_glider(text):
    assert set_up(parse_pattern(text), Overrides()).cells.points().tolist() == GLIDER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Board:\n.#.\n.x#\n###\n", "line 3, column 2: unexpected 'x'"),
        ("Board:\n.#.\nxxx\n###\n", "line 3, column 1"),
        ("Board:\n.#.\n..#\n###  <- the last row", "line 4, column 6"),
        ("Board: .#.\n..#\n###\n", "line 1, column 1"),
        ("0,1,0\n0,0,1\nNA,NA,NA\n", "line 3, column 1"),
        ("#DIV/0!,1,0\n0,0,1\n1,1,1\n", "line 1, column 1"),
        ("0,foo,0\n0,0,1,0\n1,1,1,0\n", "line 1, column 3"),
        ("010\n\n0010\n1110\n", "line 3, column 4: this row has 4"),
        ("!Name: a\n.O..\n-\n..O\n", "line 3, column 1"),
        ("bo$-2bo$\n3o!", "line 1, column 4"),
        ("#Life 1.06\n1 0\n2 three\n", "line 3"),
        ("010\n234\n111\n", "line 2, column 1"),
        ("..#.\n..#.\n\n.#..\n.#..\n", "line 3: this blank line"),
        ("..#\n..#\n\n.#.\n.#.\n...\n", "line 3: this blank line"),
        ("Here:\nb2o$2q$\nbo$2o!", "line 2, column 6"),
        ("Here:\nb2o$2o$\nbo$2q!", "line 3, column 5"),
        ("Here: x = 3, y = 3 b2o$2q$bo!", "line 1, column 25"),
        ("x = 3, y = 3, rule = B3/S232o$2o!", "line 1: the header runs into"),
        ("Here:\n#Life 1.06\n1 2\nand so on\n3 4\n", "line 4"),
        ("[M2]\n*$\n4 1 1 0 0\n5 2 2 0 two\n", "line 4"),
        ("In B36/S23:\nbo$2bo$3o!", "line 1: this text names the rule 'B36/S23'"),
        ("#MCell 4\n#GAME Cyclic CA\n#RULE R1/T3/C3\n#L AB", "line 2: MCell's game 'Cyclic CA'"),
        ("#MCell 4\n#BOARD big\n#L A", "line 2: #BOARD"),
        ("#MCell 4\n#L A$2o", "line 2, column 7"),
        ("x = 1, y = 1\n200000001o!", "the limit is 200,000,000"),
        ("x = 1, y = 1\n" + "999999999999999999b" * 2 + "o!", "line 2: a count"),
        ("Wait\n...\nfor it\n***\nand\n1\n", "line 1: this is not"),
        ("Note\nxs5_33\n", "line 2: the apgcode"),
    ],
)
def test_what_is_doubtful_or_damaged_is_refused(text, message):
    with pytest.raises(PipelineError, match=f"^file.*{message}"):
        set_up(parse_pattern(text, "file"), Overrides())


def test_the_rule_option_settles_a_rule_in_a_caption():
    setup = set_up(parse_pattern("In B36/S23:\n3o!"), Overrides.parse(rule="B36/S23"))
    assert str(setup.rule) == "B36/S23"


def test_each_pattern_keeps_its_own_rule_and_place_and_a_bad_one_costs_no_other():
    text = (
        "#r 23/36\nx = 1, y = 1\no\n#CXRLE Pos=5,6\nx = 1, y = 1\no!\n"
        "x = 1, y = 1\nq!\nhttps://catagolue.hatsya.com/object/xp2_7/b38s23\nxs1_1/b2s\n"
    )
    first, second, bad, last = parse_patterns(text).patterns
    assert [each.rule for each in (first, second, last)] == ["23/36", "B3/S23", "b2s"]
    assert [each.cells.bounds[:2] for each in (first, second)] == [(0, 0), (5, 6)]
    assert "line 8, column 1" in str(bad)


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("x = 3, y = 3\nbo$2bo$3o", "no closing !"),
        ("#MCell 4\n#DIV #NOISE,act=1,cycl=1\n#L 3A", "diversities"),
    ],
)
def test_a_doubt_about_a_file_is_told(text, notice, caplog):
    parse_pattern(text)
    assert notice in caplog.text


@pytest.mark.parametrize(
    ("text", "name", "live"),
    [("x = 3, y = 3\nbo$2bo$", "rle", 2), ("[M2]\n*$\n.*$\n4 1 0 0 0\n", "macrocell", 1)],
)
def test_a_file_that_is_cut_short_runs_only_if_its_format_is_named(text, name, live, cli):
    saved("cut", text)
    assert_refused(cli("simulate cut"), "cut, line", "cut short", f"--format {name}")
    assert f"{live} live" in cli(f"simulate cut --steps 0 --format {name}").out


@pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly")
@pytest.mark.parametrize("board", ["", "#BOARD 9x8\n#WRAP 1\n", "#BOARD 10x7\n#WRAP 0\n"])
@pytest.mark.parametrize("data", [".2A$2A$.A", "$.4B$C"])
def test_mcell_is_placed_as_golly_places_it(board, data):
    path = saved("a.mcl", f"#MCell 4.20\n#GAME Life\n#RULE 23/36\n{board}#L {data}\n")
    setup = set_up(read_pattern(path), Overrides())
    ours = saved("b.rle", rle.write(setup.cells, setup.rule, setup.world, []))
    for file in (path, ours):
        command = ["bgolly", "-a", "HashLife", "-m", "0", "-o", f"{file}.mc", file]
        subprocess.run(command, check=True, capture_output=True)
    theirs, ours = (set_up(read_pattern(f"{file}.mc"), Overrides()) for file in (path, ours))
    assert (theirs.cells, theirs.rule, theirs.world) == (ours.cells, ours.rule, ours.world)
    assert theirs.cells.population == setup.cells.population > 0


@pytest.mark.parametrize("seed", range(20))
def test_damaged_mixtures_are_read_or_clearly_refused(seed):
    draw, outcomes = random.Random(seed), set()
    junk = [*"#!$\n-09xX=:,.*é²\t`>[z/", "9" * 30, "", "\n\n", "x = "]
    for _ in range(60):
        parts = draw.sample(list(EVERY.values()), draw.randint(1, 3))
        text = draw.choice([*WRAPPINGS, "{}"]).format("\n".join(parts))
        for _ in range(draw.randint(1, 4)):
            at = draw.randrange(len(text) + 1)
            text = text[:at] + draw.choice(junk) + text[at + draw.choice([0, 1, 5]) :]
        try:
            for pattern in parse_patterns(text, "damaged").patterns:
                if not isinstance(pattern, Pattern):
                    raise pattern
                outcomes.add(set_up(pattern, Overrides()).cells.population > 0)
        except PipelineError as error:
            outcomes.add(str(error)[:7] + str("\n" in str(error)))
    assert outcomes - {False} == {True, "damagedFalse"}


def test_too_many_patterns_or_lines_are_refused(monkeypatch):
    monkeypatch.setattr(sections, "MAX_PATTERNS", 3)
    monkeypatch.setattr(sections, "MAX_LINES", 10)
    for text, limit in (
        ("3o!\n" * 4, "3 patterns"),
        ("xp2_7\n" * 4, "3 pat"),
        ("a\n" * 11, "10 li"),
    ):
        with pytest.raises(PipelineError, match=f"limit of {limit}"):
            parse_patterns(text)
