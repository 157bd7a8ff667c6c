"""Verdicts in bulk."""

import gzip
import json
import random
from itertools import permutations
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from conftest import assert_refused, saved

import pipeline
from pipeline.hanoi.puzzles.definitions import choose_one
from pipeline.hanoi.puzzles.puzzle import Puzzle

VERDICT = ["solved", "legal_prefix", "length", "optimum", "first_wasted", "remaining", "error"]

# What comes before the moves, each move, what stands between them, what follows, and the pegs
NOTATIONS = [
    ("", "{a} {b}", "\n", "", "1234"),
    ("", "{a}{b}", " ", "", "ABCD"),
    ("", "{a}->{b}", ", ", "", "ABCD"),
    ("", "{d} {a} {b}", "\n", "", "ABCD"),
    ("", "Move disk {d} from Peg {a} to Peg {b}", "\n", "", "1234"),
    ("", "{k}. **Move disc {d}** from {a} to {b}.", "\nThat keeps to the rules.\n", "", "ABCD"),
    ("moves = [", "[{d}, {a}, {b}]", ", ", "]", "1234"),
    ("```python\nmoves = [\n", "  [{d}, {a}, {b}],  # step {k}", "\n", "\n]\n```", "1234"),
    ("[", "('{a}', '{b}')", ", ", "]", "ABCD"),
    ('{"moves": [', '{{"disk": {d}, "from": "{a}", "to": "{b}"}}', ", ", "]}", "ABCD"),
    ("step,peg0,from,to,ms\n", "{k},3 2,{a},{b},51", "\n", "", "1234"),
    ("| # | Move | Peg A |\n|--|--|--|\n", "| {k} | {a} → {b} | [3, 2] |", "\n", "", "ABCD"),
    ("", "(move d{d} peg{a} peg{b})", "\n", "\n; cost", "1234"),
]
WRAPPINGS = [
    "{answer}",
    "<think>\nPerhaps:\n{draft}\nHmm, or not.\n</think>\n\n{answer}",
    "My plan:\n1. Move the small disc to peg 3\n{draft}\n<answer>\n{answer}\n</answer>\nDone!",
    "<answer>{draft}</answer>\nWait, let me redo that.\n<answer>{answer}</answer>",
    "A first try:\n{draft}\n\n**Final answer:**\n{answer}\n\nI hope this helps.",
]


def spelled(notation, moves):
    before, form, between, after, pegs = notation
    texts = (
        form.format(k=k, d=d, a=pegs[a - 1], b=pegs[b - 1]) for k, (d, a, b) in enumerate(moves, 1)
    )
    return before + between.join(texts) + after


def spoiled(row, draw):
    """Moves, and their verdict as it follows from the way in which they were spoiled."""
    moves, best = row["solution"], row["length"]
    k, how = draw.randrange(1, best), draw.choice(["not", "cut", "illegal", "detour"])
    disc, a, b = moves[k - 1]
    if how == "cut":
        return moves[:k], (False, k, k, best, None, best - k, None)
    if how == "illegal":
        return [*moves[:k], [disc, b, b], *moves[k:]], (
            False,
            k,
            best + 1,
            best,
            None,
            best - k,
            None,
        )
    if how == "detour" and row["variant"] in ("classic", "london", "magnetic"):
        longer = [*moves[:k], [disc, b, a], *moves[k - 1 :]]
        return longer, (True, best + 2, best + 2, best, k + 1, 0, None)
    return moves, (True, best, best, best, None, 0, None)


