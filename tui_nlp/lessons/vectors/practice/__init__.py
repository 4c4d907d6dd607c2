"""Practice: idf, tf-idf and PPMI weights, cosines, and the nearest vector."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
