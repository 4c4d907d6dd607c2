"""The Porter stemmer: each rule, its condition and its effect, and stems beside lemmas."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
