"""`boards`: any steps of a stored run, whether they were kept or not."""

from pipeline.base import defaults
from pipeline.base.arguments import checked
from pipeline.base.arrays import Flags
from pipeline.base.ranges import Numbers
from pipeline.base.text import PathLike
from pipeline.life import frames
from pipeline.stages.life.replay import open_replay
from pipeline.store.folder import Store


@checked
def boards(
    run: str,
    steps: Numbers | None = None,
    *,
    window: frames.Window | None = None,
    data: PathLike = defaults.DATA,
) -> Flags:
    """The boards of a stored run as an array of booleans, indexed `[y, x]`.

    Args:
        run: A run's id, or the start of it; or the address of a board of a small world.
        steps: One step, by default the last, which gives one board. Or many, as `"0..10"`,
            `range(0, 100, 10)` or `[5, 0]`, which give a board for each, indexed `[i, y, x]`.
        window: The rectangle to show, as (left, top, width, height). By default it is all of a
            finite world, and on the plane the smallest that holds the live cells of all `steps`.
        data: The folder of tables.

    >>> run = pipeline.simulate("xp2_7", steps=10).runs[0].run
    >>> pipeline.boards(run, [0, 1]).astype(int).tolist()
    [[[0, 1, 0], [0, 1, 0], [0, 1, 0]], [[0, 0, 0], [1, 1, 1], [0, 0, 0]]]
    """
    replay, box = open_replay(Store(data), run), frames.parse_window(window)
    wanted = replay.parse_steps(steps, "steps")
    stack = frames.stacked(replay.boards(sorted(set(wanted))), wanted, replay.setting.world, box)
    return stack[0] if steps is None or isinstance(steps, int) else stack
