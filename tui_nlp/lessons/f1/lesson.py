"""The f1 lesson."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.facts import MEASURES, Facts
from tui_nlp.lessons.f1.scoring import Scope, Scoring
from tui_nlp.lessons.f1.settings import Input
from tui_nlp.lessons.f1.walk import Moment, Walk, plan
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.run import Cost, Item, Report, Run
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Cell, Extra, Lazy, Ref, Row


class F1Run(Run):
    forks_depend_on_history = False

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        self.given, self.scoring = given, Scoring(given, forks)
        scoring = self.scoring
        if given.sentence:
            if not given.test or given.sentence > len(scoring.ends):
                raise InputError(
                    say("error.sentence", number=given.sentence, last=len(scoring.ends) * bool(given.test))
                )
            self.pace = math.inf  # so that it opens at `landing`
        self.moments = plan(scoring, given.sentence)
        self.facts = Facts(scoring, self.moments.index(Moment("f")))
        self.walk, self.remarks = Walk(self.facts), scoring.source.remarks if scoring.source else ()
        if scoring.entities:
            self.heading = say(f"mode.{given.mode}")

    def __len__(self) -> int:
        return len(self.moments)

    def step(self, index: int) -> Step:
        return self.walk.step(self.moments[index], index)

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def phases(self) -> Sequence[int]:
        return [
            at for at, moment in enumerate(self.moments) if moment.phase in ("start", "precision", "micro", "baseline")
        ]

    def landing(self) -> int:
        return self._first_error(self.moments, self.given.sentence or 1)

    def _first_error(self, moments: Sequence[Moment], sentence: int) -> int:
        """The step that counts a sentence's first wrong item, or else its first."""
        items, own = self.scoring.items, np.flatnonzero(self.scoring.sentence_of == sentence - 1)
        item = int(own[(items.gold[own] != items.predicted[own]).argmax()]) if len(own) else -1
        return next((at for at, moment in enumerate(moments) if moment[:2] == ("items", item)), 0)

    def cost(self, original: Any, index: int) -> Cost:
        ours, theirs = (run.facts.term("f", run.scoring.headline) for run in (self, original))
        accuracies = {"accuracy": self.facts.accuracy().value, "before": original.facts.accuracy().value}
        return Cost(say("cost", name=ours.name, ours=ours.value, old=theirs.name, theirs=theirs.value, **accuracies))

    def _named(self, prefix: str, scope: Scope | None) -> dict[str, Any]:
        """`f1` is always F1, whatever β is."""
        scoring = self.scoring
        plain, weighted = (
            f1.measures(scoring.counts, beta) if scope is None else scoring.measures(scope, beta=beta)
            for beta in (1, scoring.beta)
        )
        names = ("precision", "recall", "f1", "f_beta")
        return {prefix + name: value.tolist() for name, value in zip(names, (*plain, weighted.f), strict=True)}

    def result(self) -> dict[str, Any]:
        scoring, facts, headline = self.scoring, self.facts, self.scoring.headline
        found = self._named("", headline) | {"beta": scoring.beta}
        found |= {"average": headline} if isinstance(headline, str) else {"positive": scoring.classes[headline]}
        found |= self._named("micro_", "micro") | self._named("macro_", "macro") | self._named("class_", None)
        found |= {"classes": list(scoring.classes), "matrix": scoring.matrix.tolist()}
        found |= {name: counts.tolist() for name, counts in scoring.counts._asdict().items()}
        names = ("token_accuracy", "all_o_accuracy") if scoring.entities else ("accuracy", "baseline_accuracy")
        found |= dict(zip(names, (facts.accuracy().value, facts.lazy_accuracy().value), strict=True))
        if scoring.entities:
            items, found["mode"] = scoring.items, self.given.mode
            for name, kinds in (("gold_spans", items.gold), ("predicted_spans", items.predicted)):
                spans = np.column_stack([kinds, items.first, items.last])[kinds < len(items.classes)].tolist()
                found[name] = [[items.classes[kind], first, last] for kind, first, last in spans]
        if scoring.folds is not None:
            scores = scoring.fold_scores
            found |= {"fold_scores": scores.tolist(), "fold_mean": scores.mean(), "fold_deviation": scores.std(ddof=1)}
        return found

    def report(self) -> Report | None:
        return self._report

    @cached_property
    def _report(self) -> Report | None:
        scoring, facts, panels = self.scoring, self.facts, self.walk.panels
        if self.given.test is None:
            return None
        totals = np.bincount(scoring.sentence_of, minlength=len(scoring.ends))
        wrong = np.bincount(scoring.sentence_of, scoring.items.gold != scoring.items.predicted, len(scoring.ends))

        def item(at: int) -> Item:
            tokens, summary = scoring.tokens_of(at), say("score.wrong", n=int(wrong[at]), of=int(totals[at]))
            if len(tokens) == 1 and not scoring.entities:
                gold, predicted = (scoring.classes[side[tokens[0]]][:10] for side in scoring.items[1:3])
                summary = say("score.taken", gold=gold, predicted=predicted)
            link = partial(self._link, at + 1) if totals[at] else None
            return Item(at + 1, " ".join(map(scoring.word, tokens)), wrong[at], summary, link)

        shown = [*(facts.measure(kind, scoring.headline) for kind in MEASURES[::-1]), facts.accuracy()]
        scores = [(fact.name, Cell(f"{fact.value:.1%}")) for fact in shown]
        breakdown = Row(panels.matrix(scoring.size), Extra(panels.scores(3 * len(scoring.classes) + 6)))
        title = say("score.title", file=self.given.test.name, mode=self.heading)
        return Report(title, scores, Lazy(len(scoring.ends), item), breakdown)

    def _link(self, number: int) -> Link:
        step = self._first_error(plan(self.scoring, number), number)
        return Link(say("score.link", number=number), {"sentence": number}, step)


LESSON = Lesson(card(say.package), say, Input, F1Run)
