"""Where each number of one prediction comes from, whether its weights were given or learned."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.engines.neural.language_model import Prediction, denominator, predict
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Weights
from tui_nlp.language import subscript
from tui_nlp.lessons.live.given import Explained, activated, weight_name
from tui_nlp.lessons.neural_lm import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

SAFE_SCORE = 80  # beyond this, exp(z) is shown after taking off the largest score, as the engine always does
MOST_SUMMED = 64  # terms of the softmax's denominator that are listed


class Case(NamedTuple):
    """One word to predict from its context."""

    weights: Weights
    context: Sequence[int]  # rows of E
    target: int  # a row of U
    found: Prediction

    @property
    def shift(self) -> float:
        top = float(self.found.z.max())
        return top if abs(top) > SAFE_SCORE else 0.0


def case_of(weights: Weights, context: Sequence[int], target: int, activation: str) -> Case:
    exact = {name: constant(weight.data.astype(float)) for name, weight in weights.items()}
    return Case(exact, context, target, predict(exact, context, target, activation))


class PredictionFacts(Explained):
    """Each ref names the training step (0 for given weights) and the position in the sentence."""

    outcomes: Sequence[str]
    activation: str

    @abstractmethod
    def case(self, step: int, at: int) -> Case: ...

    def weight(self, step: int, at: int, name: str, *place: int) -> Term:
        value = float(self.case(step, at).weights[name].data[place])
        return Term(value, weight_name(name, *place), ("weight", step, name, *place))

    def layer(self, step: int, at: int, name: str) -> list[Term]:
        values = enumerate(getattr(self.case(step, at).found, name).tolist())
        return [Term(value, f"{name}{subscript(n + 1)}", (name, step, at, n)) for n, value in values]

    def products(self, step: int, at: int, matrix: str, row: int, layer: Sequence[Term]) -> Expression:
        return apply("+", *(self.weight(step, at, matrix, row, n) * term for n, term in enumerate(layer)))

    def why_e(self, ref: Ref, step: int, at: int, n: int) -> Fact:
        case = self.case(step, at)
        slot, column = divmod(n, case.weights["E"].shape[1])
        source = self.weight(step, at, "E", case.context[slot], column)
        return Fact(ref, f"e{subscript(n + 1)}", float(case.found.e[n]), source, note=say("why.e", slot=slot + 1))

    def why_h(self, ref: Ref, step: int, at: int, unit: int) -> Fact:
        total = self.products(step, at, "W", unit, self.layer(step, at, "e")) + self.weight(step, at, "b", unit)
        number, value = subscript(unit + 1), float(self.case(step, at).found.h[unit])
        rule = f"{self.activation.replace('relu', 'ReLU')}(W{number}·e + b{number})"
        return Fact(ref, f"h{number}", value, activated(self.activation, total), rule)

    def score_term(self, step: int, at: int, word: int) -> Term:
        return Term(float(self.case(step, at).found.z[word]), f"z({self.outcomes[word]})", ("z", step, at, word))

    def why_z(self, ref: Ref, step: int, at: int, word: int) -> Fact:
        total, term = self.products(step, at, "U", word, self.layer(step, at, "h")), self.score_term(step, at, word)
        bias = self.weight(step, at, "c", word)
        rule = f"U({self.outcomes[word]})·h{' + c' * bool(bias.value)}"
        return Fact(ref, term.name, term.value, total + bias if bias.value else total, rule)

    def exponential(self, step: int, at: int, word: int) -> Expression:
        score, shift = self.score_term(step, at, word), self.case(step, at).shift
        return apply("exp", score - Term(shift, "max z") if shift else score)

    def why_total(self, ref: Ref, step: int, at: int) -> Fact:
        case, count = self.case(step, at), len(self.outcomes)
        name = "Σ exp(z − max z)" if case.shift else "Σ exp(z)"
        fact = Fact(ref, name, denominator(case.found.z, case.shift), rule=name, note=say("why.total", count=count))
        if count > MOST_SUMMED:
            return fact
        return fact._replace(expression=apply("+", *(self.exponential(step, at, word) for word in range(count))))

    def why_p(self, ref: Ref, step: int, at: int, word: int) -> Fact:
        share = self.exponential(step, at, word) / self.term("total", step, at)
        return Fact(ref, f"P({self.outcomes[word]})", float(self.case(step, at).found.p[word]), share)

    def why_loss(self, ref: Ref, step: int, at: int) -> Fact:
        case = self.case(step, at)
        if case.found.p[case.target] < 1e-300:
            return Fact(ref, say("name.loss"), case.found.loss, note=say("why.underflow"))
        return Fact(ref, say("name.loss"), case.found.loss, -apply("ln", self.term("p", step, at, case.target)))

    def why_error(self, ref: Ref, step: int, at: int, word: int) -> Fact:
        case = self.case(step, at)
        error = self.term("p", step, at, word) - Term(int(word == case.target), "y")
        return Fact(ref, f"∂L/∂z({self.outcomes[word]})", float(case.found.errors[word]), error, note=say("why.error"))
