"""Practice: one step of gradient descent, from the dot product to the new weights."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
