"""What lessons share about text: reading it as words or sentences, telling Chinese, and fitting it into a space."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
