"""Practice: V, each word's probability, and perplexity."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
