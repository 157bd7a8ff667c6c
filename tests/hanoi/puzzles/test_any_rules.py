"""Puzzles that are no move sets, against a plain twin, igraph and published values."""

import random
from collections import Counter
from itertools import islice, pairwise, permutations
from pathlib import Path

import igraph
import pytest
import yaml
from conftest import assert_refused, contents, saved
from twins import count_shortest_paths, plain_puzzle, random_puzzle

import pipeline
from pipeline.hanoi.puzzles.definitions import choose_one, from_text
from pipeline.hanoi.puzzles.published import all_series
from pipeline.hanoi.puzzles.puzzle import Puzzle
from pipeline.hanoi.solve import both_ends


def drawn(seed):
    """A random puzzle as a file, with its n, states, moves and graph by the twin."""
    puzzle, n = random_puzzle(random.Random(seed))
    states, moves = plain_puzzle(puzzle, n)
    graph = igraph.Graph(directed=True)
    graph.add_vertices(sorted(states))
    graph.add_edges([move[:2] for move in moves])
    return puzzle, saved("mine.yaml", yaml.safe_dump(puzzle)), n, states, moves, graph


def fewest(graph, start, ends):
    """The length and the number of the shortest paths to any of some states."""
    start, ends = graph.vs.find(start).index, [graph.vs.find(end).index for end in ends]
    [distance], ways = graph.distances(start), count_shortest_paths(graph, start)
    length = min((distance[end] for end in ends if ways[end]), default=None)
    return length, sum(ways[end] for end in ends if distance[end] == length)


@pytest.mark.parametrize("seed", range(20))
def test_stored_tables_agree_with_the_twin_and_igraph(seed):
    puzzle, file, n, states, moves, graph = drawn(seed)
    pipeline.generate(n, puzzle=file)
    stacks = dict(pipeline.read("puzzle_states").select("state", "stacks").rows())
    assert sorted(stacks.values()) == sorted(states)
    edges = pipeline.read("puzzle_edges").drop("variant", "pegs", "n").rows()
    assert sorted((stacks[a], stacks[b], *rest) for a, b, *rest in edges) == sorted(moves)

    pipeline.analyze(distances=True)
    [metrics] = pipeline.read("hanoi_metrics").to_dicts()
    assert metrics["strong_components"] == len(graph.components())
    assert metrics["diameter"] == (graph.diameter() if graph.is_connected() else None)
    pairs = Counter(d for row in graph.distances() for d in row if d != float("inf"))
    assert dict(pipeline.read("hanoi_distances").select("distance", "pairs").rows()) == pairs

    def towers(peg):
        sizes = sorted([*range(1, n + 1)] * puzzle["copies"], reverse=True)
        faces = "ns" if puzzle.get("flip") else [""]
        stacks = (",".join(f"{size}{face}" for size in sizes) for face in faces)
        spelled = ("/" * (peg - 1) + stack + "/" * (puzzle["pegs"] - peg) for stack in stacks)
        return [tower for tower in spelled if tower in states]

    columns = ("from_peg", "to_peg", "length", "optimal_solutions")
    transfers = pipeline.read("hanoi_transfers").select(columns).rows()
    for a, b, length, count in transfers:
        expected = fewest(graph, towers(a)[0], towers(b)) if towers(a) else (None, 0)
        assert (length, int(count)) == expected
    if towers(1):
        found = pipeline.search(n, variant="mine", pegs=puzzle["pegs"], count=True, diameter=True)
        assert [tuple(map(row.get, columns)) for row in found.searches] == transfers[
            : puzzle["pegs"] - 1
        ]
        assert found.diameters[0]["diameter"] == metrics["diameter"]
        layers = Counter(d for d in graph.distances(towers(1)[0])[0] if d != float("inf"))
        assert dict(pipeline.read("hanoi_layers").select("depth", "states").rows()) == layers
    assert pipeline.verify().problems == []


