"""Text cut into words, and word lists."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
