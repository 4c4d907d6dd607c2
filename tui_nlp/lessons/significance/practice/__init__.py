"""Practice: a few resamples and their p-value by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
