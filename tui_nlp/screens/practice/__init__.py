"""Practising a problem, and checking finished work."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
