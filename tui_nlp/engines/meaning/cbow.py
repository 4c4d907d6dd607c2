"""Continuous bag of words: the mean of a window's vectors predicts the word in its middle, by negative sampling.

As in the original word2vec, each word of the window takes the mean's whole change, and not its share of the gradient.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.meaning.batches import Batch, Blocks, draw_blocks, pair_weights
from tui_nlp.engines.meaning.magnify import Sample
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints, add_rows, gradients
from tui_nlp.engines.meaning.skipgram import Plan, Tables, Weights, check_loss


class Windows(NamedTuple):
    """Groups of m windows, made of p words, and scored against n. Places count along the kept tokens."""

    middles: Ints  # (groups, m), the place of each word to predict
    places: Ints  # (groups, p), of the words that the windows are made of
    inside: Floats  # (groups, m, p), 1 where one of those is in a window
    draws: Ints  # (groups, n), the m words to predict and then the negatives


def own_windows(words: Ints, sentences: Ints, window: int, negatives: Ints, rng: np.random.Generator) -> Windows:
    """The textbook way: a group for each token, shuffled, with its own row of `negatives`."""
    middles = rng.permutation(len(words))[:, None]
    reached = middles + np.array([*range(-window, 0), *range(1, window + 1)])
    places = reached.clip(0, len(words) - 1)
    inside = (places == reached) & (sentences[places] == sentences[middles])
    return Windows(middles, places, inside[:, None].astype(np.float32), np.hstack([words[middles], negatives]))


def block_windows(blocks: Blocks, window: int, rng: np.random.Generator) -> Windows:
    """A group for each block of text, whose windows share their negatives. Each reaches a random 1 to `window`."""
    inside = pair_weights(blocks, window) > rng.random((*blocks.places.shape, 1), np.float32)
    return Windows(blocks.places, blocks.places, inside.astype(np.float32), blocks.draws)


def mean_of(vectors: Floats, inside: Floats) -> Floats:
    """For each of m windows, the mean of those of the p vectors that are inside it."""
    shares = inside / np.maximum(inside @ np.ones((inside.shape[-1], 1), inside.dtype), 1e-9)  # (…, m, p)
    mean = shares @ vectors  # (…, m, d)
    return mean


def descend_windows(weights: Weights, batch: Batch, inside: Floats, rate: float) -> float:
    """One step of descent on a batch of windows, in place. Returns its summed loss from before the step."""
    parts = weights.centre.take(batch.centres, axis=0)  # (groups, p, d)
    targets = weights.context.take(batch.contexts, axis=0)  # (groups, n, d)
    found = gradients(mean_of(parts, inside), targets, batch.positive, batch.weight, -rate)
    check_loss(found.loss, batch.pairs, rate)
    changes = inside.mT @ found.centres  # (groups, p, d)
    d = parts.shape[-1]
    add_rows(weights.centre, batch.centres.ravel(), parts.reshape(-1, d), changes.reshape(-1, d))
    add_rows(weights.context, batch.contexts.ravel(), targets.reshape(-1, d), found.contexts.reshape(-1, d))
    return found.loss


class CbowPlan(Plan):
    name = "cbow"
    descent = staticmethod(descend_windows)

    def _batch_size(self) -> int:
        """A window is one prediction where skip-gram makes several, so more blocks fit a batch."""
        size = super()._batch_size()
        return 2 * size if self.shares_negatives else max(size // (2 * self.settings.window), 1)

    def windows(self, chunk: int) -> tuple[Ints, Windows]:
        """The positions of the tokens that subsampling keeps in a chunk, and their windows and negatives."""
        kept, words, sentences, rng = self.subsampled(chunk)
        noise, window = self.noise_table, self.settings.window
        if self.shares_negatives:
            windows = block_windows(draw_blocks(words, sentences, self.block, self.shared, noise, rng), window, rng)
        else:
            negatives = noise[rng.integers(len(noise), size=(self.settings.negatives, len(words)))].T
            windows = own_windows(words, sentences, window, negatives, rng)
        return kept, windows

    def _labels(self, windows: Windows) -> tuple[Floats, Floats]:
        """As (m, n): each window's own word is real, and the negatives together weigh k."""
        m, n = windows.middles.shape[1], windows.draws.shape[1]
        real = np.eye(m, n, dtype=np.float32)
        return real, real + (np.arange(n) >= m) * np.float32(self.settings.negatives / (n - m))

    def train(self, state: Tables, chunk: int) -> Iterator[tuple[float, float]]:
        kept, windows = self.windows(chunk)
        words, (real, drawn) = self.corpus.tokens[kept].astype(np.intp)[windows.places], self._labels(windows)
        filled = (np.einsum("gmp->gm", windows.inside) > 0).astype(np.float32)[
            :, :, None
        ]  # alone, a word has no window
        for start in range(0, len(words), self.batch_size):
            part = slice(start, start + self.batch_size)
            counts = filled[part]
            batch = Batch(words[part], windows.draws[part], counts * real, counts * drawn, float(counts.sum()))
            yield descend_windows(Weights(*state), batch, windows.inside[part], self.rate(chunk)), batch.pairs

    def find_window(self, chunks: range, word: int | None) -> tuple[Sample, Ints] | None:
        """A chunk's fullest window around `word`, or failing that around any, and its words."""
        for chunk in chunks:
            kept, windows = self.windows(chunk)
            wanted = (windows.draws[:, : windows.middles.shape[1]] == word) | (word is None)
            sizes = windows.inside.sum(axis=2) * wanted
            if sizes.any():
                group, row = divmod(int(sizes.argmax()), sizes.shape[1])
                inside, drawn = windows.inside[group, row], self._labels(windows)[1][row].astype(float)
                position, draws = int(kept[windows.middles[group, row]]), windows.draws[group, drawn > 0]
                sample = Sample(chunk, group // self.batch_size, kept, position, position, draws, drawn[drawn > 0])
                return sample, self.corpus.tokens[kept[windows.places[group, inside > 0]]]
        return None if word is None else self.find_window(chunks, None)
