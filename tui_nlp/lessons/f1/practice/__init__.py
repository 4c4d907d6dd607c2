"""Working out precision, recall and F by hand."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
