"""One training, shared by every view of it: its steps, its forks, its checkpoints and its place in the model cache."""

from __future__ import annotations

import gc
import math
from collections.abc import Generator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tui_nlp.engines.meaning.corpus import Corpus
from tui_nlp.engines.meaning.skipgram import CHUNK, FEW_WORDS, Diverged, Plan, Settings, Weights
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Bilingual, render
from tui_nlp.lessons.text.prose import Prose, read_prose
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.models import plan_class
from tui_nlp.lessons.word2vec.vocabulary import Vocabulary
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Integer, Number, Origin
from tui_nlp.steps.training import BUDGET, State, Timeline, steps_for, stride_for

if TYPE_CHECKING:
    from tui_nlp.formats.model_cache import CacheEntry
    from tui_nlp.formats.model_file import Stored

VERSION = 1  # of training, for the model cache
MOST_WEIGHTS = 30_000_000  # in each table
MOST_COUNTED = 30_000_000  # tokens times the window, for GloVe
MOST_SOFTMAX = 2_000_000  # words times dimensions, for the full softmax
MOST_STEPS = 200
CACHED_FROM = 20_000  # bytes of a training file
TABLES = ("centre", "context", "third")  # as the cache names them
CHANGES = {"learning_rate": Number(0, 100), "negatives": Integer(1, 50)}  # what a fork may change


class Recipe(NamedTuple):
    """All that training depends on. A setting of None follows the size of the corpus."""

    train: Data
    tokens: str
    repeat: int
    settings: tuple[Any, ...]  # in the order of `Settings`
    model: str = "skip-gram"


class Outcome(NamedTuple):
    losses: list[list[float]]  # the summed loss and the pairs of each chunk of a step
    diverged: bool  # at this step or before

    @property
    def total(self) -> float:
        return sum(loss for loss, _ in self.losses)

    @property
    def pairs(self) -> float:
        return sum(pairs for _, pairs in self.losses)

    @property
    def mean(self) -> float:
        return self.total / self.pairs if self.pairs else math.nan


