"""What every other package leans on: the error type, limits, threads, progress, compilation."""
