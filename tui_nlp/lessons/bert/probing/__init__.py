"""What BERT's layers hold: a word's vector in two contexts, a mix of layers, and probes for tags and for trees."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
