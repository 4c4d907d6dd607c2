"""Word2vec: skip-gram with negative sampling, training live."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
