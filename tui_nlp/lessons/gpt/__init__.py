"""GPT-2: a real pretrained language model, from bytes to the next token."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
