"""Translation: an encoder-decoder by hand and in training, and aligning sentences by length."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
