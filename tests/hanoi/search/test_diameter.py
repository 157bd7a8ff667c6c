"""True diameters from bitmap searches, against igraph."""

import random

import igraph
import numpy as np
import pytest
from twins import hanoi_igraph, random_variant

from pipeline.base.threads import Pool, limit_cores
from pipeline.graph.metrics.digraph import Digraph
from pipeline.graph.metrics.eccentricity import Eccentricities
from pipeline.graph.metrics.hints import Hints
from pipeline.hanoi.puzzles.variants import NAMED, from_name, survey
from pipeline.hanoi.search import bitmap, layout
from pipeline.hanoi.search import diameter as diameters
from pipeline.hanoi.search.diameter import diameter


@pytest.mark.parametrize("seed", range(90))
def test_diameters_match_igraph(seed, monkeypatch):
    draw = random.Random(seed)
    pegs, n = draw.choice([(2, 1), (2, 3), (3, 1), (3, 5), (4, 2), (4, 4), (4, 5), (5, 4), (6, 3)])
    monkeypatch.setattr(layout, "BLOCK", draw.choice([8, 64, 4096]))
    monkeypatch.setattr(bitmap, "_WIDE", draw.choice([8, 512]))
    variant = [
        random_variant(draw, pegs),
        from_name(draw.choice([*NAMED]), pegs),
        draw.choice(survey(min(pegs, 4))),
    ][seed % 3]
    graph: igraph.Graph = hanoi_igraph(variant, n)
    found = diameter(variant, n)
    if not graph.is_connected("strong"):
        assert found is None
        return
    assert found.length == graph.diameter() == graph.distances(found.src, found.dst)[0][0]
    with limit_cores(1 + seed % 5):
        assert diameter(variant, n) == found


def test_a_depth_past_one_byte_that_was_not_expected(monkeypatch):
    monkeypatch.setattr(diameters, "expected_depth", lambda *_: 0)
    assert diameter(from_name("linear", 4), 10).length == 342  # Its longest transfer: A160002


def test_a_directed_cycle_needs_one_hub():
    nodes = np.arange(300_000)
    with Pool() as pool:
        bounds = Eccentricities(
            Digraph.from_arcs(len(nodes), nodes, np.roll(nodes, 1)), Hints(), pool
        )
        assert bounds.diameter().length == bounds.radius() == 299_999
    assert bounds.searches == 2
