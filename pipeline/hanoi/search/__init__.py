"""Distances with no list of edges: by searching every state, or on three pegs by recursion."""
