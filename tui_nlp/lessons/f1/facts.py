"""Where each number comes from. A ref is a method of `Facts` and its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.language import Text
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.scoring import Scope, Scoring
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Evidence, Expression, Fact, Term, apply, evaluate
from tui_nlp.steps.views import Lazy, Ref

MEASURES = ("precision", "recall", "f")
AROUND = 12  # words shown on each side of an item that was counted


class Facts:
    def __init__(self, scoring: Scoring, first_f_step: int) -> None:
        self.scoring, self.first_f_step = scoring, first_f_step
        self.matrix_at = lru_cache(4)(scoring.matrix_at)
        self.f_name = "F1" if scoring.beta == 1 else f"F{scoring.beta:g}"
        self.symbols = {"precision": "P", "recall": "R", "f": self.f_name}

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[0]))(*ref[1:])

    def cell_term(self, items: int, gold: int, predicted: int) -> Term:
        name = say("name.cell", gold=self.scoring.name(gold), predicted=self.scoring.name(predicted))
        return Term(int(self.matrix_at(items)[gold, predicted]), name, ("cell", items, gold, predicted))

    def cell(self, items: int, gold: int, predicted: int) -> Fact:
        scoring, term = self.scoring, self.cell_term(items, gold, predicted)
        fact = Fact(("cell", items, gold, predicted), term.name, term.value)
        if scoring.source is None:
            fork = Fork(
                0, "count", (scoring.classes[gold], scoring.classes[predicted]), int(scoring.matrix[gold, predicted])
            )
            return fact._replace(note=say("why.given"), knob=Knob(term.name, fork))
        counted = np.flatnonzero((scoring.items.gold[:items] == gold) & (scoring.items.predicted[:items] == predicted))
        evidence = Lazy(len(counted), lambda at: self._evidence(int(counted[at])))
        return fact._replace(note=say("why.cell", n=items), evidence=evidence)

    def _evidence(self, item: int) -> Evidence:
        scoring, sentence = self.scoring, int(self.scoring.sentence_of[item])
        assert scoring.source
        first, last, whole = int(scoring.items.first[item]), int(scoring.items.last[item]), scoring.tokens_of(sentence)
        shown = range(max(whole.start, first - AROUND), min(whole.stop, last + AROUND))
        hits = range(first - shown.start, last + 1 - shown.start)
        return Evidence(scoring.source.lines[sentence], list(map(scoring.word, shown)), hits)

    def count(self, kind: str, items: int, scope: Scope) -> Fact:
        """`tp`, `fp` or `fn`."""
        scoring, matrix = self.scoring, self.matrix_at(items)
        counts = getattr(f1.counts_of(matrix, len(scoring.classes)), kind)
        if isinstance(scope, str):
            value = int(counts.sum())
            terms = [self._count_term(kind, items, label, int(counts[label])) for label in range(len(counts))]
        else:
            others = [other for other in range(len(matrix)) if other != scope]
            places = [(scope, scope)] if kind == "tp" else [(scope, o) if kind == "fn" else (o, scope) for o in others]
            value, terms = int(counts[scope]), [self.cell_term(items, *place) for place in places]
        name, total = self._count_term(kind, items, scope, value).name, apply("+", *terms) if terms else None
        return Fact(("count", kind, items, scope), name, value, total, say(f"rule.{kind}"), say(f"why.{kind}"))

    def _count_term(self, kind: str, items: int, scope: Scope, value: int) -> Term:
        name = say("name.of", symbol=kind.upper(), scope=self.scoring.scope_name(scope))
        return Term(value, name, ("count", kind, items, scope))

    def final(self, kind: str, scope: Scope) -> Term:
        counts = getattr(self.scoring.counts, kind)
        value = int(counts.sum() if isinstance(scope, str) else counts[scope])
        return self._count_term(kind, self.scoring.size, scope, value)

    def term(self, kind: str, scope: Scope) -> Term:
        """`precision`, `recall` or `f`."""
        name = say("name.of", symbol=self.symbols[kind], scope=self.scoring.scope_name(scope))
        value = float(getattr(self.scoring.measures(scope), kind))
        return Term(value, name, ("measure", kind, scope))

    def measure(self, kind: str, scope: Scope) -> Fact:
        term, zero = self.term(kind, scope), say("why.zero")
        fact = Fact(("measure", kind, scope), term.name, term.value)
        if scope == "macro":
            terms = [self.term(kind, label) for label in self.scoring.present]
            rule = say("rule.mean", symbol=self.symbols[kind])
            return fact._replace(expression=mean(terms), rule=rule) if terms else fact._replace(note=zero)
        if kind == "f":
            return self._f(fact, self.term("precision", scope), self.term("recall", scope))
        error = "fp" if kind == "precision" else "fn"
        tp, wrong = self.final("tp", scope), self.final(error, scope)
        fact = fact._replace(rule=f"TP / (TP + {error.upper()})")
        if not (tp.value or wrong.value):
            return fact._replace(note=zero, exact="0/0")
        return fact._replace(expression=tp / (tp + wrong), exact=f"{tp.value}/{evaluate(tp + wrong)}")

    def _f(self, fact: Fact, precision: Term, recall: Term) -> Fact:
        if not (precision.value or recall.value):
            return fact._replace(note=say("why.zero"))
        if self.scoring.beta == 1:
            return fact._replace(expression=Term(2) * precision * recall / (precision + recall), rule="2PR / (P + R)")
        square = self.beta().term() ** 2
        weighted = (Term(1) + square) * precision * recall / (square * precision + recall)
        return fact._replace(expression=weighted, rule="(1 + β²)PR / (β²P + R)")

    def beta(self) -> Fact:
        knob = Knob("β", Fork(self.first_f_step, "beta", (), self.scoring.beta))
        return Fact(("beta",), "β", self.scoring.beta, note=say("why.beta"), knob=knob)

    def midpoint(self, scope: Scope) -> Fact:
        halfway = float(np.mean(self.scoring.measures(scope)[:2]))
        return Fact(
            ("midpoint", scope), "(P + R) / 2", halfway, mean([self.term(kind, scope) for kind in MEASURES[:2]])
        )

    def _share(self, ref: Ref, name: Text, part: int, note: Text) -> Fact:
        whole = int(self.scoring.by_token.sum())
        expression = Term(part) / Term(whole) if whole else None
        return Fact(ref, name, float(f1.ratio(part, whole)), expression, note=note, exact=f"{part}/{whole}")

    def accuracy(self) -> Fact:
        name = say("name.token_accuracy" if self.scoring.entities else "name.accuracy")
        return self._share(("accuracy",), name, int(self.scoring.by_token.trace()), say("why.accuracy"))

    def lazy_accuracy(self) -> Fact:
        label, right = self.scoring.lazy_label
        name, note = say("name.lazy_accuracy", label=label[:20]), say("why.lazy_accuracy", label=label)
        return self._share(("lazy_accuracy",), name, right, note)

    def lazy_f(self) -> Fact:
        name = say("name.lazy_f", label=self.scoring.lazy_label[0][:20], f=self.f_name)
        return Fact(("lazy_f",), name, self.scoring.lazy_f(), note=say("why.lazy_f"))

    def other_mode(self) -> Fact:
        mode = "lenient" if self.scoring.strict else "strict"
        name = say("name.other_mode", f=self.f_name, mode=say(f"mode.{mode}"))
        return Fact(("other_mode",), name, self.scoring.other_mode_f, note=say(f"why.{mode}"))

    def fold(self, fold: int) -> Fact:
        scoring = self.scoring
        counts: Any = [table[fold] for table in scoring.fold_counts]
        fact = Fact(("fold", fold), say("name.fold", f=self.f_name, fold=fold + 1), float(scoring.fold_scores[fold]))
        scope = scoring.headline
        labels = np.flatnonzero(sum(counts)).tolist() if scope == "macro" else [scope]
        parts = [[int(table.sum() if at == "micro" else table[at]) for table in counts] for at in labels]
        square = scoring.beta**2
        shares = [((1 + square) * tp, (1 + square) * tp + square * fn + fp) for tp, fp, fn in parts]
        terms = [Term(float(f1.ratio(top, bottom)), exact=f"{top:.10g}/{bottom:.10g}") for top, bottom in shares]
        return fact._replace(expression=mean(terms) if len(terms) > 1 else terms[0], note=say("why.fold"))

    def fold_mean(self) -> Fact:
        scores = self.scoring.fold_scores
        terms = [Term(score, "", ("fold", fold)) for fold, score in enumerate(scores.tolist())]
        return Fact(("fold_mean",), say("name.fold_mean", f=self.f_name), float(scores.mean()), mean(terms))


def mean(terms: Sequence[Expression]) -> Expression:
    return apply("+", *terms) / len(terms)
