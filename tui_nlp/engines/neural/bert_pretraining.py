"""BERT's two made-up tasks (Devlin and others 2019): restore hidden tokens, and tell whether a sentence comes next.

The text supplies its own answers, so nobody labels anything. Left out: dropout, and hiding whole words.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.functions import cross_entropy
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, Network, Weights
from tui_nlp.engines.neural.transformer import Config
from tui_nlp.engines.words.bert_tokens import MASK, Batch, BertTokenizer

Pairs: TypeAlias = Sequence[tuple[Array, Array]]  # the ids of a sentence and of the next

FOLLOWS, STRANGER = 0, 1  # the two answers of next-sentence prediction
PAIRS_A_BATCH, PAIRS_TESTED = 16, 128
LONGEST_SENTENCE = 24  # tokens; the rest is cut off


class Fate(IntEnum):
    """What becomes of a token. The model is scored on all but the `UNCHOSEN`."""

    UNCHOSEN = 0
    MASKED = 1
    SWAPPED = 2  # for a token drawn at random
    KEPT = 3


class Recipe(NamedTuple):
    chosen: float = 0.15  # the share of the tokens that the model must restore
    masked: float = 0.8  # of those, the share that become [MASK]; half of the rest are swapped, and half kept

    @property
    def swapped(self) -> float:
        return (1 - self.masked) / 2


class Draws(NamedTuple):
    """Every random number that the recipe may need, one of each kind for each token."""

    lots: Array  # the tokens with the lowest are chosen
    dice: Array  # decides the fate of a chosen token
    strangers: Array  # the id that it would be swapped for


USUAL = Recipe()


def draw(shape: tuple[int, ...], vocabulary: int, random: np.random.Generator) -> Draws:
    draws = Draws(random.random(shape), random.random(shape), random.integers(vocabulary, size=shape))
    return draws


def how_many(tokens: Array | int, recipe: Recipe) -> Array:
    """The recipe's share of the tokens, to the nearest whole number with halves going up, and at least one."""
    count = np.maximum(np.floor(recipe.chosen * tokens + 0.5 + 1e-9), 1).astype(int)
    return count


def fates_of(words: Array, draws: Draws, recipe: Recipe = USUAL) -> Array:
    """`words` is false for [CLS], [SEP] and padding, which are never chosen."""
    if not (0 < recipe.chosen <= 1 and 0 <= recipe.masked <= 1):
        raise ValueError("the share chosen must be above 0, and both shares at most 1")
    ranks = np.where(words, draws.lots, np.inf).argsort(-1).argsort(-1)  # (…, tokens)
    chosen = words & (ranks < how_many(words.sum(-1, keepdims=True), recipe))
    fates = chosen * (Fate.MASKED + (draws.dice >= recipe.masked) + (draws.dice >= recipe.masked + recipe.swapped))
    return fates


def corrupt(ids: Array, fates: Array, draws: Draws, mask: int) -> Array:
    """The ids that the model is shown. `mask` is that of [MASK]."""
    shown = np.where(fates == Fate.MASKED, mask, np.where(fates == Fate.SWAPPED, draws.strangers, ids))
    return shown


class Exercise(NamedTuple):
    """A batch of spoiled sentence pairs, with its answers."""

    shown: Batch
    scored: Array  # (pairs, tokens): which tokens were chosen
    originals: Array  # (chosen,): their ids
    follows: Array  # (pairs,): FOLLOWS or STRANGER


class Pretraining(Network):
    """A model with its passages, each a list of sentences in order, and perhaps some that it is only tested on."""

    def __init__(
        self,
        tokenizer: BertTokenizer,
        config: Config,
        passages: Sequence[Sequence[str]],
        recipe: Recipe = USUAL,
        held_out: Sequence[Sequence[str]] = (),
    ) -> None:
        self.tokenizer, self.config, self.recipe = tokenizer, config, recipe
        self.pairs, self.held_out = self._neighbours(passages), self._neighbours(held_out)
        if len(self.pairs) < 2:
            raise ValueError("pre-training needs at least two pairs of neighbouring sentences")

    def _neighbours(self, passages: Sequence[Sequence[str]]) -> Pairs:
        if any(isinstance(passage, str) for passage in passages):
            raise ValueError("give each passage as a list of sentences")
        sentences = list(dict.fromkeys(chain.from_iterable(passages)))
        rows = self.tokenizer.encode_each(sentences)
        ids = {text: row[:LONGEST_SENTENCE] for text, row in zip(sentences, rows, strict=True)}
        return [(ids[passage[at - 1]], ids[passage[at]]) for passage in passages for at in range(1, len(passage))]

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        return bert.untrained(self.config, random)

    def exercise(self, pairs: Pairs, size: int, recipe: Recipe, random: np.random.Generator) -> Exercise:
        """Half of the pairs, on average, have their second sentence taken from another pair. Then all are masked."""
        first, follows = random.integers(len(pairs), size=size), random.integers(2, size=size)
        second = (first + follows * random.integers(1, max(len(pairs), 2), size=size)) % len(pairs)
        batch = self.tokenizer.batch([(pairs[a][0], pairs[b][1]) for a, b in zip(first, second, strict=True)])
        draws = draw(batch.ids.shape, self.config.vocabulary, random)
        fates = fates_of(self.tokenizer.are_words(batch.ids), draws, recipe)
        shown = batch._replace(ids=corrupt(batch.ids, fates, draws, self.tokenizer.pieces.ids[MASK]))
        return Exercise(shown, fates > 0, batch.ids[fates > 0], follows)

    def answers(self, weights: Weights, exercise: Exercise) -> Job[tuple[Tensor, Tensor]]:
        """The scores of each token at each chosen place, and of each pair's two answers."""
        model = self.model(weights)
        stream = yield from bert.top_stream(model, exercise.shown)  # (pairs, tokens, width)
        chosen = stream.reshape(-1, self.config.width)[np.flatnonzero(exercise.scored)]
        return bert.word_scores(model, chosen), bert.next_sentence_scores(model, stream)

    def batch(self, update: int) -> Exercise:
        """Pairs and masks are drawn afresh for each update."""
        return self.exercise(self.pairs, PAIRS_A_BATCH, self.recipe, np.random.default_rng((1, update)))

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        exercise = self.batch(update)
        words, follows = yield from self.answers(weights, exercise)
        loss = cross_entropy(words, exercise.originals) + cross_entropy(follows, exercise.follows)
        return loss

    @cached_property
    def exam(self) -> Exercise:
        """Held-out pairs, spoiled by the usual recipe whatever the training's is, and the same every time."""
        return self.exercise(self.held_out or self.pairs, PAIRS_TESTED, USUAL, np.random.default_rng(0))

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        exam = self.exam
        words, follows = yield from self.answers(weights, exam)
        return {
            "masked_loss": cross_entropy(words, exam.originals).item(),
            "next_loss": cross_entropy(follows, exam.follows).item(),
            "masked_accuracy": float((words.data.argmax(-1) == exam.originals).mean()),
            "next_accuracy": float((follows.data.argmax(-1) == exam.follows).mean()),
        }

    def model(self, weights: Weights) -> Bert:
        return Bert(self.tokenizer, weights, self.config)
