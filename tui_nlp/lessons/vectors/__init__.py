"""Sparse vectors: one-hot, counts, tf-idf and PPMI, and the cosine that compares them."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
