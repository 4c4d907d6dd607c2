"""The learned parser's way through one sentence, with what it read and how it scored each action."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.syntax.features import Features, features, legal_kinds, places
from tui_nlp.engines.syntax.network import Floats, Layers, Parser, forward, log_softmax
from tui_nlp.engines.syntax.search import Beam, beam_search
from tui_nlp.engines.syntax.transitions import NONE, Batch, apply
from tui_nlp.lessons.parse.actions import Action
from tui_nlp.lessons.parse.sentence import Task
from tui_nlp.lessons.parse.trace import Trace


class Reading(NamedTuple):
    """The network at one configuration."""

    places: list[int]
    features: Features
    layers: Layers
    log_probabilities: Floats  # (actions,)


class Round(NamedTuple):
    beam: Beam
    winner: int  # the place of the hypothesis that the steps follow


class Decoding:
    """With a beam, the steps follow the hypothesis that wins. A forced action restarts the search from there."""

    def __init__(
        self, parser: Parser, task: Task, tags: Sequence[str], width: int, forced: Mapping[int, Action]
    ) -> None:
        self.parser, self.task, self.tags, self.width = parser, task, tags, width
        self.encoded = parser.vocabulary.encode([task.words], [tags])
        self.taken: list[int] = []  # each action, as an output of the network
        self.rounds: list[Round] = []  # the beam after each action
        self._readings: dict[int, Reading] = {}
        self._search()
        for number, action in sorted(forced.items()):
            self._force(number, action)
        self.actions = {number: self.action(output) for number, output in enumerate(self.taken, 1)}
        self.actions |= {number: action for number, action in forced.items() if action.label}

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.task, self.parser.system, self.actions)

    def action(self, output: int) -> Action:
        label = self.parser.actions.labels[output]
        return Action(
            int(self.parser.actions.moves[output]), "" if label == NONE else self.parser.vocabulary.labels[label]
        )

    def batch(self, index: int) -> Batch:
        """The configuration at step `index`."""
        if index == 0:
            return Batch(self.parser.system, [len(self.task.words)])
        beam, winner = self.rounds[index - 1]
        return beam.batch.take(np.array([winner]))

    def _search(self) -> None:
        """Go on from the actions taken so far."""
        start = self.rounds[-1].beam.scores[0, self.rounds[-1].winner] if self.rounds else 0
        beams = [
            beam._replace(batch=beam.batch.take(np.arange(self.width)), scores=beam.scores + start)
            for beam in beam_search(self.parser, self.batch(len(self.taken)), *self.encoded, self.width)
        ]
        rounds, place = [], 0
        for beam in reversed(beams):
            rounds.append(Round(beam, place))
            place = int(beam.parents[0, place])
        for found in reversed(rounds):
            if not len(self.batch(len(self.taken)).rows):  # the winner has ended, though others go on
                break
            self.rounds.append(found)
            self.taken.append(int(found.beam.actions[0, found.winner]))

    def _force(self, number: int, action: Action) -> None:
        output = self.likeliest(number - 1, action) if number <= len(self.taken) else None
        if output is None:  # a trace of the same moves says why this one cannot be made
            before = {at: self.action(taken) for at, taken in enumerate(self.taken[: number - 1], 1)}
            Trace(self.task._replace(heads=None), self.parser.system, {**before, number: action})
            raise AssertionError("the network and the transition system disagree on what is legal")
        if output == self.taken[number - 1] or action == Action(self.action(self.taken[number - 1]).move):
            return
        score = self.score(number - 1) + self.reading(number - 1).log_probabilities[output]
        batch, parent = self.batch(number - 1), self.rounds[number - 2].winner if number > 1 else 0
        apply(batch, self.parser.actions.moves[[output]], self.parser.actions.labels[[output]])
        self.taken[number - 1 :] = [output]
        self.rounds[number - 1 :] = [Round(Beam(batch, *(np.array([[x]]) for x in (parent, output, score))), 0)]
        self._readings.clear()
        self._search()

    def likeliest(self, index: int, action: Action) -> int | None:
        """The output for an action: that of its label if the network knows it, or else its move's likeliest."""
        legal = [output for output in self.ranking(index) if self.parser.actions.moves[output] == action.move]
        return next((output for output in legal if self.action(output) == action), legal[0] if legal else None)

    def reading(self, index: int) -> Reading:
        if index not in self._readings:
            parser, batch = self.parser, self.batch(index)
            seen = features(batch, *self.encoded, parser.vocabulary)
            layers = forward(parser.weights, seen)
            log_probabilities = log_softmax(layers.scores, legal_kinds(batch)[:, parser.actions.kinds])[0]
            self._readings[index] = Reading(places(batch)[0].tolist(), seen, layers, log_probabilities)
        return self._readings[index]

    def ranking(self, index: int) -> list[int]:
        """The legal outputs, likeliest first."""
        found = self.reading(index).log_probabilities
        return np.argsort(-found, stable=True)[: np.isfinite(found).sum()].tolist()

    def probability(self, index: int, output: int) -> float:
        return float(np.exp(float(self.reading(index).log_probabilities[output])))

    def score(self, index: int) -> float:
        """ln P of the first `index` actions."""
        return float(self.rounds[index - 1].beam.scores[0, self.rounds[index - 1].winner]) if index else 0.0

    def history(self, index: int, place: int, count: int) -> list[int]:
        """The last outputs of a hypothesis at step `index`, as far back as a forced action."""
        outputs = []
        for found in self.rounds[max(index - count, 0) : index][::-1]:
            place = min(place, found.beam.actions.shape[1] - 1)
            outputs.append(int(found.beam.actions[0, place]))
            place = int(found.beam.parents[0, place])
        return outputs[::-1]
