"""One training as a timeline of steps, each a stretch of updates. Equal trainings are done once."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial
from threading import Lock
from typing import NamedTuple, TypeVar

import numpy as np

from tui_nlp.engines.neural.tensor import Tensor
from tui_nlp.engines.neural.training import Diverged, Job, Learner, Network, Schedule, State, as_job, finish
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.live import say
from tui_nlp.lessons.live.given import WEIGHT, check_weight, set_weight
from tui_nlp.lessons.live.outcome import Outcome
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.training import BUDGET, Timeline, stride_for

Result = TypeVar("Result")

LEARNING_RATE, CLIP = Number(0, 1000), Number(0, 1000)
CHANGES = {"learning_rate": LEARNING_RATE, "clip": CLIP, "weight": WEIGHT}
SMALL_BUDGET, CHECKPOINTS = 16 * 10**6, 24  # checkpoints take these bytes, or more for that many of a large network
CACHED_FROM = 20_000  # bytes of a training file, from which the training's end is kept on disk
MOST_KEPT = 24  # trainings
STRETCH = 0.001  # seconds of work between two chances to pause


class Source(NamedTuple):
    """The file that a network learns from, and every setting but the schedule on which its training depends."""

    kind: str
    data: Data | None
    settings: Sequence[object]


class Trainer:
    def __init__(
        self, learner: Learner, schedule: Schedule, steps: int, forks: Sequence[Fork], original: Trainer | None
    ) -> None:
        self.learner, self.network, self.schedule, self.steps = learner, learner.network, schedule, steps
        self.forks = forks
        self._keep: Callable[[State, Sequence[Outcome]], None] | None = None
        state_bytes = 3 * sum(array.nbytes for array in learner.initial.values())
        budget = min(max(SMALL_BUDGET, CHECKPOINTS * state_bytes), BUDGET)
        self.bytes = min(budget, steps * state_bytes) + state_bytes
        stride = stride_for(steps, state_bytes, budget)
        self.timeline: Timeline[Outcome] = (
            original.timeline.branch(forks[0].step - 1, self._advance, stride)
            if original and forks[0].step
            else Timeline(steps, self._start, self._advance, stride)
        )

    def cached(self, source: Source | None) -> Trainer:
        """Take the end of the same training from the disk, or else leave this one's there when it comes."""
        if source and source.data and source.data.stamp[0] > CACHED_FROM and not source.data.is_starter:
            from tui_nlp.lessons.live import keeping

            entry = keeping.entry_for(source.kind, source.data, (*source.settings, self.schedule, self.steps))
            if ending := keeping.kept(entry, self._start(), self.steps):
                self.timeline.restore(*ending)
            else:
                self._keep = partial(keeping.keep, entry)
        return self

    def updates(self, step: int) -> range:
        """The numbers of the updates that lead to a step."""
        return range(max(step - 1, 0) * self.schedule.updates // self.steps, step * self.schedule.updates // self.steps)

    def schedule_at(self, step: int) -> Schedule:
        schedule = self.schedule
        for fork in self.forks:
            if fork.step <= step and fork.change != "weight":
                schedule = schedule._replace(**{fork.change: fork.value})  # type: ignore[arg-type]
        return schedule

    def outcome(self, step: int) -> Outcome:
        if len(self.timeline.outcomes) < step:
            self.timeline.state(step)
        return self.timeline.outcomes[step - 1] if step else self._untrained

    def diverged_at(self, step: int) -> int | None:
        """The step, up to this one, in which training ran away."""
        return next((at for at, outcome in enumerate(self.timeline.outcomes[:step], 1) if outcome.diverged), None)

    def weights(self, step: int) -> dict[str, Tensor]:
        """A copy of the weights after a step, as constants."""
        return self.learner.weights(self.timeline.state(step)[0].copy())

    def read(self, step: int, key: Hashable, reader: Callable[[dict[str, Tensor]], Result]) -> Result:
        """`reader(weights)` after a step, remembered under `key`. It must return something small, and no view."""
        learner = self.learner

        def of_state(state: State) -> Result:
            with np.errstate(all="ignore"):
                return reader(learner.weights(state[0]))

        return self.timeline.read(step, key, of_state)

    def redo(self, step: int) -> None:
        """Make the first update of a step again on a copy, for the source view."""
        step = min(max(step, 1), self.diverged_at(step) or self.steps)
        before = step - 1 if step - 1 <= self.timeline.trained else step  # from the disk, only the end is at hand
        state = tuple(map(np.copy, self.timeline.state(before)))
        finish(quietly(self._update(state, step, self.updates(step)[:1], [], [])))

    @cached_property
    def first_loss(self) -> float:
        """Apart from the other untrained scores, which may be too slow for a first picture."""
        return finish(quietly(self.learner.loss(self.learner.weights(self._start()[0]), 0))).data.item()

    @cached_property
    def _untrained(self) -> Outcome:
        with np.errstate(all="ignore"):
            scores = finish(as_job(self.network.scores(self.learner.weights(self._start()[0]))))
        return Outcome({"loss": self.first_loss, "norm": math.nan, **scores})

    def _start(self) -> State:
        state = (*self.learner.start(), np.zeros(1, bool))  # the last says whether it has diverged
        self._set_weights(state, 0)
        return state

    def _set_weights(self, state: State, step: int) -> None:
        for fork in self.forks:
            if fork.step == step and fork.change == "weight":
                set_weight(self.learner.arrays(state[0]), fork)

    def _advance(self, state: State, step: int) -> Job[Outcome]:
        return quietly(self._step(state, step))

    def _step(self, state: State, step: int) -> Job[Outcome]:
        stopped, losses, norms = bool(state[-1][0]), list[float](), list[float]()
        if not stopped:
            yield from self._update(state, step, self.updates(step), losses, norms)
            self._set_weights(state, step)
        outcomes = self.timeline.outcomes
        if step <= len(outcomes) or stopped:  # a replay needs no scores
            return outcomes[min(step, len(outcomes)) - 1]
        scores = yield from as_job(self.network.scores(self.learner.weights(state[0])))
        if state[-1][0]:
            return Outcome({"loss": math.inf, "norm": math.inf, **scores}, diverged=True)
        means = {"loss": sum(losses) / len(losses), "norm": sum(norms) / len(norms)}
        outcome = Outcome({**means, **scores}, tuple(losses))
        if self._keep and step == self.steps:
            self._keep(state, [*outcomes, outcome])
        return outcome

    def _update(self, state: State, step: int, numbers: range, losses: list[float], norms: list[float]) -> Job[None]:
        schedule = self.schedule_at(step)
        try:
            for number in numbers:
                loss, norm = yield from self.learner.update(state, number, schedule)
                losses.append(loss)
                norms.append(norm)
        except Diverged:
            state[-1][0] = True


def quietly(job: Job[Result]) -> Job[Result]:
    """The job without numpy's warnings, which a diverging run would print over the screen."""
    while True:
        pause = time.perf_counter() + STRETCH
        with np.errstate(all="ignore"):
            try:
                next(job)
                while time.perf_counter() < pause:
                    next(job)
            except StopIteration as done:
                return done.value
        yield


_trainers: dict[Hashable, Trainer] = {}  # the most recently used last
_lock = Lock()


def trainer_for(
    network: Network, schedule: Schedule, steps: int, forks: Sequence[Fork] = (), source: Source | None = None
) -> Trainer:
    """The training of `network` in up to `steps` steps. An equal (or the same) network finds its earlier training."""
    steps = max(min(steps, schedule.updates), 1)
    original = _kept(
        (network, schedule, steps),
        lambda: Trainer(Learner(network, schedule.seed), schedule, steps, (), None).cached(source),
    )
    changes = _changes(original, forks)
    if not changes:
        return original
    key = (network, schedule, steps, changes)
    return _kept(key, lambda: Trainer(original.learner, schedule, steps, changes, original))


def _kept(key: Hashable, make: Callable[[], Trainer]) -> Trainer:
    with _lock:
        trainer = _trainers[key] = _trainers.pop(key) if key in _trainers else make()
        while len(_trainers) > MOST_KEPT or (len(_trainers) > 2 and sum(t.bytes for t in _trainers.values()) > BUDGET):
            del _trainers[next(iter(_trainers))]
        return trainer


def _changes(trainer: Trainer, forks: Sequence[Fork]) -> tuple[Fork, ...]:
    """The forks checked and in order, less those that set what is already so."""
    changes, current = [], trainer.schedule._asdict()
    for fork in sorted(forks, key=lambda fork: fork.step):
        if fork.change not in CHANGES or (fork.target and fork.change != "weight"):
            raise InputError(say("error.fork", change=fork.change, changes=tuple(CHANGES)))
        if not 0 <= fork.step <= trainer.steps:
            raise InputError(say("error.step", step=fork.step, last=trainer.steps))
        value = CHANGES[fork.change].read(fork.value, Origin(None))
        if fork.change == "weight":
            check_weight(trainer.learner.initial, fork)
            changes.append(fork._replace(value=value))
        elif value != current[fork.change]:
            current[fork.change] = value
            changes.append(fork._replace(step=max(fork.step, 1), value=value))
    return tuple(sorted(changes, key=lambda fork: fork.step))
