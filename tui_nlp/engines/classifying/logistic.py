"""Logistic regression, trained by stochastic gradient descent on the cross-entropy.

Two classes share one row of weights and a sigmoid; more have a row each and a softmax.
Left out: momentum, schedules for the learning rate, and second-order methods.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying.features import Documents, Floats, Ints, dot

PENALTIES = ("none", "l2", "l1")
RUNAWAY = 1e9  # weights this large have diverged, and are left alone rather than overflow


class Model(NamedTuple):
    weights: Floats  # [rows, features]
    bias: Floats  # [rows]


class Descent(NamedTuple):
    rate: float
    penalty: str = "none"  # "l2" adds strength / 2 × Σ w² to the mean loss, and "l1" strength × Σ |w|
    strength: float = 0.0


def zeros(classes: int, features: int) -> Model:
    """The loss is convex, so there is no need for a random start."""
    if classes < 2:
        raise ValueError("a classifier needs at least two classes")
    rows = 1 if classes == 2 else classes
    return Model(np.zeros((rows, features)), np.zeros(rows))


def score(model: Model, documents: Documents) -> Floats:
    """z = w · x + b, as [texts, rows]."""
    z = dot(documents, model.weights) + model.bias
    return z


def sigmoid(z: Floats) -> Floats:
    """Squeezes any score into a probability. Where e^−z overflows, the answer is rightly 0."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def softmax(z: Floats) -> Floats:
    """e^z, scaled so that each row sums to 1. Taking off the largest z first changes nothing, and is safe."""
    powers = np.exp(z - z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def probabilities(z: Floats) -> Floats:
    """P(class | text), as [texts, classes]."""
    return sigmoid(np.hstack([-z, z])) if z.shape[1] == 1 else softmax(z)


def decide(z: Floats) -> Ints:
    """The likeliest class of each text; of tied ones, the first."""
    return (z[:, 0] > 0).astype(np.intp) if z.shape[1] == 1 else z.argmax(axis=1)


def cross_entropy(z: Floats, labels: Ints) -> Floats:
    """−ln P(right class) for each text, from the scores, so that it is finite however wrong they are."""
    z = np.hstack([0 * z, z]) if z.shape[1] == 1 else z  # a sigmoid is a softmax against a score of 0
    loss = np.logaddexp.reduce(z - z[np.arange(len(z)), labels, None], axis=1)
    return loss


def errors(z: Floats, labels: Ints) -> Floats:
    """ŷ − y, as [texts, rows]: the slope of the loss against z, for sigmoid and softmax alike."""
    if z.shape[1] == 1:
        return sigmoid(z) - labels[:, None]
    return softmax(z) - (labels[:, None] == np.arange(z.shape[1]))


def gradient(model: Model, batch: Documents, labels: Ints) -> tuple[Floats, Floats]:
    """The mean loss's slope (ŷ − y) x for each occurrence of a feature, [rows, occurrences], and for each bias."""
    error = errors(score(model, batch), labels).T / batch.size
    slopes = error.take(batch.owners, axis=1) if batch.values is None else error[:, batch.owners] * batch.values
    return slopes, error.sum(axis=1)


def descend(model: Model, batch: Documents, labels: Ints, descent: Descent) -> None:
    """One step downhill, in place. The bias is never penalised."""
    (weights, bias), (rate, penalty, strength) = model, descent
    if penalty == "l2" and rate * strength > 2 and np.abs(weights).max() > RUNAWAY:
        return
    slopes, bias_slope = gradient(model, batch, labels)
    if penalty == "l2":  # its slope is strength × w, so every weight shrinks by the same share
        weights *= 1 - rate * strength
    for row, slope in zip(weights, slopes, strict=True):
        np.add.at(row, batch.features, -rate * slope)
    bias -= rate * bias_slope
    if penalty == "l1":  # its slope is ±strength, so every weight moves as far towards 0, and stops there
        weights -= weights.clip(-rate * strength, rate * strength)


def prior(weights: Floats, descent: Descent) -> Floats:
    """The density whose −ln is the penalty, but for a constant: Gaussian for L2, and Laplace for L1."""
    strength = descent.strength
    if descent.penalty == "l2":
        density = np.sqrt(strength / (2 * np.pi)) * np.exp(-strength / 2 * weights**2)
    else:
        density = strength / 2 * np.exp(-strength * np.abs(weights))
    return density


class Batches:
    """The texts are dealt into batches once, and each epoch takes the batches in a new order. No seed, no shuffle."""

    def __init__(self, documents: Documents, labels: Ints, size: int, seed: int | None) -> None:
        if size < 1 or not 0 < len(labels) == documents.size:
            raise ValueError("give a batch size of 1 or more, at least one text, and a class number for each")
        self.size, self.seed, self.per_epoch = size, seed, -(-len(labels) // size)
        self.order = self._shuffled(len(labels), 0)
        dealt, self.labels = documents.take(self.order), labels[self.order]
        self._starts = dealt.owners.searchsorted(np.arange(len(labels) + 1)).tolist()
        self._dealt = dealt._replace(owners=dealt.owners % size)  # each batch numbers its texts from 0
        self._turns = 0, np.arange(self.per_epoch)

    def _shuffled(self, count: int, epoch: int) -> Ints:
        return np.arange(count) if self.seed is None else np.random.default_rng((self.seed, epoch)).permutation(count)

    def places(self, update: int) -> slice:
        """The part of `order` that an update uses; they count from 0."""
        epoch, turn = divmod(update, self.per_epoch)
        if self._turns[0] != epoch:
            self._turns = epoch, self._shuffled(self.per_epoch, epoch) if epoch else np.arange(self.per_epoch)
        start = int(self._turns[1][turn]) * self.size
        return slice(start, min(start + self.size, len(self.labels)))

    def batch(self, update: int) -> tuple[Documents, Ints]:
        places, (vocabulary, features, owners, _, values) = self.places(update), self._dealt
        part, labels = slice(self._starts[places.start], self._starts[places.stop]), self.labels[places]
        values = None if values is None else values[part]
        return Documents(vocabulary, features[part], owners[part], len(labels), values), labels


def safe_rate(documents: Documents, batch_size: int, classes: int = 2) -> float:
    """A learning rate, to one figure, of about half of what would overshoot where the loss curves most.

    The more classes share the probability, the flatter the loss of a whole batch, and the longer a step can be.
    """
    mean = np.bincount(documents.features, documents.values) / documents.size
    squares = len(documents.features) if documents.values is None else documents.values @ documents.values
    curvature = (1 + mean @ mean) / (2 * min(classes, 20)) + squares / documents.size / batch_size / 4
    return float(f"{1 / curvature:.1g}")


def usual_schedule(texts: int) -> tuple[int, int]:
    """A batch size and a number of epochs. Rare words learn slowly, so a corpus gets some 2,000 updates at least."""
    if texts <= 100:
        return 1, 10
    batch_size = min(texts // 50, 64)
    return batch_size, max(2000 * batch_size // texts, 10)


def train(
    documents: Documents, labels: Ints, descent: Descent, epochs: int = 10, batch_size: int = 1, seed: int | None = 0
) -> Model:
    """`labels` numbers each text's class from 0."""
    if descent.penalty not in PENALTIES or not (descent.rate >= 0 and descent.strength >= 0):
        raise ValueError(f"the penalty is one of {PENALTIES}, and neither rate nor strength can be negative")
    batches = Batches(documents, labels, batch_size, seed)
    model = zeros(int(labels.max()) + 1, len(documents.vocabulary))
    for update in range(epochs * batches.per_epoch):
        descend(model, *batches.batch(update), descent)
    return model
