"""Decoding: greedy, beam and exhaustive search, and sampling, as a growing tree."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
