"""A dictionary and a hidden Markov model together: matching proposes words, and the model settles the rest."""

from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.sequences import bmes
from tui_nlp.engines.sequences.matching import Dictionary, match_ends, matches
from tui_nlp.engines.sequences.units import Flags, Units, cut, read_units

OFTEN_ALONE = 0.1  # a character is believable as a word once this share of its uses are as one


def segment(model: bmes.Model, dictionary: Dictionary, lines: Sequence[str], k: float = 0.5) -> list[list[str]]:
    """Words that both directions find are kept. Viterbi picks where they disagree, and may join what is left over."""
    units = read_units(lines, model.runs)
    forward, backward = (bmes.tags_of(match_ends(units, matches(units, dictionary, way))) for way in (False, True))
    tags = np.arange(len(bmes.TAGS))
    left_over = (forward == bmes.S) & (backward == bmes.S) & near_a_fragment(model, units)  # (units,)
    allowed = (forward[:, None] == tags) | (backward[:, None] == tags) | left_over[:, None]  # (units, tags)
    best = bmes.decode(model, bmes.estimate(model, k), units, allowed)
    return cut(units, bmes.word_ends(np.where(best < 0, backward, best)))


def near_a_fragment(model: bmes.Model, units: Units) -> Flags:
    """(units,): it or a neighbour is a character that seldom stands alone, and so may be part of a new word."""
    counts = model.counts.emission  # (tags, symbols)
    seldom_alone = np.append(counts[bmes.S] <= OFTEN_ALONE * counts.sum(axis=0), [True, False])  # by row of emission
    fragment = np.pad(seldom_alone[bmes.emission_rows(model, units)], 1)
    return fragment[:-2] | fragment[1:-1] | fragment[2:]
