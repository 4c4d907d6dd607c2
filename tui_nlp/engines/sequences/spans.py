"""Scoring a segmentation: a word is right when it starts and ends exactly where a gold word does."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.f1 import f_score, ratio
from tui_nlp.engines.sequences.units import Flags
from tui_nlp.engines.sequences.viterbi import Indices


class Score(NamedTuple):
    correct: int
    predicted: int
    gold: int
    precision: float
    recall: float
    f1: float


def boundaries(words: Sequence[str]) -> Indices:
    """(words + 1,): word i covers the characters from boundary i up to boundary i + 1."""
    return np.cumsum([0, *map(len, words)])


def found_in(words: Sequence[str], others: Sequence[str]) -> Flags:
    """(words,): which of them have the very same span in the other segmentation."""
    if "".join(words) != "".join(others):
        raise ValueError("the two segmentations are not of the same text")
    ours, theirs = boundaries(words), boundaries(others)
    place = np.searchsorted(theirs, ours)  # (words + 1,): their nearest boundary, at or after ours
    shared = theirs[place] == ours
    same = shared[:-1] & shared[1:] & (np.diff(place) == 1)  # both ends shared, and no cut of theirs between
    return same


def score(predicted: Sequence[str], gold: Sequence[str]) -> Score:
    """Precision, recall and F1 over word spans. For a corpus, lay its sentences end to end."""
    correct = int(found_in(predicted, gold).sum())
    precision = float(ratio(correct, len(predicted)))
    recall = float(ratio(correct, len(gold)))
    f1 = float(f_score(precision, recall))
    return Score(correct, len(predicted), len(gold), precision, recall, f1)
