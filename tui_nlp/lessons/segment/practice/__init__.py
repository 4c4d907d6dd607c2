"""Practice: the next match or cell, the words, and their precision, recall and F1."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
