"""The words of the report about Hanoi."""

from pipeline.render.document import Term

HANOI_TERMS = (
    Term("State", "each disc’s peg, largest disc first: 112 has the smallest of three on peg 2."),
    Term("Arc", "a legal move from one state to another."),
    Term("Diameter", "the most moves that are ever needed to get from one state to another."),
    Term("Directed", "some move cannot be undone at once."),
    Term("Strongly connected", "every state can reach every other."),
    Term("Strong component", "a largest set of states that can all reach each other."),
    Term("Tower transfer", "the fewest moves that carry all discs from one peg to another."),
    Term(
        "Move set",
        "the pegs between which a disc may go. moves-12-23 allows 1→2 and 2→3. A table’s variant "
        "is its move set, and n its number of discs.",
        "move sets?|variant",
    ),
    Term(
        "Eccentricity",
        "the distance from a state to the farthest one that it reaches.",
        "eccentricity|eccentricities",
    ),
    Term("Radius", "the fewest moves within which some one state reaches every other."),
    Term("Nodes", "the number of states."),
    Term("Search", "a visit to every state that a tower leads to, nearest first.", "search(es)?"),
    Term("Layer", "the states at one distance from a tower."),
    Term("Optimal solutions", "how many ways there are to do it in the fewest moves."),
    Term("Recurrence", "a formula for each value, a(n), from the values before it."),
    Term("OEIS", "the On-Line Encyclopedia of Integer Sequences."),
)
