"""Counting a short text, and predicting from the three laws."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