@pytest.mark.parametrize(
    ("n", "options"),
    [
        ("3..6", {}),
        (12, {"length": 40}),
        ("3..4", {"variant": "cyclic"}),
        (4, {"pegs": 4}),
        ("3..4", {"variant": "london"}),
        (3, {"variant": "magnetic"}),
        (3, {"variant": "double"}),
    ],
)
def test_spoiled_solutions_get_their_known_verdicts(n, options):
    draw, answers, expected = random.Random(str(options)), [], []
    rows = pipeline.problems(n, count=20, **options)
    choices = rows.filter(pl.col("length") > 1).to_dicts()
    for notation in NOTATIONS:
        for wrapping in WRAPPINGS * (1 if n == 12 else 3):
            row = draw.choice(choices)
            moves, verdict = spoiled(row, draw)
            draft = spelled(draw.choice(NOTATIONS), row["solution"])
            text = wrapping.format(answer=spelled(notation, moves), draft=draft)
            answers.append({"problem": row["problem"], "response": text})
            expected.append(verdict)
    found = pipeline.grade(answers, problems=rows).records.select(VERDICT).rows()
    for answer, ours, known in zip(answers, found, expected, strict=True):
        assert ours == known, answer["response"]


@pytest.mark.parametrize("variant", ["classic", "cyclic", "london", "moves-12-23-21"])
def test_random_walks_against_the_solver(variant):
    draw, puzzle = random.Random(variant), Puzzle(choose_one(variant=variant), 3)
    for row in pipeline.problems(3, variant=variant, count=8).to_dicts():
        [stacks], moves, distances = puzzle.parse(row["start"]), [], [row["length"]]
        for _ in range(draw.randrange(6)):
            legal = [m for m in permutations((1, 2, 3), 2) if not puzzle.why_illegal(stacks, *m)]
            if legal:
                moves.append(draw.choice(legal))
                stacks = puzzle.after(stacks, *moves[-1])
                ends = {"start": puzzle.spell(stacks), "goal": row["goal"]}
                distances.append(pipeline.solve(3, variant=variant, **ends).length)
        wasted = next((k for k, left in enumerate(distances) if left != row["length"] - k), None)
        [found] = pipeline.grade([row | {"moves": moves}]).records.to_dicts()
        assert (found["first_wasted"], found["remaining"]) == (wasted, distances[-1])
        assert (found["input_length"], found["length"]) == (row["length"], len(moves))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (
            "Move disk 2 from A to B\nMove disk 1 from A to C\nMove disk 2 from B to C",
            {"disc_numbers": "n..1"},
        ),
        ("[[1, 2, 1], [1, 3, 2], [2, 3, 1]]", {"order": "from,to,disc"}),
        ("red->green, red->blue, green->blue", {"peg_names": "red,green,blue"}),
        ("A->B, A->C, B->C\n\nOr else:\n\nA->C, A->B, C->B", {"answer": 1}),
        ("<think>A->B\nA->C\nB->C", {"answer": "last"}),
        ("K->W, K->J, W->J", {"peg_names": "K,W,J"}),
        ("Move the red ball from A to B\nblue A C\nred B C", {"disc_names": "red,blue"}),
    ],
)
def test_no_reading_is_taken_for_solving(text, told):
    assert not pipeline.grade([text, "A->B"], n=2).records["solved"][0]
    assert pipeline.grade([text], n=2, **told).records["solved"][0]
    assert pipeline.check(text, 2, **told).solved


def test_pegs_count_from_0_only_if_that_is_said():
    ends = {"n": 2, "start": "12", "goal": "13"}
    assert pipeline.grade(["1->2"], **ends).records["solved"].to_list() == [False]
    assert pipeline.grade(["1->2"], **ends, peg_names="0,1,2").records["solved"].to_list() == [True]


def test_pegs_are_numbered_alike_in_a_file_or_in_each_group(cli):
    zero = "who,start,response\na,1,0 2\na,2,1 2\n"
    assert cli(f"grade {saved('a.csv', zero)} --n 1 --json").json["by_n"][0]["solved"] == 2
    saved("a.csv", zero + "b,1,1 3\nb,1,1 2\n")
    assert_refused(cli("grade a.csv --n 1"), "record 1", "record 3", "--peg-names 0,1,2", "--group")
    for options, solved in [("--group who", [1, 1, 1, 0]), ("--peg-names 0,1,2", [1, 1, 0, 0])]:
        rows = cli(f"grade a.csv --n 1 --json {options}").json["records"]
        assert [row["solved"] for row in rows] == solved


