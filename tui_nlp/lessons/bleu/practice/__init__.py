"""Practice: a sentence's score by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
