"""Training probes on the features, a little at a time, and keeping how each did on the test sentences."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.neural import probes, structural_probe
from tui_nlp.engines.neural.contextual import Job
from tui_nlp.engines.neural.probes import TagProbe, control_tags, lots, tag_scores, train_tags
from tui_nlp.engines.neural.structural_probe import (
    control_heads,
    probe_distances,
    right_edges,
    spanning_tree,
    tree_distances,
)
from tui_nlp.lessons.bert.probing.corpus import Features, Labelled

REAL, CONTROL = TASKS = (0, 1)


class Trial(NamedTuple):
    """One probe, and how it did."""

    probe: Any
    right: np.ndarray  # for each test sentence
    guesses: Any  # a tag for each test word, or the edges of each test sentence


class Plan(NamedTuple):
    """What a study depends on besides the features."""

    sentences: int  # how many of the training sentences it may use
    seed: int
    size: int  # the rank of a structural probe, or the highest layer of a mix


class Study(ABC):
    """`trials` grows to `count`, in pairs: the real task, then the control."""

    totals: list[np.ndarray]  # for each task, what there is to get right in each test sentence

    def __init__(self, features: Features, plan: Plan) -> None:
        self.features, self.plan, self.sample = features, plan, features.sample
        self.count, self.trials = 2 * features.depth, list[Trial]()
        self.learning = [n * len(self.sample.train) // plan.sentences for n in range(plan.sentences)]  # spread evenly
        self.job = self._work()

    @abstractmethod
    def _work(self) -> Job[None]: ...

    def trial(self, stage: int, task: int) -> Trial:
        return self.trials[2 * stage + task]

    def total(self, task: int) -> int:
        return int(self.totals[task].sum())

    def score(self, stage: int, task: int) -> float:
        return int(self.trial(stage, task).right.sum()) / max(self.total(task), 1)

    def scores(self, task: int, trials: int | None = None) -> list[float]:
        """At each stage so far, or among the first so many trials."""
        return [self.score(stage, task) for stage in range(len(self.trials[task:trials:2]))]


class TagStudy(Study):
    def __init__(self, features: Features, plan: Plan) -> None:
        super().__init__(features, plan)
        tags = list(chain.from_iterable(sentence.tags for sentence in chain(*self.sample)))
        self.names = sorted(set(tags))
        numbers = {name: number for number, name in enumerate(self.names)}
        self.real = np.array([numbers[tag] for tag in tags])
        self.targets = [self.real, self.control(features.words)]
        self.rows = np.concatenate([np.arange(*features.starts[n : n + 2]) for n in self.learning])
        self.edges = features.starts[len(self.sample.train) :] - features.first_test  # of the test sentences
        self.totals = [np.diff(self.edges)] * 2

    def control(self, words: Sequence[str]) -> np.ndarray:
        return control_tags(words, self.real[: self.features.first_test], self.plan.seed)

    @cached_property
    def baseline(self) -> int:
        """The test words that get their tag from a look-up: the commonest for that word, or else overall."""
        words, seen = [word.lower() for word in self.features.words], defaultdict[str, Counter[int]](Counter)
        for row in self.rows.tolist():
            seen[words[row]][self.real[row]] += 1
        commonest, tested = np.bincount(self.real[self.rows]).argmax(), range(self.features.first_test, len(words))
        guesses = [seen[words[row]].most_common(1)[0][0] if words[row] in seen else commonest for row in tested]
        return int(np.sum(np.array(guesses) == self.real[tested.start :]))

    def training(self, layers: np.ndarray, task: int) -> Iterator[TagProbe]:
        return train_tags(layers, self.targets[task][self.rows], len(self.names), self.plan.seed)

    def _tested(self, probe: TagProbe, layers: np.ndarray, task: int) -> Job[Trial]:
        first, guesses = self.features.first_test, []
        for start in range(first, layers.shape[1], probes.BATCH_WORDS):
            guesses += tag_scores(probe, layers[:, start : start + probes.BATCH_WORDS]).argmax(axis=1).tolist()
            yield
        right = np.add.reduceat(self.targets[task][first:] == guesses, self.edges[:-1], dtype=int)
        return Trial(TagProbe(*map(np.copy, probe)), right, np.array(guesses))

    def _trained(self, layer: int, task: int) -> Job[Trial]:
        vectors = self.features.vectors[layer, None]
        for probe in self.training(vectors[:, self.rows].astype(np.float32), task):  # noqa: B007
            yield
        return (yield from self._tested(probe, vectors, task))

    def _work(self) -> Job[None]:
        for layer in range(self.features.depth):
            yield from self.features.reach(layer)
            for task in TASKS:
                self.trials.append((yield from self._trained(layer, task)))


class MixStudy(TagStudy):
    """A stage is an epoch. The last is the top layer's own probe, for comparison."""

    def __init__(self, features: Features, plan: Plan) -> None:
        super().__init__(features, plan)
        self.count = 2 * (probes.EPOCHS + 2)

    def _work(self) -> Job[None]:
        yield from self.features.reach(self.plan.size)
        layers = self.features.vectors[: self.plan.size + 1]
        whole = len(self.rows) == self.features.first_test  # then no copy is needed
        trainings = [self.training(layers[:, : len(self.rows)] if whole else layers[:, self.rows], t) for t in TASKS]
        updates = -(-len(self.rows) // probes.BATCH_WORDS)
        for epoch in range(probes.EPOCHS + 1):
            for task in TASKS:
                for _ in range(updates if epoch else 1):
                    probe = next(trainings[task])
                    yield
                self.trials.append((yield from self._tested(probe, layers, task)))
        for task in TASKS:
            self.trials.append((yield from self._trained(self.plan.size, task)))


class Trees(NamedTuple):
    """A sentence without its punctuation."""

    kept: np.ndarray  # the positions of the other words
    distances: tuple[np.ndarray | None, np.ndarray]  # in the real tree, if it is known, and in the control's
    roots: tuple[int, int]


def trees_of(sentence: Labelled, drawn: np.ndarray) -> Trees:
    """`drawn` has each word's lot."""
    marks = [tag == "PUNCT" for tag in sentence.tags] or [not any(map(str.isalnum, word)) for word in sentence.words]
    kept = np.flatnonzero(np.logical_not(marks) | all(marks))
    real = tree_distances(sentence.heads)[kept][:, kept] if sentence.heads else None
    root = int(np.argmin(np.array(sentence.heads)[kept])) if sentence.heads else 0
    return Trees(kept, (real, tree_distances(control_heads(drawn[kept]))), (root, int(drawn[kept].argmax())))


class TreeStudy(Study):
    def __init__(self, features: Features, plan: Plan) -> None:
        super().__init__(features, plan)
        drawn, spans = lots(features.words, plan.seed), pairwise(features.starts)
        self.trees = [trees_of(s, drawn[a:b]) for s, (a, b) in zip(chain(*self.sample), spans, strict=True)]
        self.tested = range(len(self.sample.train), len(self.trees))
        self.totals = [np.array([(self.tree(n, task) == 1).sum() // 2 for n in self.tested]) for task in TASKS]
        self.baseline = sum(int((self.tree(n, REAL).diagonal(1) == 1).sum()) for n in self.tested)  # neighbours joined

    def tree(self, number: int, task: int) -> np.ndarray:
        distances = self.trees[number].distances[task]
        assert distances is not None
        return distances

    def _work(self) -> Job[None]:
        features, plan = self.features, self.plan
        for layer in range(features.depth):
            yield from features.reach(layer)
            rows = (start + trees.kept for start, trees in zip(features.starts, self.trees, strict=False))
            vectors = [features.vectors[layer, kept].astype(np.float32) for kept in rows]
            for task in TASKS:
                lessons = [vectors[n] for n in self.learning], [self.tree(n, task) for n in self.learning]
                for probe in structural_probe.train(*lessons, plan.size, plan.seed):  # noqa: B007
                    yield
                guesses, right = [], []
                for number in self.tested:
                    guesses.append(spanning_tree(probe_distances(probe, vectors[number])))
                    right.append(right_edges(guesses[-1], self.tree(number, task)))
                    yield
                self.trials.append(Trial(probe, np.array(right), guesses))


@lru_cache(maxsize=8)
def study_of(kind: type[Study], features: Features, plan: Plan) -> Any:
    return kind(features, plan)
