"""BERT: reading a text from both sides, how that is learned without labels, and what it is then good for."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