@pytest.mark.parametrize("seed", range(100, 136))
def test_solutions_and_the_referee_agree_with_the_twin(seed, monkeypatch):
    given, file, n, states, moves, graph = drawn(seed)
    if seed % 2:  # From the whole graph, and not from both ends
        monkeypatch.setattr(both_ends, "MAX_STATES_TRIED", 0)
    solution = pipeline.solve(n, puzzle=file)
    assert (solution.length, solution.count()) == fewest(graph, given["start"], [given["goal"]])
    found = [tuple(each) for each in islice(solution.solutions(), 20)]
    assert len(set(found)) == min(20, solution.count())
    for steps in found[:2]:
        assert pipeline.check(steps, n, puzzle=given).solved

    puzzle = Puzzle(choose_one(puzzle=file), n)
    assert from_text(puzzle.definition, "stored") == puzzle.rules
    allowed = {
        (text, puzzle.spell(puzzle.after(stacks, a, b)), abs(stacks[a - 1][-1]), a, b)
        for text in states
        for stacks in puzzle.parse(text)
        for a, b in permutations(range(1, puzzle.pegs + 1), 2)
        if not puzzle.why_illegal(stacks, a, b)
    }
    assert allowed == moves


@pytest.mark.parametrize(
    "series", [s for s in all_series() if not s.rules.move_set], ids=lambda s: s.rules.name
)
def test_published_values(series):
    terms = {
        n: v for n, v in series.terms.items() if n < 9 and Puzzle(series.rules, n).states < 1e5
    }
    pipeline.generate(list(terms), variant=series.rules.name)
    pipeline.analyze()
    found = pipeline.sequence(series.quantity, variant=series.rules.name)
    assert dict(found.terms) == terms
    assert [each.agrees for each in found.published] == [True] * len(terms)


@pytest.mark.parametrize(
    ("name", "lengths"),
    [("bottleneck", [1, 3, 5, 9, 13, 21, 29, 45]), ("stanford", [1, 3, 7, 13, 21, 31, 43])],
)
def test_lengths_of_a_plain_search(name, lengths):
    assert [pipeline.solve(n + 1, variant=name).length for n in range(len(lengths))] == lengths


def test_too_few_terms_for_the_magnetic_recurrence_are_called_so(cli):
    pipeline.search("1..7", variant="magnetic")
    assert "Too few terms are stored" in cli("sequence length --variant magnetic").out


def test_oxford_in_other_libraries(cli):
    graph = pipeline.to_igraph(4, variant="oxford")
    assert (graph.vcount(), graph.ecount(), graph.diameter()) == (360, 2 * 720, 10)
    assert set(pipeline.to_networkx(2, variant="oxford")["1,2//"]) == {"1/2/", "1//2"}
    assert len(pipeline.edges(["1,2//"], n=2, variant="oxford")) == 2
    for ending in ("csv", "dot", "graphml", "gexf", "g6", "d6"):
        pipeline.export(f"london.{ending}", n=3, variant="london")
        measured = cli(f"measure london.{ending} --json").json
        assert (measured["nodes"], measured["undirected_edges"], measured["diameter"]) == (
            36,
            54,
            8,
        )


def test_near_ends_are_solved_in_a_puzzle_that_does_not_fit():
    assert (
        pipeline.solve(14, variant="oxford", goal="14,13,12,11,10,9,8,7,6,5,4/1,2,3/").length == 3
    )


def test_a_large_disc_in_its_place_may_have_to_move():
    puzzle = {"forbidden": ["2/1/", "2//1"], "start": "1/2/", "goal": "/2/1"}
    assert pipeline.solve(2, puzzle=puzzle).length == 1
    moves = pipeline.solve(2, puzzle={"moves": "linear", "forbidden": "2/1/"}, goal="2//1")
    assert moves.length is None
    turned = pipeline.solve(2, variant="magnetic", start="2n/1n/", goal="2s/1n/")
    assert 2 in [step.disc for step in turned.moves()]


def test_a_start_that_is_given_beats_the_files():
    puzzle = {"moves": "linear", "start": 2}
    assert [pipeline.solve(2, puzzle=puzzle, **start).length for start in ({}, {"start": 1})] == [
        4,
        8,
    ]


