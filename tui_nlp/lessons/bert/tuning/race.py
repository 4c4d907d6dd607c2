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
from tui_nlp.lessons.pretrained.tiny_bert import TinyTraining, pretraining_on, usual_training

ROUNDS, LEAST_UPDATES, EPOCHS = 10, 40, 10
TINY = ("scratch", "frozen", "tuned")  # the contestants that need no real model
LONGEST = 126  # tokens of a text that are read
MOST_KEPT, TESTED_AT_ONCE = 24, 256  # sets of frozen features; texts
SCRATCH_RATE, HEAD_RATE = 0.003, 0.3  # the second is divided by √width


class Round(NamedTuple):
    """What a contestant gives each class: (texts, classes)."""

    labelled: Array
    held_out: Array  # of those that are followed


_frozen: dict[tuple[Bert, tuple[bytes, ...]], Array] = {}  # the latest last


def _frozen_features(model: Bert, ids: Sequence[Array]) -> Job[Array]:
    """A frozen model reads the same texts once, however often the race is run again."""
    key = model, tuple(row.tobytes() for row in ids)
    vectors = _frozen.pop(key, None)
    _frozen[key] = vectors = (yield from features(model, ids)) if vectors is None else vectors
    for old in list(_frozen)[:-MOST_KEPT]:
        _frozen.pop(old, None)
    return vectors


class Contestant:
    """`texts` are the labelled ones, and then the held-out ones."""

    def __init__(self, name: str, model: Bert, texts: Sequence[str]) -> None:
        self.name, self.model, self.frozen = name, model, name in ("frozen", "real")
        self.longest, whole = min(LONGEST, model.config.positions - 2), model.tokenizer.encode_each(texts)
        self.ids, self.cut = [row[: self.longest] for row in whole], sum(len(row) > self.longest for row in whole)
        self.rounds: list[Round] = []
        self.final = np.zeros(0)  # for every held-out text

    def prepare(self, labels: Array, classes: int, followed: Array, schedule: Schedule) -> Job[None]:
        self.count, self.schedule = len(labels), schedule
        labelled, held_out = self.ids[: self.count], [self.ids[row] for row in self.count + followed]
        self.watched = labelled + held_out
        if self.frozen:
            known = yield from _frozen_features(self.model, labelled)
            self.vectors = np.concatenate([known, (yield from _frozen_features(self.model, held_out))])
            self.learner = Learner(Head(known, labels, classes))
        else:
            self.learner = Learner(Whole(self.model, labelled, labels, classes, self.name == "scratch"), schedule.seed)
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
        ids = self.model.tokenizer.encode(text)[: self.longest]
        return finish(quietly(self.chances([ids])))[0]

    def again(self) -> None:
        """Work out the loss once more, for the source view."""
        finish(quietly(self.learner.loss(self.learner.weights(self.state[0]), 0)))


@lru_cache(maxsize=3)
def _pretraining(texts: tuple[str, ...], chinese: bool, updates: int) -> TinyTraining:
    """On a task's own texts without their labels, if it has any."""
    if not texts:
        return usual_training(chinese)
    return TinyTraining(repr(texts), lambda: pretraining_on([*map(halves, texts)]), updates)


class Race:
    """`labels` are those of the task's labelled texts, but for any that the reader has changed."""

    def __init__(
        self, task: Task, labels: tuple[int, ...], real: Bert | None, rate: float, pretraining: int, seed: int
    ) -> None:
        self.task, self.labels, self.real, self.rate, self.seed = task, np.array(labels), real, rate, seed
        self.tiny = _pretraining(tuple(task.unlabelled), task.chinese, pretraining)
        self.gold = np.array([example.label for example in task.held_out])
        self.followed = np.sort(np.random.default_rng(0).permutation(len(self.gold))[:MOST_HELD_OUT])
        batches = math.ceil(len(labels) / TEXTS_A_BATCH)
        self.updates = max(LEAST_UPDATES, EPOCHS * batches)
        self.names = [*TINY, *["real"] * bool(real)]
        self.contestants: list[Contestant] = []
        self.played, self.tested, self.over = 0, 0, False  # rounds; texts, summed over the contestants
        self.doing: Text = ""
        self.job = quietly(self._run())

    def contestant(self, name: str) -> Contestant:
        return self.contestants[self.names.index(name)]

    def right(self, name: str) -> Array:
        """Which held-out texts a contestant gets right in the end. `majority` always says the commonest label."""
        said = np.bincount(self.labels).argmax() if name == "majority" else self.contestant(name).final.argmax(-1)
        return said == self.gold

    @property
    def share(self) -> float:
        """How much of the race is over, counted in texts read."""
        again = len(self.names) * len(self.gold) * (len(self.followed) < len(self.gold))
        each_round = len(self.followed) + len(self.labels)
        return (self.played * each_round + self.tested) / ((ROUNDS + 1) * each_round + again)

    def updates_by(self, number: int) -> int:
        return max(number, 0) * self.updates // ROUNDS

    def _run(self) -> Job[None]:
        while not (tiny := self.tiny.model):
            self.doing = say("progress.pretraining", update=self.tiny.done, total=self.tiny.schedule.updates)
            self.tiny.work()
            yield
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
        for contestant in self.contestants:
            all_followed = len(self.followed) == len(self.gold)
            contestant.final = contestant.rounds[-1].held_out if all_followed else (yield from self._test(contestant))
        self.over = True

    def _test(self, contestant: Contestant) -> Job[Array]:
        self.doing, found = say("progress.testing", count=len(self.gold)), []
        for start in range(contestant.count, len(contestant.ids), TESTED_AT_ONCE):
            found.append((yield from contestant.chances(contestant.ids[start : start + TESTED_AT_ONCE])))
            self.tested += len(found[-1])
        return np.concatenate(found)


race_for = lru_cache(maxsize=24)(Race)
