"""Exact metrics of any directed graph. Nothing here knows either puzzle."""
