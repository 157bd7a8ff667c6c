"""Compiled loops that step a sorted list of cells, and keep track of which cells affect which.

Ash is sparse, so a list beats tiles here. Each cell has a label, which it passes on to the cells
born from it, and `parents` is a union-find forest over the labels.
"""

from pipeline.base.arrays import Flags, Ints
from pipeline.base.compiled import helper, kernel

# The columns of a list of cells.
X, Y, LABEL = range(3)
# The columns of a list of groups, after X and Y of each one's first cell. STOP is where its cells
# end in the list of shapes.
STOP, ORBIT = 2, 3
NO_ROOM = -1
IN_ONE, IN_BOTH = 1, 2  # Which cells `merge` keeps.

_STAYING = 0b011_011_011  # The two columns that a 3×3 window keeps as it slides right.
_FAR_RIGHT = (1 << 63) - 1


@helper
def _root(parents: Ints, label: int) -> int:
    while parents[label] != label:
        parents[label] = parents[parents[label]]
        label = parents[label]
    return label


@helper
def _join(parents: Ints, root: int, label: int) -> int:
    """Put a label in the set of `root`, which is -1 if there is none yet. Returns the root."""
    other = _root(parents, label)
    if root < 0:
        return other
    parents[other] = root
    return root


@kernel
def join_pairs(parents: Ints, a: Ints, b: Ints) -> None:
    """Join each label of `a` to that of `b`. Then each label's parent is the least of its set."""
    for i in range(len(a)):
        one, other = _root(parents, a[i]), _root(parents, b[i])
        parents[max(one, other)] = min(one, other)
    for label in range(len(parents)):
        parents[label] = parents[parents[label]]


@helper
def _end_of_row(cells: Ints, at: int, y: int) -> int:
    while at < len(cells) and cells[at, Y] == y:
        at += 1
    return at


@helper
def _next_x(cells: Ints, at: int, end: int) -> int:
    return int(cells[at, X]) if at < end else _FAR_RIGHT


@kernel
def step(cells: Ints, table: Flags, parents: Ints, out: Ints) -> int:
    """Write the next generation, and join the labels of cells that share a neighbour.

    Returns the number of cells written, or NO_ROOM.
    """
    return _step(cells, table, parents, out, None)


@helper
def _step(cells: Ints, table: Flags, parents: Ints, out: Ints, used: Flags | None) -> int:
    count = first = 0
    y = -_FAR_RIGHT
    while first < len(cells):
        y = max(y + 1, cells[first, Y] - 1)
        end_above = _end_of_row(cells, first, y - 1)
        end_here = _end_of_row(cells, end_above, y)
        end_below = _end_of_row(cells, end_here, y + 1)
        above, here, below = first, end_above, end_here
        window = x = root = 0  # x is the window's right column.
        while window & _STAYING or above < end_above or here < end_here or below < end_below:
            x_above = _next_x(cells, above, end_above)
            x_here = _next_x(cells, here, end_here)
            x_below = _next_x(cells, below, end_below)
            window = (window & _STAYING) << 1
            if window:
                x += 1
            else:
                x, root = min(x_above, x_here, x_below), -1
            if x_above == x:
                window, root = window | 64, _join(parents, root, cells[above, LABEL])
                above += 1
            if x_here == x:
                window, root = window | 8, _join(parents, root, cells[here, LABEL])
                here += 1
            if x_below == x:
                window, root = window | 1, _join(parents, root, cells[below, LABEL])
                below += 1
            if used is not None:
                used[window] = True
            if table[window]:
                if count == len(out):
                    return NO_ROOM
                out[count, X], out[count, Y], out[count, LABEL] = x - 1, y, root
                count += 1
        first = end_above
    return count


@kernel
def label_apart(points: Ints, parents: Ints, cells: Ints) -> None:
    """Copy (x, y) rows into a list of cells, each with a label of its own."""
    for i in range(len(points)):
        cells[i, X], cells[i, Y], cells[i, LABEL] = points[i, X], points[i, Y], i
        parents[i] = i


@kernel
def advance(cells: Ints, count: int, table: Flags, parents: Ints, spare: Ints, steps: int) -> int:
    """Step the first `count` cells in place. Returns the new count, or NO_ROOM."""
    for _ in range(steps):
        count = step(cells[:count], table, parents, spare)
        if count == NO_ROOM:
            break
        for i in range(count):
            for column in range(3):
                cells[i, column] = spare[i, column]
    return count


@kernel
def advance_noting(
    cells: Ints, count: int, table: Flags, parents: Ints, spare: Ints, steps: int, used: Flags
) -> int:
    """The same, and mark each arrangement that occurs as `used`."""
    for _ in range(steps):
        count = _step(cells[:count], table, parents, spare, used)
        if count == NO_ROOM:
            break
        for i in range(count):
            cells[i, X], cells[i, Y] = spare[i, X], spare[i, Y]
    return count


@kernel
def gather(cells: Ints, parents: Ints, numbers: Ints, groups: Ints, shapes: Ints) -> int:
    """List the groups by their first cells, and in `shapes` each group's cells relative to that.

    `numbers` is scratch space, as long as `parents`. Returns the number of groups.
    """
    count = 0
    numbers[:] = -1
    for i in range(len(cells)):
        root = _root(parents, cells[i, LABEL])
        if numbers[root] < 0:
            numbers[root] = count
            groups[count, X], groups[count, Y], groups[count, STOP] = cells[i, X], cells[i, Y], 0
            count += 1
        groups[numbers[root], STOP] += 1
    start = 0
    for group in range(count):  # From sizes to starts, which the next loop moves on to the stops.
        groups[group, STOP], start = start, start + groups[group, STOP]
    for i in range(len(cells)):
        group = numbers[_root(parents, cells[i, LABEL])]
        at = groups[group, STOP]
        shapes[at, X] = cells[i, X] - groups[group, X]
        shapes[at, Y] = cells[i, Y] - groups[group, Y]
        groups[group, STOP] += 1
    return count


@kernel
def find_period(cells: Ints, starts: Ints, table: Flags, parents: Ints) -> int:
    """Append generation after generation to the cells from `starts[0]` to `starts[1]`.

    Returns after how many steps they recur, perhaps moved; or 0 once either array is full.
    """
    first = cells[starts[0] : starts[1]]
    for period in range(1, len(starts) - 1):
        at = starts[period]
        count = step(cells[starts[period - 1] : at], table, parents, cells[at:])
        if count <= 0:
            break
        starts[period + 1] = at + count
        if count == len(first) and _same_shape(first, cells[at : at + count]):
            return period
    return 0


@helper
def _same_shape(a: Ints, b: Ints) -> bool:
    dx, dy = b[0, X] - a[0, X], b[0, Y] - a[0, Y]
    i = 1
    while i < len(a) and b[i, X] - a[i, X] == dx and b[i, Y] - a[i, Y] == dy:
        i += 1
    return i == len(a)


@kernel
def merge(a: Ints, b: Ints, wanted: int, out: Ints) -> int:
    """List the cells that are in just one of two lists, in both, or either. Returns how many."""
    i = j = count = 0
    while i < len(a) or j < len(b):
        in_a = j == len(b) or (i < len(a) and (a[i, Y], a[i, X]) <= (b[j, Y], b[j, X]))
        x, y = (a[i, X], a[i, Y]) if in_a else (b[j, X], b[j, Y])
        in_b = j < len(b) and b[j, X] == x and b[j, Y] == y
        if wanted & (IN_BOTH if in_a and in_b else IN_ONE):
            out[count, X], out[count, Y] = x, y
            count += 1
        i, j = i + in_a, j + in_b
    return count
