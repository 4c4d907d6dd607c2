"""Skip-gram with true probabilities: a softmax over every word, or a path of yes-or-no choices down a Huffman tree."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.batches import Batch, Pairs
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, add_rows
from tui_nlp.engines.meaning.skipgram import Plan, Tables, Weights, check_loss, descend

PAIRS_AT_ONCE = 64  # every pair moves the tree's root, so many more overshoot


class Softmax(NamedTuple):
    scores: Floats  # (pairs, words)
    probabilities: Floats  # (pairs, words)
    loss: float
    centres: Floats  # (pairs, d), gradients
    contexts: Floats  # (words, d)


def full_softmax(centres: Floats, contexts: Floats, targets: Ints) -> Softmax:
    """P(target | centre) = exp(u·v) / Σ exp(u′·v), over all words. So every context vector has a gradient."""
    scores = centres @ contexts.T  # (pairs, words)
    lowered = scores - scores.max(axis=1, keepdims=True)  # so that exp cannot overflow
    powers = np.exp(lowered)
    totals = powers.sum(axis=1, keepdims=True)
    probabilities = powers / totals
    real = np.arange(len(targets)), targets
    loss = float(np.log(totals).sum() - lowered[real].sum())
    errors = probabilities.copy()
    errors[real] -= 1
    grad_centres = errors @ contexts
    return Softmax(scores, probabilities, loss, grad_centres, errors.T @ centres)


def descend_softmax(weights: Weights, centres: Ints, targets: Ints, rate: float) -> float:
    """One step of descent on a batch of pairs, in place. Returns its summed loss from before the step."""
    vectors = weights.centre[centres]
    found = full_softmax(vectors, weights.context, targets)
    check_loss(found.loss, len(targets), rate)
    add_rows(weights.centre, centres, vectors, -rate * found.centres)
    weights.context[:] -= rate * found.contexts
    return found.loss


class Huffman(NamedTuple):
    """Of n words, 0 to n − 1 are the leaves and n + i is inner node i. The last inner node is the root."""

    children: list[tuple[int, int]]  # of each inner node
    nodes: Ints  # (words, deepest), the inner nodes from the root down to each word
    turns: Floats  # (words, deepest), 1 where the path takes the second child
    on_path: Floats  # (words, deepest), 0 past the path's end

    def mean_depth(self, counts: Ints | Floats) -> float:
        return float(self.on_path.sum(axis=1) @ counts / counts.sum())


def huffman_tree(counts: Ints) -> Huffman:
    """Join the two rarest until one is left, so that frequent words get short paths. Ties go to the lower number."""
    size, children = len(counts), list[tuple[int, int]]()
    if size < 2:
        raise ValueError("a tree needs at least two words")
    heap = sorted(zip(counts.tolist(), range(size), strict=True))
    while len(heap) > 1:
        (low, first), (high, second) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (low + high, size + len(children)))
        children.append((first, second))
    paths: dict[int, list[int]] = {2 * size - 2: []}  # each step is 2 × node + turn
    for node in reversed(range(size - 1)):
        above = paths.pop(size + node)
        for turn, child in enumerate(children[node]):
            paths[child] = [*above, 2 * node + turn]
    deepest = max(map(len, paths.values()))
    steps = np.array([paths[word] + [-2] * (deepest - len(paths[word])) for word in range(size)])
    return Huffman(children, np.maximum(steps // 2, 0), (steps % 2).astype("f"), (steps >= 0).astype("f"))


def operations(vectors_scored: float, dimensions: int) -> float:
    """The forward pass of one pair: a multiplication and an addition for each dimension of each vector scored."""
    count = 2 * dimensions * vectors_scored
    return count


class SoftmaxPlan(Plan):
    name = "softmax"
    samples_negatives = False
    descent = staticmethod(descend_softmax)

    @property
    def slowness(self) -> float:  # type: ignore[override]
        return 1 + self.vocabulary / 100

    def _batch_size(self) -> int:
        return min(super()._batch_size(), PAIRS_AT_ONCE)

    def first_loss(self) -> float:
        """Context vectors start at zero, so all words are equally likely."""
        loss = math.log(self.vocabulary)
        return loss

    def train(self, state: Tables, chunk: int) -> Iterator[tuple[float, float]]:
        _, pairs = self.draw(chunk)
        assert isinstance(pairs, Pairs)
        for start in range(0, len(pairs.centres), self.batch_size):
            part = slice(start, start + self.batch_size)
            centres, targets = pairs.centres[part], pairs.draws[part, 0]
            yield self._descend(Weights(*state), centres, targets, self.rate(chunk)), len(centres)

    def _descend(self, weights: Weights, centres: Ints, targets: Ints, rate: float) -> float:
        return descend_softmax(weights, centres, targets, rate)


class HierarchicalPlan(SoftmaxPlan):
    """The context table holds a vector for each inner node. Each choice is scored like a real or a negative pair."""

    name = "hierarchical"
    descent = staticmethod(descend)  # type: ignore[assignment]
    slowness = 3.0

    @cached_property
    def tree(self) -> Huffman:
        return huffman_tree(self.corpus.counts[: self.vocabulary])

    def first_loss(self) -> float:
        """Node vectors start at zero, so every choice on a path costs ln 2."""
        loss = self.tree.mean_depth(self.kept_tokens) * math.log(2)
        return loss

    def _descend(self, weights: Weights, centres: Ints, targets: Ints, rate: float) -> float:
        _, nodes, turns, on_path = self.tree
        batch = Batch(centres[:, None], nodes[targets], turns[targets, None], on_path[targets, None], len(centres))
        return descend(weights, batch, rate)
