"""One sentence under one set of weights: every table that the steps are cut from."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.sequences import crf, forward, viterbi
from tui_nlp.engines.sequences.crf_features import extract, paired_features, paired_rows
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

START = -1  # in place of the tag before the first word
MOST_RIVALS = 3
MOST_PAIRED_TAGS = 20  # where every word has a table of transitions of its own


class Firing:
    """The model's features that fire in a sentence, numbered from 1; after them come the transitions."""

    def __init__(self, words: Sequence[str], tags: tuple[str, ...], known: Mapping[str, int]) -> None:
        index, rows = extract(number([words]), [len(words)])
        rows = np.array([0, *(known.get(name, 0) for name in index)])[rows]
        if (paired := paired_features(known)) and len(tags) > MOST_PAIRED_TAGS:
            raise InputError(say("error.paired_tags", limit=MOST_PAIRED_TAGS))
        pairs = paired_rows(words, tags, paired) if paired else np.zeros((0, len(words), len(tags) + 1), np.intp)
        names = {known[name]: name for name in (*index, *paired) if name in known}
        self.model_rows: list[int] = np.unique([0, *np.unique(rows), *np.unique(pairs)]).tolist()
        self.rows: Indices = np.searchsorted(self.model_rows, rows)  # (templates, words)
        self.pairs: Indices = np.searchsorted(self.model_rows, pairs)  # (templates, words, tags before + 1)
        self.paired: list[int] = np.unique(self.pairs[self.pairs > 0]).tolist()
        self.names = ["", *(names[row] for row in self.model_rows[1:]), *move_names(tags)]
        self.first_move = len(self.model_rows)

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
        start, transition = moves[-1], moves[:-1]
        if self.firing.paired:
            start, transition = crf.move_scores(self.weights, moves, self.firing.pairs)
        return {"start": start, "transition": transition, "end": np.zeros(len(self.states))}[name]

    def cell(self, score: float, role: Role = Role.PLAIN, ref: Ref | None = None) -> Cell:
        return Cell(round(float(score), 3 if self.few else 2), role, ref)

    def move(self, before: int) -> int:
        """The row of the weights for coming from a tag, or from START."""
        return self.firing.first_move + before % (len(self.states) + 1)

    def moves(self, t: int, before: int) -> list[int]:
        """That row, and those of the features that see this tag before word t."""
        return [self.move(before), *filter(None, self.firing.pairs[:, t, before].tolist())]

    def moves_along(self, path: Sequence[int]) -> list[tuple[int, int]]:
        """The row and tag of each weight that a path's moves add."""
        return [(row, path[t]) for t, before in enumerate([START, *path[:-1]]) for row in self.moves(t, before)]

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

    def path_score(self) -> float:
        return crf.path_score(*self.arguments, np.array(self.shown_path))

    def counts(self, tags: Scores, pairs: Callable[[int], Scores]) -> Scores:
        """(names, tags): how often each feature fires with each tag. `pairs` is as the method of that name."""
        found = np.zeros(self.weights.shape)
        fired, counts = crf.state_counts(self.firing.rows, tags)
        found[fired] = counts
        for before in range(START, len(self.states)):
            places, taken = (slice(1), tags[:1]) if before == START else (slice(1, None), pairs(before))
            found[self.move(before)] = taken.sum(axis=0)
            for rows in self.firing.pairs[:, places, before]:
                np.add.at(found, rows, taken)
        return found

    @cached_property
    def expected(self) -> Scores:
        return self.counts(self.marginals, self.pairs)

    @cached_property
    def observed(self) -> Scores:
        tags = np.eye(len(self.states))[self.shown_path]
        return self.counts(tags, lambda before: tags[:-1, before, None] * tags[1:])

    def pairs(self, before: int) -> Scores:
        """(words - 1, tags): the probability of each move out of `before`."""
        return forward.move_posteriors(self.sums, self.transition, self.free_emission, before)

    def ways(self, kind: str, t: int, tag: int) -> Scores:
        """(tags,): what a cell of `alpha`, `beta` or `delta` weighs."""
        moves = viterbi.by_column(self.transition, self.length)
        if kind == "beta":
            return moves[t, tag] + self.free_emission[t + 1] + self.sums.beta[t + 1]
        return self.table(kind)[t - 1] + moves[t - 1, :, tag]

    def table(self, kind: str) -> Scores:
        """(words, tags)"""
        own = {"score": self.free_emission, "marginal": self.marginals, "delta": self.delta}
        return own[kind] if kind in own else getattr(self.sums, kind)
