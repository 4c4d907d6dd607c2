"""Backpropagation: one unit, the computation graph, XOR and vanishing gradients."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
