"""Applying Porter's rules by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
