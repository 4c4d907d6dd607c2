"""Practice for translation."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