def test_a_damaged_row_of_csv_is_named():
    rows = pipeline.grade(saved("a.csv", 'n,response\n1,"1"3"\n1,1,3\n1,1 3\n')).records
    assert rows["solved"].to_list() == [None, None, True]
    assert "stray quote" in rows["error"][0] and "line 3" in rows["error"][1]


RECORDS = [
    {"id": "007", "n": 2, "start": "11", "response": 'Well, "then":\nA → B\nA → C\nB → C'},
    {"id": "=1", "n": 3, "start": "331", "response": "1 2\n2 3"},
    {"id": "x", "n": 2, "start": None, "response": "No idea."},
    {"id": "y", "n": 2, "start": "99", "response": "1 2"},
]


def test_every_form_of_input_gives_the_same(cli):
    frame, lines = pl.DataFrame(RECORDS), "".join(json.dumps(row) + "\n" for row in RECORDS)
    frame.write_parquet("a.parquet")
    files = {
        "a.jsonl": lines,
        "pasted.jsonl": "```json\n# run 1\n" + lines.replace("}\n", "},\n") + "```\n",
        "a.jsonl.gz": gzip.compress(lines.encode()),
        "a.json": json.dumps(RECORDS, indent=1),
        "a.csv": frame.write_csv(),
        "b.csv": ("Results\r\n" + frame.rename(str.title).write_csv(separator=";")).encode(
            "utf-16"
        ),
    }
    inputs = [*(saved(*file) for file in files.items()), "a.parquet", RECORDS, iter(RECORDS)]
    for given in (*inputs, frame, frame.lazy(), frame.to_arrow(), pd.DataFrame(RECORDS)):
        found = pipeline.grade(given).records
        assert found.select(*found.columns[:2], *VERDICT[:-1]).rows() == [
            ("007", 2, True, 3, 3, 3, None, 0),
            ("=1", 3, True, 2, 2, 1, 1, 0),
            ("x", 2, None, None, None, 3, None, None),
            ("y", 2, None, None, None, None, None, None),
        ]
    result = cli("grade a.jsonl --out v.csv --json")
    assert list(result.json["records"][0])[:11] == [*RECORDS[0], *VERDICT]
    assert [(row["n"], row["errors"], row["solved"]) for row in result.json["by_n"]] == [
        (2, 2, 1),
        (3, 0, 1),
    ]
    assert "2 records of 4" in result.err and "\n'=1," in Path("v.csv").read_text()
    assert "2        3       1        1       2     33.3%" in cli("grade a.csv").out


def test_a_bad_record_stops_no_other(cli):
    good = '{"n": 1, "response": [[1, 3]], "note": {"a": 1}}'
    bad = [
        '{"n": 1, "response": "A->',
        '{"n": "many", "response": "1 3", "note": 5}',
        '{"n": 99, "response": "1 3", "note": [1, "a"]}',
        '{"n": 1, "pegs": 0, "response": "1 3", "note": "\\ud800"}',
        '{"n": 1, "variant": "\\ud800", "response": "1 3", "note": 1e999}',
        '{"n": 1, "response": null, "note": 100000000000000000000000}',
        '{"n": 1, "response": 13}',
        '{"n": 1, "response": "so \\ud800 what"}',
        '{"n": 1, "response": [[1, 2, 3, 4]]}',
        '{"response": "1 3"}',
        "[" * 5000,
    ]
    for line in bad:
        saved("a.jsonl", "\n".join([line, good]))
        rows = cli("grade a.jsonl --json --out v.parquet").json["records"]
        assert [(row["solved"], bool(row["error"])) for row in rows] == [
            (None, True),
            (True, False),
        ]


LOG = """Participant,Trial,group,n,step,from_peg,to_peg,ms
ann,1,a,2,0,,,0
ann,1,a,2,1,0,1,5
bob,1,b,2,1,0,2,7
ann,1,a,2,3,0,2,9
ann,1,a,2,2,0,1,6
bob,1,b,2,2,0,,3
ann ,1,a,2,4,1.0,2.0,4
ann,2,a,1,1,1,2,2
Total,9,,15,14,2,8,36
"""


