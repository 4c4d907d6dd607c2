"""Marking work, naming its slips, and making fresh problems."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
