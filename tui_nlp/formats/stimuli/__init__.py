"""The materials of a reading-time study: sentences to score, words with their times, and a CSV with a row a word."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
