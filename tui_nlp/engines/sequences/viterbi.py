"""The Viterbi algorithm: the best path through a trellis, for one sentence or a whole corpus.

Scores are logarithms and add along a path; -inf rules a start, transition, emission or end out. They need not be
probabilities. Of tied states, the one that comes first wins. Left out: beam pruning and the n best paths.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

TIE = 1e-9  # log scores this close are equal: 0.2 × 0.6 ties with 0.3 × 0.4, however each was rounded
BATCH_CELLS = 200_000  # candidates weighed at once, few enough to stay in the processor's cache
BUFFER = 128  # with its usual, larger buffer, numpy copies what it broadcasts, and `fill` takes twice as long


class Trellis(NamedTuple):
    delta: Scores  # (time, states): the score of the best path that ends in this cell
    path: Indices | None  # (time,); None when every path scores -inf
    score: float


class Paths(NamedTuple):
    states: Indices  # (tokens,), sentence after sentence; -1 throughout a sentence with no path
    scores: Scores  # (sentences,)


def by_column(transition: Scores, columns: int) -> Scores:
    """(time, from, to): the moves out of each column. An HMM has one table for all; a CRF may give each its own."""
    return np.broadcast_to(transition, (columns, *transition.shape[-2:]))


def fill(start: Scores, transition: Scores, emission: Sequence[Scores]) -> list[Scores]:
    """δ, a column at a time. Column t is (states, sentences that reach t), with the longest sentence first."""
    delta = list(emission)
    delta[0] = start[:, None] + emission[0]
    moves = by_column(transition, len(emission))[..., None]  # (time, from, to, 1)
    for t in range(1, len(emission)):
        live = emission[t].shape[1]
        candidates = delta[t - 1][:, None, :live] + moves[t - 1]  # (from, to, live)
        delta[t] = candidates.max(axis=0) + emission[t]  # (to, live)
    return delta


def winner(candidates: Scores) -> Indices:
    """The best along the first axis; of several that tie, the first."""
    return (candidates >= candidates.max(axis=0) - TIE).argmax(axis=0)


def backtrace(delta: Sequence[Scores], transition: Scores, end: Scores) -> list[Indices]:
    """The best path, a column at a time from the right. ψ is worked out only in the cells that the path visits."""
    ending = np.zeros((*transition.shape[:-1], 1)) + end[:, None]  # a move into one more state
    moves = by_column(np.concatenate([transition, ending], axis=-1), len(delta))
    state = np.full(delta[0].shape[1], len(end))  # (sentences,), each waiting at its end
    path = []
    for column, onward in zip(delta[::-1], moves[::-1], strict=True):
        live = column.shape[1]
        state[:live] = winner(column + onward.take(state[:live], axis=1))
        path.append(state[:live].copy())
    return path[::-1]


def candidates_into(delta: Scores, transition: Scores, t: int) -> Scores:
    """(from, to): every way into column t of one sentence's trellis, before its emission. ψ is their `winner`."""
    return delta[t - 1][:, None] + by_column(transition, len(delta))[t - 1]


def backpointers(delta: Scores, transition: Scores) -> Indices:
    """(time - 1, states): all of ψ for one sentence, from its second column on; -1 in a cell that no path reaches."""
    psi = np.column_stack([winner(delta[:-1].T + into) for into in by_column(transition, len(delta))[:-1].T])
    return np.where(delta[1:] > -np.inf, psi, -1)


def best_onward(transition: Scores, emission: Scores, end: Scores) -> Scores:
    """(time, states): the best score from each cell to the end, less its own emission. It is Viterbi run leftwards."""
    onward, moves = np.tile(end, (len(emission), 1)), by_column(transition, len(emission))
    for t in range(len(emission) - 2, -1, -1):
        onward[t] = (moves[t] + (emission[t + 1] + onward[t + 1])).max(axis=1)
    return onward


def greedy(start: Scores, transition: Scores, emission: Scores, end: Scores) -> tuple[Indices, float]:
    """The path that takes the best next state and never looks back, with its score. It stops at a dead end."""
    path, score, moves = [], 0.0, start
    for t, scores in enumerate(emission):
        choices = moves + scores + (end if t == len(emission) - 1 else 0.0)
        state = winner(choices)
        score += choices[state]
        if score == -np.inf:
            break
        path.append(state)
        moves = transition[state]
    return np.array(path, np.intp), float(score)


