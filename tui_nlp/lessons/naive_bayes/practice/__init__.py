"""Practice: priors, smoothed likelihoods and the label of a short text."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
