"""Gradient descent on any network: `train(network, Schedule(updates=500))`.

Every random draw follows from the seed and the number of the update, so training can be repeated from any state.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from tui_nlp.engines.neural.optimiser import OPTIMISERS, adam, clip, sgd
from tui_nlp.engines.neural.tensor import Array, Tensor, backpropagate, constant

Result = TypeVar("Result")
Job: TypeAlias = Generator[None, None, Result]  # work that yields wherever it can be paused
Weights: TypeAlias = Mapping[str, Tensor]
State: TypeAlias = tuple[Array, ...]  # all the weights end to end, then Adam's two averages of each

RUNAWAY = 1e6  # a loss or a step this large has diverged
LARGE_BLOCK = 24 * 2**20  # bytes
PIECE = 2**15  # weights updated at a time, which stay in the processor's cache


class Diverged(ArithmeticError):
    """The numbers have run away. The weights are those from before the update."""


class Network(ABC):
    """A model with its data."""

    @abstractmethod
    def parameters(self, random: np.random.Generator) -> Mapping[str, Array]:
        """The starting weights, by name. They are trained in the precision of the first."""

    @abstractmethod
    def loss(self, weights: Weights, update: int, random: np.random.Generator) -> Tensor | Job[Tensor]:
        """The mean loss on the batch of an update, counted from 0. A slow one may yield, to be paused."""

    def scores(self, weights: Weights) -> Mapping[str, float] | Job[Mapping[str, float]]:
        """Anything else worth following as it trains, such as the loss on held-out data. A slow one may yield."""
        return {}


class Schedule(NamedTuple):
    updates: int
    learning_rate: float = 0.01
    optimiser: str = "adam"
    clip: float = 0.0  # the longest gradient allowed; 0 for any
    decay: bool = False  # whether the rate falls in a straight line towards 0
    warm_up: int = 0  # updates over which it first rises
    weight_decay: float = 0.0  # each update shrinks every weight by this share of the rate
    seed: int = 0

    def share(self, update: int) -> float:
        """How much of the learning rate an update uses."""
        return min((update + 1) / (self.warm_up + 1), 1) * (1 - self.decay * update / self.updates)


class Update(NamedTuple):
    loss: float  # before the step
    norm: float  # the gradient's length, before clipping


class Learner:
    """Keeps a network's weights in one vector, so that the optimiser's cost does not grow with their number."""

    def __init__(self, network: Network, seed: int = 0) -> None:
        self.network, self.seed = network, seed
        # Once glibc has freed one large block, it reuses smaller ones. Until then it maps fresh pages for every
        # temporary array, which takes half of a training's time.
        np.empty(LARGE_BLOCK, np.uint8)

    @cached_property
    def initial(self) -> Mapping[str, Array]:
        return self.network.parameters(np.random.default_rng(self.seed))

    @cached_property
    def places(self) -> dict[str, slice]:
        edges = [0, *accumulate(array.size for array in self.initial.values())]
        return {name: slice(*edges[n : n + 2]) for n, name in enumerate(self.initial)}

    def start(self) -> State:
        arrays = list(self.initial.values())
        flat = np.concatenate([array.ravel() for array in arrays], dtype=np.result_type(arrays[0], np.float32))
        return flat, np.zeros_like(flat), np.zeros_like(flat)

    def arrays(self, flat: Array) -> dict[str, Array]:
        """Views of the vector, by name."""
        return {name: flat[place].reshape(self.initial[name].shape) for name, place in self.places.items()}

    def weights(self, flat: Array) -> dict[str, Tensor]:
        """The same as constants, for running the model without learning."""
        return {name: constant(array) for name, array in self.arrays(flat).items()}

    def loss(self, weights: Weights, update: int) -> Job[Tensor]:
        return as_job(self.network.loss(weights, update, np.random.default_rng((self.seed, 1, update))))

    def update(self, state: State, number: int, schedule: Schedule) -> Job[Update]:
        """Forwards for the loss, backwards for its gradient, and a step against that."""
        weights = {name: Tensor(array) for name, array in self.arrays(state[0]).items()}
        loss = yield from self.loss(weights, number)
        for _ in backpropagate(loss):
            yield
        gradient = np.concatenate([gradient_of(weight).ravel() for weight in weights.values()])
        norm = clip(gradient, schedule.clip)
        rate = schedule.learning_rate * schedule.share(number)
        stride = rate * min(norm, schedule.clip or norm)
        if not (abs(loss.data) < RUNAWAY and norm < math.inf and stride < RUNAWAY):
            raise Diverged(f"training diverged at update {number + 1}: lower the learning rate")
        yield from descend(state, gradient, number, rate, schedule)
        return Update(loss.data.item(), norm)


def descend(state: State, gradient: Array, number: int, rate: float, schedule: Schedule) -> Job[None]:
    for start in range(0, len(gradient), PIECE):
        weights, mean, square, slope = (array[start : start + PIECE] for array in (*state[:3], gradient))
        if schedule.weight_decay:
            weights *= max(1 - rate * schedule.weight_decay, 0)
        if schedule.optimiser == "adam":
            adam(weights, slope, mean, square, number + 1, rate)
        else:
            sgd(weights, slope, rate)
        yield


def gradient_of(weight: Tensor) -> Array:
    return np.zeros_like(weight.data) if weight.grad is None else weight.grad


def train(network: Network, schedule: Schedule) -> tuple[dict[str, Tensor], list[float]]:
    """The trained weights, and the loss before each update."""
    if schedule.optimiser not in OPTIMISERS or not 0 <= schedule.learning_rate < math.inf:
        raise ValueError(f"the optimiser is one of {', '.join(OPTIMISERS)}, with a learning rate of 0 or more")
    learner = Learner(network, schedule.seed)
    state = learner.start()
    losses = [finish(learner.update(state, number, schedule)).loss for number in range(schedule.updates)]
    return learner.weights(state[0]), losses


def as_job(work: Result | Job[Result]) -> Job[Result]:
    return (yield from work) if isinstance(work, Generator) else work


def finish(job: Job[Result]) -> Result:
    """The result of a job, with no pauses."""
    while True:
        try:
            next(job)
        except StopIteration as done:
            return done.value


def random_weights(random: np.random.Generator, *shape: int, scale: float | None = None) -> Array:
    """Single-precision normal noise. By default 1/√inputs wide, so that a layer keeps the size of its input."""
    return random.standard_normal(shape, np.float32) * np.float32(shape[0] ** -0.5 if scale is None else scale)


def zeros(*shape: int) -> Array:
    return np.zeros(shape, np.float32)


def batch_rows(count: int, size: int, update: int, seed: int = 0) -> Array:
    """Which of `count` examples an update reads. Each epoch goes through them all once, in a new order."""
    batches = math.ceil(count / size)
    epoch, batch = divmod(update, batches)
    return _shuffled(count, epoch, seed)[batch * count // batches : (batch + 1) * count // batches]


@lru_cache(maxsize=4)
def _shuffled(count: int, epoch: int, seed: int) -> Array:
    return np.random.default_rng((seed, 2, epoch)).permutation(count)
