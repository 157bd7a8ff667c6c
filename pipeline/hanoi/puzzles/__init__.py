"""What a puzzle is: its states, its legal moves, and what is published about it."""
