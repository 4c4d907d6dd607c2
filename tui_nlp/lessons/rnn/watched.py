"""One sentence going through a trained network, with the origin of each of its numbers."""

from __future__ import annotations

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural.functions import logsumexp
from tui_nlp.engines.neural.recurrent import Reading
from tui_nlp.engines.neural.recurrent_networks import CrfTagger, Tagger, batch_of
from tui_nlp.engines.neural.tensor import Array, constant
from tui_nlp.engines.neural.training import Weights, finish
from tui_nlp.engines.words.ngram_counts import UNKNOWN
from tui_nlp.language import subscript
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.corpus import Lexicon, Sentence
from tui_nlp.lessons.rnn.facts import CellFacts, Place
from tui_nlp.steps.formula import Expression, Fact, apply
from tui_nlp.steps.views import Ref


class Pass(NamedTuple):
    weights: Weights
    reading: Reading
    features: Array  # (targets, directions × width)
    scores: Array  # (targets, outcomes)
    probabilities: Array
    chosen: list[int]


class Watched(CellFacts):
    lexicon: Lexicon
    network: Tagger
    _last: tuple[int, Pass] | None = None

    @abstractmethod
    def weights_at(self, step: int) -> Weights: ...

    @property
    def has_crf(self) -> bool:
        return isinstance(self.network, CrfTagger)

    def watch(self, sentence: Sentence, shown: str, typed: bool, seed: int) -> None:
        self.sentence, self.shown, self.typed, self.seed = sentence, shown, typed, seed
        self.example = self.lexicon.example(sentence)
        self.words = ["<s>"] * (self.lexicon.task == "generate") + list(sentence.words)
        unknown = [word for word, token in zip(self.words, self.example.tokens, strict=True) if token == UNKNOWN]
        self.remarks = [
            *[say("remark.unknown", words=tuple(dict.fromkeys(unknown))[:5])] * bool(unknown and typed),
            *self.remarks,
        ]

    def passed(self, step: int) -> Pass:
        """In double precision, so that every formula adds up."""
        if self._last is None or self._last[0] != step:
            network, batch = self.network, batch_of([self.example])
            weights = {name: constant(weight.data.astype(float)) for name, weight in self.weights_at(step).items()}
            reading = finish(self.stack.read(weights, weights["E"][batch.tokens]))
            features = network.features(reading, batch.real)
            scores = network.output(weights, features)
            p, chosen = network.probabilities(weights, scores, batch), network.decide(weights, scores, batch)
            self._last = step, Pass(weights, reading, features.data, scores.data, p, chosen.tolist())
        return self._last[1]

    def reading(self, step: int) -> Reading:
        return self.passed(step).reading

    def from_input(self, at: Place, gate: str, unit: int) -> Expression:
        column = self.term("column", at.step, self.weight_key(at, "W", gate), unit)
        return apply("dot", column, self.term("vector", *at, "x"))

    def from_state(self, at: Place, gate: str, unit: int) -> Expression:
        h, column = (
            self.term("vector", *at.before, "h"),
            self.term("column", at.step, self.weight_key(at, "U", gate), unit),
        )
        return apply("dot", column, self.term("vector", *at, "r") * h if gate == "n" else h)

    def why_column(self, ref: Ref, step: int, name: str, unit: int) -> Fact:
        values = tuple(self.passed(step).weights[name].data[:, unit].tolist())
        return Fact(ref, f"{name.rpartition('.')[2]}[{unit + 1}]", values, note=say("why.column"))

    def why_vector(self, ref: Ref, step: int, layer: int, way: int, t: int, name: str) -> Fact:
        label = f"{name}{subscript(t + 1)}"
        if name != "x":
            return Fact(
                ref, label, tuple(self.values(Place(step, layer, way, t), name).tolist()), note=say("why.vector")
            )
        if layer:
            below = [self.values(Place(step, layer - 1, each, t), "h") for each in range(self.stack.directions)]
            return Fact(ref, label, tuple(np.concatenate(below).tolist()), note=say("why.below"))
        row = self.passed(step).weights["E"].data[self.example.tokens[t]]
        return Fact(ref, label, tuple(row.tolist()), note=say("why.embedding", word=self.words[t]))

    def why_features(self, ref: Ref, step: int, row: int) -> Fact:
        note = say("why.final" if self.lexicon.task == "classify" else "why.features")
        return Fact(ref, "h", tuple(self.passed(step).features[row].tolist()), note=note)

    def why_z(self, ref: Ref, step: int, row: int, outcome: int) -> Fact:
        product = apply("dot", self.term("column", step, "V", outcome), self.term("features", step, row))
        value = float(self.passed(step).scores[row, outcome])
        return Fact(
            ref, f"z({self.lexicon.outcomes[outcome]})", value, product + self.term("weight", step, "c", outcome)
        )

    def why_normaliser(self, ref: Ref, step: int, row: int) -> Fact:
        value = logsumexp(self.passed(step).scores[row]).item()
        return Fact(ref, "ln Σ exp(z)", value, note=say("why.normaliser", count=len(self.lexicon.outcomes)))

    def why_p(self, ref: Ref, step: int, row: int, outcome: int) -> Fact:
        fact = Fact(ref, f"P({self.lexicon.outcomes[outcome]})", float(self.passed(step).probabilities[row, outcome]))
        if self.has_crf:
            return fact._replace(note=say("why.marginal", score=float(self.passed(step).scores[row, outcome])))
        return fact._replace(
            expression=apply("exp", self.term("z", step, row, outcome) - self.term("normaliser", step, row))
        )
