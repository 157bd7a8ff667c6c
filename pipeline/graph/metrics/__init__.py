"""Digraphs, and what is measured of them. `summary.py` is the way in."""
