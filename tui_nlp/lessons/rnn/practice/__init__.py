"""Practice on a recurrent cell with given weights."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
