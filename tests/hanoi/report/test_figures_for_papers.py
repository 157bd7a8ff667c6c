from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from conftest import assert_refused
from PIL import Image, ImageColor, ImageSequence
from twins import hanoi_igraph

import pipeline
from pipeline.hanoi.puzzles.states import to_state
from pipeline.hanoi.puzzles.variants import from_name
from pipeline.hanoi.report import graph_figures
from pipeline.render.palette import GREEN, ORANGE, VERMILION


@pytest.mark.parametrize(
    ("name", "pegs", "start", "goal"),
    [("classic", 3, "211", "133"), ("cyclic", 3, "111", "333"), ("star", 4, "222", "413")],
)
def test_the_marked_route_is_a_shortest_path(name, pegs, start, goal, monkeypatch, cli):
    drawn, draw = [], graph_figures.single_picture
    monkeypatch.setattr(graph_figures, "single_picture", lambda *a: drawn.append(a) or draw(*a))
    puzzle = f"--n 3 --pegs {pegs} --variant {name} --from {start} --to {goal}"
    assert cli(f"export {puzzle} --solution --out route.svg").code == 0
    route, graph = drawn[0][-1], hanoi_igraph(from_name(name, pegs), 3)
    assert [route[0], route[-1]] == [to_state(end, pegs, 3) for end in (start, goal)]
    assert all(graph.are_adjacent(a, b) for a, b in pairwise(route))
    assert graph.distances(route[0], route[-1]) == [[len(route) - 1]]
    assert f"stroke: {VERMILION.lower()}; stroke-width: 2.8" in Path("route.svg").read_text()


def test_a_pdf_is_reproducible_and_has_no_type_3_font():
    first, second = (pipeline.export(out, n=2).read_bytes() for out in ("a.pdf", "b.pdf"))
    assert first == second
    assert first.startswith(b"%PDF")
    assert b"/FontFile2" in first and b"/Type3" not in first and b"Date" not in first


def placement_in(frame):
    """Each of three discs' pegs, largest first, from where its colour is."""
    pixels = np.array(frame.convert("RGB"))
    where = ((pixels == ImageColor.getrgb(c)).all(axis=2) for c in (GREEN, ORANGE, VERMILION))
    return "".join(str(int(3 * np.nonzero(at)[1].mean() / frame.width) + 1) for at in where)


def test_the_gif_shows_each_state_of_the_solution():
    puzzle = {"variant": "cyclic", "start": "121", "goal": 2}
    states = ["121"]
    for disc, _, peg in pipeline.solve(3, **puzzle).moves():
        states.append(states[-1][: 3 - disc] + str(peg) + states[-1][4 - disc :])
    with Image.open(pipeline.export("a.gif", n=3, solution=True, **puzzle)) as gif:
        frames = ImageSequence.Iterator(gif)
        assert [placement_in(frame) for frame in frames if frame.info["duration"] > 100] == states


def test_a_gif_of_no_moves_and_of_more_discs_than_a_graph_can_have():
    assert Image.open(pipeline.export("a.gif", n=2, solution=True, goal=1)).n_frames == 1
    path = pipeline.export("b.gif", n=64, solution=True, goal="1" * 63 + "2")
    assert Image.open(path).n_frames > 2


@pytest.mark.parametrize(
    ("name", "pegs", "n"), [("classic", 3, 1), ("star", 4, 3), ("linear", 3, 4)]
)
def test_graph6_is_that_of_networkx(name, pegs, n):
    graph = hanoi_igraph(from_name(name, pegs), n).to_networkx().to_undirected()
    path = pipeline.export("a.g6", n=n, pegs=pegs, variant=name)
    assert path.read_bytes() == nx.to_graph6_bytes(graph, header=False)


def test_digraph6_holds_the_adjacency_matrix():
    text = pipeline.export("a.d6", n=2, variant="cyclic").read_text()
    bits = "".join(f"{ord(character) - 63:06b}" for character in text[2:-1])
    arcs = [divmod(place, 9) for place, bit in enumerate(bits) if bit == "1"]
    assert (text[:2], len(bits)) == ("&" + chr(63 + 9), 84)
    assert arcs == sorted(hanoi_igraph(from_name("cyclic", 3), 2).get_edgelist())


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("--n 3 --out a.gif", "--solution"),
        ("--n 3 --to 2 --out a.svg", "--to needs --solution"),
        ("--n 3 --solution --out a.dot", ".pdf"),
        ("--n 3 --solution --from 4 --out a.svg", "no peg"),
        ("--n 2 --moves 12,21 --solution --out a.png", "no solution"),
        ("--n 11 --solution --out a.gif", "2,047"),
        ("--n 25 --pegs 5 --solution --out a.pdf", "20,000 states"),
        ("--n 3 --solution --labels masks --out a.gif", "--labels"),
        ("--run glider --solution --out a.gif", "--n"),
        ("--n 3 --variant cyclic --out a.g6", ".d6"),
        ("--n 30 --out a.g6", "100,000 states"),
    ],
)
def test_refusals_leave_no_file(line, word, cli):
    assert_refused(cli(f"export {line}"), word)
    assert list(Path().iterdir()) == []
