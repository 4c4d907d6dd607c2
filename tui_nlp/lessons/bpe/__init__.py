"""Byte-pair encoding: learning a subword vocabulary one merge at a time, and replaying it on new text."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
