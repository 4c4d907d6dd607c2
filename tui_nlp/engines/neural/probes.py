"""Probes: small models that read a frozen model's vectors, to see what can be had from them with one linear map.

A probe may score well because it has learned the task itself. So it is also given a control task (Hewitt and Liang
2019), in which each word type has a random answer that can only be memorised. Selectivity is the gap between the two.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying.logistic import errors, softmax
from tui_nlp.engines.neural.optimiser import adam
from tui_nlp.engines.neural.tensor import Array

EPOCHS, BATCH_WORDS, RATE, MIX_RATE = 10, 128, 0.01, 0.1


class TagProbe(NamedTuple):
    weights: Array  # (width, tags)
    bias: Array  # (tags,)
    preferences: Array  # (layers,): their softmax is each layer's share of the mix


class Descent:
    """Adam on some arrays, changed in place, at rates that fall to 0 over `updates` steps."""

    def __init__(self, arrays: Sequence[Array], rates: Sequence[float], updates: int) -> None:
        self.states = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]
        self.rates, self.updates, self.done = rates, updates, 0

    def step(self, gradients: Sequence[Array]) -> None:
        left, self.done = 1 - self.done / self.updates, self.done + 1
        for (array, mean, square), gradient, rate in zip(self.states, gradients, self.rates, strict=True):
            adam(array, gradient, mean, square, self.done, rate * left)


def shuffled(count: int, size: int, epochs: int, seed: int) -> list[Array]:
    """Batches of the numbers below `count`, in a new order each epoch."""
    if count < 1:
        raise ValueError("a probe needs something to learn from")
    random = np.random.default_rng(seed)
    return [batch for _ in range(epochs) for batch in np.array_split(random.permutation(count), -(-count // size))]


def shares(preferences: Array) -> Array:
    positive = softmax(preferences[None])[0]
    return positive


def mix(layers: Array, share: Array) -> Array:
    """ELMo's vector (Peters et al. 2018): a weighted mean of (layers, …, width). Its scale γ is left to the probe."""
    mixed = (share @ layers.reshape(len(layers), -1)).reshape(layers.shape[1:])
    return mixed


def tag_scores(probe: TagProbe, layers: Array) -> Array:
    """(words, tags), from (layers, words, width). A probe of one layer is a mix of one."""
    vectors = mix(layers, shares(probe.preferences))
    scores = vectors @ probe.weights + probe.bias
    return scores


def tag_gradient(probe: TagProbe, layers: Array, tags: Array) -> TagProbe:
    """Of the mean cross-entropy. The vectors get none: the model is frozen."""
    share = shares(probe.preferences)
    vectors = mix(layers, share)
    wrong = errors(vectors @ probe.weights + probe.bias, tags) / len(tags)  # (words, tags)
    by_share = layers.reshape(len(layers), -1) @ (wrong @ probe.weights.T).ravel()
    return TagProbe(vectors.T @ wrong, wrong.sum(axis=0), share * (by_share - share @ by_share))


def train_tags(layers: Array, tags: Array, classes: int, seed: int = 0) -> Iterator[TagProbe]:
    """Softmax regression on (layers, words, width). Yields the one probe before training and after each update."""
    if layers.ndim != 3 or layers.shape[1] != len(tags):
        raise ValueError("give vectors as (layers, words, width), and a tag for each word")
    depth, count, width = layers.shape
    probe = TagProbe(*(np.zeros(shape, np.float32) for shape in ((width, classes), classes, depth)))
    plan, rate = shuffled(count, BATCH_WORDS, EPOCHS, seed), RATE * (768 / width) ** 0.5
    descent = Descent(probe, (rate, rate, MIX_RATE), len(plan))
    yield probe
    for batch in plan:
        descent.step(tag_gradient(probe, layers[:, batch], tags[batch]))
        yield probe


def lots(words: Sequence[str], seed: int = 0) -> Array:
    """A random number from 0 to 1 for each word, the same wherever that word occurs and in any letter case."""
    drawn = {word: np.random.default_rng([seed, zlib.crc32(word.lower().encode())]).random() for word in set(words)}
    return np.array([drawn[word] for word in words])


def control_tags(words: Sequence[str], real_tags: Array, seed: int = 0) -> Array:
    """Each word type gets one tag at random, drawn with the frequencies of `real_tags`."""
    tags = np.sort(real_tags)[(lots(words, seed) * len(real_tags)).astype(int)]
    return tags


def selectivity(task: float, control: float) -> float:
    gap = task - control
    return gap
