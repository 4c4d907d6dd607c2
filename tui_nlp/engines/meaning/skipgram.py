"""Training skip-gram with negative sampling.

A small corpus trains the textbook way, with k negatives drawn for each pair; a large one shares its negatives across
blocks of text. Every random draw follows from the seed and the place in training, so the two tables of vectors are
all the state there is, and any stretch of training can be run again exactly.
The other models of word vectors are subclasses of `Plan`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from tui_nlp.engines.meaning.batches import (
    Batch,
    Blocks,
    Pairs,
    block_batches,
    draw_blocks,
    draw_pairs,
    pair_batches,
    tallied_batches,
)  # fmt: skip
from tui_nlp.engines.meaning.corpus import Corpus, keep_probability, noise_probability
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, add_rows, gradients

CHUNK = 16_384  # tokens whose pairs are drawn at a time; a corpus of one chunk is small
PASSAGE, REGION = 256, 16  # a large corpus is shuffled in passages of so many tokens, within regions of so many chunks
FEW_WORDS = 128  # up to this vocabulary, a batch is tallied in one table
BLOCK, SHARED = 20, 12  # tokens in a block and its negatives, for a window and k of up to 5; more in proportion
BLOCKS_AT_ONCE, PAIRS_AT_ONCE = 20, 256
CROWDING = 100  # how often one word may be drawn in a batch; many more, and their summed gradients overshoot
ALIKE = 0.7  # likewise, how many other tokens of a batch of blocks may be the same word, on average
HOPELESS = 1000  # a batch whose loss per pair is above this has diverged

Tables: TypeAlias = tuple[Floats, ...]  # all that a model learns; the first holds the word vectors


class Settings(NamedTuple):
    dimensions: int = 100
    window: int = 5
    negatives: int = 5
    epochs: int = 5
    learning_rate: float = 0.05  # at the start; it falls to zero in a straight line
    min_count: int = 5
    subsample: float = 0.001
    seed: int = 1


class Weights(NamedTuple):
    centre: Floats  # (vocabulary, d): the word vectors
    context: Floats  # (vocabulary, d)


class Diverged(ArithmeticError):
    """The learning rate was too high. The weights are left as they were, still finite."""


def untrained_loss(negatives: int) -> float:
    """Context vectors start at zero, so every σ is ½."""
    loss = (1 + negatives) * math.log(2)
    return loss


def random_vectors(words: int, dimensions: int, seed: int) -> Floats:
    return (np.random.default_rng(seed).random((words, dimensions), np.float32) - 0.5) / dimensions


def word_vectors(weights: Tables, kept: str = "centre") -> Floats:
    """Training leaves two vectors for each word. Keep the centre vector alone, their sum, or both end to end."""
    if kept == "centre":
        return weights[0]
    if kept == "sum":
        return weights[0] + weights[1]
    if kept == "joined":
        return np.hstack(weights[:2])
    raise ValueError("the vectors to keep are centre, sum or joined")


def check_loss(loss: float, pairs: float, rate: float) -> None:
    if not loss <= HOPELESS * pairs:
        raise Diverged(f"the loss is exploding at a learning rate of {rate:g}; lower it")


def descend(weights: Weights, batch: Batch, rate: float) -> float:
    """One step of gradient descent on a batch, in place. Returns its summed loss from before the step."""
    centres = weights.centre.take(batch.centres, axis=0)  # (groups, m, d)
    contexts = weights.context.take(batch.contexts, axis=0)  # (groups, n, d)
    found = gradients(centres, contexts, batch.positive, batch.weight, -rate)
    check_loss(found.loss, batch.pairs, rate)
    d = centres.shape[-1]
    add_rows(weights.centre, batch.centres.ravel(), centres.reshape(-1, d), found.centres.reshape(-1, d))
    add_rows(weights.context, batch.contexts.ravel(), contexts.reshape(-1, d), found.contexts.reshape(-1, d))
    return found.loss


class Plan:
    """What training will do, chunk by chunk. An epoch is `per_epoch` chunks."""

    name = "skip-gram"
    samples_negatives = True
    descent: Callable[..., float] = staticmethod(descend)  # the function that makes one step
    slowness = 1.0  # roughly, against skip-gram

    def __init__(self, corpus: Corpus, settings: Settings) -> None:
        if min(*settings[:4], settings.min_count) < 1 or not min(settings[4:]) >= 0:
            raise ValueError("sizes and counts must be at least 1, and the rate, subsample and seed at least 0")
        self.corpus, self.settings = corpus, settings
        self.vocabulary = corpus.vocabulary_size(settings.min_count)
        if self.vocabulary < 2:
            raise ValueError("fewer than two words occur min_count times")
        counts = corpus.counts[: self.vocabulary]
        self.noise = noise_probability(counts)
        self.keep = np.zeros(len(corpus.counts), np.float32)  # a word that is too rare is never kept
        self.keep[: self.vocabulary] = keep_probability(counts, settings.subsample)
        self.per_epoch = math.ceil(len(corpus.tokens) / CHUNK)
        self.chunks = self.per_epoch * settings.epochs
        self.kept_tokens = counts * self.keep[: self.vocabulary]  # of each word, expected in an epoch
        self.shares_negatives = self.samples_negatives and self.per_epoch > 1 and self.vocabulary > FEW_WORDS
        self.block = BLOCK * math.ceil(settings.window / 5)
        self.shared = SHARED * math.ceil(settings.window / 5) * math.ceil(settings.negatives / 5)
        self.batch_size = self._batch_size()

    def _batch_size(self) -> int:
        """Pairs, or blocks, in a batch: fewer where a few words make up much of the text."""
        shares = self.kept_tokens / self.kept_tokens.sum()
        pairs = CROWDING / (self.settings.negatives * self.noise[0] + shares.max())
        if not self.shares_negatives:
            return max(min(int(pairs), PAIRS_AT_ONCE), 1)
        pairs_in_block = self.block * self.settings.window / 2  # a pair counts about a half
        tokens = ALIKE / (shares @ shares)
        return max(int(min(pairs / pairs_in_block, tokens / self.block, BLOCKS_AT_ONCE)), 1)

    @cached_property
    def noise_table(self) -> Ints:
        """Each word in proportion to its noise probability, so that drawing a negative is one look-up."""
        slots = np.rint(self.noise.cumsum() * max(2**16, 16 * self.vocabulary)).astype(np.int64)
        return np.arange(self.vocabulary, dtype=np.int32).repeat(np.diff(slots, prepend=0))

    def with_settings(self, settings: Settings) -> Plan:
        """The plan for another rate or number of negatives. What it has counted in the corpus carries over."""
        other = type(self)(self.corpus, settings)
        other.__dict__ = self.__dict__ | other.__dict__
        return other

    @property
    def rows(self) -> int:
        """How many vectors the tables hold."""
        return 2 * self.vocabulary

    def first_loss(self) -> float:
        loss = untrained_loss(self.settings.negatives)
        return loss

    def train(self, state: Tables, chunk: int) -> Iterator[tuple[float, float]]:
        """Train on one chunk, in place, giving the summed loss and the number of pairs after each batch."""
        return train_chunk(Weights(*state), self, chunk)

    def settle(self, state: Tables) -> Iterator[None]:
        """Where the word vectors are made from the other tables, bring them up to date, with pauses."""
        return iter(())

    def start(self) -> Tables:
        centre = random_vectors(self.vocabulary, self.settings.dimensions, self.settings.seed)
        return Weights(centre, np.zeros_like(centre))

    def rate(self, chunk: int) -> float:
        return self.settings.learning_rate * (1 - chunk / self.chunks)

    def positions(self, chunk: int) -> Ints:
        """Where a chunk's tokens are. Training follows the text, but deals out the passages of each region at random.

        A batch from one page would repeat that page's names so often that their summed gradients overshoot.
        """
        total = len(self.corpus.tokens)
        if self.per_epoch == 1:
            return np.arange(total)
        epoch, part = divmod(chunk, self.per_epoch)
        region, hand = divmod(part, REGION)
        hands = min(REGION, self.per_epoch - region * REGION)
        starts = np.arange(region * REGION * CHUNK, min((region + 1) * REGION * CHUNK, total), PASSAGE)
        starts = np.random.default_rng((self.settings.seed, 1, epoch, region)).permutation(starts)[hand::hands]
        positions = (starts[:, None] + np.arange(PASSAGE)).ravel()
        return (positions[positions < total] + epoch * PASSAGE // 7) % total  # each epoch cuts at other places

    def subsampled(self, chunk: int) -> tuple[Ints, Ints, Ints, np.random.Generator]:
        """The positions, words and sentences of the tokens that a chunk keeps, and the source of its further draws."""
        corpus, settings = self.corpus, self.settings
        rng = np.random.default_rng((settings.seed, 2, chunk))
        positions = self.positions(chunk)
        kept = positions[rng.random(len(positions), np.float32) < self.keep[corpus.tokens[positions]]]
        words, sentences = corpus.tokens[kept].astype(np.intp), corpus.sentences[kept]
        if self.per_epoch > 1:  # two passages of one long sentence may meet; they are not neighbours
            apart = (np.diff(sentences, prepend=0) != 0) | (abs(np.diff(kept, prepend=0) - PASSAGE // 2) > PASSAGE // 2)
            sentences = apart.cumsum(dtype=np.int32)
        return kept, words, sentences, rng

    def draw(self, chunk: int) -> tuple[Ints, Pairs | Blocks]:
        """The positions of the tokens that subsampling keeps in a chunk, and their pairs and negatives."""
        (kept, words, sentences, rng), settings = self.subsampled(chunk), self.settings
        if self.shares_negatives:
            return kept, draw_blocks(words, sentences, self.block, self.shared, self.noise_table, rng)
        return kept, draw_pairs(words, sentences, settings.window, settings.negatives, self.noise_table, rng)

    def batches(self, drawn: Pairs | Blocks) -> Iterator[Batch]:
        if isinstance(drawn, Blocks):
            return block_batches(drawn, self.batch_size, self.settings.window, self.settings.negatives)
        if self.vocabulary <= FEW_WORDS:
            return tallied_batches(drawn, self.batch_size, self.vocabulary)
        return pair_batches(drawn, self.batch_size)


def train_chunk(weights: Weights, plan: Plan, chunk: int) -> Iterator[tuple[float, float]]:
    """Train on one chunk, in place, giving the summed loss and the number of pairs after each batch."""
    rate = plan.rate(chunk)
    _, drawn = plan.draw(chunk)
    for batch in plan.batches(drawn):
        loss = descend(weights, batch, rate)
        yield loss, batch.pairs


class Trained(NamedTuple):
    words: list[str]
    weights: Tables  # `Weights`, unless the model has other tables
    loss: Floats  # (epochs,), the mean per pair


def train(corpus: Corpus, settings: Settings, model: type[Plan] = Plan) -> Trained:
    """Train from start to end."""
    plan = model(corpus, settings)
    weights, totals = plan.start(), np.zeros((settings.epochs, 2))
    for chunk in range(plan.chunks):
        totals[chunk // plan.per_epoch] += np.sum([(0, 0), *plan.train(weights, chunk)], axis=0)
    list(plan.settle(weights))
    loss = totals[:, 0] / np.where(totals[:, 1] > 0, totals[:, 1], np.nan)
    return Trained(list(corpus.words[: plan.vocabulary]), weights, loss)