class Trainer:
    def __init__(self, prose: Prose, plan: Plan, forks: tuple[Fork, ...] = (), parent: Trainer | None = None) -> None:
        self.prose, self.forks = prose, forks
        self.entry: CacheEntry | None = None  # where to store the result
        self.plan, settings = plan, plan.settings
        self.changes = tuple(CHANGES) if plan.samples_negatives else ("learning_rate",)
        self.vocabulary: Vocabulary = parent.vocabulary if parent else Vocabulary(prose.corpus.words, plan.vocabulary)
        self.evaluations: dict[tuple[Data, str], Any] = {}  # by test file and vectors kept
        self._plans = {settings: plan}
        state_bytes = 4 * plan.rows * settings.dimensions
        self.seconds = _estimated_seconds(plan)
        steps = steps_for(min(plan.chunks, MOST_STEPS), self.seconds, state_bytes)
        self.steps = steps if steps < 2 * settings.epochs else steps - steps % settings.epochs
        self.timeline: Timeline[Outcome]
        if parent:
            stride = _fork_stride(parent.timeline, forks[0].step, state_bytes)
            self.timeline = parent.timeline.branch(forks[0].step - 1, self._advance, stride)
        else:
            self.timeline = Timeline(self.steps, plan.start, self._advance, stride_for(self.steps, state_bytes))

    def chunks(self, step: int) -> range:
        """The chunks that a step trains on."""
        return range(max(step - 1, 0) * self.plan.chunks // self.steps, step * self.plan.chunks // self.steps)

    def epochs_done(self, step: int) -> float:
        return self.chunks(step).stop / self.plan.per_epoch

    def epoch(self, step: int) -> int:
        """The epoch in which a step ends, from 1."""
        return math.ceil(self.epochs_done(step))

    def plan_at(self, step: int) -> Plan:
        changes: dict[str, Any] = {fork.change: fork.value for fork in self.forks if fork.step <= step}
        settings = self.plan.settings._replace(**changes)
        if settings not in self._plans:
            self._plans[settings] = self.plan.with_settings(settings)
        return self._plans[settings]

    def outcome(self, step: int) -> Outcome:
        if step > len(self.timeline.outcomes):
            self.timeline.state(step)
        return self.timeline.outcomes[step - 1] if step else Outcome([], False)

    def diverged_at(self, by_step: int) -> int | None:
        return next((step for step, done in enumerate(self.timeline.outcomes[:by_step], 1) if done.diverged), None)

    def epoch_losses(self) -> list[float]:
        """The mean loss per pair of each epoch, as far as training went."""
        chunks = [chunk for outcome in self.timeline.outcomes for chunk in outcome.losses]
        size = self.plan.per_epoch
        return [Outcome(chunks[start : start + size], False).mean for start in range(0, len(chunks), size)]

    @cached_property
    def epoch_starts(self) -> list[int]:
        return [step for step in range(1, self.steps + 1) if self.epoch(step) > self.epoch(step - 1)]

    def work(self) -> None:
        self.timeline.work()
        if self.entry and self.timeline.trained == self.steps:
            entry, self.entry = self.entry, None
            entry.store(self._stored())

    def _advance(self, state: State, step: int) -> Generator[None, None, Outcome]:
        if self.outcome(step - 1).diverged:
            return Outcome([], True)
        plan, losses = self.plan_at(step), list[list[float]]()
        try:
            for chunk in self.chunks(step):
                losses.append(sums := [0.0, 0.0])
                for loss, pairs in plan.train(state, chunk):
                    sums[0] += loss
                    sums[1] += pairs
                    yield
        except Diverged:
            return Outcome(losses, True)
        yield from plan.settle(state)
        return Outcome(losses, False)

    def train_again(self, step: int, chunks: range) -> None:
        """Train a copy of the state before a step, so that the engine's variables can be read."""
        state = tuple(map(np.copy, self.timeline.state(step - 1)))
        with suppress(Diverged):
            for chunk in chunks:
                list(self.plan_at(step).train(state, chunk))

    def _stored(self) -> Stored:
        from tui_nlp.formats.model_file import Stored

        (corpus, lines, remarks), tables = self.prose, self.timeline.state(self.steps)
        said = [(render(remark, "en"), render(remark, "zh")) for remark in remarks]
        header = {"words": corpus.words, "settings": self.plan.settings, "remarks": said}
        arrays = {"counts": corpus.counts, "tokens": corpus.tokens, "sentences": corpus.sentences, "lines": lines}
        arrays |= dict(zip(TABLES, tables, strict=False))
        return Stored("word2vec", VERSION, header | {"outcomes": self.timeline.outcomes}, arrays)


def _fork_stride(original: Timeline[Outcome], step: int, state_bytes: int) -> int:
    """The original's checkpoints stay, so a fork has a third of the budget, for the steps that it does not share."""
    shared = min(step - 1, original.trained) // original.stride * original.stride
    strides = range(1, original.steps + 1)
    return next(n for n in strides if ((original.steps - 1) // n - shared // n) * state_bytes <= BUDGET // 3)


def _restored(model: str, stored: Stored) -> Trainer:
    header, arrays = stored.header, stored.arrays
    corpus = Corpus(header["words"], arrays["counts"], arrays["tokens"], arrays["sentences"])
    remarks = tuple(Bilingual(*remark) for remark in header["remarks"])
    trainer = Trainer(Prose(corpus, arrays["lines"], remarks), plan_class(model)(corpus, Settings(*header["settings"])))
    if len(header["outcomes"]) != trainer.steps or len(arrays["centre"]) != trainer.plan.vocabulary:
        raise ValueError("another training")
    tables = tuple(arrays[name] for name in TABLES if name in arrays)
    trainer.timeline.restore(tables, [Outcome(*one) for one in header["outcomes"]])
    return trainer


def _estimated_seconds(plan: Plan) -> float:
    """From the sizes alone, for a present-day laptop."""
    settings = plan.settings
    if plan.shares_negatives:
        microseconds = 0.7 * (0.3 + 0.007 * settings.dimensions) * (0.5 + (plan.block + plan.shared) / 64)
    else:
        microseconds = 1.5 * settings.window * (1 + settings.negatives) * (0.05 + 0.003 * settings.dimensions)
        microseconds /= 4 if plan.vocabulary <= FEW_WORDS else 1
    return float(plan.kept_tokens.sum()) * settings.epochs * microseconds * plan.slowness / 1e6


def _settings_for(recipe: Recipe, corpus: Corpus) -> Settings:
    """The recipe's settings, with those left open chosen to suit the corpus, once it is known to be trainable."""
    name, tokens = recipe.train.name, len(corpus.tokens)
    if not (corpus.sentences[1:] == corpus.sentences[:-1]).any():
        raise InputError(say("error.no_pairs", file=name))
    if tokens <= CHUNK:
        usual = Settings(32, epochs=min(400_000 // tokens, 200), min_count=1, subsample=0.001 * (tokens >= 1000))
    else:
        usual = Settings(epochs=min(max(3_000_000 // tokens, 5), 30))
    if recipe.model == "glove":
        usual = usual._replace(epochs=max(usual.epochs, 10))
    given = zip(Settings._fields, recipe.settings, strict=True)
    settings = usual._replace(**{name: value for name, value in given if value is not None})
    size = corpus.vocabulary_size(settings.min_count)
    if size < 2:
        raise InputError(say("error.vocabulary", file=name, count=settings.min_count))
    if size * settings.dimensions > MOST_WEIGHTS:
        raise InputError(say("error.weights", words=size, dimensions=settings.dimensions, limit=MOST_WEIGHTS))
    if recipe.model == "softmax" and size * settings.dimensions > MOST_SOFTMAX:
        raise InputError(say("error.softmax", words=size, dimensions=settings.dimensions, limit=MOST_SOFTMAX))
    if recipe.model == "glove" and tokens * settings.window > MOST_COUNTED:
        raise InputError(say("error.counted", tokens=tokens, window=settings.window, limit=MOST_COUNTED))
    return settings


@lru_cache(maxsize=1)
def _original(recipe: Recipe) -> Trainer:
    _forked.cache_clear()  # a fork holds on to its original's checkpoints
    data, entry = recipe.train, None
    if data.stamp[0] > CACHED_FROM and not data.is_starter:
        from tui_nlp.formats.model_cache import CacheEntry

        entry = CacheEntry("word2vec", VERSION, data, recipe[1:])
        if trainer := entry.load(partial(_restored, recipe.model)):
            return trainer
    prose = read_prose(data, recipe.tokens, recipe.repeat)
    plan = plan_class(recipe.model)(prose.corpus, _settings_for(recipe, prose.corpus))
    if plan.rows * plan.settings.dimensions > 3 * MOST_WEIGHTS:  # fastText's n-grams
        raise InputError(
            say("error.weights", words=plan.rows, dimensions=plan.settings.dimensions, limit=3 * MOST_WEIGHTS)
        )
    trainer = Trainer(prose, plan)
    trainer.entry = entry if trainer.plan.per_epoch > 1 else None
    return trainer


@lru_cache(maxsize=1)
def _forked(original: Trainer, forks: tuple[Fork, ...]) -> Trainer:
    if original.timeline.stride > 1:  # a large model: the last fork's checkpoints hang in a cycle, so free them now
        _forked.cache_clear()
        gc.collect()
    return Trainer(original.prose, original.plan, forks, original)


def trainer_for(recipe: Recipe, forks: Sequence[Fork]) -> Trainer:
    original = _original(recipe)
    checked = sorted((_checked(fork, original) for fork in forks), key=lambda fork: fork.step)
    return _forked(original, tuple(checked)) if checked else original


def _checked(fork: Fork, trainer: Trainer) -> Fork:
    steps = trainer.steps
    if fork.change not in trainer.changes or fork.target:
        raise InputError(say("error.fork", change=fork.change, changes=trainer.changes))
    if fork.step > steps:
        raise InputError(say("error.step", name=fork.change, step=fork.step, last=steps))
    return Fork(max(fork.step, 1), fork.change, (), read_change(fork))


def read_change(fork: Fork) -> float:
    try:
        return CHANGES[fork.change].read(fork.value, Origin())
    except InputError as error:
        raise InputError(say("error.in", name=fork.change, problem=error.message)) from None


def copy_of(state: State) -> Weights:
    return Weights(*map(np.copy, state))
