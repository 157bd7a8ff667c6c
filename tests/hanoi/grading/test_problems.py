"""Problems, held to a plain search and to an outside planner."""

import json
from collections import Counter
from itertools import permutations
from pathlib import Path

import networkx as nx
import polars as pl
import pytest

import pipeline
from pipeline.hanoi.grading import truth
from pipeline.hanoi.puzzles.definitions import choose_one
from pipeline.hanoi.puzzles.puzzle import Puzzle

PUZZLES = [
    {"variant": name}
    for name in ("classic", "cyclic", "london", "magnetic", "bottleneck", "rainbow", "double")
] + [
    {"pegs": 4},
    {"pegs": 2},
    {"moves": "12,23"},
    {"puzzle": {"name": "shy", "legal": lambda stacks, a, b: len(stacks[b - 1]) < 2}},
]


def plain_graph(options, n):
    puzzle, graph = Puzzle(choose_one(**options), n), nx.DiGraph()
    for stacks in map(puzzle.stacks_of, range(puzzle.states)):
        graph.add_node(puzzle.spell(stacks))
        for a, b in permutations(range(1, puzzle.pegs + 1), 2):
            if not puzzle.why_illegal(stacks, a, b):
                after = puzzle.spell(puzzle.after(stacks, a, b))
                graph.add_edge(puzzle.spell(stacks), after, move=[abs(stacks[a - 1][-1]), a, b])
    return graph


@pytest.mark.parametrize("options", PUZZLES)
def test_every_pair_equals_a_plain_search(options, monkeypatch):
    n = 2 if options.get("variant") in ("double", "magnetic") or options.get("pegs") == 4 else 3
    graph, rows = plain_graph(options, n), pipeline.problems(n, all=True, **options)
    lengths = nx.all_pairs_shortest_path_length(graph)
    expected = {(a, b, d) for a, row in lengths for b, d in row.items() if d}
    assert sorted(rows.select("start", "goal", "length").rows()) == sorted(expected)
    assert rows["problem"].is_unique().all()
    drawn = pipeline.problems(n, count=25, **options)
    assert drawn.join(rows, on=rows.columns, how="anti").is_empty()
    monkeypatch.setattr(truth.Truth, "_repays_search", lambda *_: False)
    by_solver = pipeline.problems(n, count=25, **options)
    assert by_solver.drop("solution").equals(drawn.drop("solution"))
    for row in (*drawn.to_dicts(), *by_solver.to_dicts()):
        paths = nx.all_shortest_paths(graph, row["start"], row["goal"])
        ways = [[graph.edges[arc]["move"] for arc in nx.utils.pairwise(path)] for path in paths]
        assert row["optimal_solutions"] == len(ways) and row["solution"] in ways
        assert sorted(map(tuple, row["first_moves"])) == sorted({tuple(way[0]) for way in ways})


def test_londons_problem_bank():
    """The numbers of pairs at each distance in the Tower of London test."""
    lengths = Counter(pipeline.problems(3, variant="london", all=True)["length"])
    assert [lengths[d] for d in range(1, 10)] == [108, 168, 216, 174, 168, 186, 174, 66, 0]


def test_every_states_distance():
    rows = pipeline.problems("1..4", goal=3, all=True, solution=False)
    assert Counter(rows["n"]) == {1: 3, 2: 9, 3: 27, 4: 81}
    assert rows.filter(start="1111")["length"].item() == 15 and "solution" not in rows
    assert rows.filter(start="333")["first_moves"].to_list() == [[]]
    assert len(pipeline.problems(3, start=1, variant="cyclic", all=True, length="1..2")) == 2


def test_a_goal_may_leave_faces_open():
    [row] = pipeline.problems(4, variant="magnetic", start=1, goal=3).to_dicts()
    assert (row["goal"], row["length"]) == ("//4,3,2,1", 30)


PINNED = [
    ({"n": 4, "seed": 1}, ["3112 2313", "1112 2232"]),
    ({"n": 5, "length": 9, "seed": 2}, ["11213 13332", "12113 13312"]),
    ({"n": 3, "variant": "london", "length": 5}, ["1,2/3/ 2,1,3//", "/3,2/1 /1,3/2"]),
    ({"n": 4, "goal": 3, "length": 7}, ["3132 3333", "3133 3333"]),
    ({"n": 12, "length": 20}, ["123323333331 123313321123", "212132233332 212132121123"]),
    (
        {"n": 21, "solution": False},
        [
            "332113212333123222232 333132311233133123322",
            "131112331311132331233 321131232232311122231",
        ],
    ),
]


