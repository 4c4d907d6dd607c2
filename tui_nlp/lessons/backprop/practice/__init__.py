"""Practice on computation graphs."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
