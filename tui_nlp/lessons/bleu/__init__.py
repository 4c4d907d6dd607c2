"""Scoring generated text against references: BLEU, ROUGE, chrF and METEOR."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
