"""BERT by hand: the tokens and segments of an input, and the probability and loss at a mask."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
