"""Recurrent networks: the plain RNN, the LSTM and the GRU, by hand and learning."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
