"""Practice for GPT: the output layer, and surprisal by token and by word."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
