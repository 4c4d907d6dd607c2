"""The vocabulary between lessons and displays. A lesson declares these; screens and exports show them."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
