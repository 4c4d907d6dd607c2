"""Parsing with the network: beam search, of which greedy parsing is the case of one hypothesis."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import search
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


class Parses:
    """Partial parses, as the hypotheses of a search: `width` rows for each sentence."""

    def __init__(self, parser: Parser, batch: Batch, words: Ints, tags: Ints, width: int) -> None:
        copies = np.arange(len(words)).repeat(width)
        self.parser, self.width = parser, width
        self.batch, self.words, self.tags = batch.take(copies), words[copies], tags[copies]

    def growing(self) -> Ints:
        return self.batch.rows

    def next_scores(self) -> Floats:
        return action_scores(self.parser, self.batch, self.words, self.tags)

    def extend(self, rows: Ints, choices: Ints) -> None:
        if self.width > 1:
            self.batch = self.batch.take(rows)
        taken = choices[self.batch.rows]
        apply(self.batch, self.parser.actions.moves[taken], self.parser.actions.labels[taken])


def beam_search(parser: Parser, batch: Batch, words: Ints, tags: Ints, width: int = 1) -> Iterator[Beam]:
    """Go on from each row of `batch`, keeping its `width` likeliest sequences of actions, until all have ended."""
    parses, scores = Parses(parser, batch, words, tags, width), np.full((len(words), width), -np.inf, np.float32)
    scores[:, 0] = 0
    for beam in search.beam_search(parses, scores, width):
        yield Beam(parses.batch, *beam)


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
