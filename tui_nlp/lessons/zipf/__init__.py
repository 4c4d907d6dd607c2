"""Zipf's, Heaps' and Benford's laws, as plots that grow while a text is read."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
