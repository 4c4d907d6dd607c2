"""Minimum edit distance: the table, its backpointers and the alignment."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
