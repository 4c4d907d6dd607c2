"""Labelled lines as people have them: TSV or CSV, the label first or last, with or without a header."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
