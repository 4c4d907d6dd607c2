"""Tokenization: rules cut a text into tokens and sentences, and the tokens are counted by type."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