def viterbi(start: ArrayLike, transition: ArrayLike, emission: ArrayLike, end: ArrayLike | None = None) -> Trellis:
    """One sentence, with its table. start and end: (states,), transition: (from, to), emission: (time, states)."""
    start, transition, emission, end = checked(start, transition, emission, end)
    if not len(emission):
        raise ValueError("there are no observations")
    columns = fill(start, transition, list(emission[:, :, None]))
    score = float((columns[-1][:, 0] + end).max())
    path = np.concatenate(backtrace(columns, transition, end)) if score > -np.inf else None
    return Trellis(np.array(columns)[:, :, 0], path, score)


def best_paths(
    start: ArrayLike,
    transition: ArrayLike,
    emission: ArrayLike,
    lengths: ArrayLike,
    end: ArrayLike | None = None,
    observations: ArrayLike | None = None,
) -> Paths:
    """Many sentences, laid end to end. emission is (tokens, states), or (symbols, states) with `observations`."""
    start, transition, emission, end = checked(start, transition, emission, end)
    lengths = np.asarray(lengths, np.intp)
    rows = np.arange(len(emission)) if observations is None else np.asarray(observations, np.intp)
    if (lengths < 0).any() or lengths.sum() != len(rows) or ((rows < 0) | (rows >= len(emission))).any():
        raise ValueError("the lengths must add up to the number of tokens, and each token needs a row of emission")
    states, scores = np.empty(len(rows), np.intp), np.zeros(len(lengths))
    table = np.ascontiguousarray(emission)
    with np.errstate():  # which puts the buffer size back afterwards
        np.setbufsize(BUFFER)
        for sentences, tokens in batches(lengths, max(BATCH_CELLS // transition.size, 1)):
            delta = fill(start, transition, [table.take(rows[column], axis=0).T for column in tokens])
            states[np.concatenate(tokens)] = np.concatenate(backtrace(delta, transition, end))
            scores[sentences] = (_last_columns(delta) + end[:, None]).max(axis=0)
    states[np.repeat(scores == -np.inf, lengths)] = -1
    return Paths(states, scores)


def batches(lengths: Indices, size: int) -> Iterator[tuple[Indices, list[Indices]]]:
    """Sentences of like length, longest first, and the tokens in each of their columns. Nothing is padded."""
    firsts = np.cumsum(lengths) - lengths
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    for offset in range(0, len(order), size):
        sentences = order[offset : offset + size]
        first, length = firsts[sentences], lengths[sentences]
        live = np.searchsorted(-length, -np.arange(length[0]))  # (time,): how many are longer than t
        yield sentences, [first[:count] + t for t, count in enumerate(live.tolist())]


def _last_columns(delta: Sequence[Scores]) -> Scores:
    """(states, sentences): the column at which each sentence ends."""
    last, ended = np.empty(delta[0].shape), 0
    for column in reversed(delta):
        if column.shape[1] > ended:
            last[:, ended : column.shape[1]], ended = column[:, ended:], column.shape[1]
    return last


def checked(
    start: ArrayLike, transition: ArrayLike, emission: ArrayLike, end: ArrayLike | None = None
) -> tuple[Scores, Scores, Scores, Scores]:
    """The scores as arrays of matching shapes. With no `end`, a path may end anywhere."""
    start, transition, emission = (np.asarray(table, np.float64) for table in (start, transition, emission))
    end = np.zeros(start.shape) if end is None else np.asarray(end, np.float64)
    n = start.size
    square = transition.shape in ((n, n), (*emission.shape, n))  # the second is one sentence's, `by_column`
    if not (n and square and start.shape == emission.shape[1:] == end.shape == (n,)):
        raise ValueError("expected start and end (states,), transition (states, states) and emission (time, states)")
    if not all(table.max(initial=0) < np.inf for table in (start, transition, emission, end)):
        raise ValueError("a score is NaN or +inf")
    return start, transition, emission, end


def log(probabilities: ArrayLike) -> Scores:
    """Probabilities as scores, with log 0 = -inf."""
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(probabilities, np.float64))
