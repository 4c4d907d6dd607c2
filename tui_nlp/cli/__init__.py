"""The command line. Imports are lazy, so that a command loads only what it uses."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
