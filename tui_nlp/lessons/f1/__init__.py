"""Precision, recall and F, for classes and for entities, and cross-validation."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