@pytest.mark.parametrize(
    ("puzzle", "moves", "reason"),
    [
        (
            {"capacity": [3, 1, 3], "stacking": "any"},
            "12 12",
            "peg 2 is full: it has room for 1 disc",
        ),
        ({"flip": True}, "12 13 23", "the south faces of discs 1 and 2 would touch on peg 3"),
        (
            {"colours": 2},
            "12 13 21",
            "disc 1 would touch disc 3 on peg 1, which has the same colour",
        ),
        ({"stacking": "within 2"}, "12 12 12", "disc 3 would lie above disc 1 on peg 2"),
        ({"stacking": "bottom"}, "12 12", "disc 2 is larger than disc 1, the bottom of peg 2"),
        ({"moves": {"odd": "cyclic"}}, "13", "allows no move of disc 1 from peg 1 to peg 3"),
        ({"forbidden": ["112"]}, "12", "it leads to the forbidden state 3,2/1/"),
    ],
)
def test_an_illegal_move_is_explained_by_its_rule(puzzle, moves, reason):
    verdict = pipeline.check([f"{a}->{b}" for a, b in moves.split()], 3, puzzle=puzzle)
    assert verdict.first_illegal.move == len(moves.split())
    assert reason in verdict.first_illegal.reason


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pegs: 3\ncolors: 3", "line 2: a puzzle has no key 'colors'; did you mean `colours`?"),
        ("flip: true\nflip: false", "line 2: 'flip' is already on line 1"),
        ("\nstacking: larger", "line 2: `stacking` takes"),
        ("pegs: 4\ncapacity: [1, 2, 3]", "line 2: `capacity` needs a value for each of 4"),
        ("\ncapacity: [1, 1, 0]", "line 2: the rules let no arrangement"),
        ("moves:\n  odd: cyclic\n  2: 14", "line 3: the move 1>4 needs pegs"),
        ("moves:\n  small: cyclic", "line 2: `moves` maps"),
        ("moves: {odd: 12,23}", "line 1: '23' has no move set"),
        ("forbidden: [3,2//1]", "line 1: 3 is no state"),
        ("forbidden:\n- 3,2//1\n- 3,3//1", "line 3: '3,3//1' is no state"),
        ("\nstart: 1,2,3//", "line 2: '1,2,3//' breaks the rules"),
        (
            "forbidden: 3,2//1\ngoal: 113",
            "line 2: '113' breaks the rules: the state 3,2//1 is forb",
        ),
        ("start: 2,1//\ngoal: //3,2,1", "line 2: `start` and `goal` have different"),
        ("flip: true\nstart: 2,1//", "line 2: '2,1//' is no state: it needs each disc from 1 to 3"),
        ("flip: true\nname: London", "line 2: the name london stands for other rules"),
        ("name: cyclic\nflip: true", "line 1: the name cyclic stands for other rules"),
        ("legal: print", "line 1: `legal` takes a function"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, words, cli):
    assert_refused(cli("solve --n 3 --puzzle", saved("mine.yaml", text)), f"mine.yaml, {words}")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("generate --n 13 --variant oxford", "653,837,184,000 states"),
        ("search --n 13 --variant oxford", "653,837,184,000 states"),
        ("solve --n 64 --variant magnetic", "too many states"),
        ("solve --n 3 --variant london", "room for 1 disc; give a goal, such as --to /1,2/3"),
        ("search --n 3 --variant london --from 2", "the tower on peg 2 is no state"),
        ("generate --n 3 --variant london --pegs 4", "it has 3 pegs"),
    ],
)
def test_what_cannot_be_done_is_refused(line, words, cli):
    assert_refused(cli(line), words)
    assert not Path("data").exists()


def test_an_empty_file_is_not_taken_for_the_classic_puzzle(cli):
    assert_refused(cli("solve --n 3 --puzzle", saved("mine.yaml", "# later\n")), "is empty")


def test_a_file_that_is_only_a_move_set_keeps_that_sets_tables(cli):
    result = cli("generate --n 2 --json --puzzle", saved("mine.yaml", "moves: 12,23,31"))
    assert result.json["written"] == ["cyclic-p3-n02"]
    assert "goes by the name cyclic" in result.err
    assert pipeline.read("puzzle_edges").is_empty()


def test_one_name_stands_for_one_definition_until_it_is_removed(cli):
    pipeline.generate("1..2", variant="classic")
    before = contents("data")
    pipeline.generate("2..3", puzzle=saved("My Tower.yaml", "stacking: any"))
    pipeline.search(2, variant="my-tower")
    pipeline.analyze(n=3)
    assert pipeline.show().graphs[2:] == ["my-tower-p3-n02", "my-tower-p3-n03"]
    assert pipeline.read("hanoi_edges")["variant"].unique().to_list() == ["classic"]
    assert pipeline.generate(3, puzzle=saved("My Tower.yaml", "stacking: any # same")).skipped
    saved("My Tower.yaml", "stacking: bottom")
    for line in ("generate --n 4", "search --n 1", "sequence nodes"):
        assert_refused(cli(line, "--puzzle", "My Tower.yaml"), "pipeline remove my-tower")
    pipeline.remove("my-tower")
    assert contents("data") == before


