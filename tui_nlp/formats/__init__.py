"""Readers and writers of files."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