@pytest.mark.parametrize(("options", "expected"), PINNED)
def test_a_seed_gives_the_same_problems_in_every_release(options, expected):
    """These values must never be updated."""
    rows = pipeline.problems(count=4, **options)
    assert [f"{a} {b}" for a, b in rows.select("start", "goal").rows()[:2]] == expected
    assert pipeline.problems(count=2, **options).equals(rows[:2])
    assert set(rows["length"]) == {options["length"]} if "length" in options else len(rows) == 4


@pytest.mark.parametrize("options", [{}, {"length": 3}, {"length": 2, "start": "12"}])
def test_the_draw_is_uniform(options):
    from scipy.stats import chisquare

    every = pipeline.problems(2, all=True, **options)["problem"]
    draws = (pipeline.problems(2, count=len(every) // 2, seed=k, **options) for k in range(60))
    counts = Counter(name for rows in draws for name in rows["problem"])
    assert counts.keys() == set(every) and chisquare(list(counts.values())).pvalue > 0.01


def test_a_length_with_too_few_pairs_is_named(cli):
    result = cli("problems --n 3 --variant london --length 7..10 --count 100 --out p.csv --json")
    assert result.json["problems"] == 166
    assert "only 66 pairs of length 8" in result.err and "no pair of length 9..10" in result.err


def test_a_draw_that_is_not_uniform_says_so(cli):
    result = cli("problems --n 11 --length 300,2048 --count 2 --out p.csv --json")
    assert result.json["by_n"] == [{"n": 11, "problems": 2, "shortest": 300, "longest": 300}]
    assert "not uniform" in result.err and "gave no pair of length 2048" in result.err


def test_lengths_past_64_bits_are_text():
    rows = pipeline.problems(64, start=1, goal=3, solution=False)
    assert rows["length"].item() == str(2**64 - 1)


def test_each_format_holds_the_same_rows(cli):
    for ending in ("parquet", "jsonl", "csv"):
        assert cli(f"problems --n 2..3 --variant london --out p.{ending}").code == 0
    rows = pl.read_parquet("p.parquet").to_dicts()
    assert list(map(json.loads, Path("p.jsonl").read_text().splitlines())) == rows
    lists = ("first_moves", "solution")
    in_csv = pl.read_csv("p.csv").to_dicts()
    assert [row | {name: json.loads(row[name]) for name in lists} for row in in_csv] == rows


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("--n 3 --all --count 5 --out p.csv", "not both"),
        ("--n 3 --out p.txt", ".jsonl"),
        ("--n 3 --length 8 --out p.csv", "no solvable pair"),
        ("--n 3 --count 0 --out p.csv", "--count"),
        ("--n 30 --all --out p.csv", "too many"),
        ("--n 30 --all --to 3 --out p.csv", "fewer discs"),
        ("--n 50 --out p.csv", "--no-solution"),
        ("--n 3 --variant magnetic --pddl d --out p.csv", "`flip`"),
    ],
)
def test_refusals_write_nothing(cli, line, word):
    result = cli(f"problems {line}")
    assert result.code == 2 and word in result.err.splitlines()[-1]
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"variant": "classic"},
        {"variant": "cyclic"},
        {"variant": "london"},
        {"variant": "rainbow", "pegs": 4},
        {"puzzle": {"name": "mixed", "moves": {"odd": "cyclic"}, "stacking": "any"}},
    ],
    ids=str,
)
def test_an_outside_planner_finds_our_lengths_and_its_plans_pass(options):
    from pyperplan.planner import SEARCHES, search_plan

    rows = pipeline.problems(3, count=3, pddl="pddl", **options)
    answers = []
    for name in rows["problem"]:
        plan = search_plan("pddl/domain.pddl", f"pddl/{name}.pddl", SEARCHES["bfs"], None)
        answers.append({"problem": name, "response": "\n".join(step.name for step in plan)})
    graded = pipeline.grade(answers, problems=rows, **options).records
    assert graded["solved"].all(ignore_nulls=False)
    assert graded["length"].to_list() == rows["length"].to_list()
