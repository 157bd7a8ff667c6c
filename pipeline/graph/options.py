"""The options of the commands about any graph."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from pipeline.base.options import DryRun, Force, Help, JobOptions, Jobs, Options, Scheduler
from pipeline.base.text import PathLike
from pipeline.base.validation import Numbers

if TYPE_CHECKING:
    from pipeline.base.arrays import Ints

NAMED_PUZZLES = ("pancake", "sliding", "pocket-cube", "jugs", "river")
UNNAMED = "the puzzle"  # A puzzle that is given as a mapping goes by this name.

Centre = Annotated[bool, Help("List the nodes of the centre too, with the radius.")]
Radius = Annotated[bool, Help("Compute the radius too.")]
WithDistances = Annotated[
    bool, Help("Count all distances too, for their histogram, the Wiener index and the centre.")
]


@dataclass(frozen=True)
class Hints:
    """What is known of a graph. It is checked, so it changes the speed and never an answer.

    `groups` numbers each node's part of the graph, and helps if few arcs join the parts.
    `symmetries` are automorphisms, each the image of every node; generators are enough.
    """

    groups: "Ints | None" = None
    symmetries: "Sequence[Ints]" = ()


class MeasureOptions(Options):
    """The options of `measure`."""

    graph: Annotated[
        Any,
        Help(
            "Edge lists, matrices, GraphML, DOT or other graph files, or folders of them; - is "
            "standard input.",
            "PATH",
            "Or a networkx or igraph graph, a frame of edges, a list of pairs, a mapping of nodes "
            "to their neighbours, or an adjacency matrix.",
            repeats=True,
            argument=True,
        ),
    ]
    _: KW_ONLY
    undirected: Annotated[bool, Help("Let every arc go both ways.")] = False
    directed: Annotated[
        bool, Help("Let arcs go only as written, where the file does not say which is meant.")
    ] = False
    weight: Annotated[
        str | int | None,
        Help("The column or attribute that holds the weights; by default the only number.", "NAME"),
    ] = None
    no_weight: Annotated[bool, Help("Count steps alone, and leave out any weights.")] = False
    no_arc: Annotated[
        str | float | None,
        Help("The value that says that a pair has no arc: a number, blank or nothing.", "VALUE"),
    ] = None
    relation: Annotated[
        str | int | None,
        Help("The relation of a Pajek or SIF file to measure, or several with commas.", "NAME"),
    ] = None
    largest_component: Annotated[bool, Help("Measure the largest strong component alone.")] = False
    radius: Radius = False
    centre: Centre = False
    distances: WithDistances = False
    start: Annotated[Any, Help("Give each node's distance from this one.", "NODE")] = None
    goal: Annotated[
        Any, Help("Give only the distance from `start` to this node, and a shortest path.", "NODE")
    ] = None
    draw: Annotated[
        PathLike | None,
        Help("Draw a small graph as .svg, .png or .pdf, with the diameter's path marked.", "FILE"),
    ] = None
    columns: Annotated[
        str | Sequence[str] | None,
        Help("The columns of an arc's two ends, by name or counted from 1.", "A,B"),
    ] = None
    header: Annotated[bool | None, Help("Whether the first row names the columns.")] = None
    format: Annotated[
        str | None,
        Help("The files' format, such as edge-list or matrix; by default detected.", "NAME"),
    ] = None
    separator: Annotated[
        str | None,
        Help(
            "What stands between fields: blanks, tab, comma, semicolon, bar, arrow, or the "
            "characters themselves; by default detected.",
            "TEXT",
        ),
    ] = None
    skip: Annotated[
        int | None, Help("Leave out so many lines at the top; by default any title.", "N")
    ] = None
    nodes: Annotated[
        int | None, Help("How many nodes there are, if the ids number them from 0 or 1.", "N")
    ] = None
    hints: Annotated[
        Hints | None,
        Help(
            "What is known of the structure. Nodes count in the order of a graph object, or by "
            "sorted label for an edge list or frame.",
            in_shell=False,
        ),
    ] = None
    data: Annotated[PathLike | None, Help("Store the rows in this folder of tables.", "DIR")] = None
    jobs: Jobs = None
    scheduler: Scheduler = None
    force: Force = False
    dry_run: DryRun = False


class ExploreOptions(JobOptions):
    """The options of `explore`."""

    puzzle: Annotated[
        PathLike | Mapping[str, Any],
        Help(
            "A YAML file of permutations, a .py file with a function for the moves, or one of "
            f"{', '.join(NAMED_PUZZLES)}.",
            "FILE|NAME",
            "Or a mapping with the same keys as such a file.",
            argument=True,
        ),
    ]
    _: KW_ONLY
    n: Annotated[
        Numbers | None, Help("The sizes of a puzzle that has build(n), as in 7 or 1..10.", "RANGE")
    ] = None
    goal: Annotated[
        Any, Help("The state to reach, in place of the puzzle's own goal.", "STATE", "Or a test.")
    ] = None
    layers_only: Annotated[
        bool, Help("Only count the states at each depth. That needs far less time and memory.")
    ] = False
    max_states: Annotated[
        int | None,
        Help("Stop at the layers that hold so many states; by default memory is the limit.", "N"),
    ] = None
    radius: Radius = False
    centre: Centre = False
    distances: WithDistances = False
