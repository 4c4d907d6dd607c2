"""A test file, the text to step through, and the report that the error browser shows."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from tui_nlp.engines.classifying.features import Floats, Ints, restrict
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.formats.labelled.lines import read_labelled, write_labelled
from tui_nlp.language import Text
from tui_nlp.lessons.classifying import say
from tui_nlp.lessons.classifying.corpus import Corpus, Scheme
from tui_nlp.lessons.classifying.settings import TextInput
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Item, Report
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, Table

NO_LABEL = "?"  # written for a text that every class rules out


class Unseen:
    """A test file, as one classifier's features."""

    def __init__(self, data: Data, hints: Hints, scheme: Scheme) -> None:
        self.name, self.scheme, self.source = data.name, scheme, read_labelled(data, hints, scheme.classes)
        self.documents = restrict(scheme.read(self.source.texts), scheme.vocabulary)
        numbers = {name: number for number, name in enumerate(scheme.classes)}
        self.gold: Ints = np.array([numbers.get(label, -1) for label in self.source.labels], np.intp)
        self.remarks = list(self.source.remarks)
        if not len(self.gold):
            self.remarks.append(say("remark.no_gold", file=data.name))
        elif strange := int((self.gold < 0).sum()):
            self.remarks.append(say("remark.new_labels", count=strange))


@lru_cache(2)
def _unseen(data: Data, hints: Hints, owner: Any) -> Unseen:
    return Unseen(data, hints, owner.scheme)


def subject_of(given: TextInput, owner: Any, corpus: Corpus | None) -> tuple[str, int | None, Unseen | None]:
    """The text to step through, its right class if that is known, and the test file. `owner` has the `scheme`."""
    unseen = _unseen(given.test, given.hints(), owner) if given.test else None
    if given.sentence is not None and unseen is None:
        raise InputError(say("error.sentence_needs_test"))
    if unseen and (given.text is None or given.sentence):
        at, count = (given.sentence or 1) - 1, unseen.documents.size
        if at >= count:
            raise InputError(say("error.sentence", number=at + 1, file=unseen.name, count=count))
        gold = int(unseen.gold[at]) if len(unseen.gold) and unseen.gold[at] >= 0 else None
        return unseen.source.texts[at], gold, unseen
    if given.text is None and corpus:
        return corpus.source.texts[0], int(corpus.labels[0]), None
    return given.text or "", None, unseen


class Evaluation:
    """`chances` is [texts, classes], with NaN where a model rules out every class."""

    def __init__(self, unseen: Unseen, chances: Floats, predicted: Ints) -> None:
        self.unseen, self.classes, self.gold = unseen, unseen.scheme.classes, unseen.gold
        self.chances, self.predicted = np.nan_to_num(chances), np.where(np.isnan(chances[:, 0]), -2, predicted)
        self.right = self.predicted == self.gold if len(self.gold) else np.zeros(0, bool)
        self.labels = [self.classes[label] if label >= 0 else NO_LABEL for label in self.predicted.tolist()]

    def result(self) -> dict[str, Any]:
        found: dict[str, Any] = {"sentences": len(self.labels)}
        return found | {"accuracy": float(self.right.mean())} if len(self.gold) else found

    def labelled(self) -> list[str]:
        return [write_labelled(self.unseen.source, self.labels)]

    def summary(self) -> Text:
        if not len(self.gold):
            return say("report.labelled", count=len(self.labels))
        return say("report.summary", accuracy=float(self.right.mean()), count=len(self.gold))

    def explain(self, ref: Ref) -> Fact:
        kind, places = str(ref[1]), [int(part) for part in ref[2:]]
        names = [self.classes[place] for place in places]
        if kind == "confusion":
            count = int(((self.gold == places[0]) & (self.predicted == places[1])).sum())
            return Fact(
                ref, f"{names[0]} → {names[1]}", count, note=say("fact.confusion", gold=names[0], label=names[1])
            )
        if kind == "accuracy":
            part, whole = int(self.right.sum()), len(self.gold)
        elif kind == "baseline":
            part, whole = int(np.bincount(self.gold + 1)[1:].max(initial=0)), len(self.gold)
        else:
            among = (self.gold if kind == "recall" else self.predicted) == places[0]
            part, whole = int(self.right[among].sum()), int(among.sum())
        name, note = say(f"name.{kind}"), say(f"fact.{kind}")
        return (
            Fact(ref, name, part / whole, Term(part) / whole, note=note) if whole else Fact(ref, name, "–", note=note)
        )

    def _share(self, *ref: str | int) -> Cell:
        value = self.explain(("test", *ref)).value
        return Cell(f"{value:.3f}" if isinstance(value, float) else "–", ref=("test", *ref))

    def _row(self, gold: int) -> list[Cell]:
        counts = np.bincount(self.predicted[self.gold == gold] + 2, minlength=len(self.classes) + 2)[2:].tolist()
        cells = [
            Cell(count, Role.MUTED if not count else Role.CHOSEN if at == gold else Role.WRONG)._replace(
                ref=("test", "confusion", gold, at)
            )
            for at, count in enumerate(counts)
        ]
        return [*cells, self._share("precision", gold), self._share("recall", gold)]

    def report(self, link: Callable[[int], Link]) -> Report:
        """The worst errors are those in which the right class was given the least chance."""
        texts, title = self.unseen.source.texts, say("report.title", file=self.unseen.name)
        golds = self.unseen.source.labels or self.labels
        doubt = 1 - self.chances[np.arange(len(self.gold)), self.gold] * (self.gold >= 0) / 2
        errors = np.where(self.right, 0, doubt).tolist() or [0] * len(texts)
        rows = zip(texts, golds, self.labels, errors, self.chances.max(axis=1).tolist(), strict=True)
        items = [
            Item(number, text, error, f"{f'{gold} → ' * bool(error)}{label} {chance:.0%}", partial(link, number))
            for number, (text, gold, label, error, chance) in enumerate(rows, 1)
        ]
        if not len(self.gold):
            return Report(title, [], items)
        names = [Cell(name, tint=at) for at, name in enumerate(self.classes)]
        columns = [*names, Cell(say("name.precision")), Cell(say("name.recall"))]
        matrix = Table(say("report.matrix"), columns, names, Lazy(len(names), self._row))
        scores: list[tuple[Text, Cell]] = [
            (say(f"name.{kind}"), self._share(kind)) for kind in ("accuracy", "baseline")
        ]
        return Report(title, scores, items, matrix)
