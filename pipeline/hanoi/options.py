"""The options of the commands about the Tower of Hanoi."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY
from io import TextIOBase
from typing import Annotated, Any

from pipeline.base import defaults
from pipeline.base.options import Help, JobOptions, Options, Texts
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers

Moves = str | Iterable[tuple[int, int]]
Definition = PathLike | Mapping[str, Any]

_NAMES = (
    "classic, linear, cyclic, star, london, oxford, magnetic, bottleneck, stanford, rainbow, double"
)
_PLACE = "a peg, each disc's peg from the largest as in 211, stacks as in 3,2//1, or state:ID"

Discs = Annotated[int, Help("The number of discs.", "N")]
DiscRange = Annotated[
    Numbers,
    Help("The numbers of discs, as in 7, 1..10 or 1,3,5..7.", "RANGE", "A list will do too."),
]
Pegs = Annotated[int, Help("The number of pegs, from 2 to 9.", "N")]
OwnMoves = Annotated[
    Moves | None,
    Help("A move set of your own, as in 12,23,31 or '1>2 2>3'.", "LIST", "Or pairs of pegs."),
]
OwnPuzzle = Annotated[
    Definition | None,
    Help("A puzzle of your own, as a YAML file.", "FILE", "Or a mapping with the same keys."),
]


class PuzzleOptions(Options):
    """The rules of one puzzle."""

    _: KW_ONLY
    pegs: Pegs = defaults.PEGS
    variant: Annotated[str | None, Help(f"One of {_NAMES}; by default classic.", "NAME")] = None
    moves: OwnMoves = None
    puzzle: OwnPuzzle = None


class PuzzlesOptions(Options):
    """Several puzzles, each with several numbers of discs."""

    n: DiscRange
    _: KW_ONLY
    pegs: Pegs = defaults.PEGS
    variant: Annotated[
        Texts | None, Help(f"A list of {_NAMES}; or all, for every move set.", "LIST")
    ] = None
    moves: OwnMoves = None
    puzzle: OwnPuzzle = None


class ProblemOptions(PuzzleOptions):
    """A puzzle with a start and a goal."""

    _: KW_ONLY
    start: Annotated[
        int | str | None,
        Help(f"The start: {_PLACE}. By default it is the puzzle's own, or peg 1.", "PLACE"),
    ] = None
    goal: Annotated[
        int | str | None,
        Help("The goal, written likewise; by default the puzzle's own, or the last peg.", "PLACE"),
    ] = None


class NotationOptions(Options):
    """How lists of moves are to be read."""

    _: KW_ONLY
    peg_names: Annotated[
        Texts | None, Help("What the moves call the pegs, from first to last.", "A,B,C")
    ] = None
    disc_names: Annotated[
        Texts | None, Help("What the moves call the discs, from disc 1 on.", "red,green,blue")
    ] = None
    disc_numbers: Annotated[
        str | None,
        Help("The numbers of the discs from the smallest: 1..n, 0..n-1, n..1 or n-1..0.", "1..n"),
    ] = None
    order: Annotated[
        str | None,
        Help(
            "What a move's bare numbers are: disc,from,to; from,to,disc; disc,to; or step,from,to.",
            "FIELDS",
        ),
    ] = None
    prose: Annotated[bool | None, Help("Whether moves that a sentence only mentions count.")] = None
    answer: Annotated[
        int | str | None, Help("Which list to judge, in a text that holds several.", "N|last")
    ] = None
    column: Annotated[
        str | None,
        Help("Where a record holds its answer, as in reply.text; * takes each of a list.", "PATH"),
    ] = None


class GenerateOptions(PuzzlesOptions, JobOptions):
    """The options of `generate`."""


class SearchOptions(PuzzlesOptions, JobOptions):
    """The options of `search`."""

    _: KW_ONLY
    from_peg: Annotated[int, Help("The peg on which the tower starts.", "PEG")] = defaults.START_PEG
    count: Annotated[bool, Help("Count the optimal solutions too.")] = False
    diameter: Annotated[bool, Help("Find the greatest distance between any two states too.")] = (
        False
    )
    length_only: Annotated[
        bool, Help("Find only the lengths of the tower transfers, which reaches more discs.")
    ] = False
    memory: Annotated[
        int | str | None,
        Help("A cap on the search's own data on each machine, as in 200MB.", "SIZE"),
    ] = None


class SolveOptions(ProblemOptions):
    """The options of `solve`."""

    n: Discs
    _: KW_ONLY
    length_only: Annotated[
        bool,
        Help(
            "Find only the length, which reaches more discs.",
            in_python="Asking the result for moves may then take another search.",
        ),
    ] = False
    cost: Annotated[
        str | None,
        Help("Find a cheapest solution, by the disc's size or by prices.", "size|12=1,13=5"),
    ] = None


class CheckOptions(ProblemOptions, NotationOptions):
    """The options of `check`."""

    file: Annotated[
        PathLike | TextIOBase | Mapping[str, Any] | Iterable[Any],
        Help(
            "A file (`-` is standard input), the text itself, or a list of moves. Each move is "
            '`(from, to)`, `(disc, from, to)`, a mapping with such keys, or text such as `"A->C"`. '
            "A string that names a file is that file; `io.StringIO(text)` is always text."
        ),
    ]
    n: Discs


class CheckFilesOptions(ProblemOptions, NotationOptions):
    """The options of `check_files`."""

    paths: Annotated[
        PathLike | Iterable[PathLike],
        Help("Files and folders. A folder stands for the visible files in and below it."),
    ]
    n: Discs


class ProblemsOptions(PuzzleOptions):
    """The options of `problems`."""

    n: DiscRange
    _: KW_ONLY
    out: Annotated[
        PathLike | None, Help("The .parquet, .jsonl or .csv file to write them to.", "FILE")
    ] = None
    count: Annotated[
        int | None, Help("How many to draw for each n, or each n and length; by default 10.", "K")
    ] = None
    length: Annotated[
        Numbers | None, Help("The optimal lengths to draw at; by default any but 0.", "RANGE")
    ] = None
    seed: Annotated[
        int,
        Help("It gives the same problems in every release; a greater `count` adds to them.", "S"),
    ] = 0
    start: Annotated[int | str | None, Help(f"One start for all: {_PLACE}.", "PLACE")] = None
    goal: Annotated[int | str | None, Help("One goal for all, written likewise.", "PLACE")] = None
    all: Annotated[bool, Help("Give every pair that fits, and draw none.")] = False
    solution: Annotated[bool, Help("Whether to list one optimal solution of each.")] = True
    pddl: Annotated[
        PathLike | None, Help("Write domain.pddl and a file for each problem there too.", "DIR")
    ] = None
    prompts: Annotated[
        PathLike | None, Help("Write a prompt for each problem to this file, under its id.", "FILE")
    ] = None
    template: Annotated[
        PathLike | None,
        Help("The text of the prompts, with names such as {n} and {start_lines} in it.", "FILE"),
    ] = None
    batch: Annotated[
        str | None, Help("Write the prompts as this service's batch requests.", "openai|anthropic")
    ] = None
    model: Annotated[str | None, Help("The model that the requests of `batch` ask.", "NAME")] = None
    max_tokens: Annotated[
        int | None, Help("Their limit on a reply; for Anthropic by default 16,000.", "N")
    ] = None


class GradeOptions(ProblemOptions, NotationOptions):
    """The options of `grade`."""

    answers: Annotated[
        Any,
        Help(
            "Files of records or of single answers, or folders; - is standard input.",
            "PATH...",
            "Or a frame, or a list of mappings or of answers.",
            repeats=True,
            argument=True,
        ),
    ]
    _: KW_ONLY
    problems: Annotated[
        Any, Help("The problems to which the records refer by their ids.", "FILE")
    ] = None
    by: Annotated[
        Texts | None,
        Help(
            "The columns that together name one trial, in a log with a row for each move or state. "
            "To split the accuracy, use `group`.",
            "COLUMNS",
        ),
    ] = None
    map: Annotated[
        str | Mapping[str, str] | None,
        Help(
            "Where a record holds its problem, n, pegs, variant, start or goal; or a log its from, "
            "to, disc, move, state, step, time or duration.",
            "NAME=PATH,...",
            "Or a mapping.",
        ),
    ] = None
    group: Annotated[
        Texts | None, Help("Give the accuracy for each value of these fields, or of file.", "PATHS")
    ] = None
    n: Annotated[int | None, Help("The number of discs, where a record does not say.", "N")] = None
    skip_illegal: Annotated[
        bool, Help("Count illegal moves and go on, as if each had been taken back.")
    ] = False
    out: Annotated[
        PathLike | None, Help("A .parquet, .jsonl or .csv file for the verdicts.", "FILE")
    ] = None
    data: Annotated[
        PathLike | None, Help("Store the accuracy in this folder of tables.", "DIR")
    ] = None


class GraphExportOptions(ProblemOptions):
    """The options of `export` for a Hanoi graph."""

    _: KW_ONLY
    n: Annotated[int | None, Help("Write the graph of so many discs.", "N")] = None
    state: Annotated[
        int | str | Iterable[int | str] | None,
        Help(
            f"Draw this state, or with two a start beside its goal: {_PLACE}.",
            "PLACE",
            repeats=True,
        ),
    ] = None
    labels: Annotated[
        str | None,
        Help(
            "How a picture labels the states; by default by placement, if they are few.",
            "placement|masks|discs|none",
        ),
    ] = None
    solution: Annotated[
        bool, Help("Mark an optimal solution in the picture, or move the discs in a .gif.")
    ] = False
