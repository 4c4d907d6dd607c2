"""The structural probe (Hewitt and Manning 2019): one linear map, after which squared distance is distance in the tree.

Words count from 0 and heads from 1, with 0 for ROOT. Edges have no direction. Left out: the probe for depth.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tui_nlp.engines.neural.probes import Descent, shuffled
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.syntax.trees import check_tree

RANK, EPOCHS, BATCH_SENTENCES, RATE = 64, 12, 16, 0.28
Edge = tuple[int, int]


def tree_distances(heads: Sequence[int]) -> Array:
    """(words, words): the edges on the path between two words. Those are the ancestors that only one of them has."""
    check_tree(heads)
    above = np.zeros((len(heads), len(heads)), np.float32)  # each word's ancestors, itself included
    for word in range(len(heads)):
        ancestor = word + 1
        while ancestor:
            above[word, ancestor - 1], ancestor = 1, heads[ancestor - 1]
    distances = squared_distances(above)
    return distances


def squared_distances(points: Array) -> Array:
    """‖pᵢ − pⱼ‖² for every two rows."""
    products = points @ points.T
    squares = products.diagonal()
    distances = np.maximum(squares[:, None] + squares - 2 * products, 0)
    return distances


def probe_distances(probe: Array, vectors: Array) -> Array:
    """‖B hᵢ − B hⱼ‖², from a (width, rank) probe and a sentence's (words, width) vectors."""
    points = vectors @ probe
    distances = squared_distances(points)
    return distances


def gradient(probe: Array, sentences: Sequence[Array], trees: Sequence[Array]) -> Array:
    """Of the mean |predicted − tree distance| over each sentence's pairs of words, averaged over the sentences."""
    vectors = np.concatenate(sentences)
    points, pulls = vectors @ probe, []
    for (start, stop), tree in zip(pairwise(np.cumsum([0, *map(len, trees)])), trees, strict=True):
        own = points[start:stop]
        too_far = np.sign(squared_distances(own) - tree) / tree.size  # +: draw the two together, −: push them apart
        pulls.append(4 * (too_far.sum(axis=1, keepdims=True) * own - too_far @ own))
    return vectors.T @ np.concatenate(pulls) / len(trees)


def train(sentences: Sequence[Array], trees: Sequence[Array], rank: int = RANK, seed: int = 0) -> Iterator[Array]:
    """From each sentence's vectors and tree distances. Yields the one probe after each update."""
    plan, width = shuffled(len(sentences), BATCH_SENTENCES, EPOCHS, seed), sentences[0].shape[1]
    probe = np.random.default_rng(seed).normal(0, 0.3 * (width * rank) ** -0.5, (width, rank)).astype(np.float32)
    descent = Descent([probe], [RATE / width], len(plan))  # Adam moves every weight, and a point sums `width` of them
    for batch in plan:
        descent.step([gradient(probe, [sentences[n] for n in batch], [trees[n] for n in batch])])
        yield probe


def spanning_tree(distances: Array) -> list[Edge]:
    """Prim's algorithm: from the first word, keep adding the nearest word outside. Edges are (inside, new)."""
    nearest, gaps = np.zeros(len(distances), int), distances[0].astype(float)
    outside, edges = np.arange(len(distances)) > 0, []
    while outside.any():
        new = int(np.where(outside, gaps, np.inf).argmin())
        edges += [(int(nearest[new]), new)]
        outside[new] = False
        nearest, gaps = np.where(distances[new] < gaps, new, nearest), np.minimum(gaps, distances[new])
    return edges


def right_edges(edges: Sequence[Edge], tree: Array) -> int:
    """How many edges the tree has too. UUAS, the undirected unlabelled attachment score, is their share."""
    right = sum(bool(tree[edge] == 1) for edge in edges)
    return right


def orient(edges: Sequence[Edge], root: int) -> list[Edge]:
    """The same edges, each pointing away from `root`."""
    neighbours: dict[int, list[int]] = {}
    for a, b in edges:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    parents, waiting = {root: root}, [root]
    for word in waiting:
        children = [other for other in neighbours.get(word, ()) if other not in parents]
        parents |= dict.fromkeys(children, word)
        waiting += children
    return [(a, b) if parents[b] == a else (b, a) for a, b in edges]


def control_heads(lots: Array) -> list[int]:
    """A tree of no language: the word with the highest lot is the root, and so on down within each side of it."""
    heads, spans = [0] * len(lots), [(0, len(lots), 0)]
    while spans:
        start, stop, head = spans.pop()
        if start < stop:
            top = start + int(lots[start:stop].argmax())
            heads[top] = head
            spans += [(start, top, top + 1), (top + 1, stop, top + 1)]
    return heads
