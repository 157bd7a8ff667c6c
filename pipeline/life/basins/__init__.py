"""Life on a small world as a graph: a node for every board, and an edge to its successor."""
