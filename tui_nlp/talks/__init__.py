"""Talks: stops to present in order, kept in a TOML file."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
