"""A run becomes a document."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
