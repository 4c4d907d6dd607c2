"""Parsing with the network: beam search, of which greedy parsing is the case of one hypothesis."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.syntax.features import Features, features, legal_kinds
from tui_nlp.engines.syntax.network import Floats, Parser, forward, log_softmax
from tui_nlp.engines.syntax.transitions import BATCH_CELLS, Batch, Ints, apply, similar_lengths


class Tree(NamedTuple):
    heads: tuple[int, ...]
    labels: tuple[str, ...]


class Beam(NamedTuple):
    """The hypotheses after one more action, best first. The tables are (sentences, width)."""

    batch: Batch  # a row for each hypothesis
    parents: Ints  # each one's place in the beam before
    actions: Ints
    scores: Floats  # ln P of all its actions; -inf for a place that is empty


def action_scores(parser: Parser, batch: Batch, words: Ints, tags: Ints) -> Floats:
    """ln P of each action, for each unfinished row. The network is asked only where there is a choice."""
    legal = legal_kinds(batch)[:, parser.actions.kinds]  # (rows, actions)
    choosing, scores = legal.sum(axis=1) > 1, np.zeros(legal.shape, np.float32)
    if choosing.any():
        seen = features(batch, words, tags, parser.vocabulary)
        scores[choosing] = forward(parser.weights, Features(seen.words[choosing], seen.marks[choosing])).scores
    log_probabilities = log_softmax(scores, legal)
    return log_probabilities


def beam_search(parser: Parser, batch: Batch, words: Ints, tags: Ints, width: int = 1) -> Iterator[Beam]:
    """Go on from each row of `batch`, keeping its `width` likeliest sequences of actions, until all have ended."""
    sentences, count = np.arange(len(words))[:, None], len(parser.actions.kinds)
    copies = sentences.repeat(width)
    batch, words, tags = batch.take(copies), words[copies], tags[copies]
    scores = np.full((len(sentences), width), -np.inf, np.float32)
    scores[:, 0] = 0
    while len(batch.rows):
        extended = np.full((len(copies), count), -np.inf, np.float32)
        extended[:, 0] = 0  # a finished hypothesis stays as it is
        extended[batch.rows] = action_scores(parser, batch, words, tags)
        candidates = (scores.reshape(-1, 1) + extended).reshape(len(sentences), -1)  # (sentences, width × actions)
        best = _highest(candidates, width)
        scores = candidates[sentences, best]
        parents, actions = np.divmod(np.where(scores > -np.inf, best, best[:, :1]), count)
        if width > 1:
            batch = batch.take((sentences * width + parents).ravel())
        taken = actions.ravel()[batch.rows]
        apply(batch, parser.actions.moves[taken], parser.actions.labels[taken])
        yield Beam(batch, parents, actions, scores)


def _highest(values: Floats, count: int) -> Ints:
    if count == 1:
        return values.argmax(axis=1)[:, None]
    found = np.sort(np.argpartition(-values, count - 1, axis=1)[:, :count], axis=1)
    return np.take_along_axis(found, np.argsort(-np.take_along_axis(values, found, 1), axis=1, stable=True), 1)


def parsing(
    parser: Parser, words: Sequence[Sequence[str]], tags: Sequence[Sequence[str]], width: int = 1
) -> Generator[None, None, list[Tree]]:
    """`parse`, pausing after each lockstep so that a screen can answer keys."""
    lengths = [len(sentence) for sentence in words]
    if width < 1 or lengths != [len(sentence) for sentence in tags]:
        raise ValueError("every word needs one tag, and the beam at least one hypothesis")
    trees, names = [Tree((), ())] * len(words), parser.vocabulary.labels
    for group in similar_lengths(lengths, BATCH_CELLS // width):
        batch = Batch(parser.system, [lengths[index] for index in group])
        encoded = parser.vocabulary.encode([words[index] for index in group], [tags[index] for index in group])
        for beam in beam_search(parser, batch, *encoded, width):
            batch = beam.batch
            yield
        for index, heads, labels in zip(
            group, batch.heads[::width].tolist(), batch.labels[::width].tolist(), strict=True
        ):
            end = lengths[index] + 1
            trees[index] = Tree(tuple(heads[1:end]), tuple([names[label] for label in labels[1:end]]))
    return trees


def parse(parser: Parser, words: Sequence[Sequence[str]], tags: Sequence[Sequence[str]], width: int = 1) -> list[Tree]:
    """The tree of each sentence."""
    job = parsing(parser, words, tags, width)
    try:
        while True:
            next(job)
    except StopIteration as done:
        return done.value
