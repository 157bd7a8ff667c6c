"""The memoised search, and the commands that use it."""

import math
import random
from collections import deque
from itertools import permutations

import pytest

import pipeline
from pipeline.hanoi.puzzles.definitions import named
from pipeline.hanoi.puzzles.published import all_series
from pipeline.hanoi.puzzles.rules import Rules
from pipeline.hanoi.puzzles.variants import Variant, survey
from pipeline.hanoi.search import lengths, memoised
from pipeline.hanoi.search.from_tower import Search
from pipeline.hanoi.search.memoised import MemoisedSearch
from pipeline.hanoi.stages.search_jobs import SearchJob

CYCLE = {"pegs": 4, "variant": "cyclic", "length_only": True}
BY_DISC = {"name": "mixed", "pegs": 4, "moves": {"odd": "cyclic", "other": "linear"}}


def random_moves(chance, pegs):
    """Half are closed under a renaming of the pegs, so that they have symmetries."""
    pairs = list(permutations(range(1, pegs + 1), 2))
    moves = set(chance.sample(pairs, chance.randint(2, 2 * pegs)))
    if chance.random() < 0.5:
        renamed = [0, *chance.sample(range(1, pegs + 1), pegs)]
        for _ in range(6):
            moves |= {(renamed[a], renamed[b]) for a, b in moves}
    return Variant(pegs, frozenset(moves))


def by_bitmap(variant, n, start):
    search = Search(variant, n, start)
    list(search.layers())
    return [search.transfer(peg) for peg in range(1, variant.pegs + 1)]


def between_towers(variant, n, start, memory=10**7):
    goals = [(peg,) * n for peg in range(1, variant.pegs + 1)]
    return MemoisedSearch(Rules.of(variant), (start,) * n, goals, memory)


def by_queue(rules, start):
    depths, queue, n = {start: 0}, deque([start]), len(start)
    while queue:
        state = queue.popleft()
        tops = {peg: n - place for place, peg in enumerate(state)}
        for a, disc in tops.items():
            for b in range(1, rules.pegs + 1):
                after = (*state[: n - disc], b, *state[n - disc + 1 :])
                is_legal = (a, b) in rules.moves_of(disc).moves and tops.get(b, n + 1) > disc
                if is_legal and after not in depths:
                    depths[after] = depths[state] + 1
                    queue.append(after)
    return depths


def found(result):
    return [(row["variant"], row["n"], row["to_peg"], row["length"]) for row in result.searches]


