"""The proof that a board has settled. `proof.py` is the way in.

A *group* is a set of cells that come within reach of each other, and so must be stepped together.
Its *orbit* is the cycle that it goes through when alone. *Ash* is a board made of groups that each
have an orbit. Here cells are *points*: an array of (x, y) rows, sorted by y and then x.
"""
