import random
from fractions import Fraction

import pytest

from pipeline.base.recurrences import Recurrence, guess_recurrence
from pipeline.hanoi.solve import frame_stewart


def continued(start, coefficients, count):
    values = list(start)
    while len(values) < count:
        values.append(sum(c * values[-lag] for lag, c in enumerate(coefficients, 1)))
    return dict(enumerate(values, 1))


@pytest.mark.parametrize("seed", range(200))
def test_a_random_recurrence_is_recovered_and_predicts_later_terms(seed):
    draw = random.Random(seed)
    order, irregular, size = draw.randint(1, 5), draw.randint(0, 3), draw.choice([2, 10**30])
    coefficients = [draw.randint(-3, 3) for _ in range(order - 1)] + [draw.choice([-2, -1, 1, 5])]
    start = [draw.randint(-size, size) for _ in range(irregular + order)]
    found = guess_recurrence(continued(start, coefficients, irregular + 2 * order + 3))
    assert found.confirmed_by >= 3
    if size > 2:  # A small start may obey a shorter one too, or seem to for a while.
        assert found == Recurrence(tuple(coefficients), irregular + order + 1, 3)
        assert guess_recurrence(continued(start, coefficients, irregular + 2 * order + 2)) is None
    longer = guess_recurrence(continued(start, coefficients, 30))
    assert len(longer.coefficients) <= order
    assert longer.fits(continued(start, coefficients, 60))


def test_four_pegs_give_none_wherever_the_terms_end():
    lengths = {}
    for n in range(1, 65):
        lengths[n] = frame_stewart.length(n)
        assert guess_recurrence(lengths) is None, n


def test_every_later_term_must_fit_exactly():
    terms = continued([10**40], [3], 20)
    assert guess_recurrence(terms | {20: terms[20] + 1}) is None
    with_a_gap = {n: value for n, value in terms.items() if n not in range(8, 20)}
    assert guess_recurrence(with_a_gap).coefficients == (3,)
    assert guess_recurrence(with_a_gap | {20: terms[20] + 1}) is None


def test_fractions_are_no_law_for_whole_numbers():
    assert guess_recurrence({n: int(2**10 * Fraction(3, 2) ** n) for n in range(10)}) is None
    assert guess_recurrence({}) is None


@pytest.mark.parametrize(
    ("term", "text", "growth"),
    [
        (lambda n: 0, "0", 0),
        (lambda n: 7, "a(n-1)", 1),
        (lambda n: (-2) ** n, "-2a(n-1)", 2),
        (lambda n: 2 ** (n // 2), "2a(n-2)", 1.41421356237),
        (lambda n: n**3 * 3**n, "12a(n-1) - 54a(n-2) + 108a(n-3) - 81a(n-4)", 3),
    ],
)
def test_words_and_growth(term, text, growth):
    found = guess_recurrence({n: term(n) for n in range(1, 13)})
    assert (str(found), found.growth) == (f"a(n) = {text}", growth)
