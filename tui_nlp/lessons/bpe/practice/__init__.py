"""Practice: which pair to merge, its count, and cutting a new word."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
