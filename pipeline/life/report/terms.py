"""The words of the report about Life."""

from pipeline.render.document import Term

_SETTING_TERMS = (
    Term("Box", "a world outside which all cells stay dead."),
    Term("Torus", "a world whose opposite edges are joined."),
    Term("Stuck", "held alive at every step."),
    Term("Period", "the number of steps after which something repeats."),
)
LIFE_TERMS = (
    Term("Run", "one starting board, followed for some steps.", "runs?(?! from)"),
    Term(
        "B3/S23",
        "Life’s own rule: a dead cell is born with 3 live neighbours, and a live one survives "
        "with 2 or 3. Other rules are written alike.",
        r"B\d*/S\d*",
    ),
    Term("Soup", "a random starting board. Its seed decides which."),
    Term("Density", "the share of cells that live.", "density|densities"),
    Term(
        "Symmetry",
        "how a soup is mirrored or turned onto itself; C1 is not at all.",
        "C1|C2|C4|D2|D4|D8",
    ),
    Term("Plane", "the world without edges."),
    *_SETTING_TERMS,
    Term(
        "Lifespan",
        "the step from which the number of live cells is periodic; in tables, the settled step.",
        "lifespans?|settled step",
    ),
    Term(
        "Settled",
        "proved to repeat for ever, as a whole or as objects that never meet again.",
        "settled(?! step)|settles?",
    ),
    Term(
        "Fate",
        "extinct or settled, which are proved; growing, for which a steady gain of cells is the "
        "evidence; or open, if none of these was shown.",
    ),
    Term(
        "Outcome",
        "what the whole board does. It is unresolved if it never recurred, as when it sheds "
        "gliders.",
        "outcomes?|unresolved",
    ),
    Term(
        "Activity",
        "of the cells that live now or two steps on, the share that do not at both times. It is 0 "
        "for still lifes and blinkers.",
    ),
    Term(
        "Damage",
        "how many cells differ from a twin run that starts with one cell flipped. It spreads under "
        "a chaotic rule, and stays small under one that freezes or only shifts.",
    ),
    Term(
        "Entropy",
        "how mixed the 2×2 blocks of a board are, from 0 to 4 bits, or to 2 on a single row.",
    ),
    Term("Object", "a set of cells that goes on alone, and cannot be split into sets that do."),
    Term("Still life", "an object that never changes."),
    Term("Oscillator", "an object that repeats in place."),
    Term("Spaceship", "an object that repeats, and has moved by then."),
    Term("apgcode", "an object’s name in Catagolue and LifeWiki, such as xs4_33 for the block."),
)
BASIN_TERMS = (
    *_SETTING_TERMS,
    Term("Garden of Eden", "a board that no board leads to.", "Gardens? of Eden"),
    Term("Attractor", "a cycle of boards."),
    Term("Basin", "the boards that end on one attractor."),
    Term("Transient", "the steps that a board takes to reach its attractor."),
)
