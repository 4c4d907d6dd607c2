"""The steps: the matrix fills, each class gets its three scores, they are averaged, and a baseline is set beside."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.language import Text
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.facts import MEASURES, Facts
from tui_nlp.lessons.f1.panels import Panels
from tui_nlp.lessons.f1.scoring import Scope, Scoring
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Extra, Picture, Role, Row

ONE_BY_ONE = 40  # of more items, the first few are counted singly and the rest in stretches
FIRST_FEW, STRETCHES = 12, 12
MOST_KNOBS, MOST_OPTIONS = 9, 40


class Moment(NamedTuple):
    phase: str  # a method of `Walk`
    at: int = 0  # a class or fold; for "items", the first to count
    end: int = 0


def plan(scoring: Scoring, sentence: int | None) -> list[Moment]:
    """The items of `sentence` are counted singly, wherever they are."""
    moments, size = [Moment("start")], scoring.size
    if scoring.folds is not None:
        moments += [*(Moment("fold", fold) for fold in range(len(scoring.fold_scores))), Moment("spread")]
    else:
        edges = {
            *range(size + 1 if size <= ONE_BY_ONE else FIRST_FEW),
            *(size * n // STRETCHES for n in range(STRETCHES + 1)),
        }
        own = np.flatnonzero(scoring.sentence_of == sentence - 1).tolist() if sentence else []
        ordered = sorted(edges | {item + after for item in own for after in (0, 1)})
        moments += [Moment("items", *pair) for pair in pairwise(ordered)]
    moments += [Moment(kind, label) for label in range(len(scoring.classes)) for kind in MEASURES]
    return [*moments, Moment("micro"), Moment("macro"), Moment("baseline")]


class Walk:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.scoring, self.panels = facts, facts.scoring, Panels(facts)
        self.size, self.classes = self.scoring.size, len(self.scoring.classes)

    def step(self, moment: Moment, index: int) -> Step:
        if moment.phase == "items":
            return self._item(moment.at, index) if moment.end == moment.at + 1 else self._stretch(*moment[1:])
        return getattr(self, f"_{moment.phase}")(moment.at)

    def _counting(self, items: int) -> Anchor:
        if self.scoring.source is None:
            return Anchor(f1.counts_of, "fp", lambda: f1.counts_of(self.scoring.matrix))
        return Anchor(f1.confusion, "matrix", lambda: self.scoring.matrix_at(items))

    def _name(self, label: int) -> Text:
        name = self.scoring.name(label)
        return short(name) if isinstance(name, str) else name

    def _cell_knobs(self, places: list[tuple[int, int]]) -> list[Knob]:
        typed = places[:MOST_KNOBS] if self.scoring.source is None else []
        return [knob for place in typed if (knob := self.facts.cell(0, *place).knob)]

    def _start(self, _: int) -> Step:
        scoring, panels = self.scoring, self.panels
        if scoring.folds is not None:
            text = say("tell.folds", texts=self.size, folds=len(scoring.fold_scores))
            return Step(Row(panels.folds(0, None), Extra(panels.matrix(0))), text, None, self._counting(0))
        top = Row(panels.matrix(0), panels.counts(0))
        if scoring.source is None:
            knobs = self._cell_knobs([divmod(at, self.classes) for at in range(min(self.classes**2, MOST_KNOBS))])
            return Step(top, say("tell.matrix", items=int(scoring.matrix.sum())), None, self._counting(0), knobs=knobs)
        text = say("tell.entities", mode=self._mode()) if scoring.entities else say("tell.start", items=self.size)
        return Step(Column(top, panels.labels(None)), text, None, self._counting(0))

    def _mode(self) -> Text:
        return say("tell.strict" if self.scoring.strict else "tell.lenient")

    def _item(self, item: int, index: int) -> Step:
        items, panels = self.scoring.items, self.panels
        place = gold, predicted = int(items.gold[item]), int(items.predicted[item])
        changed = [("tp", gold)] if gold == predicted else [("fn", gold), ("fp", predicted)]
        changed = [change for change in changed if change[1] < self.classes]
        matrix = panels.matrix(item + 1, place, lambda *at: Role.ACTIVE if at == place else Role.PLAIN)
        picture = Column(Row(matrix, panels.counts(item + 1, changed)), panels.labels(item))
        formula = self.facts.cell(item + 1, *place)
        return Step(picture, self._verdict(item), formula, self._counting(item + 1), self._decision(item, index))

    def _verdict(self, item: int) -> Text:
        items = self.scoring.items
        gold, predicted, text = int(items.gold[item]), int(items.predicted[item]), self.scoring.text(item)
        if gold == predicted:
            return say("tell.right", text=text, label=self._name(gold))
        if max(gold, predicted) < self.classes:
            return say("tell.confused", text=text, gold=self._name(gold), predicted=self._name(predicted))
        near = [other for other in (item - 1, item + 1) if 0 <= other < self.size]
        overlaps = any(
            items.first[other] <= items.last[item] and items.first[item] <= items.last[other] for other in near
        )
        key = "tell.missed" if gold < predicted else "tell.invented"
        return say(key + "_edge" * overlaps, text=text, label=self._name(min(gold, predicted)))

    def _decision(self, item: int, index: int) -> Decision:
        """Another prediction for the item's first wrong token."""
        assert self.scoring.source
        tokens, items = self.scoring.source.tokens, self.scoring.items
        span = slice(items.first[item], items.last[item] + 1)
        t = int(span.start + (tokens.gold[span] != tokens.predicted[span]).argmax())
        gold, predicted = int(tokens.gold[t]), int(tokens.predicted[t])
        options = [
            Option(name, Fork(index, "predict", (t + 1,), name), chosen=label == predicted, best=label == gold)
            for label, name in enumerate(tokens.classes)
            if label < MOST_OPTIONS or label in (gold, predicted)
        ]
        return Decision(say("question", word=short(self.scoring.word(t))), options)

    def _stretch(self, first: int, end: int) -> Step:
        items, panels = self.scoring.items, self.panels
        wrong = int((items.gold[first:end] != items.predicted[first:end]).sum())
        picture = Column(Row(panels.matrix(end), panels.counts(end)), panels.labels(end - 1))
        return Step(picture, say("tell.stretch", first=first + 1, last=end, wrong=wrong), None, self._counting(end))

    def _fold(self, fold: int) -> Step:
        from tui_nlp.engines.evaluation.folds import held_out_labels

        scoring, panels = self.scoring, self.panels
        held = np.flatnonzero(scoring.folds == fold)
        wrong = int((scoring.items.gold[held] != scoring.items.predicted[held]).sum())
        top = Row(panels.folds(fold + 1, fold), Extra(panels.matrix(int(held[-1]) + 1)))
        text = say("tell.fold", fold=fold + 1, train=self.size - len(held), test=len(held), wrong=wrong)
        assert scoring.source and scoring.source.again
        anchor = Anchor(held_out_labels, "predicted", scoring.source.again, fold, 1)
        return Step(Column(top, Extra(panels.held_out(fold))), text, self.facts.fold(fold), anchor)

    def _spread(self, _: int) -> Step:
        scores, facts = self.scoring.fold_scores, self.facts
        bars = self.panels.bars([facts.fold_mean(), *map(facts.fold, range(len(scores)))], 0)
        text = say("tell.spread", low=scores.min(), high=scores.max(), spread=scores.std(ddof=1))
        anchor = Anchor(f1.grouped_counts, "parts", self.scoring.count_folds)
        return Step(Column(bars, Extra(self.panels.matrix(self.size))), text, facts.fold_mean(), anchor)

    def _scored(self, scope: Scope, reached: int, below: Picture, kind: str = "f") -> Picture:
        def role(gold: int, predicted: int) -> Role:
            if scope == "micro" or gold == predicted:
                return Role.CHOSEN if gold == predicted and scope in ("micro", gold) else Role.PLAIN
            used = (predicted == scope and kind != "recall") or (gold == scope and kind != "precision")
            return Role.WRONG if used and self.scoring.matrix[gold, predicted] else Role.PLAIN

        def lit(row: Scope, column: str) -> bool:
            return (isinstance(row, int) and column == "f") if scope == "macro" else (row, kind) == (scope, "f")

        focus = (scope, scope) if isinstance(scope, int) else (0, 0)
        return Column(Row(self.panels.matrix(self.size, focus, role), self.panels.scores(reached, lit)), below)

    def _ratio(self, kind: str, label: int) -> Step:
        error, counts = "fp" if kind == "precision" else "fn", self.scoring.counts
        right, wrong = int(counts.tp[label]), int(getattr(counts, error)[label])
        picture = self._scored(label, 3 * label + MEASURES.index(kind), self.panels.parts(label, ("tp", error)), kind)
        names = {"label": self._name(label), "right": right, "whole": right + wrong}
        text = say(f"tell.{kind}", **names) if right + wrong else say(f"tell.no_{kind}", label=self._name(label))
        places = [(other, label) if kind == "precision" else (label, other) for other in range(self.classes)]
        anchor = Anchor(f1.measures, kind, lambda: self.scoring.measures(label))
        return Step(picture, text, self.facts.measure(kind, label), anchor, knobs=self._cell_knobs(places))

    def _precision(self, label: int) -> Step:
        return self._ratio("precision", label)

    def _recall(self, label: int) -> Step:
        return self._ratio("recall", label)

    def _f(self, label: int) -> Step:
        facts, (precision, recall, _) = self.facts, self.scoring.measures(label)
        bars = self.panels.bars([*(facts.term(kind, label) for kind in MEASURES), facts.midpoint(label)], 2)
        text = say("tell.f_equal" if precision == recall else "tell.f", f=facts.f_name)
        if not precision:
            text = say("tell.f_zero", f=facts.f_name, label=self._name(label))
        elif self.scoring.beta != 1:
            favoured = say("recall" if self.scoring.beta > 1 else "precision")
            text = say("tell.f_beta", f=facts.f_name, beta=self.scoring.beta, favoured=favoured)
        anchor = Anchor(f1.f_score, "f", lambda: self.scoring.measures(label))
        knobs = [knob for knob in [facts.beta().knob] if knob]
        return Step(self._scored(label, 3 * label + 2, bars), text, facts.measure("f", label), anchor, knobs=knobs)

    def _micro(self, _: int) -> Step:
        picture = self._scored("micro", 3 * self.classes + 2, self.panels.parts("micro", ("tp", "fp", "fn")))
        anchor = Anchor(f1.micro, "pooled", lambda: self.scoring.measures("micro"))
        text = say("tell.micro_entities" if self.scoring.entities else "tell.micro")
        return Step(picture, text, self.facts.measure("f", "micro"), anchor)

    def _macro(self, _: int) -> Step:
        scoring, facts = self.scoring, self.facts
        text: Text = say("tell.nothing")
        terms = [facts.term("f", "micro"), facts.term("f", "macro")]
        if scoring.present:
            worst = scoring.present[f1.measures(scoring.counts, scoring.beta).f[scoring.present].argmin()]
            support = int(scoring.counts.tp[worst] + scoring.counts.fn[worst])
            text = say(
                "tell.macro", label=self._name(worst), support=support, items=int(scoring.matrix[: self.classes].sum())
            )
            terms.append(facts.term("f", worst))
        picture = self._scored("macro", 3 * self.classes + 5, self.panels.bars(terms, 1)._replace(height=4))
        anchor = Anchor(f1.macro, "means", lambda: scoring.measures("macro"))
        return Step(picture, text, facts.measure("f", "macro"), anchor)

    def _baseline(self, _: int) -> Step:
        scoring, facts = self.scoring, self.facts
        accuracy, lazy, headline = facts.accuracy(), facts.lazy_accuracy(), facts.measure("f", scoring.headline)
        quantities = [accuracy, lazy, headline, facts.lazy_f(), *[facts.other_mode() for _ in range(scoring.entities)]]
        shares = {"accuracy": accuracy.value, "lazy": lazy.value, "f": facts.f_name, "ours": headline.value}
        if scoring.entities:
            text = say("tell.all_o", mode=say("mode.strict" if scoring.strict else "mode.lenient"), **shares)
        else:
            text = say("tell.majority", label=short(scoring.lazy_label[0]), theirs=scoring.lazy_f(), **shares)
        bars = self.panels.bars(quantities, 2, say("title.baseline"))
        below = Row(self.panels.matrix(self.size), self.panels.scores(3 * self.classes + 6))
        anchor = Anchor(f1.f_score, "f", lambda: scoring.measures(scoring.headline))
        return Step(Column(bars, below), text, headline, anchor)
