"""HashLife (Gosper, 1984), extended to count the cells at every step that it leaps over.

A node of level k decides its centre, of half its side, for 2^(k−2) steps: that is its RESULT. The
first half of the time comes from nine overlapping nodes of the level below, and the second from
four more, joined from their results. A shorter stride gives its SHORT_RESULT, from four nodes that
are joined from centres in place of results.

A node also answers for the counts in a window as large as its centre. For four leaves, the window
is the centre. Otherwise it is the windows of four *parts* together: the north-western four of the
nine, and then the four that follow. So the window drifts with time, but alike in all nodes of a
level, and their windows tile the plane at every step. Up to SERIES_LEVEL, a node's COUNTS are a
word for each step. Above it they are its eight parts, and `tally_kernels` adds them up.
"""

from numpy import uint64 as u64

from pipeline.base.arrays import Ints
from pipeline.base.compiled import helper, kernel, subroutine
from pipeline.base.instructions import LANES, load, signed, store
from pipeline.life.engines.leaf_kernels import step_square
from pipeline.life.engines.logic_kernels import RuleWords
from pipeline.life.engines.node_kernels import (
    COUNTS,
    LEAF_LEVEL,
    NODES_USED,
    RESULT,
    SHORT_KEY,
    SHORT_RESULT,
    UNKNOWN,
    WORDS_USED,
    Nodes,
    child,
    join,
    take_words,
)

SQUARE_LEVEL, SERIES_LEVEL = LEAF_LEVEL + 1, 10
LONGEST_SERIES = 1 << SERIES_LEVEL - 2
SPARE_NODES, SPARE_WORDS = 512, 1024 + LONGEST_SERIES  # More than one turn of a loop here takes.

# The fields of the stack, which has a row for the node being worked on at each level.
# After its number and how many of its 13 inner nodes are done come those nodes and their results.
_NODE, _DONE, _INNER, _RESULTS, STACK_FIELDS = 0, 1, 2, 15, 28


@kernel
def leap(
    n: Nodes,
    logic: RuleWords,
    stack: Ints,
    root: int,
    top: int,
    power: int,
    counting: bool,
    work: int,
) -> int:
    """The centre of a root of level `top` after 2^power steps.

    After `work` nodes, or when out of room, it gives up with UNKNOWN. What it has found by then is
    kept in the nodes, so a second call goes on from there.
    """
    level, node = top, root
    while True:
        result = _known(n, node, level, power, counting)
        if result == UNKNOWN:
            work -= 1
            if work < 0 or not has_room(n):
                return UNKNOWN
            if level == SQUARE_LEVEL:
                result = _finish_square(n, logic, node, power, counting)
            else:
                stack[level, _NODE], stack[level, _DONE] = node, 9 if level - 2 > power else 0
        while result != UNKNOWN:  # Hand it up, until a node needs more.
            if level == top:
                return result
            level += 1
            frame = stack[level]
            frame[_RESULTS + frame[_DONE]] = result
            frame[_DONE] += 1
            if not has_room(n):
                return UNKNOWN
            result = _finish(n, frame, level, power, counting) if frame[_DONE] == 13 else UNKNOWN
        node = _next_inner(n, logic, stack[level], level, power)
        level -= 1


@kernel
def pad(n: Nodes, root: int, level: int, least_level: int) -> tuple[int, int]:
    """Put empty space around a root until its cells lie in the middle quarter of its side."""
    while level < least_level or not _is_padded(n, root):
        none = signed(0)
        nw, ne = join(n, none, none, none, child(n, root, none)), child(n, root, signed(1))
        sw, se = child(n, root, signed(2)), child(n, root, signed(3))
        ne, sw = join(n, none, none, ne, none), join(n, none, sw, none, none)
        root, level = join(n, nw, ne, sw, join(n, se, none, none, none)), level + 1
    return root, level


@helper
def has_room(n: Nodes) -> bool:
    nodes_fit = n.used[NODES_USED] + SPARE_NODES <= len(n.fields)
    return bool(nodes_fit and n.used[WORDS_USED] + SPARE_WORDS <= len(n.words))


@subroutine
def short_part(n: Nodes, logic: RuleWords, node: int, level: int, quadrant: int) -> int:
    """The node of the level below whose centre is a quadrant of this one's centre."""
    x, y = quadrant & 1, quadrant >> 1
    nw = _ninth_centre(n, logic, node, level, x, y)
    ne = _ninth_centre(n, logic, node, level, x + 1, y)
    sw = _ninth_centre(n, logic, node, level, x, y + 1)
    return join(n, nw, ne, sw, _ninth_centre(n, logic, node, level, x + 1, y + 1))


