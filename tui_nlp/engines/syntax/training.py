"""Teaching the network to imitate the oracle, with Adam."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from tui_nlp.engines.neural.optimiser import adam
from tui_nlp.engines.syntax.features import (
    FIRST_ID,
    ROOT_ARC,
    UNKNOWN_ID,
    Features,
    Vocabulary,
    features,
    legal_kinds,
)
from tui_nlp.engines.syntax.network import HIDDEN, Floats, Parser, Weights, gradients
from tui_nlp.engines.syntax.oracle import oracle_walk
from tui_nlp.engines.syntax.transitions import LEFT_ARC, RIGHT_ARC, Batch, Ints, Mask, apply, padded, similar_lengths
from tui_nlp.engines.syntax.trees import ROOT

RATE, HIDDEN_DROPOUT, WORD_DROPOUT = 0.006, 0.15, 4.0
OVERFITTING_EPOCHS, AMPLE_UPDATES = 6, 5_000
BATCH_SIZE, SMALL_BATCH_SIZE = 512, 128
MOST_EPOCHS, USUAL_WORDS = 20, 1_800_000  # by default, training ends at whichever comes first
WALK_CELLS = 8_192


class GoldSentence(Protocol):
    @property
    def words(self) -> Sequence[str]: ...
    @property
    def tags(self) -> Sequence[str]: ...
    @property
    def heads(self) -> Sequence[int] | None: ...
    @property
    def labels(self) -> Sequence[str]: ...


class Examples(NamedTuple):
    """Configurations that the oracle passed through, each with the action that it took."""

    words: Ints
    marks: Ints
    legal: Mask  # (examples, kinds of action)
    actions: Ints

    def take(self, chosen: Ints) -> Examples:
        return Examples(self.words[chosen], self.marks[chosen], self.legal[chosen], self.actions[chosen])


def oracle_examples(parser: Parser, sentences: Sequence[GoldSentence]) -> Iterator[Examples]:
    """One lockstep at a time. Where the system cannot derive a tree, the best one that it can stands in."""
    vocabulary = parser.vocabulary
    label_ids = {label: number for number, label in enumerate(vocabulary.labels)}
    for group in similar_lengths([len(sentence.words) for sentence in sentences], WALK_CELLS):
        chosen = [sentences[index] for index in group]
        words, tags = vocabulary.encode([found.words for found in chosen], [found.tags for found in chosen])
        gold_labels = padded([[label_ids.get(label) or 1 for label in found.labels] for found in chosen], 1)
        batch = Batch(parser.system, [len(found.words) for found in chosen])
        for moves in oracle_walk(batch, [found.heads or () for found in chosen]):
            left, right = batch.pair()
            from_root = (moves == RIGHT_ARC) & (left == ROOT)
            labels = np.where(from_root, 0, gold_labels[batch.rows, np.where(moves == LEFT_ARC, left, right)])
            actions = parser.actions.index[np.where(from_root, ROOT_ARC, moves), labels]
            seen = features(batch, words, tags, vocabulary)
            yield Examples(seen.words, seen.marks.astype(np.int16), legal_kinds(batch), actions)
            apply(batch, moves, labels)


class Adam:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.updates = weights, 0
        self.means, self.squares = ([np.zeros_like(table) for table in weights] for _ in range(2))

    def update(self, slopes: Weights, word_rows: Ints, rate: float) -> None:
        """Only the words that were read move, so an update costs the same whatever the size of the vocabulary."""
        self.updates += 1
        for table, slope, means, squares in zip(self.weights, slopes, self.means, self.squares, strict=True):
            rows = word_rows if table is self.weights.words else slice(None)
            moved = table[rows], means[rows], squares[rows]
            adam(moved[0], slope, *moved[1:], self.updates, rate)
            table[rows], means[rows], squares[rows] = moved


class Trainer:
    """Run through `preparing()`, then call `update()` until `done` reaches `updates`."""

    def __init__(
        self, system: str, sentences: Sequence[GoldSentence], epochs: float | None = None, seed: int = 0
    ) -> None:
        if not sentences or not all(sentence.heads for sentence in sentences) or not (epochs is None or epochs > 0):
            raise ValueError("training needs sentences with trees, and more than 0 epochs")
        self.sentences, self.random = sentences, np.random.default_rng(seed)
        counts = Counter(map(str.lower, chain.from_iterable(sentence.words for sentence in sentences)))
        arcs = Counter[tuple[bool, str]]()
        for sentence in sentences:
            arcs.update(zip(map(bool, sentence.heads or ()), sentence.labels, strict=True))
        root_label = next(label for (inner, label), _ in arcs.most_common() if not inner)
        tags = chain.from_iterable(sentence.tags for sentence in sentences)
        vocabulary = Vocabulary.of(counts, tags, root_label, (label for inner, label in arcs if inner))
        self.parser = Parser(system, vocabulary, self.random)
        self.adam = Adam(self.parser.weights)
        frequencies = np.array([math.inf] * FIRST_ID + [counts[word] for word in vocabulary.words])
        self.epochs = epochs or max(min(round(USUAL_WORDS / counts.total()), MOST_EPOCHS), 1)
        caution = min(self.epochs / OVERFITTING_EPOCHS, 1)  # a short training has little need of dropout
        self.dropout, rarity = caution * HIDDEN_DROPOUT, caution * WORD_DROPOUT
        self.forgetting = rarity / (rarity + frequencies)  # a rare word is often shown as unknown
        self.size = BATCH_SIZE if counts.total() > 50_000 else SMALL_BATCH_SIZE
        self.done, self.updates, self.prepared = 0, 1, 0.0  # `prepared` runs from 0 to 1
        self.words = counts.total()
        self.order: Ints = np.arange(0)

    def preparing(self) -> Iterator[None]:
        """Collect the oracle's examples, pausing often. One with a single legal action teaches nothing."""
        parts = []
        for part in oracle_examples(self.parser, self.sentences):
            parts.append(part)
            self.prepared = min(self.prepared + len(part.actions) / (2 * self.words), 1)
            yield
        examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        choices = examples.legal @ np.bincount(self.parser.actions.kinds).astype(np.int16)
        self.examples = examples.take(np.flatnonzero(choices > 1)) if choices.max() > 1 else examples
        self.updates = math.ceil(self.epochs * math.ceil(len(self.examples.actions) / self.size))

    def update(self) -> float:
        """Learn from one batch, at a rate that falls steadily to 0. Returns the batch's loss."""
        if not len(self.order):
            self.order = self.random.permutation(len(self.examples.actions))
        chosen, self.order = self.order[: self.size], self.order[self.size :]
        words, marks, legal, actions = self.examples.take(chosen)
        words[self.random.random(words.shape) < self.forgetting[words]] = UNKNOWN_ID
        kept = self.random.random((len(chosen), HIDDEN), np.float32) >= self.dropout
        dropout: Floats = kept * np.float32(1 / (1 - self.dropout))
        legal = legal[:, self.parser.actions.kinds]
        loss, slopes, word_rows = gradients(self.parser.weights, Features(words, marks), legal, actions, dropout)
        haste = 1 - min(max(self.epochs / OVERFITTING_EPOCHS, self.updates / AMPLE_UPDATES), 1)  # of a short training
        self.adam.update(slopes, word_rows, RATE * (1 + haste) * (1 - self.done / self.updates))
        self.done += 1
        return loss


def train(system: str, sentences: Sequence[GoldSentence], epochs: float | None = None, seed: int = 0) -> Parser:
    trainer = Trainer(system, sentences, epochs, seed)
    for _ in trainer.preparing():
        pass
    while trainer.done < trainer.updates:
        trainer.update()
    return trainer.parser
