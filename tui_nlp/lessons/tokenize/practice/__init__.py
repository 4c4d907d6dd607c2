"""Practice: cut a text by hand, and count its tokens, types and sentences."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
