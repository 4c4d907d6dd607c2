"""Attention and the transformer: cell by cell, trained live, and counted."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
