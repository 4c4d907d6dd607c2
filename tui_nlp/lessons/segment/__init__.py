"""Chinese word segmentation: a BMES hidden Markov model beside forward and backward maximum matching."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
