"""The public functions about Life, and their jobs."""
