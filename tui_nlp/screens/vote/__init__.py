"""Asking the room: a vote on a decision or a number."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
