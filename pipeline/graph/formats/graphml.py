"""GraphML."""

from pipeline.graph.formats import xml_graph
from pipeline.graph.formats.file import GraphFile
from pipeline.graph.formats.labelled import Labelled

TITLE = "GraphML"


def recognises(file: GraphFile) -> bool:
    return xml_graph.has_root(file, "graphml")


def parse(file: GraphFile) -> Labelled:
    return xml_graph.parse(file, _is_undirected)


def _is_undirected(edge: xml_graph.Attributes, graph: xml_graph.Attributes) -> bool:
    if "directed" in edge:
        return edge["directed"].lower() in ("false", "0")
    return graph.get("edgedefault", "").lower() != "directed"
