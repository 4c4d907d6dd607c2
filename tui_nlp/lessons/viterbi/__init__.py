"""Hidden Markov models: Viterbi, forward-backward, counting and Baum-Welch, on a typed model or a trained tagger."""

from tui_nlp.language import Catalog

say = Catalog(__name__)
