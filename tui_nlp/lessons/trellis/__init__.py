"""The stepped Viterbi trellis, for any lesson that decodes a hidden Markov model.

Describe the model as a `model.Hmm`, and step through `run.TrellisRun(lattice.Lattice(hmm, forks))`.
"""

from tui_nlp.language import Catalog

say = Catalog(__name__)
