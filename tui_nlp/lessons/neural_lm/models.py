"""From a file to a network that is ready to train, and to and from a saved model."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.language_model import FIRST_OUTCOME, FeedForward, Model, Shape
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Schedule, train
from tui_nlp.engines.words import ngram, ngram_model
from tui_nlp.engines.words.ngram_counts import END, MARKERS, START, UNKNOWN, Vocabulary, count
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_file import Stored, model_bytes, read_model
from tui_nlp.language import Text
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.text.sentences import read_file

KIND, VERSION = "neural-lm", 1
ACTIVATIONS = ("tanh", "relu", "sigmoid")
MOST_TOKENS, MOST_WEIGHTS, MOST_UPDATES, LONGEST_CONTEXT = 5_000_000, 1_000_000, 1_000_000, 5
HELD_OUT_TOKENS, HELD_OUT_EVERY = 2000, 10  # about this many tokens, but no more than one sentence in so many
MANY_UNKNOWN = 0.1  # of the held-out words
TINY, SMALL = 1000, 30_000  # tokens of text; each size has its own defaults
USUAL_VOCABULARY, USUAL_UPDATES = 2000, 3000


class Recipe(NamedTuple):
    """What is None follows from the size of the text."""

    data: Data
    held_out: Data | None = None
    tokens: str = "auto"
    vocabulary: int = USUAL_VOCABULARY
    min_count: int | None = None
    context: int = 2
    dimensions: int | None = None
    hidden: int | None = None
    activation: str = "tanh"
    epochs: float | None = None
    learning_rate: float | None = None
    weight_decay: float | None = None
    seed: int = 1


class Corpus:
    """A text as word numbers: a part to learn from, and a part held out."""

    def __init__(self, data: Data, held_out: Data | None, cut: str, most: int, min_count: int | None) -> None:
        text = read_file(data, cut)
        if len(text.tokens) > MOST_TOKENS:
            raise InputError(say("error.tokens", file=data.name, limit=MOST_TOKENS))
        kept = np.ones(len(text.lengths), bool)
        if held_out is None:
            if len(kept) < 2:
                raise InputError(say("error.one_sentence", file=data.name))
            every = min(max(HELD_OUT_EVERY, len(text.tokens) // HELD_OUT_TOKENS), len(kept))
            kept[every - 1 :: every] = False
        learned = kept.repeat(text.lengths)
        counts = np.bincount(text.tokens[learned], minlength=len(text.words))
        least = min_count or 1 + (len(text.tokens) > TINY)
        common = [word for word in np.argsort(-counts, kind="stable")[:most].tolist() if counts[word] >= least]
        self.vocabulary = Vocabulary(text.words[word] for word in common)
        if len(self.vocabulary.words) == len(MARKERS):
            raise InputError(say("error.no_words", file=data.name, least=least))
        numbers = self.vocabulary.number(text.words)[text.tokens]
        self.stream = self.vocabulary.pad(numbers[learned], text.lengths[kept])
        unseen = self.vocabulary.pad(numbers[~learned], text.lengths[~kept])
        self.held_out = (read_file(held_out, text.cut).stream(self.vocabulary) if held_out else unseen)[
            : 2 * HELD_OUT_TOKENS
        ]
        self.lines, self.starts, self.cut = text.lines[kept], np.flatnonzero(self.stream == START), text.cut
        self.remarks: list[Text] = [remark for remark in text.remarks if remark not in data.remarks]
        self.remarks += [say("remark.starter")] * data.is_starter
        if (unknown := float((self.held_out[self.held_out > END] == UNKNOWN).mean())) > MANY_UNKNOWN:
            self.remarks.append(say("remark.many_unknown", share=unknown))


class Setup(NamedTuple):
    corpus: Corpus
    network: FeedForward
    schedule: Schedule


_corpus = lru_cache(maxsize=6)(Corpus)


@lru_cache(maxsize=8)
def _network(corpus: Corpus, shape: Shape) -> FeedForward:
    return FeedForward(corpus.vocabulary, corpus.stream, shape, corpus.held_out)


def set_up(recipe: Recipe) -> Setup:
    corpus = _corpus(*recipe[:5])
    size = (len(corpus.stream) > TINY) + (len(corpus.stream) > SMALL)
    dimensions, hidden = recipe.dimensions or (4, 16, 32)[size], recipe.hidden or (8, 32, 64)[size]
    weights = len(corpus.vocabulary.words) * (dimensions + hidden) + recipe.context * dimensions * hidden
    if weights > MOST_WEIGHTS:
        raise InputError(say("error.weights", count=weights, limit=MOST_WEIGHTS))
    network = _network(corpus, Shape(recipe.context, dimensions, hidden, recipe.activation))
    updates = min((240, 8 * network.batches, 6 * network.batches)[size], USUAL_UPDATES)
    updates = math.ceil(recipe.epochs * network.batches) if recipe.epochs else updates
    if updates > MOST_UPDATES:
        raise InputError(say("error.updates", count=updates, limit=MOST_UPDATES))
    rate = (0.02, 0.01, 0.01)[size] if recipe.learning_rate is None else recipe.learning_rate
    shrink = (0.1, 0.3, 0.05)[size] if recipe.weight_decay is None else recipe.weight_decay
    return Setup(corpus, network, Schedule(updates, rate, decay=True, weight_decay=shrink, seed=recipe.seed))


@lru_cache(maxsize=4)
def rival(corpus: Corpus, context: int) -> ngram_model.Model:
    """Modified Kneser-Ney with the same text, vocabulary and context."""
    levels = count(corpus.stream, len(corpus.vocabulary.words), context + 1)
    return ngram.model_of(corpus.vocabulary, levels, ngram.smooth(corpus.vocabulary, levels, ngram.Smoothing()))


@lru_cache(maxsize=2)
def trained_model(data: Data | None = None, tokens: str = "auto") -> Model:
    """The model that the lesson ends with on this text (by default the English starter), trained without pauses."""
    _, network, schedule = set_up(Recipe(data or Data.starter("english"), tokens=tokens))
    return network.model(train(network, schedule)[0])


def saved(model: Model, cut: str) -> bytes:
    header = {"words": model.vocabulary.words, "activation": model.activation, "tokens": cut}
    return model_bytes(Stored(KIND, VERSION, header, {name: weight.data for name, weight in model.weights.items()}))


@lru_cache(maxsize=2)
def load(data: Data) -> tuple[Model, str]:
    """A saved model, and how its text was cut into tokens."""
    return read_model(data.raw(), data.name, KIND, VERSION, _restore)


def _restore(stored: Stored) -> tuple[Model, str]:
    words, activation, cut = (stored.header[key] for key in ("words", "activation", "tokens"))
    arrays: dict[str, Array] = {name: stored.arrays[name].astype(np.float32) for name in "EWbUc"}
    model = Model(Vocabulary(map(str, words)), {name: constant(array) for name, array in arrays.items()}, activation)
    (_, dimensions), hidden, outcomes = arrays["E"].shape, len(arrays["b"]), len(words) - FIRST_OUTCOME
    shapes = [
        (len(words), dimensions),
        (hidden, model.context * dimensions),
        (hidden,),
        (outcomes, hidden),
        (outcomes,),
    ]
    checks = (
        [array.shape for array in arrays.values()] == shapes,
        list(model.vocabulary.words) == words,
        activation in ACTIVATIONS and cut in ("spaces", "words", "characters"),
        hidden > 0 and 1 <= model.context <= LONGEST_CONTEXT,
        all(np.isfinite(array).all() for array in arrays.values()),
    )
    if not all(checks):
        raise ValueError("the model's parts do not fit together")
    return model, cut
