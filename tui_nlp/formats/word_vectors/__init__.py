"""Word vectors in word2vec's text format, and the files that test them."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
