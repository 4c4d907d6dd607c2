"""Practice: one update of skip-gram, from the dot products to the moved vectors."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
