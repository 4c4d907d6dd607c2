"""The feed-forward neural language model, beside the n-gram."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