def test_a_name_that_another_command_takes_meanwhile_is_refused(monkeypatch):
    pipeline.generate(2, puzzle={"flip": True})
    before = contents("data")
    monkeypatch.setattr("pipeline.hanoi.tables.rules.refuse_other_definition", lambda *_: None)
    with pytest.raises(pipeline.PipelineError, match="another puzzle named custom"):
        pipeline.generate(3, puzzle={"colours": 2})
    assert contents("data") == before


@pytest.mark.parametrize("table", ["puzzle_rules", "puzzle_states", "puzzle_edges"])
def test_a_damaged_file_is_mended_as_verify_says(table, cli):
    pipeline.generate(2, puzzle=saved("mine.yaml", "flip: true"))
    before = contents("data")
    Path(f"data/local/{table}/mine-p3-n02.parquet").write_bytes(b"cut short")
    [problem] = pipeline.verify().problems
    assert cli(problem.remedy.split("`")[1].removeprefix("pipeline")).code == 0
    assert contents("data").items() >= before.items()
    assert pipeline.verify().problems == []


def test_a_python_function_is_a_rule_like_any_other():
    def rule(allowed):
        return {"name": "turning", "legal": lambda stacks, a, b: (a, b) in allowed}

    cycle = rule({(1, 2), (2, 3), (3, 1)})
    solution = pipeline.solve(3, puzzle=cycle)
    assert (solution.length, solution.count()) == (21, 1)
    assert pipeline.check(list(solution.moves()), 3, puzzle=cycle).solved
    assert "does not allow it" in pipeline.check([(1, 3)], 3, puzzle=cycle).first_illegal.reason
    pipeline.generate("1..3", puzzle=cycle)
    assert pipeline.generate("1..3", puzzle=cycle).written == []
    assert pipeline.search(4, puzzle=cycle).searches[-1]["length"] == 59
    assert "A Python function" in pipeline.report().index.read_text()
    assert pipeline.sequence("length", variant="turning").terms == [
        (1, 2),
        (2, 7),
        (3, 21),
        (4, 59),
    ]
    with pytest.raises(pipeline.PipelineError, match="another puzzle named turning"):
        pipeline.generate(5, puzzle=rule({(1, 2)}))
    with pytest.raises(pipeline.PipelineError, match="function, which is not stored"):
        pipeline.generate(5, variant="turning")


def test_the_report_draws_puzzles_and_lists_their_published_values():
    pipeline.generate("1..3", variant="london,magnetic")
    pipeline.search(4, variant="rainbow")
    folder = pipeline.report().index.parent
    text, figures = (folder / "README.md").read_text(), contents(folder / "figures")
    assert "Tower of London has 36 positions, none over 8 moves from another" in text
    assert "7 values agree and 0 differ" in text
    assert {"graph-london-p3.svg", "solution-magnetic-p3.gif"} <= figures.keys()


def test_the_marked_route_and_the_film_follow_the_rules(monkeypatch):
    from PIL import Image

    from pipeline.hanoi.report import graph_figures

    routes, draw = [], graph_figures.single_picture
    monkeypatch.setattr(
        graph_figures, "single_picture", lambda *a: routes.append(a[-1]) or draw(*a)
    )
    pipeline.export("route.svg", n=2, variant="magnetic", solution=True)
    graph = pipeline.to_igraph(2, variant="magnetic")
    assert [graph.are_adjacent(a, b) for a, b in pairwise(routes[0])] == [True] * 4
    film = pipeline.export("film.gif", n=2, variant="magnetic", solution=True)
    assert Image.open(film).n_frames == 1 + 4 * 10


def test_the_length_alone_is_that_of_the_moves_where_moves_depend_on_the_disc():
    puzzle = {"moves": {"even": "cyclic"}}
    moves = list(pipeline.solve(11, puzzle=puzzle).moves())
    assert pipeline.solve(11, puzzle=puzzle, length_only=True).length == len(moves)
