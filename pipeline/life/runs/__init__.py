"""Runs: their boards, their counts and how they end. `running.py` is the way in."""
