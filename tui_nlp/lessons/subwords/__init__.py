"""WordPiece and the unigram model: two other ways to learn subwords and to cut text, beside byte-pair encoding."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
