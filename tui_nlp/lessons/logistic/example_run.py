"""The steps of one example: dot product, probability, loss, error, gradient and update."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.classifying import features, logistic
from tui_nlp.engines.classifying.features import Floats
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.lessons.logistic.example_picture import picture
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, terms_of
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

MOST_KNOBS, GIVENS = 8, ("x", "weight", "rate")
Told = tuple[Text, Fact | None, Anchor]  # a step's narration, formula and anchor


class ExampleRun(Run):
    forks_depend_on_history = False

    def __init__(self, example: Example) -> None:
        self.example, self.binary = example, example.rows == 1
        self.given = not example.givens.prefix
        self.heading = "sigmoid" if self.binary else "softmax"
        self.sums = example.size + 1 if self.binary else example.rows  # steps that work out z
        later = ["loss"] if example.givens.learns and (example.y is not None or self.binary) else []
        later += ["error", "gradient"] * example.corrected
        if example.corrected and (descent := example.descent):
            penalised = descent.penalty != "none" and descent.strength > 1e-12 and example.size > 0
            later += [*["prior"] * penalised, "update", "after"]
        self.moments = ["start", *["score"] * self.sums, "chance", *later]

    def __len__(self) -> int:
        return len(self.moments)

    def phases(self) -> Sequence[int]:
        return [0, *(self.moments.index(moment) for moment in ("chance", "gradient") if moment in self.moments)]

    def step(self, index: int) -> Step:
        moment = self.moments[index]
        told = self._score(index - 1) if moment == "score" else getattr(self, f"_{moment}")()
        step = Step(picture(self.example, moment, max(index - 1, 0)), *told)
        if not self.given:
            return step
        refs = [term.ref for term in terms_of(step.formula and step.formula.expression) if term.ref]
        facts = [self.explain(ref) for ref in refs[:MOST_KNOBS] if ref[0] in GIVENS]
        knobs = [fact.knob._replace(fork=fact.knob.fork._replace(step=index)) for fact in facts if fact.knob]
        options = [
            Option(name, Fork(index, "y", (), label), chosen=label == self.example.y)
            for label, name in enumerate(self.example.classes)
        ]
        asks = moment in ("loss", "error") or (moment == "chance" and index == len(self) - 1)
        return step._replace(
            knobs=list(dict.fromkeys(knobs)), decision=Decision(say("fork.y"), options) if asks else None
        )

    def _scoring(self) -> Anchor:
        return Anchor(logistic.score, "z", partial(logistic.score, self.example.model, self.example.document))

    def _start(self) -> Told:
        example, opening = self.example, self.example.givens.opening
        if example.y is not None:
            opening = say("both", first=opening, second=say("step.target", label=example.classes[example.y]))
        return opening, None, self._scoring()

    def _score(self, now: int) -> Told:
        example = self.example
        if not self.binary:
            fact = example.fact("z", now)
            return say("step.class_score", label=example.classes[now], z=fact.value), fact, self._scoring()
        if now == example.size:
            fact = example.fact("z", 0)
            key = "step.bias" if fact.value else "step.zero_score"
            return say(key, z=fact.value, label=example.classes[example.label]), fact, self._scoring()
        push = float(example.products[now])
        key = "push" if push else "no_weight" if example.x[now] else "absent"
        narration = say(f"step.{key}", name=example.names[now], push=abs(push), label=example.classes[push > 0])
        anchor = Anchor(features.dot, "terms", partial(features.dot, example.document, example.model.weights))
        return narration, example.fact("sum", now), anchor

    def _chance(self) -> Told:
        example, function = self.example, logistic.sigmoid if self.binary else logistic.softmax
        label, chance = example.classes[example.label], example.chances[example.label]
        key = "tie" if example.chances.count(chance) > 1 else "sigmoid" if self.binary else "softmax"
        numbers = {"positive": example.chances[1], "second": example.classes[1]}
        narration: Text = say(f"step.{key}", label=label, chance=chance, **numbers)
        if example.y is not None:
            gold = say("step.right" if example.y == example.label else "step.wrong", label=example.classes[example.y])
            narration = say("both", first=narration, second=gold)
        anchor = Anchor(function, "return", partial(function, example.z))
        return narration, example.fact("chance", example.watched), anchor

    def _loss(self) -> Told:
        example = self.example
        label = 1 if example.y is None else example.y
        if example.y is None:
            narration = say("step.both_losses", positive=example.loss(1), negative=example.loss(0))
        else:
            narration = say("step.loss", label=example.classes[label], chance=example.chances[label])
        anchor = Anchor(logistic.cross_entropy, "loss", partial(logistic.cross_entropy, example.z, example.labels))
        return narration, example.fact("loss", label), anchor

    def _descent(self, variable: str) -> Anchor:
        example = self.example
        return Anchor(
            logistic.gradient, variable, partial(logistic.gradient, example.model, example.document, example.labels)
        )

    @property
    def _row(self) -> int:
        return 0 if self.binary else self.example.watched

    def _error(self) -> Told:
        key = "step.errors" if not self.binary else "step.too_low" if self.example.y else "step.too_high"
        return say(key), self.example.fact("error", self._row), self._descent("error")

    def _gradient(self) -> Told:
        example, feature = self.example, self.example.largest
        name = example.names[feature] if example.size else say("panel.bias")
        narration = say("step.gradient" if example.descent else "step.share", name=name)
        return narration, example.fact("gradient", self._row, feature), self._descent("slopes")

    def _prior(self) -> Told:
        example = self.example
        assert example.descent
        call, penalty = partial(logistic.prior, example.model.weights, example.descent), example.descent.penalty
        anchor = Anchor(logistic.prior, "density", call, occurrence=int(penalty == "l1"))
        return say(f"step.prior_{penalty}"), example.fact("penalty", self._row, example.largest), anchor

    def _update(self) -> Told:
        example = self.example
        assert example.descent
        narration: Text = say(f"step.update_{example.descent.penalty}", rate=example.descent.rate)
        if example.flat and example.descent.penalty == "none" and example.descent.rate:
            narration = say("both", first=narration, second=say("step.boundary"))
        anchor = Anchor(logistic.descend, "bias", example.updated, occurrence=1)
        return narration, example.fact("moved", self._row, example.largest), anchor

    def _after(self) -> Told:
        example = self.example
        assert example.y is not None
        before, after = example.loss(example.y), example.loss(example.y, after=True)
        narration = say("step.better" if after < before else "step.no_better", before=before, after=after)
        was, now = example.label == example.y, logistic.decide(example.z_after)[0] == example.y
        side = say(
            "step." + (("stays_right" if was else "crossed") if now else "crossed_back" if was else "stays_wrong")
        )
        anchor = Anchor(logistic.score, "z", partial(logistic.score, example.after, example.document))
        return say("both", first=narration, second=side), example.fact("chance_after", example.watched), anchor

    def explain(self, ref: Ref) -> Fact:
        return self.example.explain(ref)

    def result(self) -> dict[str, Any]:
        example = self.example
        found: dict[str, Any] = {"label": example.label if self.given else example.classes[example.label]}
        scores = example.z[0].tolist()
        found |= {"z": scores[0], "p_positive": example.chances[1]} if self.binary else {"scores": scores}
        found["probabilities"] = example.chances
        if "loss" in self.moments and self.binary:
            found |= {"loss_if_positive": example.loss(1), "loss_if_negative": example.loss(0)}
        if "gradient" in self.moments and example.y is not None:
            errors = example.errors.tolist()
            found |= {"loss": example.loss(example.y)} | ({"error": errors[0]} if self.binary else {"errors": errors})
            found |= self._parameters(*example.slopes, ("grad_weights", "grad_bias", "grad_rows"))
        if "update" in self.moments:
            found |= self._parameters(*example.after, ("weights_after", "bias_after", "rows_after"))
            found["p_after"] = example.fact("chance_after", example.watched).value
        return found

    def _parameters(self, weights: Floats, bias: Floats, names: tuple[str, str, str]) -> dict[str, Any]:
        """A list and a number; or under softmax a row for each class, with its bias last."""
        if self.binary:
            return {names[0]: weights[0].tolist(), names[1]: float(bias[0])}
        return {names[2]: np.column_stack([weights, bias]).tolist()}

    def cost(self, original: ExampleRun, index: int) -> Cost:
        label = self.example.watched
        kind = "chance_after" if "after" in self.moments and "after" in original.moments else "chance"
        before, after = (run.example.fact(kind, label).value for run in (original, self))
        return Cost(say(f"cost.{kind}", label=self.example.classes[label], before=before, after=after))

    def saved(self) -> bytes:
        raise InputError(say("error.nothing_to_save"))

    def labelled(self) -> list[str]:
        raise InputError(say("error.nothing_to_save"))
