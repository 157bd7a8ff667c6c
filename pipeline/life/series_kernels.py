"""Compiled loops that look for periods in a run's counts."""

from pipeline.base.arrays import Ints
from pipeline.base.compiled import kernel


@kernel
def periodic_tail(backwards: Ints, evidence: int, matched: Ints) -> int:
    """The length of the longest periodic start of a series, or 0.

    A period counts if the series repeats itself for two more periods and for at least `evidence`
    values. `matched[p]`, scratch space, becomes for how long it matches itself p values on (the Z
    algorithm), so this takes linear time.
    """
    length = len(backwards)
    longest = left = right = 0
    for period in range(1, length // 3 + 1):
        run = min(right - period, matched[period - left]) if period < right else 0
        while period + run < length and backwards[run] == backwards[period + run]:
            run += 1
        matched[period] = run
        if period + run > right:
            left, right = period, period + run
        if run >= max(2 * period, evidence):
            longest = max(longest, period + run)
    return longest


@kernel
def possible_period(log: Ints, last: int, least: int) -> int:
    """The least period from `least` on with which the board at step `last` may have recurred, or 0.

    If it did, the log from `last` on repeats that of a period earlier.
    The columns are the live count, the births that led to it, and the extent or 0.
    """
    for period in range(least, last + 1):
        for step in range(last, len(log)):
            now, then = log[step], log[step - period]
            if now[0] != then[0] or (step > last and now[1] != then[1]):
                break
            if now[2] and then[2] and now[2] != then[2]:
                break
        else:
            return period
    return 0
