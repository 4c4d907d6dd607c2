"""Training an encoder-decoder on sentence pairs, and translating with it: `train(pairs, schedule).translate(lines)`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation.bleu import corpus_bleu
from tui_nlp.engines.neural import training
from tui_nlp.engines.neural.encoder_decoder import (
    Decoded,
    Design,
    Memory,
    Past,
    decode,
    encode,
    parameters,
    word_scores,
)
from tui_nlp.engines.neural.functions import cross_entropy, logsumexp
from tui_nlp.engines.neural.search import beam_search, per_token
from tui_nlp.engines.neural.tensor import Array, Tensor
from tui_nlp.engines.neural.training import Job, Learner, Network, Schedule, Weights, batch_rows, finish
from tui_nlp.engines.neural.translation_vocabulary import Subwords
from tui_nlp.engines.words.ngram_counts import END, START

Pairs = Sequence[tuple[str, str]]
TOKENS_A_BATCH, ROWS_AT_ONCE, WATCHED = 256, 48, 48
USUAL_DESIGN = Design()


def padded(rows: Sequence[Array]) -> Array:
    """(rows, longest), filled out with <s>."""
    lengths = np.array([len(row) for row in rows])
    table = np.full((len(rows), lengths.max()), START)
    table[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
    return table


def teacher_forcing(weights: Weights, design: Design, source: Array, target: Array) -> Job[Decoded]:
    """The decoder reads the right translation, one place late, whatever it would have written itself."""
    memory = yield from encode(weights, design, source)
    inputs = np.insert(target[:, :-1], 0, START, axis=1)
    return (yield from decode(weights, design, memory, inputs))


def batch_loss(weights: Weights, design: Design, source: Array, target: Array) -> Job[Tensor]:
    decoded = yield from teacher_forcing(weights, design, source, target)
    real = np.flatnonzero(target != START)
    scores = word_scores(weights, decoded.output.reshape(target.size, -1)[real])
    yield
    loss = cross_entropy(scores, target.ravel()[real] - END)
    return loss


class Drafts:
    """Translations under way, as the hypotheses of a beam search."""

    def __init__(self, weights: Weights, design: Design, memory: Memory) -> None:
        self.weights, self.design, self.memory = weights, design, memory
        self.tokens = np.full((len(memory.real), 1), START)
        self.past: Past | None = None

    def growing(self) -> Array:
        return np.flatnonzero(self.tokens[:, -1] != END)

    def next_scores(self) -> Array:
        decoded = finish(decode(self.weights, self.design, self.memory, self.tokens[:, -1:], self.past))
        self.past, scores = decoded.past, word_scores(self.weights, decoded.output[self.growing(), 0]).data
        return scores - logsumexp(scores).data[:, None]

    def extend(self, rows: Array, choices: Array) -> None:
        assert self.past is not None
        words = np.where(self.tokens[rows, -1] == END, END, choices + END)
        self.tokens, self.past = np.column_stack([self.tokens[rows], words]), self.past.take(rows)


def search(weights: Weights, design: Design, source: Array, width: int, longest: int = 10**6) -> Job[list[Array]]:
    """For each row, the translation with the best ln P per token. One that runs on too long is cut off."""
    memory = yield from encode(weights, design, source)
    drafts = Drafts(weights, design, memory.take(np.arange(len(source)).repeat(width)))
    limits = np.minimum(2 * memory.real.sum(axis=1) + 10, longest)
    scores = np.full((len(source), width), -np.inf, np.float32)
    scores[:, 0] = 0
    found = dict[int, Array]()
    for length, beam in enumerate(islice(beam_search(drafts, scores, width, narrowing=True), limits.max()), 1):
        tokens = drafts.tokens[:, 1:].reshape(len(source), width, -1)
        ended, lengths = tokens[..., -1] == END, np.minimum((tokens != END).sum(axis=2) + 1, length)
        for row in np.flatnonzero(ended.all(axis=1) | (limits == length)).tolist():
            if row not in found:
                merit = per_token(beam.scores[row], lengths[row])
                best = np.lexsort((-merit, ~ended[row], np.isinf(merit)))[0]
                found[row] = tokens[row, best, : lengths[row, best]].copy()
        yield
    return [found.get(row, np.array([END])) for row in range(len(source))]


class Model(NamedTuple):
    subwords: Subwords
    design: Design
    weights: Weights

    def translating(self, sources: Sequence[Array], width: int = 1) -> Job[list[Array]]:
        """Sentences of like length are searched together."""
        order, size = np.argsort([len(source) for source in sources], stable=True), max(ROWS_AT_ONCE // width, 1)
        found = dict[int, Array]()
        for start in range(0, len(order), size):
            rows = order[start : start + size].tolist()
            done = yield from search(self.weights, self.design, padded([sources[row] for row in rows]), width)
            found.update(zip(rows, done, strict=True))
        return [found[row] for row in range(len(sources))]

    def translate(self, lines: Sequence[str], width: int = 1) -> list[str]:
        if isinstance(lines, str) or width < 1:
            raise ValueError("give a list of sentences, and a beam of one or more")
        return [self.subwords.decode(row) for row in finish(self.translating(self.subwords.encode(lines), width))]


class Translator(Network):
    """The model with the pairs that it learns from, and perhaps some that it is only tested on."""

    def __init__(self, subwords: Subwords, design: Design, pairs: Pairs, held_out: Pairs = ()) -> None:
        if not pairs:
            raise ValueError("training needs at least one pair of sentences")
        self.subwords, self.design, self.pairs, self.held_out = subwords, design, pairs, held_out[:WATCHED]
        self.sources, self.targets = (subwords.encode(side) for side in zip(*pairs, strict=True))
        self.watched = [subwords.encode(side) for side in zip(*self.held_out, strict=True)]
        longer = np.maximum([len(row) for row in self.sources], [len(row) for row in self.targets])
        self.batch = int(np.clip(TOKENS_A_BATCH // longer.mean(), 4, 32))

    def parameters(self, random: np.random.Generator) -> dict[str, Array]:
        return parameters(self.design, len(self.subwords.tokens), random)

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        return self.loss_on(weights, self.sources, self.targets, update)

    def loss_on(self, weights: Weights, sources: list[Array], targets: list[Array], update: int) -> Job[Tensor]:
        rows = batch_rows(len(sources), self.batch, update)
        return batch_loss(weights, self.design, *(padded([side[row] for row in rows]) for side in (sources, targets)))

    def model(self, weights: Weights) -> Model:
        return Model(self.subwords, self.design, weights)

    def scores(self, weights: Weights) -> Job[dict[str, float]]:
        """The loss and the BLEU of greedy translations, on the first few held-out pairs."""
        if not self.held_out:
            return {}
        loss = yield from batch_loss(weights, self.design, *map(padded, self.watched))
        found = yield from self.model(weights).translating(self.watched[0])
        bleu = corpus_bleu([self.subwords.decode(row) for row in found], [[target for _, target in self.held_out]])
        return {"held_out": loss.data.item(), "bleu": bleu}


class BackTranslator(Translator):
    """Also learns from text in the target language, whose sources are made up by a model trained the other way."""

    def __init__(self, plain: Translator, monolingual: Sequence[str], schedule: Schedule) -> None:
        super().__init__(plain.subwords, plain.design, plain.pairs, plain.held_out)
        self.monolingual, self.first = self.subwords.encode(monolingual), max(schedule.updates // 4, 1)
        self.made_up: list[Array] = []
        self._making = self._back_translate(schedule)

    def _back_translate(self, schedule: Schedule) -> Job[None]:
        backwards = Translator(self.subwords, self.design, [(target, source) for source, target in self.pairs])
        learner = Learner(backwards, schedule.seed)
        state = learner.start()
        for number in range(schedule.updates // 2):
            yield from learner.update(state, number, schedule._replace(updates=schedule.updates // 2))
        self.made_up = yield from backwards.model(learner.weights(state[0])).translating(self.monolingual)

    def loss(self, weights: Weights, update: int, random: object = None) -> Job[Tensor]:
        """From update `first` on, every other batch is made up."""
        if update < self.first or update % 2:
            return (yield from self.loss_on(weights, self.sources, self.targets, update))
        for _ in self._making:  # not `yield from`: a training that is given up must leave it to the next
            yield
        if not self.made_up:  # the backward model diverged
            return (yield from self.loss_on(weights, self.sources, self.targets, update))
        return (yield from self.loss_on(weights, self.made_up, self.monolingual, update // 2))


def train(pairs: Pairs, schedule: Schedule, design: Design = USUAL_DESIGN, merges: int = 500) -> Model:
    network = Translator(Subwords.learn(chain.from_iterable(pairs), merges), design, pairs)
    return network.model(training.train(network, schedule)[0])
