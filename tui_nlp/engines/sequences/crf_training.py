"""Training a CRF: raise each weight by its feature's observed count less its expected count, a batch at a time.

The step size is AdaGrad's, shared by all the tags of a feature. Left out: a penalty on large weights.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.sequences.counting import count_pairs
from tui_nlp.engines.sequences.crf import Crf, column_marginals, emission_scores, state_counts
from tui_nlp.engines.sequences.crf_features import TEMPLATES, Template, extract
from tui_nlp.engines.sequences.tagger import alphabetical, number
from tui_nlp.engines.sequences.viterbi import Indices, Scores

RATE = 1.0
BATCH_TOKENS, FEWEST_BATCHES = 1000, 30
SURE = 0.99  # a token whose gold tag is this likely has next to no gradient, and is skipped
FIRST_SQUARE = 0.1  # what AdaGrad's sums start from, so that a tiny first gradient takes no full step


class Batch(NamedTuple):
    """Sentences of like length, a column at a time."""

    rows: Indices  # (templates, tokens)
    gold: Indices  # (tokens,)
    live: list[int]  # the tokens of each column
    previous: Indices  # (tokens,): the row of `moves` that the gold path comes by


class Parameters(NamedTuple):
    weights: Scores
    moves: Scores
    weight_squares: Scores  # for each row, the sum of its squared gradients so far
    move_squares: Scores


def initial(features: int, tags: int) -> Parameters:
    """All weights are 0, so every path is as likely as any other."""
    tables: list[Any] = [np.zeros((rows + 1, tags), np.float32) for rows in (features, tags)]
    tables += [np.full(len(table), FIRST_SQUARE, np.float32) for table in tables]
    return Parameters(*tables)


def make_batches(rows: Indices, gold: Indices, lengths: Sequence[int], tags: int) -> list[Batch]:
    sizes = np.asarray(lengths, np.intp)
    firsts, previous = np.cumsum(sizes) - sizes, np.roll(gold, 1)
    previous[firsts[sizes > 0]] = tags
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    group = (np.cumsum(sizes[order]) - sizes[order]) // min(BATCH_TOKENS, len(gold) // FEWEST_BATCHES + 1)
    made = []
    for sentences in np.split(order, np.flatnonzero(np.diff(group)) + 1):
        inside = np.arange(sizes[sentences[0]])[:, None] < sizes[sentences]  # (time, sentences)
        tokens = (np.arange(len(inside))[:, None] + firsts[sentences])[inside]
        made.append(Batch(rows.take(tokens, axis=1), gold[tokens], inside.sum(axis=1).tolist(), previous[tokens]))
    return made


def update(parameters: Parameters, batch: Batch, rate: float) -> float:
    """One step up the gradient, in place. Returns -ln P(gold tags | words), summed over the batch, from before it."""
    weights, moves, weight_squares, move_squares = parameters
    emission, at_gold = emission_scores(weights, batch.rows), (np.arange(len(batch.gold)), batch.gold)
    expected = column_marginals(moves[-1], moves[:-1], emission, batch.live)
    observed_moves = count_pairs(batch.previous, batch.gold, *moves.shape)
    loss = expected.log_z.sum() - emission[at_gold].sum(dtype=float) - (observed_moves * moves).sum()
    surprise = -expected.tags  # (tokens, tags): observed less expected
    surprise[at_gold] += 1
    unsure = np.flatnonzero(surprise[at_gold] > 1 - SURE)
    fired, gradient = state_counts(batch.rows.take(unsure, axis=1), surprise[unsure])
    weights[fired] += adagrad(gradient, weight_squares, fired, rate)
    weights[0] = 0
    expected_moves: Scores = np.vstack([expected.transition, expected.start])
    moves += adagrad(-expected_moves + observed_moves, move_squares, slice(None), rate)
    return max(float(loss), 0.0)


def adagrad(gradient: Scores, squares: Scores, rows: Indices | slice, rate: float) -> Scores:
    """The step for these rows. A feature that has often been wrong moves slowly, and a rare one quickly."""
    squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
    return gradient * (rate / np.sqrt(squares[rows]))[:, None]


def schedule(count: int, epochs: int, seed: int) -> Indices:
    """The batch of each update: every epoch takes them all, in a new order."""
    random = np.random.default_rng(seed)
    return np.concatenate([random.permutation(count) for _ in range(epochs)])


def usual_epochs(tokens: int) -> int:
    return 3 if tokens > 150_000 else 8


def train(
    sentences: Sequence[Sequence[str]],
    tags: Sequence[Sequence[str]],
    epochs: int | None = None,
    rate: float = RATE,
    templates: Sequence[Template] = TEMPLATES,
    seed: int = 0,
) -> Crf:
    lengths = [len(sentence) for sentence in sentences]
    if lengths != [len(sentence) for sentence in tags] or not sum(lengths):
        raise ValueError("give at least one word, and one tag for every word")
    if not 0 <= rate < np.inf or (epochs is not None and epochs < 1):
        raise ValueError("the rate cannot be negative, and there must be at least one epoch")
    gold, (features, rows) = alphabetical(number(tags)), extract(number(sentences), lengths, templates)
    parameters, made = (
        initial(len(features), len(gold.names)),
        make_batches(rows, gold.numbers, lengths, len(gold.names)),
    )
    for position in schedule(len(made), epochs or usual_epochs(sum(lengths)), seed):
        update(parameters, made[position], rate)
    return Crf(gold.names, features, parameters.weights, parameters.moves)
