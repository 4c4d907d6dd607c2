"""Word segmentation as tagging: each character Begins a word, is in its Middle, Ends it or is a Single.

A hidden Markov model is counted from segmented lines, and Viterbi finds the best tags that spell whole words.
Left out: neighbouring characters as features, which is what a CRF adds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.sequences.counting import Counts, add_k, count
from tui_nlp.engines.sequences.units import LETTERS, NUMBER, Codes, Flags, Units, cut, read_units
from tui_nlp.engines.sequences.viterbi import Indices, Scores, best_paths, log

TAGS = "BMES"
B, M, E, S = range(4)
OPENS = np.array([True, False, False, True])  # B and S open a word, so only they can start a sentence
CLOSES = np.array([False, False, True, True])  # E and S close one, so only they can end it
MAY_FOLLOW = CLOSES[:, None] == OPENS  # (from, to): a word opens exactly when the one before has closed


class Model(NamedTuple):
    symbols: Codes  # (symbols,), sorted
    counts: Counts
    runs: bool = True  # whether a run of letters or digits was counted as one unit


class Tables(NamedTuple):
    """Probabilities. What is ruled out is 0, and the rest is not renormalised."""

    start: Scores  # (tags,)
    transition: Scores  # (from, to)
    emission: Scores  # (symbols + 2, tags): the last two rows are an unseen character and an unseen sign
    end: Scores  # (tags,): 1 where a sentence may end


def tags_of(last: Flags) -> Indices:
    """The tag of each unit, where `last` marks the units that end a word."""
    first = np.roll(last, 1)
    tags = np.where(first, np.where(last, S, B), np.where(last, E, M))
    return tags


def word_ends(tags: Indices) -> Flags:
    """Cut after E and S, and before B and S: for legal tags these agree. With no path (-1), each unit stands alone."""
    last = CLOSES[tags] | np.roll(OPENS[tags], -1)
    return last


def train(lines: Sequence[str], runs: bool = True) -> Model:
    """Count tags, pairs of tags and characters in lines that have spaces between their words."""
    units = read_units(lines, runs)
    if not len(units.symbols):
        raise ValueError("there are no words to train on")
    symbols = np.flatnonzero(np.bincount(units.symbols)).astype(np.uint32)
    counts = count(tags_of(units.closed), _numbered(symbols, units.symbols), units.lengths, len(TAGS), len(symbols))
    return Model(symbols, counts, runs)


def estimate(model: Model, k: float = 0.1, legal: bool = True) -> Tables:
    """Add-k probabilities. With `legal`, tags that would leave a word unopened or unfinished are ruled out."""
    start, transition = add_k(model.counts.start, k), add_k(model.counts.transition, k)
    totals = model.counts.emission.sum(axis=1) + k * len(model.symbols)  # (tags,)
    unseen = k / np.maximum(totals, 1e-300)  # an unseen character has the count 0
    emission = np.vstack([add_k(model.counts.emission, k).T, unseen, unseen]) * possible_tags(model)
    if legal:
        return Tables(start * OPENS, transition * MAY_FOLLOW, emission, CLOSES * 1.0)
    return Tables(start, transition, emission, np.ones(len(TAGS)))


def possible_tags(model: Model) -> Flags:
    """(symbols + 2, tags). A sign, number or Latin run joins a word only in ways that the corpus has shown."""
    is_character = np.append(_are_characters(model.symbols, model.runs), [True, False])
    seen = np.vstack([model.counts.emission.T > 0, np.zeros((2, len(TAGS)), bool)])
    return is_character[:, None] | seen | (np.arange(len(TAGS)) == S)


def emission_rows(model: Model, units: Units) -> Indices:
    """(units,): the row of `Tables.emission` for each unit."""
    rows = _numbered(model.symbols, units.symbols)
    unseen, which = np.unique(units.symbols[rows < 0], return_inverse=True)
    rows[rows < 0] = len(model.symbols) + ~_are_characters(unseen, model.runs)[which]
    return rows


def emissions(model: Model, tables: Tables, units: Units) -> Scores:
    """(units, tags): ln P(unit | tag). No word reaches across a space."""
    emission = log(tables.emission).take(emission_rows(model, units), axis=0)
    emission[before_spaces(units), :E] = -np.inf
    return emission


def before_spaces(units: Units) -> Indices:
    """The units that a space follows, with more of their line after it."""
    inside = units.closed.copy()
    inside[np.cumsum(units.lengths[units.lengths > 0]) - 1] = False
    return np.flatnonzero(inside)


def decode(model: Model, tables: Tables, units: Units, allowed: Flags | None = None) -> Indices:
    """(units,): the best tags of every line, from those `allowed` (units, tags); -1 in a line with no path."""
    emission = emissions(model, tables, units)
    if allowed is not None:
        emission[~allowed] = -np.inf
    lengths, transition = units.lengths, log(tables.transition)
    if tables.emission[-1, S] > 0:  # smoothed, so a line can start in S
        singles = np.flatnonzero(np.maximum(np.maximum(emission[:, B], emission[:, M]), emission[:, E]) == -np.inf)
        lengths = _split_at(singles, emission, transition, lengths)
    tags = best_paths(log(tables.start), transition, emission, lengths, log(tables.end)).states
    return tags


def _split_at(singles: Indices, emission: Scores, transition: Scores, lengths: Indices) -> Indices:
    """Every path is in S at a unit such as a full stop, so a line falls apart there into shorter, quicker problems.

    Returns their lengths. The move into that S is added to `emission` just before it.
    """
    ends = np.cumsum(lengths)
    inner = singles[~np.isin(singles, ends - lengths, kind="table")]
    emission[inner - 1] += transition[:, S]
    return np.diff(np.sort(np.concatenate([ends, inner])), prepend=0)


def segment(model: Model, lines: Sequence[str], k: float = 0.1, legal: bool = True) -> list[list[str]]:
    """The words of each line."""
    units = read_units(lines, model.runs)
    return cut(units, word_ends(decode(model, estimate(model, k, legal), units)))


def _numbered(known: Codes, symbols: Codes) -> Indices:
    """Each symbol's place among the known ones, or -1."""
    places = np.full(int(known[-1]) + 2, -1)
    places[known] = np.arange(len(known))
    return places.take(symbols, mode="clip")


def _are_characters(symbols: Codes, runs: bool) -> Flags:
    is_run = runs & ((symbols == LETTERS) | (symbols == NUMBER))
    return np.strings.isalnum(symbols.view("U1")) & ~is_run
