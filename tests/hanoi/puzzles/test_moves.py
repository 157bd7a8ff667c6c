import random

import networkx as nx
import numpy as np
import pytest
from twins import all_masks, plain_edges, random_variant

import pipeline
from pipeline.hanoi.puzzles.definitions import choose, choose_one
from pipeline.hanoi.puzzles.moves import expected_arcs, legal_moves
from pipeline.hanoi.puzzles.states import placements, spell, to_state
from pipeline.hanoi.puzzles.variants import survey


@pytest.mark.parametrize("seed", range(40))
def test_edges_follow_the_bit_mask_rule(seed):
    draw = random.Random(seed)
    pegs = 2 + seed % 8
    variant, n = random_variant(draw, pegs), draw.randint(1, {2: 7, 3: 6, 4: 5}.get(pegs, 3))
    expected = plain_edges(variant, n)
    assert pipeline.edges(n=n, pegs=pegs, moves=variant.moves).rows() == expected
    assert expected_arcs(variant, n) == len(expected)


def test_edges_of_given_states_in_any_spelling():
    expected = [edge for edge in plain_edges(choose_one().moves, 3) if edge[0] in (9, 10)]
    for states in ([10, 9, 9], np.array([9, 10]), ["211", "212"], [[3, 4, 0], (2, 5, 0)]):
        assert pipeline.edges(states, n=3).rows() == expected
    assert pipeline.edges([9, 10], n=3, within=True).rows() == [(9, 10, 1, 1, 2), (10, 9, 1, 2, 1)]
    assert pipeline.edges([], n=3).is_empty()


def test_edges_near_the_end_of_64_bits():
    last = 3**39 - 1
    assert legal_moves(np.array([last]), choose_one().moves, 39).dst.tolist() == [
        last - 2,
        last - 1,
    ]


@pytest.mark.parametrize("state", [27, -1, "214", "21", [3, 3, 1], [7, 0], [8, -1, 0]])
def test_a_state_that_does_not_exist_is_refused(state):
    with pytest.raises(pipeline.PipelineError):
        pipeline.edges([state], n=3)


@pytest.mark.parametrize(("pegs", "n"), [(2, 5), (3, 4), (9, 2)])
def test_the_three_spellings_agree(pegs, n):
    expected = np.array(list(all_masks(pegs, n)))
    for states in (np.arange(pegs**n), np.random.default_rng(1).permutation(pegs**n)):
        assert np.array_equal(spell(states, pegs, n)[1], expected[states])
        assert [to_state(text, pegs, n) for text in placements(states, pegs, n)] == states.tolist()


@pytest.mark.parametrize(
    ("moves", "name"),
    [
        ("12,23,32,21,31", "moves-12-21-23-31-32"),
        ("1>2 2>3", "moves-12-23"),
        ("{{1,2},{2,3},{3,1}}", "cyclic"),
        ("1->2, 2->1; 2->3, 3->2", "linear"),
        ("12 21 13 31", "star"),
        ([(1, 2), (1, 2)], "moves-12"),
    ],
)
def test_move_sets_get_their_first_name(moves, name):
    assert choose_one(moves=moves).name == name


def test_equal_move_sets_are_one():
    assert [v.name for v in choose(2, "cyclic,star,adjacent", None)] == ["classic"]


@pytest.mark.parametrize("moves", ["", "1", "123", "11", "14", "a>b", "12,3", "1<2"])
def test_bad_move_sets_are_refused(moves):
    with pytest.raises(pipeline.PipelineError, match="move"):
        choose_one(moves=moves)


@pytest.mark.parametrize(("pegs", "count"), [(2, 1), (3, 5), (4, 83)])
def test_the_survey_has_each_strongly_connected_move_set_once(pegs, count):
    graphs = [nx.DiGraph(list(variant.moves)) for variant in survey(pegs)]
    assert len(graphs) == count
    assert all(len(graph) == pegs and nx.is_strongly_connected(graph) for graph in graphs)
    assert not any(nx.is_isomorphic(a, b) for i, a in enumerate(graphs) for b in graphs[:i])
