"""BERTScore: the one metric here that needs a model, and so the one that is imported only when it is asked for."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
