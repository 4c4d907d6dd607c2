"""Naive Bayes: priors, smoothed likelihoods, and the evidence tipping a balance word by word."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
