"""A linear-chain conditional random field: P(tags | words) = exp(score of the path) / Z.

A path's score adds up the weights of the features that fire along it, and Z sums exp(score) over every path. The sums
are those of `forward`, for many sentences at once and rescaled at each column, so that a column is one matrix product.
Features that see both a pair of tags and the words can be given but are not learned. No weight ends a sentence.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tui_nlp.engines.sequences.crf_features import feature_rows, paired_features, paired_rows
from tui_nlp.engines.sequences.tagger import Numbered, number
from tui_nlp.engines.sequences.viterbi import Indices, Scores, batches, best_paths, by_column, checked, viterbi

FLOOR = -200.0  # a score further than this below the best of its table counts as this, so that no column sums to 0


class Crf(NamedTuple):
    tags: tuple[str, ...]
    features: Mapping[str, int]  # the row of each; row 0 is all zeros, for a feature that is unknown or does not fire
    weights: Scores  # (features + 1, tags)
    moves: Scores  # (tags + 1, tags): from each tag, and last from the start of the sentence


class Marginals(NamedTuple):
    log_z: Scores  # (sentences,)
    tags: Scores  # (tokens, tags): P(this tag here | words), which is also ∂ ln Z / ∂ emission
    start: Scores  # (tags,): expected counts over all the sentences, ∂ Σ ln Z / ∂ start
    transition: Scores  # (from, to): likewise


def emission_scores(weights: Scores, rows: Indices) -> Scores:
    """(tokens, tags): for each tag, the sum of the weights of the features that fire. `rows` is (templates, tokens)."""
    scores = weights.take(rows, axis=0).sum(axis=0)
    return scores


def move_scores(weights: Scores, moves: Scores, rows: Indices) -> tuple[Scores, Scores]:
    """One sentence's start (tags,) and transitions (words, from, to), with the features of `paired_rows` added."""
    into = moves + sum(weights[template] for template in rows)  # (words, tags + 1, tags)
    return into[0, -1], np.roll(into[:, :-1], -1, axis=0)  # the moves into a word are those out of the one before


def path_score(start: Scores, transition: Scores, emission: Scores, path: Indices) -> float:
    at, moves = np.arange(len(path)), by_column(transition, len(path))
    score = start[path[0]] + moves[at[:-1], path[:-1], path[1:]].sum() + emission[at, path].sum()
    return float(score)


def potentials(scores: Scores, axis: int | None = None) -> tuple[Scores, Scores]:
    """exp(scores), scaled so that the largest is 1, and the logarithm of the scale."""
    top = scores.max(axis=axis, keepdims=True).astype(np.float64)
    return np.exp(np.maximum(scores - top, FLOOR)), top


def column_marginals(start: Scores, transition: Scores, emission: Scores, live: Sequence[int]) -> Marginals:
    """Tokens come a column at a time: the first word of `live[0]` sentences, the second of the `live[1]` longest…"""
    (begin, begin_top), (move, move_top), (alpha, top) = (
        potentials(start),
        potentials(transition),
        potentials(emission, 1),
    )
    columns = [slice(*edges) for edges in pairwise(np.cumsum([0, *live]).tolist())]
    emit, beta, scale, ones = alpha.copy(), np.ones_like(alpha), np.empty_like(top), np.ones((len(start), 1))
    for t, here in enumerate(columns):
        column = alpha[here]  # (live, tags)
        column *= alpha[columns[t - 1]][: live[t]].dot(move) if t else begin
        scale[here] = total = column.dot(ones)
        column /= total
    emit /= scale
    for t in range(len(columns) - 1, 0, -1):
        onward = emit[columns[t]]
        onward *= beta[columns[t]]
        beta[columns[t - 1]][: live[t]] = onward.dot(move.T)
    before = np.arange(live[0], len(alpha)) - np.repeat(live[:-1], live[1:]).astype(np.intp)  # each token's predecessor
    moves = move * (alpha[before].T @ emit[live[0] :])  # (from, to)
    tags = alpha * beta
    sentence = np.arange(len(alpha)) - np.repeat([column.start for column in columns], live)
    log_z = np.bincount(sentence, (np.log(scale) + top + move_top)[:, 0]) + begin_top - move_top[0]
    return Marginals(log_z, tags, tags[: live[0]].sum(axis=0), moves)


def marginals(start: ArrayLike, transition: ArrayLike, emission: ArrayLike, lengths: ArrayLike) -> Marginals:
    """ln Z and its gradients for sentences laid end to end, with the arguments of `best_paths`."""
    start, transition, emission, _ = checked(start, transition, emission)
    lengths = np.asarray(lengths, np.intp)
    if not len(emission) or (lengths < 0).any() or lengths.sum() != len(emission):
        raise ValueError("the lengths must add up to the number of tokens, which cannot be 0")
    if min(start.max(), transition.max(), emission.max(axis=1).min()) == -np.inf:
        raise ValueError("every path is ruled out")
    sentences, columns = next(batches(lengths, len(lengths)))
    tokens, log_z, tags = np.concatenate(columns), np.zeros(len(lengths)), np.empty(emission.shape)
    found = column_marginals(start, transition, emission[tokens], [len(column) for column in columns])
    log_z[sentences], tags[tokens] = found.log_z, found.tags
    return found._replace(log_z=log_z, tags=tags)


def state_counts(rows: Indices, tags: Scores) -> tuple[Indices, Scores]:
    """The features that fire, and (those features, tags): how often each does with each tag.

    With 1 at the gold tags these are the observed counts, with marginals the expected ones, and with the difference
    of the two they are the gradient of ln P(gold tags | words).
    """
    fired, place = np.unique(rows, return_inverse=True)
    place = place.reshape(rows.shape)  # (templates, tokens)
    cells = place[:, :, None] * tags.shape[1] + np.arange(tags.shape[1])  # (templates, tokens, tags)
    counts = np.bincount(cells.ravel(), np.tile(tags.ravel(), len(rows)), len(fired) * tags.shape[1])
    return fired, np.asarray(counts, np.float64).reshape(len(fired), tags.shape[1])


def decode(model: Crf, words: Numbered, lengths: Sequence[int]) -> Indices:
    """(tokens,): the best tags. Z is the same for every path, so Viterbi needs only the scores."""
    emission = np.zeros((len(words.numbers), len(model.tags)))
    for rows in feature_rows(words, lengths, model.features):  # a template at a time, to spare memory
        emission += model.weights.take(rows, axis=0)
    if not (paired := paired_features(model.features)):
        return best_paths(model.moves[-1], model.moves[:-1], emission, lengths).states
    states = np.empty(len(emission), np.intp)
    for first, stop in pairwise(np.unique(np.cumsum([0, *lengths])).tolist()):  # each has transitions of its own
        rows = paired_rows([words.names[word] for word in words.numbers[first:stop]], model.tags, paired)
        path = viterbi(*move_scores(model.weights, model.moves, rows), emission[first:stop]).path
        assert path is not None  # weights are finite, so every path has a score
        states[first:stop] = path
    return states


def tag(model: Crf, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    found = iter(decode(model, number(sentences), [len(sentence) for sentence in sentences]).tolist())
    return [[model.tags[next(found)] for _ in sentence] for sentence in sentences]
