"""Training that can be paused and rewound: checkpoints under a byte budget, and a short replay between them.

A lesson gives its state as a tuple of arrays and a function that trains one step in place. That function must do the
same every time, so the state includes any optimiser, and random draws follow from the seed and the step.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

State: TypeAlias = tuple[NDArray[Any], ...]
Outcome = TypeVar("Outcome")  # what a step leaves on record, such as its loss
Reading = TypeVar("Reading")  # what a picture needs from a state; small, and no view of it
Advance: TypeAlias = Callable[[State, int], Generator[None, None, Outcome]]  # yields wherever it can be paused

BUDGET = 300 * 10**6  # bytes of checkpoints
LONGEST_REPLAY = 0.28  # seconds
SLICE = 0.004  # seconds of training between two looks at the keyboard
READERS = 4  # readings are kept for this many of the latest readers


def stride_for(steps: int, state_bytes: int, budget: int = BUDGET) -> int:
    """The fewest steps between checkpoints that keeps them within the budget."""
    return steps // (budget // max(state_bytes, 1) + 1) + 1


def steps_for(wanted: int, seconds: float, state_bytes: int) -> int:
    """Into how many steps, up to `wanted`, to cut a training so that none is a long replay from its checkpoint.

    `seconds` is an estimate from the input's size and never a measurement, so a step is the same on every machine.
    """
    fits = (n for n in range(wanted, 0, -1) if (stride_for(n, state_bytes) - 1) * seconds / n <= LONGEST_REPLAY)
    return next(fits, 1)


def work_slice(job: Generator[None, None, object]) -> bool:
    """Run a job for one slice of time. Returns whether it has ended."""
    deadline = time.perf_counter() + SLICE
    return all(time.perf_counter() < deadline for _ in job)


class Timeline(Generic[Outcome]):
    """The states 0 to `steps` of one training. `advance(state, n)` turns state n − 1 into state n."""

    def __init__(self, steps: int, start: Callable[[], State], advance: Advance[Outcome], stride: int) -> None:
        self.steps, self.stride = steps, stride
        self.outcomes: list[Outcome] = []  # of steps 1, 2, 3…
        self.trained = 0
        self._start, self._advance = start, advance
        self._checkpoints: dict[int, State] = {}  # never changed, so branches share them
        self._final: State | None = None
        self._replayed: tuple[int, State] | None = None
        self._rewound = False
        self._readers: dict[Hashable, tuple[Callable[[State], Any], dict[int, Any]]] = {}
        self._job = self._train()

    @property
    def ready(self) -> int:
        """How many states can be read without a wait."""
        return self.steps + 1 if self._final is not None and not self._rewound else self.trained + 1

    def restore(self, final: State, outcomes: Sequence[Outcome]) -> None:
        """Take the end of an earlier, equal training. The states before it are trained again if they are asked for."""
        self._final, self.outcomes = final, list(outcomes)

    def prepare(self, index: int) -> None:
        """State `index` is about to be read: after `restore`, any but the last means training again."""
        self._rewound = 0 <= index < self.steps

    def work(self) -> None:
        work_slice(self._job)

    def branch(self, last_shared: int, advance: Advance[Outcome], stride: int) -> Timeline[Outcome]:
        """A training that equals this one up to state `last_shared`, and so starts from a checkpoint of it."""
        other = Timeline(self.steps, self._start, advance, stride)
        other._checkpoints = {at: state for at, state in list(self._checkpoints.items()) if at <= last_shared}
        other.trained = max(other._checkpoints, default=0)
        other.outcomes = self.outcomes[: other.trained]
        for key, (reader, readings) in list(self._readers.items()):
            other._readers[key] = reader, {at: seen for at, seen in list(readings.items()) if at <= last_shared}
        return other

    def read(self, index: int, key: Hashable, reader: Callable[[State], Reading]) -> Reading:
        """`reader(state)` for state `index`. `key` names the reader.

        The latest reader also reads every state that training or a replay passes, so stepping back costs nothing.
        """
        _, readings = self._readers[key] = self._readers.pop(key, (reader, {}))
        if len(self._readers) > READERS:
            del self._readers[next(iter(self._readers))]
        if index not in readings:
            state = self.state(index)
            if index not in readings:
                readings[index] = reader(state)
        return readings[index]

    def state(self, index: int) -> State:
        """State `index`, to be left unchanged, and good until the next call."""
        while index > self.trained and not (index == self.steps and self._final):
            self.work()
        if index == self.steps and self._final:
            return self._final
        if index in self._checkpoints:
            return self._checkpoints[index]
        at = max((at for at in self._checkpoints if at < index), default=0)
        at, state = self._replayed if self._replayed and at <= self._replayed[0] <= index else (at, self._copy_of(at))
        self._replayed = None  # while it is between two states
        for step in range(at + 1, index + 1):
            for _ in self._advance(state, step):
                pass
            self._record(step, state)
        self._replayed = index, state
        return state

    def _copy_of(self, checkpoint: int) -> State:
        return tuple(map(np.copy, self._checkpoints[checkpoint])) if checkpoint else self._start()

    def _record(self, step: int, state: State) -> None:
        if self._readers and self.stride > 1:
            reader, readings = next(reversed(self._readers.values()))
            if step not in readings:
                readings[step] = reader(state)

    def _train(self) -> Generator[None, None, None]:
        state = self._copy_of(self.trained)
        for step in range(self.trained + 1, self.steps + 1):
            outcome = yield from self._advance(state, step)
            self.outcomes[step - 1 : step] = [outcome]
            self._record(step, state)
            if step == self.steps:
                self._final = state
            elif step % self.stride == 0:
                self._checkpoints[step] = tuple(map(np.copy, state))
            self.trained = step
            yield
