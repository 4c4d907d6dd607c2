"""k-fold cross-validation: each text is labelled once, by a classifier that was trained on the other folds.

Left out: tuning inside each fold, and keeping related texts together.
"""

import numpy as np

from tui_nlp.engines.classifying import naive_bayes
from tui_nlp.engines.classifying.features import Documents
from tui_nlp.engines.sequences.counting import count_pairs
from tui_nlp.engines.sequences.viterbi import Indices


def deal(labels: Indices, k: int, seed: int = 0) -> Indices:
    """(texts,): each one's fold. Shuffle, then deal class by class, so that every fold has its share of each."""
    if not 2 <= k <= len(labels):
        raise ValueError("k must be from 2 to the number of texts")
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), np.intp)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % k
    return folds


def held_out_labels(documents: Documents, labels: Indices, folds: Indices) -> Indices:
    """(texts,): what naive Bayes with add-one smoothing says of each text, never having seen its fold."""
    whole, predicted = naive_bayes.count(documents, labels), np.empty(len(labels), np.intp)
    for fold in range(folds.max() + 1):
        texts = np.flatnonzero(folds == fold)
        held = documents.take(texts)
        features = whole.features - count_pairs(labels[texts][held.owners], held.features, *whole.features.shape)
        seen = features.any(axis=0)  # the vocabulary too must come from the other folds alone
        rest = whole.texts - np.bincount(labels[texts], minlength=len(whole.texts))
        model = naive_bayes.estimate(naive_bayes.Counts(rest, features[:, seen]))
        likelihood = np.ones(features.shape)  # an unknown word changes nothing
        likelihood[:, seen] = model.likelihood
        predicted[texts] = naive_bayes.best(naive_bayes.log_joint(model._replace(likelihood=likelihood), held))
    return predicted
