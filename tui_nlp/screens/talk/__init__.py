"""Playing a talk, and adding to one."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
