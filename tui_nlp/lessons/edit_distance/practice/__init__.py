"""Filling an edit-distance table by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
