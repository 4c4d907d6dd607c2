"""One example, from its features to its update, and where each of its numbers comes from."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats, Ints, from_matrix
from tui_nlp.engines.classifying.logistic import Descent, Model
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.logistic import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply, evaluate
from tui_nlp.steps.views import Ref

LONGEST_SUM = 5  # products that a formula writes out


class Givens(NamedTuple):
    """The model holds only the weights of this example's features. A row is a class under softmax."""

    names: Sequence[str]
    x: Floats
    model: Model
    classes: Sequence[str]
    y: int | None
    origin: Callable[[Fact, str, Sequence[int]], Fact]  # says where an x, weight, bias, y, rate or strength is from
    descent: Descent | None = None  # if this example makes an update by itself
    learns: bool = True  # whether the steps go on to the loss and the gradient
    prefix: Ref = ()  # begins every ref
    opening: Text = ""
    company: tuple[Floats, Ints] | None = None  # the training points and their classes


class Example:
    def __init__(self, givens: Givens) -> None:
        self.givens, self.names, self.x, self.model = givens, givens.names, givens.x, givens.model
        self.classes, self.y, self.descent = givens.classes, givens.y, givens.descent
        self.rows, self.size = len(self.model.bias), len(self.x)
        self.document, self.labels = from_matrix(self.x[None], self.names), np.array([self.y or 0])
        self.z = logistic.score(self.model, self.document)
        self.chances: list[float] = logistic.probabilities(self.z)[0].tolist()
        self.label = int(logistic.decide(self.z)[0])
        self.products = self.model.weights[0] * self.x
        self.sums = np.append(self.products.cumsum(), self.z[0, 0])  # the last includes the bias
        self.errors = logistic.errors(self.z, self.labels)[0]

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        return logistic.gradient(self.model, self.document, self.labels)

    def updated(self) -> Model:
        assert self.descent
        model = Model(self.model.weights.copy(), self.model.bias.copy())
        logistic.descend(model, self.document, self.labels, self.descent)
        return model

    @cached_property
    def after(self) -> Model:
        return self.updated()

    @cached_property
    def z_after(self) -> Floats:
        return logistic.score(self.after, self.document)

    @property
    def watched(self) -> int:
        """The class whose probability the steps follow."""
        return 1 if self.rows == 1 else self.label if self.y is None or not self.givens.learns else self.y

    @property
    def corrected(self) -> bool:
        """Whether the steps go on to the error and the gradient."""
        return self.givens.learns and self.y is not None

    @property
    def flat(self) -> bool:
        """Whether the example is a point of a plane, which the model divides."""
        return self.size == 2 and (self.givens.company is not None or not self.givens.prefix)

    @property
    def largest(self) -> int:
        """The feature whose weight moves most; with no features, the bias."""
        return int(abs(self.x).argmax()) if self.size else 0

    def ref(self, *parts: str | int) -> Ref:
        return (*self.givens.prefix, *parts)

    def fact(self, kind: str, *places: int) -> Fact:
        """A place that equals `size`, where a feature is expected, is the bias."""
        return getattr(self, f"_{kind}")(self.ref(kind, *places), *places)

    def explain(self, ref: Ref) -> Fact:
        kind, *places = ref[len(self.givens.prefix) :]
        return self.fact(str(kind), *map(int, places))

    def term(self, kind: str, *places: int) -> Term:
        """Scores, and what they are made of, are too many to work out the origin of each."""
        ref = self.ref(kind, *places)
        match kind, places:
            case "x", (feature,):
                return Term(float(self.x[feature]), "x" + subscript(feature + 1), ref)
            case "weight", (row, feature):
                value = self.model.bias[row] if feature == self.size else self.model.weights[row, feature]
                return Term(float(value), self._parameter(row, feature), ref)
            case "z", (row,):
                return Term(float(self.z[0, row]), self._of("z", row), ref)
            case "z_after", (row,):
                return Term(float(self.z_after[0, row]), self._of("z′", row), ref)
            case "chance", (label,):
                return Term(self.chances[label], f"P({self.classes[label]} | x)", ref)
        return self.fact(kind, *places).term()

    def _bare(self, kind: str, *places: int) -> Fact:
        term = self.term(kind, *places)
        return Fact(self.ref(kind, *places), term.name, term.value)

    def _of(self, symbol: str, row: int, feature: int | None = None) -> str:
        """w₂, or under softmax w₂(sport)."""
        numbered = symbol if feature is None else symbol + subscript(feature + 1)
        return numbered if self.rows == 1 else f"{numbered}({self.classes[row]})"

    def _parameter(self, row: int, feature: int, mark: str = "") -> str:
        return self._of("b" + mark, row) if feature == self.size else self._of("w" + mark, row, feature)

    def _x(self, ref: Ref, feature: int) -> Fact:
        return self.givens.origin(self._bare("x", feature), "x", [feature])

    def _weight(self, ref: Ref, row: int, feature: int) -> Fact:
        kind, places = ("bias", [row]) if feature == self.size else ("weight", [row, feature])
        return self.givens.origin(self._bare("weight", row, feature), kind, places)

    def _y(self, ref: Ref, row: int) -> Fact:
        value = int(self.y == (1 if self.rows == 1 else row))
        return self.givens.origin(Fact(ref, self._of("y", row), value), "y", [])

    def _rate(self, ref: Ref) -> Fact:
        assert self.descent
        return self.givens.origin(Fact(ref, "η", self.descent.rate), "learning_rate", [])

    def _strength(self, ref: Ref) -> Fact:
        assert self.descent
        return self.givens.origin(Fact(ref, "λ", self.descent.strength), "strength", [])

    def _product(self, ref: Ref, feature: int) -> Fact:
        name, expression = f"w{subscript(feature + 1)}x{subscript(feature + 1)}", self.times("weight", 0, feature)
        return Fact(ref, name, float(self.products[feature]), expression)

    def times(self, kind: str, row: int, feature: int) -> Expression:
        return self.term(kind, row, feature) * self.term("x", feature)

    def _sum(self, ref: Ref, feature: int) -> Fact:
        def running(at: int) -> Term:
            return Term(float(self.sums[at]), say("name.sum", n=subscript(at + 1)), self.ref("sum", at))

        product, own = self.times("weight", 0, feature), running(feature)
        return Fact(ref, own.name, own.value, running(feature - 1) + product if feature else product)

    def products_of(self, row: int, kind: str = "weight") -> list[Expression]:
        return [self.times(kind, row, feature) for feature in range(self.size)]

    def _z(self, ref: Ref, row: int) -> Fact:
        if self.rows == 1 and self.size > LONGEST_SUM:
            parts: list[Expression] = [self.term("sum", self.size - 1)]
        else:
            parts = self.products_of(row)
        expression = apply("+", *parts, self.term("weight", row, self.size))
        return self._bare("z", row)._replace(expression=expression, rule="w · x + b")

    def chance_of(self, scores: Sequence[Expression], label: int) -> Expression:
        if self.rows == 1:
            return apply("σ", scores[0] if label else -scores[0])
        z = np.array([evaluate(score) for score in scores])
        if np.abs(z).max() > 500:  # their powers would overflow
            scores = [score - scores[int(z.argmax())] for score in scores]
        return apply("exp", scores[label]) / apply("+", *(apply("exp", score) for score in scores))

    def _power(self, ref: Ref, row: int) -> Fact:
        power = apply("exp", self.term("z", row))
        return Fact(ref, f"exp {self._of('z', row)}", evaluate(power), power)

    def _power_after(self, ref: Ref, row: int) -> Fact:
        power = apply("exp", self.term("z_after", row))
        return Fact(ref, f"exp {self._of('z′', row)}", evaluate(power), power)

    def _chance_from(self, kind: str, label: int) -> Expression:
        return self.chance_of([self.term(kind, row) for row in range(self.rows)], label)

    def _chance(self, ref: Ref, label: int) -> Fact:
        rule = "" if self.rows == 1 else "softmax(z)"
        return self._bare("chance", label)._replace(expression=self._chance_from("z", label), rule=rule)

    def loss(self, label: int, after: bool = False) -> float:
        return float(logistic.cross_entropy(self.z_after if after else self.z, np.array([label]))[0])

    def _loss(self, ref: Ref, label: int) -> Fact:
        name = say("name.loss") if label == self.y else say("name.loss_if", label=self.classes[label])
        return _surprise(Fact(ref, name, self.loss(label)), self.term("chance", label))

    def _loss_after(self, ref: Ref, label: int) -> Fact:
        return _surprise(Fact(ref, say("name.loss_after"), self.loss(label, True)), self.term("chance_after", label))

    def _density(self, ref: Ref, row: int, feature: int) -> Fact:
        """Of a weight under the prior. The bias has none, so its place stands for a weight of 0."""
        assert self.descent
        weight = self.term("weight", row, feature) if feature < self.size else Term(0.0, "0")
        strength = self.term("strength")
        if self.descent.penalty == "l2":
            expression = apply("√", strength / Term(2 * math.pi, "2π")) * apply("exp", -(strength / 2 * weight**2))
        else:
            expression = strength / 2 * apply("exp", -(strength * apply("max", weight, -weight)))
        value = float(logistic.prior(np.array(weight.value), self.descent))
        return Fact(ref, f"p({weight.name})", value, expression, note=say(f"fact.prior_{self.descent.penalty}"))

    def _penalty(self, ref: Ref, row: int, feature: int) -> Fact:
        assert self.descent
        size, strength = abs(float(self.model.weights[row, feature])), self.descent.strength
        name, value = f"λ|{self._parameter(row, feature)}|", strength * size
        if self.descent.penalty == "l2":
            name, value = f"λ/2 {self._parameter(row, feature)}²", strength / 2 * size**2
        if value > 500:
            return Fact(ref, name, value, note=say("fact.extreme_prior"))
        odds = self.term("density", row, feature) / self.term("density", row, self.size)
        return Fact(ref, name, value, -apply("ln", odds))

    def _error(self, ref: Ref, row: int) -> Fact:
        chance = self.term("chance", 1 if self.rows == 1 else row)
        return Fact(ref, self._of("δ", row), float(self.errors[row]), chance - self.term("y", row))

    def _gradient(self, ref: Ref, row: int, feature: int) -> Fact:
        name, error = f"∂L/∂{self._parameter(row, feature)}", self.term("error", row)
        if feature == self.size:
            return Fact(ref, name, float(self.slopes[1][row]), error)
        return Fact(ref, name, float(self.slopes[0][row, feature]) + 0.0, error * self.term("x", feature))

    def _moved(self, ref: Ref, row: int, feature: int) -> Fact:
        assert self.descent
        name, old, rate = self._parameter(row, feature, "′"), self.term("weight", row, feature), self.term("rate")
        slope = self.term("gradient", row, feature)
        if feature == self.size:
            return Fact(ref, name, float(self.after.bias[row]), old - rate * slope)
        value, stepped = float(self.after.weights[row, feature]), old - rate * slope
        if self.descent.penalty == "none":
            return Fact(ref, name, value, stepped)
        if self.descent.penalty == "l2":
            return Fact(ref, name, value, old - rate * (slope + self.term("strength") * old))
        pull = rate * self.term("strength")
        towards_zero = apply("min", stepped + pull, 0) if value < 0 else apply("max", stepped - pull, 0)
        return Fact(ref, name, value, towards_zero, note=say("fact.l1"))

    def _z_after(self, ref: Ref, row: int) -> Fact:
        expression = apply("+", *self.products_of(row, "moved"), self.term("moved", row, self.size))
        return self._bare("z_after", row)._replace(expression=expression, rule="w′ · x + b′")

    def _chance_after(self, ref: Ref, label: int) -> Fact:
        value = float(logistic.probabilities(self.z_after)[0, label])
        rule = "" if self.rows == 1 else "softmax(z′)"
        return Fact(ref, f"P′({self.classes[label]} | x)", value, self._chance_from("z_after", label), rule)


def _surprise(loss: Fact, chance: Term) -> Fact:
    if isinstance(chance.value, float) and 1e-300 < chance.value < 1 - 1e-9:
        return loss._replace(expression=-apply("ln", chance))
    return loss._replace(note=say("fact.extreme_loss"))
