"""networkx's edge list when its labels hold blanks: `New York Paris {}`."""

from collections import defaultdict
from dataclasses import replace

from pipeline.base.errors import excerpt
from pipeline.graph.formats import labelled
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

Pair = tuple[str, str]

_MOST_WORDS = 20


def needed(file: GraphFile) -> bool:
    table = file.table
    blanks = table.has_attributes and table.separator == " "
    return blanks and file.columns is None and bool((table.widths > 2).any())


def parse(file: GraphFile) -> Labelled:
    """Cut each line where the other lines say to, or refuse."""
    rows = file.table.rows["fields"].to_list()
    cuts = [_cuts(words) if len(words) <= _MOST_WORDS else [] for words in rows]
    labels = _spread(cuts) or _same_place(cuts)
    pairs = []
    for row, choices in enumerate(cuts):
        fitting = [pair for pair in choices if labels.issuperset(pair)]
        if len(fitting) != 1:
            raise file.fault(
                f"cannot tell which blank in {excerpt(' '.join(rows[row]))} separates the two "
                "labels; write the file with a tab or a comma as its delimiter",
                file.table.line(row),
            )
        pairs += fitting
    file.remarks.append("its labels hold blanks, and are told apart by how they recur")
    file.remarks.append("the attributes in {…} are left out")
    return replace(labelled.from_text_pairs(pairs), weighted="'weight'" in file.head)


def _cuts(words: list[str]) -> list[Pair]:
    return [(" ".join(words[:k]), " ".join(words[k:])) for k in range(1, len(words))]


def _spread(cuts: list[list[Pair]]) -> set[str]:
    """The labels of two-word lines, and whatever shares a line with a label that is known."""
    beside = defaultdict(list)
    for choices in cuts:
        for a, b in choices:
            beside[a].append(b)
            beside[b].append(a)
    known = {label for choices in cuts if len(choices) == 1 for label in choices[0]}
    waiting = list(known)
    while waiting:
        fresh = set(beside[waiting.pop()]) - known
        known |= fresh
        waiting += fresh
    return known


def _same_place(cuts: list[list[Pair]]) -> set[str]:
    """Where all lines have as many words, cut where that clearly gives the fewest labels."""
    if len(set(map(len, cuts))) > 1 or not cuts[0]:
        return set()
    readings = ({label for pair in pairs for label in pair} for pairs in zip(*cuts, strict=True))
    best, second, *_ = sorted(readings, key=len)
    recurring = len(best) <= len(cuts) + 1 and len({label.count(" ") for label in best}) <= 2
    return best if recurring and 3 * len(best) <= 2 * len(second) else set()
