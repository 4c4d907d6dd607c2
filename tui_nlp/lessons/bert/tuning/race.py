"""Several ways to learn one task, trained side by side on the same labels and judged on the same held-out texts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.bert_tuning import TEXTS_A_BATCH, Head, Whole, class_scores, features
from tui_nlp.engines.neural.functions import softmax
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Diverged, Job, Learner, Schedule, finish
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.tuning.task import MOST_HELD_OUT, Task, halves
from tui_nlp.lessons.live.trainer import quietly
from tui_nlp.lessons.pretrained.tiny_bert import SCHEDULE, KeptModel, pretraining_on, tiny_bert

ROUNDS, LEAST_UPDATES, EPOCHS = 10, 40, 10
TINY = ("scratch", "frozen", "tuned")  # the contestants that need no real model
LONGEST = 126  # tokens of a text that are read
SCRATCH_RATE, HEAD_RATE = 0.003, 0.3  # the second is divided by √width


class Round(NamedTuple):
    """What a contestant gives each class: (texts, classes)."""

    labelled: Array
    held_out: Array  # of those that are followed


class Contestant:
    """`texts` are the labelled ones, and then the held-out ones."""

    def __init__(self, name: str, model: Bert, texts: Sequence[str]) -> None:
        self.name, self.model, self.frozen = name, model, name in ("frozen", "real")
        self.ids = [row[: min(LONGEST, model.config.positions - 2)] for row in model.tokenizer.encode_each(texts)]
        self.rounds: list[Round] = []
        self.final = np.zeros(0)  # for every held-out text

    def prepare(self, labels: Array, classes: int, followed: Array, schedule: Schedule) -> Job[None]:
        self.count, self.schedule = len(labels), schedule
        self.watched = [self.ids[row] for row in (*range(self.count), *(self.count + followed))]
        if self.frozen:
            self.vectors = yield from features(self.model, self.watched)
            self.learner = Learner(Head(self.vectors[: self.count], labels, classes))
        else:
            network = Whole(self.model, self.ids[: self.count], labels, classes, self.name == "scratch")
            self.learner = Learner(network, schedule.seed)
        self.state = self.learner.start()

    def play(self, updates: range) -> Job[None]:
        with suppress(Diverged):
            for number in updates:
                yield from self.learner.update(self.state, number, self.schedule)
        chances = self._classify(self.vectors) if self.frozen else (yield from self.chances(self.watched))
        self.rounds.append(Round(chances[: self.count], chances[self.count :]))

    def chances(self, ids: Sequence[Array]) -> Job[Array]:
        network = self.learner.network
        body = network.body(self.learner.weights(self.state[0])) if isinstance(network, Whole) else self.model
        return self._classify((yield from features(body, ids)))

    def _classify(self, vectors: Array) -> Array:
        scores = class_scores(self.learner.weights(self.state[0]), constant(vectors))
        return np.nan_to_num(softmax(scores.data.astype(float)).data)

    def read(self, text: str) -> Array:
        """The chance of each class for a new text, once the race is over."""
        ids = self.model.tokenizer.encode(text)[: min(LONGEST, self.model.config.positions - 2)]
        return finish(quietly(self.chances([ids])))[0]

    def again(self) -> None:
        """Work out the loss once more, for the source view."""
        finish(quietly(self.learner.loss(self.learner.weights(self.state[0]), 0)))


class OwnModel:
    """The tiny model, pre-trained on a task's texts without their labels."""

    def __init__(self, texts: tuple[str, ...], updates: int) -> None:
        self.texts, self.schedule, self.done = texts, SCHEDULE._replace(updates=updates), 0
        self.kept = KeptModel(repr(texts), self.schedule)
        self.model, self._job = self.kept.load(), self._train()

    def _train(self) -> Job[None]:
        network = pretraining_on([*map(halves, self.texts)])
        learner = Learner(network)
        state = learner.start()
        for self.done in range(self.schedule.updates):  # noqa: B020
            yield from learner.update(state, self.done, self.schedule)
        self.model = self.kept.store(network.model(learner.weights(state[0])))

    def work(self) -> None:
        next(self._job, None)


own_model = lru_cache(maxsize=2)(OwnModel)


class Race:
    """`labels` are those of the task's labelled texts, but for any that the reader has changed."""

    def __init__(
        self, task: Task, labels: tuple[int, ...], real: Bert | None, rate: float, pretraining: int, seed: int
    ) -> None:
        self.task, self.labels, self.real, self.rate, self.seed = task, np.array(labels), real, rate, seed
        self.own = own_model(tuple(task.unlabelled), pretraining) if task.unlabelled else None
        self.gold = np.array([example.label for example in task.held_out])
        self.followed = np.sort(np.random.default_rng(0).permutation(len(self.gold))[:MOST_HELD_OUT])
        batches = math.ceil(len(labels) / TEXTS_A_BATCH)
        self.updates = max(LEAST_UPDATES, EPOCHS * batches)
        self.names = [*TINY, *["real"] * bool(real)]
        self.contestants: list[Contestant] = []
        self.played, self.over = 0, False
        self.doing: Text = ""
        self.job = quietly(self._run())

    def contestant(self, name: str) -> Contestant:
        return self.contestants[self.names.index(name)]

    def right(self, name: str) -> Array:
        """Which held-out texts a contestant gets right in the end. `majority` always says the commonest label."""
        said = np.bincount(self.labels).argmax() if name == "majority" else self.contestant(name).final.argmax(-1)
        return said == self.gold

    def updates_by(self, number: int) -> int:
        return max(number, 0) * self.updates // ROUNDS

    def _run(self) -> Job[None]:
        while self.own and not self.own.model:
            self.doing = say("progress.pretraining", update=self.own.done, total=self.own.schedule.updates)
            self.own.work()
            yield
        tiny = self.own.model if self.own and self.own.model else tiny_bert(self.task.chinese)
        texts = [example.text for example in (*self.task.labelled, *self.task.held_out)]
        for name in self.names:
            self.doing = say("progress.reading")
            model = self.real if self.real and name == "real" else tiny
            rate = {"scratch": SCRATCH_RATE, "tuned": self.rate}.get(name, HEAD_RATE / math.sqrt(model.config.width))
            schedule = Schedule(self.updates, rate, clip=1.0, seed=self.seed)
            self.contestants.append(Contestant(name, model, texts))
            yield from self.contestants[-1].prepare(self.labels, len(self.task.classes), self.followed, schedule)
        for number in range(ROUNDS + 1):
            self.doing = say("progress.tuning", update=self.updates_by(number), total=self.updates)
            for contestant in self.contestants:
                yield from contestant.play(range(self.updates_by(number - 1), self.updates_by(number)))
            self.played = number + 1
        self.doing = say("progress.testing", count=len(self.gold))
        for contestant in self.contestants:
            all_followed = len(self.followed) == len(self.gold)
            rest = contestant.chances(contestant.ids[contestant.count :])
            contestant.final = contestant.rounds[-1].held_out if all_followed else (yield from rest)
        self.over = True


race_for = lru_cache(maxsize=12)(Race)
