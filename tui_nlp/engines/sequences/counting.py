"""Estimating a hidden Markov model from labelled sentences: count, add k, divide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.viterbi import Indices, Scores


class Counts(NamedTuple):
    start: Indices  # (states,): sentences that begin in each state
    transition: Indices  # (from, to), never across the end of a sentence
    emission: Indices  # (states, symbols)


def count(states: ArrayLike, symbols: ArrayLike, lengths: ArrayLike, n_states: int, n_symbols: int) -> Counts:
    """`states` and `symbols` number the label and the word of every token, sentence after sentence."""
    states, symbols, lengths = (np.asarray(numbers, np.intp) for numbers in (states, symbols, lengths))
    if not len(states) == len(symbols) == lengths.sum() or (lengths < 0).any():
        raise ValueError("the lengths must add up to the number of states and of symbols")
    if ((states < 0) | (states >= n_states) | (symbols < 0) | (symbols >= n_symbols)).any():
        raise ValueError("a state or symbol is out of range")
    first = np.zeros(len(states), bool)  # (tokens,): whether it begins a sentence
    first[(np.cumsum(lengths) - lengths)[lengths > 0]] = True
    inside = ~first[1:]
    start = np.bincount(states[first], minlength=n_states)
    transition = count_pairs(states[:-1][inside], states[1:][inside], n_states, n_states)
    emission = count_pairs(states, symbols, n_states, n_symbols)
    return Counts(start, transition, emission)


def count_pairs(rows: Indices, columns: Indices, n_rows: int, n_columns: int) -> Indices:
    """(rows, columns): how often each pair occurs."""
    return np.bincount(rows * n_columns + columns, minlength=n_rows * n_columns).reshape(n_rows, n_columns)


def add_k(counts: ArrayLike, k: float = 0.0, allowed: ArrayLike = True) -> Scores:
    """Each row as probabilities: (count + k) / (total + k × outcomes).

    Outcomes that are not `allowed` get 0, and no share of k. A row with nothing in it stays 0.
    """
    if not 0 <= k < np.inf:
        raise ValueError("k must be 0 or more")
    smoothed = np.asarray(counts, np.float64) + k
    smoothed = smoothed if allowed is True else np.where(allowed, smoothed, 0.0)
    totals = smoothed.sum(axis=-1, keepdims=True)
    probabilities = np.divide(smoothed, np.where(totals > 0, totals, 1.0), out=smoothed)
    return probabilities