def test_a_log_of_moves(cli):
    saved("log.csv", LOG)
    result = cli("grade log.csv --by participant,trial --json")
    ann = result.json["records"][0]
    assert list(ann)[:9] == [*LOG.partition("\n")[0].split(","), "solved"]
    assert (ann["group"], json.loads(ann["ms"])) == ("a", ["0", "5", "6", "9", "4"])
    assert [[row[name] for name in VERDICT[:3]] for row in result.json["records"]] == [
        [False, 1, 4],
        [None, None, None],
        [False, 0, 1],  # Its pegs count from 0, as in the rest of the log.
    ]
    assert "--skip-illegal" in result.err
    ann, _, _ = cli("grade log.csv --by participant,trial --skip-illegal --json").json["records"]
    assert [ann[name] for name in (*VERDICT, "skipped")] == [True, 1, 4, 3, None, 0, None, 1]
    assert_refused(cli("grade log.csv --by participant"), "differ in `n`", "--by")


def test_only_a_row_of_sums_is_left_out():
    saved("answers.csv", "name,n,moves\nSum,1,1->3\ntotal,1,1->2\nTotal,2,\n")
    assert pipeline.grade("answers.csv").records["name", "solved"].rows() == [
        ("Sum", True),
        ("total", False),
    ]
    saved("log.csv", "name,from,to\nSum,1,3\nTotal,1,3\n")
    assert pipeline.grade("log.csv", n=1, by="name").records["name"].to_list() == ["Sum"]


def test_a_puzzle_of_ones_own(cli):
    saved("tight.yaml", "capacity: [3, 2, 3]\n")
    cli("problems --n 3 --puzzle tight.yaml --out p.csv")
    assert "--puzzle" in cli("grade p.csv --column solution").err
    found = cli("grade p.csv --column solution --puzzle tight.yaml --json").json
    assert found["by_n"][0]["optimal"] == 10


@pytest.mark.parametrize(
    ("content", "options", "word"),
    [
        (LOG, "", "--by"),
        (LOG, "--by person", "'Participant'"),
        ("id,text\n1,1 3\n", "--n 1", "--column"),
        ("response\n1 3\n", "", "--n"),
        ("response\n1 3\n", "--n 99", "--n"),
        ("response\n1 3\n", "--n 1 --out a.csv", "would replace"),
        ("response\n1 3\n", "--n 1 --problems a.csv", "`problem`"),
        ("problem,response\nclassic-p3-n1-0-2,1 3\n", "--n 1", "--problems"),
        ("response,n\n", "", "no records"),
        ("", "--by trial", "no records"),
        ("PAR1 and no more", "", "damaged"),
    ],
)
def test_refusals(cli, content, options, word):
    assert_refused(cli(f"grade {saved('a.csv', content)} {options}"), word)


@pytest.mark.parametrize(
    "text",
    [
        "<|channel|>analysis<|message|>A->C?<|end|><|channel|>final<|message|>A->B, A->C, B->C",
        "moves = [[1, 0, 1], [2, 0, 2], [1, 1, 2]]\n\nTo verify:\n- After [1, 0, 1]: [[2],[1],[]]",
    ],
)
def test_a_channel_of_thought_and_a_check_afterwards_are_no_moves(text):
    assert pipeline.grade([text], n=2).records["solved", "length"].row(0) == (True, 3)


def test_many_lengths_are_printed_in_stretches(cli):
    cli("problems --n 6 --to 3 --all --out all.jsonl")
    by_length = cli("grade all.jsonl --column solution").out.split("\n\n")[1]
    rows = [line.split() for line in by_length.splitlines()[1:]]
    assert [row[0] for row in rows] == [f"{k}..{k + 1}" for k in range(0, 64, 2)]
    # On three pegs, 2 to the number of ones in d states lie at distance d from a tower.
    assert [int(row[1]) for row in rows] == [3 * 2 ** k.bit_count() for k in range(0, 64, 2)]
