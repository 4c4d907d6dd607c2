"""One training, cut into steps that can be watched and rewound."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from tui_nlp.engines.sequences import crf_training as engine
from tui_nlp.engines.sequences.crf import Crf
from tui_nlp.engines.sequences.crf_features import BEFORE, FEATURE_SETS, PREVIOUS, extract
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.model_cache import CacheEntry
from tui_nlp.formats.model_file import Stored
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.corpus import corpus_of, is_cached
from tui_nlp.lessons.crf.settings import MAX_WEIGHTS
from tui_nlp.steps.formula import Evidence
from tui_nlp.steps.training import State, Timeline, stride_for

CACHE_KIND, CACHE_VERSION = "crf-weights", 1
STEPS = 24
CHECKPOINT_BYTES = 80 * 10**6
Rates = tuple[tuple[int, float], ...]  # each learning rate, and the step that it holds from


class Trainer:
    def __init__(self, data: Data, features: str, epochs: int | None, rates: Rates, seed: int) -> None:
        self.corpus = corpus = corpus_of(data)
        self.tags, self.rates = corpus.tags.names, rates
        self.features, self.rows = extract(corpus.words, corpus.lengths, FEATURE_SETS[features])
        if len(self.features) * len(self.tags) > MAX_WEIGHTS:
            raise InputError(say("error.many_weights", file=data.name, limit=MAX_WEIGHTS))
        self.batches = engine.make_batches(self.rows, corpus.tags.numbers, corpus.lengths, len(self.tags))
        self.epochs = epochs or engine.usual_epochs(sum(corpus.lengths))
        self.order = engine.schedule(len(self.batches), self.epochs, seed)
        self.steps = min(STEPS, len(self.order))
        stride = stride_for(self.steps, 4 * len(self.features) * (len(self.tags) + 1), CHECKPOINT_BYTES)
        self.timeline = Timeline(self.steps, self._start, self._advance, stride)
        key = features, self.epochs, rates, seed
        self._entry = CacheEntry(CACHE_KIND, CACHE_VERSION, data, key) if is_cached(data) else None
        if self._entry and (found := self._entry.load(self._restored)):
            self.timeline.restore(*found)

    def _start(self) -> State:
        return engine.initial(len(self.features), len(self.tags))

    def _restored(self, stored: Stored) -> tuple[State, list[float]]:
        state, losses = tuple(stored.arrays[name] for name in engine.Parameters._fields), stored.header["losses"]
        if [table.shape for table in state] != [table.shape for table in self._start()] or len(losses) != self.steps:
            raise ValueError("not this training")
        return state, losses

    def updates(self, step: int) -> int:
        """How many have been made by the end of a step."""
        return len(self.order) * step // self.steps

    def epoch(self, step: int) -> float:
        return self.updates(step) / len(self.batches)

    def rate(self, step: int) -> float:
        return [rate for since, rate in self.rates if since <= step][-1]

    def loss(self, step: int) -> float:
        """-ln P(gold tags | words) for each word. Untrained, every tag is as likely as any other."""
        return self.timeline.outcomes[step - 1] if step else math.log(len(self.tags))

    def _advance(self, state: State, step: int) -> Generator[None, None, float]:
        total, tokens = 0.0, 0
        for position in self.order[self.updates(step - 1) : self.updates(step)]:
            total += engine.update(engine.Parameters(*state), self.batches[position], self.rate(step))
            tokens += len(self.batches[position].gold)
            yield
        if self._entry and step == self.steps:
            header = {"losses": [*self.timeline.outcomes[: step - 1], total / tokens]}
            self._entry.store(Stored(CACHE_KIND, CACHE_VERSION, header, engine.Parameters(*state)._asdict()))
        return total / tokens

    def redo(self, step: int) -> float:
        """The first update of a step, made again on a copy."""
        parameters = engine.Parameters(*map(np.copy, self.timeline.state(step - 1)))
        return engine.update(parameters, self.batches[self.order[self.updates(step - 1)]], self.rate(step))

    def model(self, step: int) -> Crf:
        """Good until the next call."""
        return Crf(self.tags, self.features, *self.timeline.state(step)[:2])

    @cached_property
    def final(self) -> Crf:
        return self.model(self.steps)

    def evidence(self, feature: str, tag: int) -> Sequence[Evidence]:
        """The training sentences in which a feature fires with a tag."""
        counted, before = self.corpus.counted, feature.removeprefix(PREVIOUS)
        if feature in self.features:
            fires = (self.rows == self.features[feature]).any(axis=0)
        elif before == BEFORE:
            fires = counted.first
        else:
            fires = ~counted.first & (np.roll(counted.states, 1) == self.tags.index(before))
        return self.corpus.tally.evidence(fires & (counted.states == tag))


trainer_for = lru_cache(4)(Trainer)
