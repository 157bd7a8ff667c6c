"""Optimal solutions between two states. `solver.py` picks the method."""
