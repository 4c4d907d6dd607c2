"""Other ways to look at a few word vectors: a t-SNE map, a tree of clusters, and their lean along one direction."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Floats
from tui_nlp.engines.meaning.similarity import cosines, principal_axes, unit

ROUNDS, EARLY_ROUNDS, EXAGGERATION = 200, 40, 4


def _squared_distances(points: Floats) -> Floats:
    squares = np.einsum("nd,nd->n", points, points)
    return np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0)


def affinities(points: Floats, perplexity: float) -> Floats:
    """P: how likely two points are to pick each other, when each has about `perplexity` neighbours. It sums to 1."""
    others, distances = ~np.eye(len(points), dtype=bool), _squared_distances(points)
    distances -= distances.min(axis=1, where=others, initial=np.inf, keepdims=True)
    log_sharpness = np.zeros((len(points), 1))
    for stride in 8 / 2 ** np.arange(24):  # a bisection for each point at once
        chances = np.exp(-np.exp(log_sharpness) * distances * others) * others
        chances /= chances.sum(axis=1, keepdims=True)
        entropy = -(chances * np.log(chances + 1e-300)).sum(axis=1, keepdims=True)
        log_sharpness += stride * np.sign(entropy - np.log(perplexity))
    return (chances + chances.T) / (2 * len(points))


def _closeness(places: Floats) -> Floats:
    """Student's t: its long tail lets points that are not neighbours lie far apart."""
    closeness = 1 / (1 + _squared_distances(places))
    np.fill_diagonal(closeness, 0)
    return closeness


def divergence(wanted: Floats, places: Floats) -> float:
    """KL(P ‖ Q), where Q is the closeness on the map, scaled to sum to 1."""
    closeness, some = _closeness(places), wanted > 0
    return float(wanted[some] @ np.log(wanted[some] * closeness.sum() / closeness[some]))


def divergence_gradient(wanted: Floats, places: Floats) -> Floats:
    closeness = _closeness(places)
    pulls = (wanted - closeness / closeness.sum()) * closeness
    return 4 * (pulls.sum(axis=1)[:, None] * places - pulls @ places)


class Embedding(NamedTuple):
    places: Floats  # (points, 2)
    divergence: float
    perplexity: float


def tsne(points: Floats) -> Embedding:
    """Move points on a plane until their neighbours there are their neighbours in space. It starts from PCA."""
    if len(points) < 2:
        raise ValueError("a map needs at least two points")
    perplexity = min(max((len(points) - 1) / 4, 1), 30)
    wanted, centred = affinities(points, perplexity), points - points.mean(axis=0)
    places = centred @ principal_axes(centred)
    places *= 0.01 / max(places.std(), 1e-30)
    speed = np.zeros_like(places)
    for done in range(ROUNDS):
        stress = EXAGGERATION if done < EARLY_ROUNDS else 1  # at first, clusters pull together harder
        speed = 0.8 * speed - len(points) / (4 * stress) * divergence_gradient(stress * wanted, places)
        places = places + speed
    return Embedding(places - places.mean(axis=0), divergence(wanted, places), perplexity)


class Merge(NamedTuple):
    """Of n points, 0 to n − 1 are the leaves, and n + i is the cluster that merge i made."""

    first: int
    second: int
    similarity: float  # the mean cosine between their members


def cluster(vectors: Floats) -> list[Merge]:
    """Average linkage: join the two most alike clusters until one is left."""
    similarity, merges = cosines(vectors, vectors).astype(float), list[Merge]()
    np.fill_diagonal(similarity, -np.inf)
    names, sizes = list(range(len(vectors))), [1] * len(vectors)
    for made in range(len(vectors), 2 * len(vectors) - 1):
        a, b = sorted(divmod(int(similarity.argmax()), len(vectors)))
        merges.append(Merge(names[a], names[b], float(similarity[a, b])))
        joined = (sizes[a] * similarity[a] + sizes[b] * similarity[b]) / (sizes[a] + sizes[b])
        similarity[a] = similarity[:, a] = joined
        similarity[b] = similarity[:, b] = -np.inf
        names[a], sizes[a] = made, sizes[a] + sizes[b]
    return merges


def leanings(vectors: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The direction from one word to another, and each vector's cosine with it: above 0 leans to the end."""
    direction = unit(end) - unit(start)
    leaning = cosines(direction, vectors)
    return direction, leaning
