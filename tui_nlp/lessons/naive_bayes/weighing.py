"""One text on the balance: what each of its words does, and where every number comes from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.classifying import naive_bayes
from tui_nlp.engines.classifying.features import numbers_in
from tui_nlp.lessons.naive_bayes import say
from tui_nlp.lessons.naive_bayes.models import Classifier
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Evidence, Fact, Term, apply
from tui_nlp.steps.views import Ref

LONGEST_PRODUCT = 12  # factors; a longer text is explained in logarithms


class Weighing:
    """Time t is after the text's first t words. Steps: the start, each prior, the totals, each word, the verdict."""

    def __init__(self, classifier: Classifier, text: str) -> None:
        self.classifier, self.text, self.source, self.scheme = classifier, text, classifier.source, classifier.scheme
        self.classes, self.model = self.scheme.classes, classifier.model
        document = self.scheme.read([text], binary=False)
        self.words, self.features = document.names(), numbers_in(self.scheme.vocabulary, document).tolist()
        self.fates, seen = list[str](), set[int]()
        for feature in self.features:
            repeated = self.scheme.recipe.binary and feature in seen
            fate = "ignored" if feature in classifier.ignored else "repeated" if repeated else "counted"
            self.fates.append("unknown" if feature < 0 else fate)
            seen.add(feature)
        counted = np.array([fate == "counted" for fate in self.fates], bool)
        self.counted = np.array(self.features, np.intp)[counted]
        self.factors: list[int] = np.append(0, counted.cumsum()).tolist()  # how many words count by each time
        self.scores = naive_bayes.running(self.model, self.counted)[self.factors]  # [times, classes]
        self.chances, self.end = naive_bayes.posterior(self.scores), len(self.words)
        final = self.scores[-1]
        self.label = int(naive_bayes.best(final)) if final.max() > -math.inf else None
        self.tied = np.flatnonzero(np.isclose(final, final.max(), rtol=1e-12, atol=0)).tolist()
        self.left, self.right = sorted(np.argsort(-final, kind="stable")[:2].tolist())  # the two classes on the balance
        with np.errstate(invalid="ignore"):
            self.balance = self.scores[:, self.right] - self.scores[:, self.left]
        self.totals_step = len(self.classes) + 1

    @cached_property
    def reach(self) -> float:
        """The furthest that the balance tips."""
        return float(np.abs(self.balance[np.isfinite(self.balance)]).max(initial=1.0))

    @cached_property
    def is_short(self) -> bool:
        """Whether plain products will do."""
        return len(self.counted) <= LONGEST_PRODUCT and not ((self.scores < -600) & (self.scores > -math.inf)).any()

    def pan(self, time: int) -> tuple[float, float]:
        """What goes on the left and on the right at a time: the priors, and then a word's likelihoods."""
        chances = self.model.likelihood[:, self.features[time - 1]] if time else self.model.prior
        return float(chances[self.left]), float(chances[self.right])

    def push(self, time: int) -> float:
        left, right = (math.log(chance) if chance else -math.inf for chance in self.pan(time))
        return right - left

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, f"_{ref[0]}")(ref, *ref[1:])

    def term(self, *ref: str | int) -> Term:
        return self.explain(ref).term()

    def _lines(self, label: int | None = None, feature: int | None = None) -> Sequence[Evidence]:
        return self.source.corpus.evidence(label, feature) if self.source.corpus else ()

    def _texts(self, ref: Ref, label: int | None = None) -> Fact:
        counts = self.source.counts.texts
        if label is None:
            return Fact(ref, "N", int(counts.sum()), note=say("fact.all_texts"), evidence=self._lines())
        name, note = f"N({self.classes[label]})", say("fact.texts", label=self.classes[label])
        return Fact(ref, name, int(counts[label]), note=note, evidence=self._lines(label))

    def _prior(self, ref: Ref, label: int) -> Fact:
        name, value = f"P({self.classes[label]})", float(self.model.prior[label])
        knob = Knob(name, Fork(label + 1, "prior", (self.classes[label],), value))
        if self.classifier.priors_changed:
            return Fact(ref, name, value, note=say("fact.changed_prior"), knob=knob)
        part, whole = self.term("texts", label), self.term("texts")
        return Fact(ref, name, value, part / whole, knob=knob, exact=f"{part.value}/{whole.value}")

    def _tokens(self, ref: Ref, label: int) -> Fact:
        note = say("fact.binary_tokens" if self.scheme.recipe.binary else "fact.tokens", label=self.classes[label])
        name = say("name.tokens", label=self.classes[label])
        return Fact(ref, name, self.source.tokens[label], note=note, evidence=self._lines(label))

    def _vocabulary(self, ref: Ref) -> Fact:
        return Fact(ref, "|V|", len(self.scheme.vocabulary), note=say("fact.vocabulary"), evidence=self._lines())

    def _alpha(self, ref: Ref) -> Fact:
        alpha = self.classifier.alpha
        knob = Knob("α", Fork(self.totals_step, "alpha", (), alpha))
        return Fact(ref, "α", int(alpha) if alpha == int(alpha) else alpha, note=say("fact.alpha"), knob=knob)

    def _count(self, ref: Ref, feature: int, label: int) -> Fact:
        word, name = self.scheme.vocabulary[feature], self.classes[label]
        note = say("fact.binary_count" if self.scheme.recipe.binary else "fact.count", word=word, label=name)
        count = int(self.source.counts.features[label, feature])
        return Fact(ref, f"C({word}, {name})", count, note=note, evidence=self._lines(label, feature))

    def _denominator(self, ref: Ref, label: int) -> Fact:
        value = self.source.tokens[label] + self.term("alpha").value * len(self.scheme.vocabulary)  # type: ignore[operator]
        expression = self.term("tokens", label) + self.term("alpha") * self.term("vocabulary")
        return Fact(ref, say("name.denominator", label=self.classes[label]), value, expression)

    def _likelihood(self, ref: Ref, feature: int, label: int) -> Fact:
        word, value = self.scheme.vocabulary[feature], float(self.model.likelihood[label, feature])
        name, alpha = f"P({word} | {self.classes[label]})", self.classifier.alpha
        step = self.totals_step + 1 + self.features.index(feature)
        knob = Knob(name, Fork(step, "likelihood", (word, self.classes[label]), value))
        whole = self.explain(("denominator", label))
        if (label, feature) in self.classifier.changed or not whole.value or whole.expression is None:
            return Fact(ref, name, value, note=say("fact.changed" if whole.value else "fact.empty_class"), knob=knob)
        count = int(self.source.counts.features[label, feature])
        exact = f"{count + int(alpha)}/{whole.value}" if alpha == int(alpha) else ""
        expression = (self.term("count", feature, label) + self.term("alpha")) / whole.expression
        return Fact(ref, name, value, expression, say("rule.likelihood"), knob=knob, exact=exact)

    def factor(self, time: int, label: int) -> Term:
        return self.term("likelihood", self.features[time - 1], label) if time else self.term("prior", label)

    def _push(self, ref: Ref, time: int) -> Fact:
        name = say("name.push", word=self.words[time - 1]) if time else say("name.prior_push")
        if not all(self.pan(time)):
            push = self.push(time)
            return Fact(ref, name, "–" if math.isnan(push) else push, note=say("fact.ruled_out"))
        ratio = self.factor(time, self.right) / self.factor(time, self.left)
        return Fact(ref, name, self.push(time), apply("ln", ratio))

    def _balance(self, ref: Ref, time: int) -> Fact:
        name, value = say("name.balance", n=time), float(self.balance[time])
        if not math.isfinite(value):
            return Fact(ref, name, "–" if math.isnan(value) else value, note=say("fact.ruled_out"))
        note = say("fact.balance", left=self.classes[self.left], right=self.classes[self.right])
        if not time:
            return Fact(ref, name, value, self.term("push", 0), note=note)
        before = Term(float(self.balance[time - 1]), say("name.balance", n=time - 1), ("balance", time - 1))
        counts = self.fates[time - 1] == "counted"
        return Fact(ref, name, value, before + self.term("push", time) if counts else before, note=note)

    def _seen(self, time: int) -> object:
        return say("name.text") if time == self.end else say("name.words", n=time)

    def _score_term(self, time: int, label: int) -> Term:
        name = say("name.score", label=self.classes[label], seen=self._seen(time))
        return Term(float(self.scores[time, label]), name, ("score", time, label))

    def _score(self, ref: Ref, time: int, label: int) -> Fact:
        own = self._score_term(time, label)
        if time and self.fates[time - 1] != "counted":
            return Fact(ref, own.name, own.value, self._score_term(time - 1, label))
        added = apply("ln", self.factor(time, label))
        return Fact(ref, own.name, own.value, self._score_term(time - 1, label) + added if time else added)

    def _joint(self, ref: Ref, time: int, label: int) -> Fact:
        factors = [self.factor(at, label) for at in range(time + 1) if not at or self.fates[at - 1] == "counted"]
        name = say("name.joint", label=self.classes[label], seen=self._seen(time))
        rule = f"P({self.classes[label]}) × ∏ P(w | {self.classes[label]})"
        return Fact(ref, name, math.exp(self.scores[time, label]), apply("*", *factors), rule)

    def _posterior(self, ref: Ref, time: int, label: int) -> Fact:
        name = say("name.posterior", label=self.classes[label], seen=self._seen(time))
        value, labels = float(self.chances[time, label]), range(len(self.classes))
        if math.isnan(value):
            return Fact(ref, name, "–", note=say("fact.all_ruled_out"))
        if self.is_short:
            joints = [self.term("joint", time, other) for other in labels]
            return Fact(ref, name, value, joints[label] / apply("+", *joints), say("rule.posterior"))
        top = self._score_term(time, int(self.scores[time].argmax()))
        shifted = [apply("exp", self._score_term(time, other) - top) for other in labels]
        return Fact(ref, name, value, shifted[label] / apply("+", *shifted), say("rule.log_posterior"))