@pytest.mark.parametrize("seed", range(90))
def test_random_move_sets_equal_the_bitmap(seed, monkeypatch):
    chance, pegs = random.Random(seed), 3 + seed % 3
    monkeypatch.setattr(memoised, "_MAX_LEAF_STATES", chance.choice([1, 30, 100, 800]))
    variant, n, start = (
        random_moves(chance, pegs),
        16 - 2 * pegs,
        chance.randint(1, pegs),
    )
    search = between_towers(variant, n, start, 10**8)
    for size in (1, n // 2, n):
        assert search.lengths(size) == by_bitmap(variant, size, start)


@pytest.mark.parametrize(("pegs", "n", "memory"), [(3, 11, 3_500), (4, 6, 30_000), (5, 5, 100_000)])
def test_a_tiny_memory_forgets_and_goes_on(pegs, n, memory):
    chance, refills = random.Random(pegs), []
    for _ in range(15):
        variant, start = random_moves(chance, pegs), chance.randint(1, pegs)
        search = between_towers(variant, n, start, memory)
        assert search.lengths(n) == by_bitmap(variant, n, start)
        refills.append(search.written / memory)
    assert max(refills) > 1 or pegs == 3  # On three pegs nothing is worth forgetting.


def test_stopping_after_every_few_records(monkeypatch):
    monkeypatch.setattr(memoised, "_RECORDS_PER_CALL", 14)
    monkeypatch.setattr(memoised, "_MAX_LEAF_STATES", 20)
    monkeypatch.setattr(memoised, "_FIRST_SLOTS", 16)
    for variant in survey(4)[::8]:
        assert between_towers(variant, 8, 2).lengths(8) == by_bitmap(variant, 8, 2)


@pytest.mark.parametrize("seed", range(40))
def test_any_two_states_with_moves_that_depend_on_the_disc(seed, monkeypatch):
    chance, pegs = random.Random(seed), 3 + seed % 3
    monkeypatch.setattr(memoised, "_MAX_LEAF_STATES", chance.choice([1, 30]))
    keys = chance.sample(["odd", "1", "4"], chance.randint(0, 2))
    by_disc = tuple((key, random_moves(chance, pegs)) for key in keys)
    rules = Rules("mine", random_moves(chance, pegs), by_disc)
    start, *goals = (tuple(chance.choices(range(1, pegs + 1), k=10 - pegs)) for _ in range(4))
    depths = by_queue(rules, start)
    goals.append(max(depths, key=depths.get))
    search = MemoisedSearch(rules, start, goals, 10**7)
    assert search.lengths(len(start)) == [depths.get(goal) for goal in goals]


def both_ways(variant):
    return Variant(variant.pegs, variant.moves | {(b, a) for a, b in variant.moves})


@pytest.mark.parametrize("seed", range(40))
def test_meeting_in_the_middle_between_any_two_states(seed, monkeypatch):
    chance, pegs = random.Random(seed), 4 + seed % 2
    monkeypatch.setattr(memoised, "_MAX_LEAF_STATES", chance.choice([1, 30]))
    monkeypatch.setattr(memoised, "_FIRST_GUESS", chance.choice([0, 1.1]))
    by_disc = (("odd", both_ways(random_moves(chance, pegs))),) * (seed % 3 == 0)
    rules, n = Rules("mine", both_ways(random_moves(chance, pegs)), by_disc), 10 - pegs
    start, *goals = (tuple(chance.choices(range(1, pegs + 1), k=n)) for _ in range(3))
    goals.append((chance.randint(1, pegs),) * n)
    search = MemoisedSearch(rules, start, goals, chance.choice([10**5, 10**7]))
    search.written = pegs ** chance.choice([5, 7, 9])  # Earlier work is what makes it meet.
    for size in range(1, n + 1):
        depths = by_queue(rules, start[-size:])
        assert search.lengths(size) == [depths.get(goal[-size:]) for goal in goals]


@pytest.mark.parametrize(("source", "n"), [("A160002", 16), ("A291877", 17)])
def test_the_published_line_and_star_within_a_small_memory(source, n):
    [series] = (each for each in all_series() if each.source == source)
    rules, peg = (named("linear", 4), 4) if source == "A160002" else (named("star", 4), 2)
    search = MemoisedSearch(rules, (1,) * n, [(peg,) * n], 10**7)
    for size in range(1, n + 1):
        assert search.lengths(size) == [series.terms[size]]
    assert search.written > 10**7


def test_the_published_cycle_and_its_conjecture():
    pipeline.search("1..30", **CYCLE)
    for to_peg, first in ((2, 12), (3, 11), (4, 10)):
        result = pipeline.sequence("length", pegs=4, variant="cyclic", to_peg=to_peg)
        assert [each.agrees for each in result.published] == [True] * 21
        law = "a(n) = a(n-1) + a(n-2) + a(n-3) - 2a(n-5)"
        assert f"{law}, holds at n = {first}..30." in result.published_conjecture
    pipeline.search("1..4", pegs=4, length_only=True)
    page = pipeline.report().index.read_text(encoding="utf-8")
    assert (
        "round the circle 1→2→3→4→1, 30 discs take" in page
        and "beyond our copy of the OEIS" in page
    )
    assert "67 values agree and 0 differ" in page
    assert "The values of cyclic go on to 30 discs" in page


def test_a_term_that_breaks_the_conjecture():
    [series] = (each for each in all_series() if each.source == "A338089")
    assert "fails at n = 23." in series.judge_conjecture({21: 390775, 23: 5})
    assert series.judge_conjecture({3: 21}) is None


@pytest.mark.parametrize(
    "puzzle",
    [
        {"pegs": 2},
        {"variant": "all"},
        {"pegs": 4, "moves": "12,23,32,34,43", "from_peg": 2},
        {"pegs": 4, "variant": "star,linear", "from_peg": 3},
        {"puzzle": BY_DISC},
        {"variant": "magnetic"},
    ],
)
def test_lengths_are_those_of_a_complete_search(puzzle):
    alone = pipeline.search("1,6", length_only=True, **puzzle)
    assert found(alone) == found(pipeline.search("1,6", **puzzle))
    again = pipeline.search("1,2,6", length_only=True, **puzzle)
    assert (again.skipped, len(again.written)) == (alone.written, len(alone.written) // 2)
    assert not pipeline.verify().problems


@pytest.mark.parametrize(("seconds", "searched"), [(1e-9, True), (1e9, False)])
def test_the_quicker_method_is_chosen(seconds, searched, monkeypatch):
    calls, run = [], SearchJob.run
    monkeypatch.setattr(SearchJob, "seconds", lambda job: seconds)
    monkeypatch.setattr(SearchJob, "run", lambda job, *more: calls.append(job) or run(job, *more))
    monkeypatch.setattr(lengths, "_MIN_SECONDS_PER_STATE", 0)
    result = pipeline.search("10..12", **CYCLE)
    assert [row["length"] for row in result.searches[2::3]] == [1166, 1981, 3364]
    assert bool(calls) == searched


def test_falling_back_to_the_parts(monkeypatch):
    monkeypatch.setattr(lengths, "_MAX_REFILLS", 0.001)
    result = pipeline.search(12, pegs=4, variant="linear", length_only=True, memory="2MB")
    assert result.searches[-1]["length"] == 572


def test_a_refusal_names_the_largest_n_that_fits():
    with pytest.raises(pipeline.PipelineError, match="the largest n that does is") as refusal:
        pipeline.search("1..50", memory="30kB", **CYCLE)
    largest = int(str(refusal.value).split()[-1])
    assert pipeline.read("hanoi_lengths")["n"].max() == largest > 5
    assert pipeline.search(largest, memory="30kB", force=True, **CYCLE).written


def test_a_hopeless_size_is_refused_early(monkeypatch):
    monkeypatch.setattr(lengths, "_ENOUGH_TO_FORECAST", 10**6)
    towers = (1,) * 40, [(4,) * 40]
    found = lengths.memoised_lengths(named("linear", 4), *towers, [40], 10**8, lambda: math.inf)
    with pytest.raises(pipeline.PipelineError, match=r"is about \d+"):
        next(found)


@pytest.mark.parametrize(
    "puzzle",
    [{"variant": "linear"}, {"puzzle": {"name": "line", "moves": {"64": "12", "other": "linear"}}}],
)
def test_a_length_beyond_63_bits_is_refused(puzzle):
    with pytest.raises(pipeline.PipelineError, match="beyond 63 bits; use at most 39 discs"):
        pipeline.search("38..41", length_only=True, **puzzle)
    assert pipeline.read("hanoi_lengths")["length"].max() == 3**39 - 1


@pytest.mark.parametrize("other", ["count", "diameter"])
def test_only_lengths_are_found(other):
    with pytest.raises(pipeline.PipelineError, match="not both"):
        pipeline.search(3, length_only=True, **{other: True})


def test_solving_for_the_length_alone():
    assert pipeline.solve(21, goal=3, **CYCLE).length == 353210
    assert pipeline.solve(33, start="1" * 32 + "2", goal="1" * 32 + "1", **CYCLE).length == 3
    for puzzle, start in (
        ({"pegs": 4, "variant": "cyclic"}, "213" * 4),
        ({"puzzle": BY_DISC}, "213" * 3),
    ):
        solution = pipeline.solve(len(start), start=start, length_only=True, **puzzle)
        assert solution.length == len(list(solution.moves()))
    stuck = pipeline.solve(40, pegs=4, moves="12,23,34", length_only=True)
    assert (stuck.length, "cannot take the smaller discs" in stuck.reason) == (None, True)
