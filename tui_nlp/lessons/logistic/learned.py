"""Weights that were trained or loaded: the examples that they score, and where their numbers come from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats, restrict
from tui_nlp.engines.classifying.logistic import Model
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.classifying.corpus import Corpus, Scheme
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example, Givens
from tui_nlp.lessons.logistic.trainer import Points, Trainer
from tui_nlp.steps.formula import Evidence, Fact, Term, apply
from tui_nlp.steps.views import Ref

KIND = "logistic"
SUBJECT = -1  # the example to classify, where a number from 0 is a training example


class Loaded:
    def __init__(self, scheme: Scheme, model: Model) -> None:
        self.scheme, self.model = scheme, model


@lru_cache(2)
def loaded(data: Data) -> Loaded:
    from tui_nlp.formats.model_file import Stored, read_model
    from tui_nlp.lessons.classifying.storing import VERSION, scheme_of

    def restore(stored: Stored) -> Loaded:
        scheme, model = scheme_of(stored), Model(*(stored.arrays[name].astype(float) for name in Model._fields))
        rows = 1 if len(scheme.classes) == 2 else len(scheme.classes)
        shaped = (model.weights.shape, model.bias.shape) == ((rows, len(scheme.vocabulary)), (rows,))
        if not shaped or not all((np.abs(part) < 1e30).all() for part in model):
            raise ValueError("these are not weights")
        return Loaded(scheme, model)

    return read_model(data.raw(), data.name, KIND, VERSION, restore)


class Learned:
    """Refs: ("at", step, example, …) within an example, and otherwise (kind, step, …)."""

    def __init__(self, source: Trainer | Loaded, subject: str | Floats, gold: int | None) -> None:
        self.source, self.scheme, self.subject, self.gold = source, source.scheme, subject, gold
        self.trainer = source if isinstance(source, Trainer) else None
        self.steps = self.trainer.steps if self.trainer else 0
        self.model, self.example = lru_cache(3)(self._model), lru_cache(300)(self._example)
        self.scores = lru_cache(3)(self._scores)

    def _model(self, step: int) -> Model:
        return self.source.model(step) if isinstance(self.source, Trainer) else self.source.model

    def _scores(self, step: int) -> Floats:
        """Of the watched examples."""
        assert self.trainer
        return logistic.score(self.model(step), self.trainer.sample)

    def size(self, number: int) -> int:
        return len(self._features(number)[0])

    def _features(self, number: int) -> tuple[list[int], Floats, Text]:
        """An example's distinct features, their values, and a sentence that introduces it."""
        data = self.trainer.data if self.trainer else None
        if isinstance(data, Points):
            x = np.asarray(self.subject) if number == SUBJECT else data.x[number]
            return list(range(len(x))), x, say("step.point" if number == SUBJECT else "step.picked", n=number + 1)
        if number == SUBJECT:
            read = self.scheme.read([str(self.subject)])
            document = restrict(read, self.scheme.vocabulary)
            opening = say("step.text", known=len(document.features), count=len(read.features))
        else:
            assert data
            document, opening = data.documents.span(number, number + 1), say("step.picked", n=number + 1)
        counts = Counter(document.features.tolist())
        return list(counts), np.array(list(counts.values()), float), opening

    def _example(self, step: int, number: int) -> Example:
        (features, x, opening), model, trainer = self._features(number), self.model(step), self.trainer

        def origin(fact: Fact, kind: str, places: Sequence[int]) -> Fact:
            if kind in ("weight", "bias"):
                feature = features[places[1]] if kind == "weight" else -1
                return self._weight((), step, places[0], feature)._replace(ref=fact.ref, name=fact.name)
            if kind == "x" and isinstance(self.subject, str):
                note = "fact.present" if self.scheme.recipe.binary else "fact.count"
                return fact._replace(note=say(note, word=self.scheme.vocabulary[features[places[0]]]))
            return fact._replace(note=say(f"fact.given_{kind}"))

        y, descent = self.gold, None
        if trainer and number != SUBJECT:
            y, descent = int(trainer.data.labels[number]), trainer.plan.descent_at(step + 1)
            frozen = np.abs(model.weights).max() > logistic.RUNAWAY
            descent = None if frozen or trainer.plan.batch_size > 1 else descent
        names, own = [self.scheme.vocabulary[feature] for feature in features], model.weights[:, features]
        givens = Givens(names, x, Model(own, model.bias), self.scheme.classes, y, origin, descent, number != SUBJECT)
        company = (trainer.data.x, trainer.data.labels) if trainer and isinstance(trainer.data, Points) else None
        return Example(givens._replace(prefix=("at", step, number), opening=opening, company=company))

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "at":
            return self.example(ref[1], ref[2]).explain(ref)
        return getattr(self, f"_{ref[0]}")(ref, *ref[1:])

    def _value(self, step: int, row: int, feature: int) -> Term:
        """Feature -1 is the bias."""
        model = self.model(step)
        parts = [self.scheme.vocabulary[feature]] * (feature >= 0) + [self.scheme.classes[row]] * (len(model.bias) > 1)
        name = ("w" if feature >= 0 else "b") + (f"({', '.join(parts)})" if parts else "")
        value = float(model.weights[row, feature] if feature >= 0 else model.bias[row])
        return Term(value, name, ("weight", step, row, feature))

    def _lines(self, feature: int) -> Sequence[Evidence]:
        data = self.trainer.data if self.trainer else None
        return data.evidence(feature=feature) if isinstance(data, Corpus) and feature >= 0 else ()

    def _weight(self, ref: Ref, step: int, row: int, feature: int) -> Fact:
        own = self._value(step, row, feature)
        if not step:
            return Fact(ref, own.name, own.value, note=say("fact.zero" if self.trainer else "fact.loaded"))
        change = self._change(("change", step, row, feature), step, row, feature)
        before = self._value(step - 1, row, feature)
        expression = Term(before.value, say("name.before", n=step - 1), before.ref) + change.term()
        return Fact(ref, own.name, own.value, expression, evidence=change.evidence)

    def _change(self, ref: Ref, step: int, row: int, feature: int) -> Fact:
        assert self.trainer
        before, after = (np.asarray(self._value(at, row, feature).value) for at in (step - 1, step))
        count = self.trainer.updates[step] - self.trainer.updates[step - 1]
        note = say("fact.change", count=count, step=step)
        return Fact(ref, say("name.change"), float(after - before), note=note, evidence=self._lines(feature))

    def _loss(self, ref: Ref, step: int) -> Fact:
        assert self.trainer
        watched, labels = self.trainer.watched.tolist(), self.trainer.sample_labels
        each = zip(watched, labels.tolist(), logistic.cross_entropy(self.scores(step), labels).tolist(), strict=True)
        terms = [Term(loss, f"L({number + 1})", ("at", step, number, "loss", label)) for number, label, loss in each]
        whole = len(watched) == len(self.trainer.data.labels)
        note = say("fact.mean_loss" if whole else "fact.sampled_loss", count=len(watched))
        mean = apply("+", *terms) / len(terms)
        return Fact(ref, say("name.loss"), self.trainer.losses(step)[-1], mean, say("rule.mean_loss"), note)
