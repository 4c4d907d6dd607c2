"""Significance tests: the paired bootstrap and approximate randomisation."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
