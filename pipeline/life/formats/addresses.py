"""Patterns that a name alone decides: a board of a small world, or one of Catagolue's soups."""

import os
import re
from dataclasses import replace
from urllib.parse import unquote

from pipeline.base.errors import PipelineError, excerpt
from pipeline.life.basins import places
from pipeline.life.boards.pattern import Pattern
from pipeline.life.boards.soups import CATAGOLUE_SYMMETRIES, catagolue_soup

_SOUP = re.compile(r"([CDcd][1248](?:_[+xX]?\d?)?):(\w*)(?::(\S+))?", re.ASCII)
_SOUP_PAGE = re.compile(
    r"(?:https?://)?catagolue\.[\w.]+/hashsoup/([^/]+)/(\w+)(?:/([^/?#]*))?/?(?:[?#].*)?", re.ASCII
)
_SYMMETRIES = {name.lower(): name for name in CATAGOLUE_SYMMETRIES}


def is_address(text: str) -> bool:
    """Whether it is meant as one. A file of that name comes first."""
    return (places.is_address(text) or _as_soup(text) is not None) and not os.path.lexists(text)


def pattern_at(address: str) -> Pattern:
    """Nothing is fetched: a soup follows from its symmetry and seed.

    >>> soup = pattern_at("https://catagolue.hatsya.com/hashsoup/D2_%2B1/k_abc17/b36s23")
    >>> soup.name, soup.rule
    ('D2_+1:k_abc17', 'b36s23')
    """
    if not (match := _as_soup(address)):
        return places.pattern_at(address)
    symmetry, seed, rule = map(unquote, match.groups(""))
    if symmetry.lower() not in _SYMMETRIES:
        raise PipelineError(
            f"no soups of the symmetry {excerpt(symmetry)} are made here; "
            f"use {', '.join(CATAGOLUE_SYMMETRIES)}"
        ).because("unsupported")
    if not seed:
        raise PipelineError(f"{address} lacks a seed, as in {address}k_abc17")
    soup = catagolue_soup(_SYMMETRIES[symmetry.lower()], seed)
    return replace(soup, rule=rule) if rule else soup


def _as_soup(text: str) -> re.Match[str] | None:
    return _SOUP.fullmatch(text) or _SOUP_PAGE.fullmatch(text)
