"""The tables about Hanoi, and what follows from their rows."""
