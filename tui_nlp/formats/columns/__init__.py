"""Tagged sentences: a word a line with its tag in another column, CoNLL-U, or lines of word/TAG."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