@subroutine
def _ninth_centre(n: Nodes, logic: RuleWords, node: int, level: int, x: int, y: int) -> int:
    ninth = _ninth(n, node, x, y)
    if level - 1 == SQUARE_LEVEL:
        return step_square(n, logic, ninth, signed(0), signed(0))
    return _ninth(n, ninth, signed(1), signed(1))


@helper
def _ninth(n: Nodes, node: int, x: int, y: int) -> int:
    """One of the 3×3 overlapping nodes of half the side."""
    if not (x | y) & 1:
        return child(n, node, y + (x >> 1))
    nw, ne = _grandchild(n, node, x, y), _grandchild(n, node, x + 1, y)
    return join(n, nw, ne, _grandchild(n, node, x, y + 1), _grandchild(n, node, x + 1, y + 1))


@helper
def _grandchild(n: Nodes, node: int, x: int, y: int) -> int:
    return child(n, child(n, node, (y & 2) + (x >> 1)), 2 * (y & 1) + (x & 1))


@helper
def _is_padded(n: Nodes, root: int) -> bool:
    outer = 0
    for quadrant in range(4):
        node = child(n, root, quadrant)
        for other in range(4):
            if other != 3 - quadrant:
                outer |= child(n, node, other) | child(n, child(n, node, 3 - quadrant), other)
    return not outer


@helper
def _known(n: Nodes, node: int, level: int, power: int, counting: bool) -> int:
    row = n.fields[u64(node)]
    if not node:
        return 0
    if level - 2 > power:
        return signed(row[SHORT_RESULT]) if row[SHORT_KEY] == 2 * power + counting else UNKNOWN
    return signed(row[RESULT]) if row[COUNTS] or not counting else UNKNOWN


@helper
def _next_inner(n: Nodes, logic: RuleWords, frame: Ints, level: int, power: int) -> int:
    done = frame[_DONE]
    if done < 9:
        inner = _ninth(n, frame[_NODE], done % 3, done // 3)
    elif level - 2 > power:
        inner = short_part(n, logic, frame[_NODE], level, done - 9)
    else:
        at = _RESULTS + _corner(done - 9)
        inner = join(n, frame[at], frame[at + 1], frame[at + 3], frame[at + 4])
    frame[_INNER + done] = inner
    return inner


@helper
def _corner(quadrant: int) -> int:
    """Which of nine things in a square lies in this quadrant of the north-western four."""
    return quadrant + (quadrant >> 1)


@helper
def _finish(n: Nodes, frame: Ints, level: int, power: int, counting: bool) -> int:
    row, at = n.fields[frame[_NODE]], _RESULTS + 9
    result = join(n, frame[at], frame[at + 1], frame[at + 2], frame[at + 3])
    if level - 2 > power:
        row[SHORT_RESULT], row[SHORT_KEY] = result, 2 * power + counting
        return result
    row[RESULT] = result
    if counting:
        length = 4 if level > SERIES_LEVEL else 1 << level - 3
        row[COUNTS] = start = take_words(n, 2 * length)
        for quadrant in range(4):
            early, late = frame[_INNER + _corner(quadrant)], frame[_INNER + 9 + quadrant]
            if level > SERIES_LEVEL:
                n.words[start + quadrant], n.words[start + 4 + quadrant] = early, late
            else:
                _add_series(n, early, start, length)
                _add_series(n, late, start + length, length)
    return result


@helper
def _add_series(n: Nodes, node: int, to: int, length: int) -> None:
    """Add a node's counts to words that started as zeros."""
    start = n.fields[node, COUNTS]
    for step in range(0, length, LANES):
        store(n.words, to + step, load(n.words, to + step) + load(n.words, start + step))


@helper
def _finish_square(n: Nodes, logic: RuleWords, node: int, power: int, counting: bool) -> int:
    row, steps = n.fields[u64(node)], signed(1 << SQUARE_LEVEL - 2)
    is_short = power < SQUARE_LEVEL - 2
    if counting and not row[COUNTS]:
        row[COUNTS] = start = take_words(n, steps)
        row[RESULT] = step_square(n, logic, node, steps, start)
    elif not is_short:
        row[RESULT] = step_square(n, logic, node, steps, signed(0))
    if not is_short:
        return signed(row[RESULT])
    row[SHORT_RESULT] = step_square(n, logic, node, 1 << power, signed(0))
    row[SHORT_KEY] = 2 * power + counting
    return signed(row[SHORT_RESULT])
