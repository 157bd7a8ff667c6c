"""Bitmaps and quadtrees against plain sets of points."""

import hashlib
import random

import numpy as np
import pytest

from pipeline import PipelineError
from pipeline.life.boards import bitmap, quadtree
from pipeline.life.boards.bitmap import Bitmap, Box
from pipeline.life.boards.quadtree import Quadtree
from pipeline.life.boards.setup import Setup
from pipeline.life.boards.soups import soup


def scattered(draw):
    """A few clumps, near the origin or very far from it."""
    points = set()
    for _ in range(draw.choice([0, 1, 1, 3])):
        reach, side = draw.choice([1, 70, 10**15]), draw.choice([1, 9, 150])
        left, top = draw.randint(-reach, reach), draw.randint(-reach, reach)
        points |= {(left + draw.randrange(side), top + draw.randrange(side)) for _ in range(200)}
    return points


def in_order(points):
    return [[x, y] for y, x in sorted((y, x) for x, y in points)]


def box_around(points):
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)


def carpet(level):
    """A quadtree with every cell alive."""
    table = np.array([[0] * 4, [1] * 4])
    return Quadtree.from_levels(np.array([0, 2**64 - 1], np.uint64), [table] * (level - 3))


@pytest.mark.parametrize("seed", range(60))
def test_both_forms_hold_the_same_cells_as_a_set(seed, monkeypatch):
    monkeypatch.setattr(bitmap, "_WORDS_PER_PIECE", 7)
    monkeypatch.setattr(quadtree, "_NODES_PER_BAND", 2)
    draw = random.Random(seed)
    points = scattered(draw)
    bits = Bitmap.from_points(list(points) * 2)
    dx, dy = (draw.choice([0, 64, draw.randint(-99, 99), -(10**12) - 5]) for _ in range(2))
    moved = Bitmap.from_points([(x + dx, y + dy) for x, y in points])
    for cells in (bits, Quadtree.of(bits)):
        assert cells.population == len(points)
        assert cells.bounds == (box_around(points) if points else (0, 0, 0, 0))
        assert cells.points().tolist() == in_order(points)
        assert np.concatenate(list(cells.pieces())).tolist() == in_order(points)
        assert cells.bitmap() == bits
    assert bits.moved(dx, dy) == moved
    assert Quadtree.of(bits).moved(dx, dy) == Quadtree.of(moved)


@pytest.mark.parametrize("seed", range(40))
def test_tiles_pictures_and_unions(seed):
    draw = random.Random(seed)
    points, others = scattered(draw), scattered(draw)
    bits = Bitmap.from_points(list(points))
    places, rows = bits.tiles()
    assert places.tolist() == in_order({(x // 64, y // 64) for x, y in points})
    assert Bitmap.from_tiles(places[::-1], rows[::-1]) == bits
    assert (bits | Bitmap.from_points(list(others))).points().tolist() == in_order(points | others)
    box = Box(*(draw.randint(-80, 20) for _ in range(2)), *(draw.randint(1, 200) for _ in range(2)))
    inside = {
        (x, y) for x, y in points if 0 <= x - box.left < box.width and 0 <= y - box.top < box.height
    }
    assert bits.cropped(box).points().tolist() == in_order(inside)
    assert Quadtree.of(bits).cropped(box) == bits.cropped(box)
    assert Bitmap.from_picture(bits.picture(box)).moved(box.left, box.top) == bits.cropped(box)


def test_a_huge_tree_is_measured_moved_and_named_without_being_expanded():
    tree = carpet(40)
    assert tree.population == 2**80
    assert tree.moved(3, -5).bounds == (3 - 2**39, -4 - 2**39, 2**40, 2**40)
    assert tree.cropped(Box(10**9, -7, 100, 3)).population == 300
    assert tree.squares(39, tree.bounds)[1].tolist() == [2.0**78] * 4
    assert tree.moved(3, -5).moved(-3, 5) == tree
    assert Setup(tree).run_id("carpet", 1, False, None) == "carpet-c6f0d53fdd13"
    with pytest.raises(PipelineError, match="expanding a pattern"):
        tree.bitmap()


def test_a_run_id_hashes_the_listed_cells_in_either_form():
    bits = soup(700, 800, 1, 0.5).cells
    digest = hashlib.sha256(b"B3/S23|||5|None|" + bits.points().astype("<i8").tobytes())
    for cells in (bits, Quadtree.of(bits)):
        assert Setup(cells).run_id("a", 5, False, None) == f"a-{digest.hexdigest()[:12]}"


@pytest.mark.parametrize("side", [15, 16])
@pytest.mark.parametrize(
    ("symmetry", "order"), [("C1", 1), ("C2", 2), ("C4", 4), ("D2", 2), ("D4", 4), ("D8", 8)]
)
def test_a_soup_has_its_symmetry_and_no_more(symmetry, order, side):
    box = Box(0, 0, side, side)
    picture = soup(side, side, 3, 0.5, symmetry).cells.picture(box)
    turns, mirrors = (
        sum(np.array_equal(np.rot90(each, k), picture) for k in range(4))
        for each in (picture, picture.T)
    )
    assert (turns + mirrors, mirrors > 0) == (order, symmetry[0] == "D")
    assert (picture[0, :7] == soup(side, side, 3, 0.5).cells.picture(box)[0, :7]).all()


def test_a_quarter_turn_needs_a_square():
    assert soup(6, 4, 1, 1, "d4").cells.population == 24
    with pytest.raises(PipelineError, match="needs a square"):
        soup(6, 4, 1, 0.5, "C4")
