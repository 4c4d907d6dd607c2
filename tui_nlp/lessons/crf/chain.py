"""One sentence under one set of weights: every table that the steps are cut from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.sequences import crf, forward, viterbi
from tui_nlp.engines.sequences.crf_features import extract
from tui_nlp.engines.sequences.tagger import number
from tui_nlp.engines.sequences.viterbi import Indices, Scores
from tui_nlp.errors import InputError
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.models import move_names
from tui_nlp.lessons.crf.settings import WEIGHT
from tui_nlp.lessons.crf.subject import Sentence
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.views import Cell, Ref, Role

MOST_RIVALS = 3


class Firing:
    """The model's features that fire in a sentence, numbered from 1; after them come the transitions."""

    def __init__(self, words: Sequence[str], tags: tuple[str, ...], known: Mapping[str, int]) -> None:
        index, rows = extract(number([words]), [len(words)])
        fired = sorted((known[name], row, name) for name, row in index.items() if name in known)
        self.model_rows = [0, *(row for row, _, _ in fired)]
        renumbered = np.zeros(len(index) + 1, np.intp)
        renumbered[[row for _, row, _ in fired]] = range(1, len(fired) + 1)
        self.rows: Indices = renumbered[rows]  # (templates, words)
        self.names = ["", *(name for _, _, name in fired), *move_names(tags)]
        self.first_move = len(fired) + 1

    def weights(self, weights: Scores, moves: Scores) -> Scores:
        """(names, tags), copied from a model's."""
        return np.vstack([weights[self.model_rows], moves], dtype=np.float64)

    def at(self, t: int) -> list[int]:
        return [row for row in self.rows[:, t].tolist() if row]

    def check(self, fork: Fork, tags: Sequence[str]) -> tuple[int, int, float]:
        """The place and value of a `weight` fork."""
        if len(fork.target) != 2 or fork.target[0] not in self.names[1:] or fork.target[1] not in tags:
            raise InputError(say("fork.weight", target=tuple(str(part)[:30] for part in fork.target[:3])))
        return self.names.index(str(fork.target[0])), tags.index(str(fork.target[1])), WEIGHT.read(fork.value, Origin())


class Frame(Hmm):
    """The shape of the trellis, in which nothing is ruled out. The scores are the chain's own."""

    def __init__(self, sentence: Sentence, tags: Sequence[str]) -> None:
        self.states, self.observations, self.gold = tags, sentence.words, sentence.gold
        self.start, self.transition = np.ones(len(tags)), np.ones((len(tags), len(tags)))
        self.emission = np.ones((len(sentence.words), len(tags)))

    def explain(self, ref: Ref) -> Fact:
        raise KeyError(ref)  # a chain's numbers are explained by `Facts`


class Chain(Lattice):
    """Forks that force or forbid a tag bind Viterbi alone: Z is still the sum over every path."""

    def __init__(
        self, sentence: Sentence, tags: tuple[str, ...], firing: Firing, weights: Scores, forks: Sequence[Fork] = ()
    ) -> None:
        self.firing, self.weights, self.few = firing, weights, len(tags) <= FEW_STATES
        super().__init__(Frame(sentence, tags), forks, logs=True)
        self.arguments = self.start, self.transition, self.free_emission
        self.sums = forward.forward_backward(*self.arguments)
        self.marginals = forward.posteriors(self.sums)
        gold = sentence.gold
        self.gold = [tags.index(tag) for tag in gold] if gold and set(gold) <= set(tags) else None

    def log_table(self, name: str) -> Scores:
        if name == "emission":
            return crf.emission_scores(self.weights, self.firing.rows)
        moves = self.weights[self.firing.first_move :]
        return {"start": moves[-1], "transition": moves[:-1], "end": np.zeros(len(self.states))}[name]

    def cell(self, score: float, role: Role = Role.PLAIN, ref: Ref | None = None) -> Cell:
        return Cell(round(float(score), 3 if self.few else 2), role, ref)

    def move(self, before: int | None) -> int:
        """The row of the weights for coming from a tag, or from the start."""
        return self.firing.first_move + (len(self.states) if before is None else before)

    @cached_property
    def shown_path(self) -> list[int]:
        """The path whose score is worked out: the gold one or, without it, the likeliest tag of each word."""
        return self.gold or self.marginals.argmax(axis=1).tolist()

    @cached_property
    def rivals(self) -> list[tuple[int, int, float]]:
        """For cells off the best path: the word, the tag and the best score through it. One for each score."""
        through = self.delta + viterbi.best_onward(self.transition, self.emission, self.end)
        found = dict[float, tuple[int, int, float]]()
        for t, tag in zip(
            *np.unravel_index(np.argsort(-through.round(9), axis=None, kind="stable"), through.shape), strict=True
        ):
            if len(found) == MOST_RIVALS or through[t, tag] == -np.inf:
                break
            if self.path is not None and self.path[t] != tag:
                found.setdefault(round(through[t, tag], 9), (int(t), int(tag), float(through[t, tag])))
        return list(found.values())

    def moves_of(self, path: Sequence[int]) -> list[int]:
        return [self.move(before) for before in (None, *path[:-1])]

    def path_score(self) -> float:
        return crf.path_score(*self.arguments, np.array(self.shown_path))

    def counts(self, tags: Scores, transition: Scores) -> Scores:
        """(names, tags): how often each feature fires with each tag."""
        found = np.zeros(self.weights.shape)
        fired, counts = crf.state_counts(self.firing.rows, tags)
        found[fired], found[self.firing.first_move :] = counts, np.vstack([transition, tags[0]])
        return found

    @cached_property
    def expected(self) -> Scores:
        moves = [self.pairs(before).sum(axis=0) for before in range(len(self.states))]
        return self.counts(self.marginals, np.array(moves))

    @cached_property
    def observed(self) -> Scores:
        tags = np.eye(len(self.states))[self.shown_path]
        return self.counts(tags, tags[:-1].T @ tags[1:])

    def pairs(self, before: int) -> Scores:
        return forward.move_posteriors(self.sums, self.transition, self.free_emission, before)

    def ways(self, kind: str, t: int, tag: int) -> Scores:
        """(tags,): what a cell of `alpha`, `beta` or `delta` weighs."""
        if kind == "beta":
            return self.transition[tag] + self.free_emission[t + 1] + self.sums.beta[t + 1]
        return self.table(kind)[t - 1] + self.transition[:, tag]

    def table(self, kind: str) -> Scores:
        """(words, tags)"""
        own = {"score": self.free_emission, "marginal": self.marginals, "delta": self.delta}
        return own[kind] if kind in own else getattr(self.sums, kind)
