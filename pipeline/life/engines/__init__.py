"""The ways to advance a board. All give the same results; `interface.Engine` is what they offer."""

from pipeline.base.progress import notices
from pipeline.life.engines.interface import Engine
from pipeline.life.setup import Setup
from pipeline.life.worlds import PLANE

AUTO, TILES, HASH = ENGINES = ("auto", "tiles", "hash")


def suits_hashlife(setup: Setup) -> bool:
    """HashLife needs every place to be like every other."""
    return setup.world == PLANE and not setup.stuck


def start(setup: Setup, name: str = AUTO, steps: int = 0) -> Engine:
    """An engine that holds the setup's cells, and is expected to take at least so many steps."""
    from pipeline.life.engines import auto, tiles  # Late, for they load numba.

    if name != TILES and suits_hashlife(setup):
        return auto.start_hashlife(setup) if name == HASH else auto.Auto(setup, steps)
    if name == HASH:
        notices.info("HashLife runs only on the plane, with no stuck cells; stepping with tiles")
    return tiles.TileEngine(setup)
