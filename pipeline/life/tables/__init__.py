"""The tables about Life, and the ways to write and read runs."""
