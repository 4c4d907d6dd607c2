"""A training that can be watched and rewound: its examples, its plan, and the weights at each step."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Ints, Recipe, from_matrix
from tui_nlp.engines.classifying.logistic import Batches, Descent, Model
from tui_nlp.errors import InputError
from tui_nlp.lessons.classifying.corpus import Corpus, Scheme
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.settings import PENALTY, RATE, STRENGTH, Input, Rows
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.training import State, Timeline, stride_for

EVERY_UPDATE = 400  # a training of up to this many updates has a step for each
STEPS = 100  # of a longer one
WATCHED = 250  # examples behind the loss curve
MOST_UPDATES = 20_000_000
MOST_POINTS, MOST_POINT_CLASSES = 5_000, 10
CHECKPOINT_BYTES = 80 * 10**6


class Points:
    """Examples typed as numbers: on each row its features, and then its class."""

    def __init__(self, rows: Rows, names: tuple[str, ...]) -> None:
        for number, row in enumerate(rows, 1):
            if len(row) != len(names) + 1 or not names or row[-1] not in range(MOST_POINT_CLASSES):
                raise InputError(say("error.point", row=number, last=MOST_POINT_CLASSES - 1))
        table = np.array(rows)
        self.x, self.labels = table[:, :-1], table[:, -1].astype(np.intp)
        if len(rows) > MOST_POINTS or len(set(self.labels.tolist())) < 2:
            raise InputError(say("error.points", limit=MOST_POINTS))
        self.documents = from_matrix(self.x, names)
        self.scheme = Scheme([str(label) for label in range(self.labels.max() + 1)], names, Recipe())

    def words(self, point: int) -> list[str]:
        """Its features that are not 0."""
        pairs = zip(self.scheme.vocabulary, self.x[point].tolist(), strict=True)
        return [name if value == 1 else f"{name} = {value:g}" for name, value in pairs if value]


points_of = lru_cache(4)(Points)


class Plan(NamedTuple):
    descent: Descent
    batch_size: int
    epochs: int
    seed: int | None
    changes: tuple[tuple[int, str, float | str], ...]  # after this step, this part of the descent has this value

    def descent_at(self, step: int) -> Descent:
        """For the updates that lead to `step`."""
        return self.descent._replace(**{part: value for after, part, value in self.changes if after < step})  # type: ignore[arg-type]


def plan_of(given: Input, data: Corpus | Points, forks: Sequence[Fork]) -> Plan:
    size, rate = data.documents.size, given.learning_rate
    batch, epochs = logistic.usual_schedule(size)
    batch, epochs = min(given.batch_size or batch, size), given.epochs or epochs
    if epochs * size / batch > MOST_UPDATES:
        raise InputError(say("error.updates", limit=MOST_UPDATES))
    rate = logistic.safe_rate(data.documents, batch, len(data.scheme.classes)) if rate is None else rate
    strength = float(f"{1 / size:.1g}") if given.strength is None else given.strength
    kinds, changes = {"learning_rate": RATE, "penalty": PENALTY, "strength": STRENGTH}, []
    for fork in sorted(forks, key=lambda fork: fork.step):
        if fork.change not in kinds:
            raise InputError(say("error.training_fork", change=fork.change))
        changes.append(
            (fork.step, fork.change.removeprefix("learning_"), kinds[fork.change].read(fork.value, Origin()))
        )
    seed = given.seed if given.shuffle else None
    return Plan(Descent(rate, given.penalty, strength), batch, epochs, seed, tuple(changes))


class Trainer:
    def __init__(self, data: Corpus | Points, plan: Plan) -> None:
        self.data, self.plan, self.scheme = data, plan, data.scheme
        self.batches = Batches(data.documents, data.labels, plan.batch_size, plan.seed)
        total = plan.epochs * self.batches.per_epoch
        self.steps = total if total <= EVERY_UPDATE else STEPS
        self.updates = [step * total // self.steps for step in range(self.steps + 1)]  # made by each step
        self.epochs = [done / self.batches.per_epoch for done in self.updates]
        self.watched: Ints = np.arange(len(data.labels))
        if len(data.labels) > WATCHED:
            self.watched = np.sort(np.random.default_rng(0).choice(self.watched, WATCHED, replace=False))
        self.sample, self.sample_labels = data.documents.take(self.watched), data.labels[self.watched]
        start = self._start()
        self.first_loss = self._loss(start)
        stride = stride_for(self.steps, start.weights.nbytes, CHECKPOINT_BYTES)
        self.timeline = Timeline(self.steps, self._start, self._advance, stride)

    def _start(self) -> Model:
        return logistic.zeros(len(self.scheme.classes), len(self.scheme.vocabulary))

    def _loss(self, model: Model) -> float:
        return float(logistic.cross_entropy(logistic.score(model, self.sample), self.sample_labels).mean())

    def _advance(self, state: State, step: int) -> Generator[None, None, float]:
        model, descent = Model(*state), self.plan.descent_at(step)
        for update in range(self.updates[step - 1], self.updates[step]):
            logistic.descend(model, *self.batches.batch(update), descent)
            yield
        return self._loss(model)

    def model(self, step: int) -> Model:
        """A copy of its own, which replays leave alone."""
        return Model(*map(np.copy, self.timeline.state(step)))

    def losses(self, step: int) -> list[float]:
        return [self.first_loss, *self.timeline.outcomes[:step]]

    def batch_of(self, step: int) -> list[int]:
        """The examples of the first update that leads to `step`."""
        return self.batches.order[self.batches.places(self.updates[step - 1])].tolist()

    def repeat(self, step: int) -> None:
        """That update again, on a copy."""
        logistic.descend(self.model(step - 1), *self.batches.batch(self.updates[step - 1]), self.plan.descent_at(step))


trainer_of = lru_cache(3)(Trainer)
