"""A linear-chain conditional random field, for tags and named entities."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
