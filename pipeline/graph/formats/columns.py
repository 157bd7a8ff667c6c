"""Which two columns of a table or frame hold the ends of its arcs."""

import re
from collections.abc import Sequence

from pipeline.base.arguments import option
from pipeline.base.errors import PipelineError, excerpt

_SOURCES = r"(src|source|from|start|tail|parent|origin)(node)?(id)?|(node|vertex|id)[1a]"
_TARGETS = r"(dst|dest|destination|target|to|end|head|child)(node)?(id)?|(node|vertex|id)[2b]"
_ROW_NAMES = r"|x|id|index|row(name|id|number)?s?|unnamed0|edge(id)?|no|indexlevel0"
_WEIGHTS = r".*weights?|w|cost|length|dist(ance)?|capacity|value"


def choose_columns(names: Sequence[str], wanted: Sequence[str] | None, name: str) -> list[int]:
    """The places of the source and target columns: as asked, by their names, or the first two."""
    if wanted is None:
        if len(names) < 2:
            raise PipelineError(
                f"{name}: an edge list needs two columns, and this has {len(names)}"
            )
        return usual_columns(names) or [0, 1]
    if len(wanted) != 2:
        raise PipelineError(f"{option('columns')} takes two names or numbers, as in src,dst or 1,2")
    folded, places = [text.casefold() for text in names], []
    for column in wanted:
        if column in names or column.casefold() in folded:
            places.append(
                names.index(column) if column in names else folded.index(column.casefold())
            )
        elif re.fullmatch("[0-9]{1,4}", column) and 1 <= int(column) <= len(names):
            places.append(int(column) - 1)
        else:
            known = ", ".join(excerpt(text) for text in names if text) or f"1 to {len(names)}"
            raise PipelineError(f"{name}: there is no column {excerpt(column)}; it has {known}")
    return places


def usual_columns(names: Sequence[str]) -> list[int] | None:
    """The places of columns with names such as `source` and `target`, if there are both."""
    found = [
        [place for place, name in enumerate(names) if _is_called(name, pattern)]
        for pattern in (_SOURCES, _TARGETS)
    ]
    return [places[0] for places in found] if all(found) else None


def names_rows(name: str) -> bool:
    """Whether R, pandas or a person would give this name to a column of row numbers."""
    return _is_called(name, _ROW_NAMES)


def names_weights(name: str) -> bool:
    return _is_called(name, _WEIGHTS)


def _is_called(name: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower())))
