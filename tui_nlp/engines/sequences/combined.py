"""A dictionary and a hidden Markov model together: matching proposes words, and the model settles the rest."""

from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.sequences import bmes
from tui_nlp.engines.sequences.matching import Dictionary, match_ends, matches
from tui_nlp.engines.sequences.units import cut, read_units


def segment(model: bmes.Model, dictionary: Dictionary, lines: Sequence[str], k: float = 0.1) -> list[list[str]]:
    """Words that both directions find are kept. Viterbi picks where they disagree, and joins what neither matched."""
    units = read_units(lines, model.runs)
    forward, backward = (bmes.tags_of(match_ends(units, matches(units, dictionary, way))) for way in (False, True))
    tags = np.arange(len(bmes.TAGS))
    unmatched = (forward == bmes.S) & (backward == bmes.S)  # (units,)
    allowed = (forward[:, None] == tags) | (backward[:, None] == tags) | unmatched[:, None]  # (units, tags)
    best = bmes.decode(model, bmes.estimate(model, k), units, allowed)
    return cut(units, bmes.word_ends(np.where(best < 0, backward, best)))
