"""Logistic regression: one example from its features to its gradient, and then gradient descent, live."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
