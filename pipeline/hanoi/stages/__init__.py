"""The public functions about Hanoi, and their jobs."""
