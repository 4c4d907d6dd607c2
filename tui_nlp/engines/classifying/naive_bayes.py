"""Multinomial naive Bayes: a text's features are taken to be independent of one another, given its class.

Left out: the Bernoulli model, in which absent words are evidence too.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying.features import Documents, Floats, Ints, dot


class Counts(NamedTuple):
    texts: Ints  # [classes]
    features: Ints  # [classes, vocabulary]


class Model(NamedTuple):
    prior: Floats  # [classes] P(c)
    likelihood: Floats  # [classes, vocabulary] P(w | c)


def count(documents: Documents, labels: Ints) -> Counts:
    """Training is counting. `labels` numbers each text's class from 0."""
    if not 0 < len(labels) == documents.size or labels.min() < 0:
        raise ValueError("give at least one text, and a class number for each")
    texts = np.bincount(labels)
    shape = len(texts), len(documents.vocabulary)
    features = np.bincount(labels[documents.owners] * shape[1] + documents.features, minlength=shape[0] * shape[1])
    return Counts(texts, features.reshape(shape))


def estimate(counts: Counts, alpha: float = 1.0) -> Model:
    """Counts become probabilities. Adding `alpha` to each keeps an unseen word from ruling a class out."""
    if not alpha >= 0:
        raise ValueError("alpha cannot be negative")
    prior = counts.texts / counts.texts.sum()
    vocabulary = counts.features.shape[1]
    totals = counts.features.sum(axis=1, keepdims=True) + alpha * vocabulary
    likelihood = (counts.features + alpha) / np.where(totals > 0, totals, 1)
    return Model(prior, likelihood)


def log_joint(model: Model, documents: Documents) -> Floats:
    """ln P(c) + Σ ln P(w | c), as [texts, classes]. Logarithms add where probabilities would underflow."""
    with np.errstate(divide="ignore"):
        scores = np.log(model.prior) + dot(documents, np.log(model.likelihood))
    return scores


def running(model: Model, features: Ints) -> Floats:
    """One text's `log_joint` before its first feature and after each, as [features + 1, classes]."""
    factors = np.vstack([model.prior, model.likelihood[:, features].T])
    with np.errstate(divide="ignore"):
        scores = np.log(factors).cumsum(axis=0)
    return scores


def posterior(scores: Floats) -> Floats:
    """P(c | text): the joint probabilities, scaled to sum to 1. It is NaN where every class is ruled out."""
    with np.errstate(invalid="ignore"):
        joint = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return joint / joint.sum(axis=-1, keepdims=True)


def best(scores: Floats) -> Ints:
    """The class with the highest score, and the first of several that differ only by rounding."""
    tied = np.isclose(scores, scores.max(axis=-1, keepdims=True), rtol=1e-12, atol=0)
    return tied.argmax(axis=-1)
