"""GML, by igraph's reader, which takes more of the files in use than networkx's does."""

import re
import tempfile
import warnings
from pathlib import Path

from pipeline.graph.formats import objects
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

TITLE = "GML"

_START = re.compile(r'(?:\w+[ \t]+(?:"[^"]*"|[\d.]+)\s+){0,10}graph\s*\[', re.I)
_STRING_OR_COMMENT = re.compile(r'("[^"]*")|^[ \t]*#.*', re.M)


def recognises(file: GraphFile) -> bool:
    return bool(_START.match(file.opening))


def parse(file: GraphFile) -> Labelled:
    import igraph

    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", file.text)
    if len(re.findall(r"\bgraph\s*\[", _STRING_OR_COMMENT.sub("", text))) > 1:
        raise file.fault("this holds several graphs; give each its own file")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about attributes, such as nested ones.
        path = Path(folder, "graph.gml")
        path.write_text(text, encoding="utf-8")
        try:
            graph = igraph.Graph.Read_GML(str(path))
        except (igraph.InternalError, ValueError, OverflowError) as error:
            reason = re.sub(r"^Error at \S+ | -- .*", "", str(error))
            raise file.fault(f"cannot read this GML: {reason}") from None
    attributes = graph.vs.attributes()
    if "id" in attributes:
        graph.vs["id"] = [int(each) if each == each else None for each in graph.vs["id"]]
    naming = [name for name in ("label", "name") if name in attributes]
    names = graph.vs[naming[0]] if naming else []
    return objects.from_igraph(graph, "id").named(dict(enumerate(names)))
