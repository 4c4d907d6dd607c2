"""Practice: WordPiece's merges, their scores and longest match, and the unigram model's best cut."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
