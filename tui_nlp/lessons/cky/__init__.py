"""Constituency parsing with the CKY algorithm."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
