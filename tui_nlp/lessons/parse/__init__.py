"""Transition-based dependency parsing: by an oracle, by hand, or by a parser that has learned."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
