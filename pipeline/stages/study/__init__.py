"""A study: named calls of the public functions, declared in a file, run with DVC or without."""
