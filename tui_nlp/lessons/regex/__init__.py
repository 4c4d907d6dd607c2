"""Regular expressions: a pattern matches, fails and backtracks over a text."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
