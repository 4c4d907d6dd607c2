"""The steps: the real difference, the bar that luck must clear, resamples singly and then in thousands, and p."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import significance as engine
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.bleu.facts import quantity
from tui_nlp.lessons.significance import picture, say
from tui_nlp.lessons.significance.histogram import Histogram
from tui_nlp.lessons.significance.trial import SYSTEMS, Trial
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Item, Report, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Ref, Role, Row

MAGNIFIED, ONE_BY_ONE = 3, 10  # resamples that take two steps each, and those that take at least one
ROUND_COUNTS = [round(lead * 10**power) for power in range(1, 7) for lead in (1.5, 2, 3, 5, 7, 10)]
OUTPUTS = ("own", "a", "b")


class SignificanceRun(Run):
    pace = 2.0
    forks_depend_on_history = False

    def __init__(self, trial: Trial, alpha: float, focus: int | None) -> None:
        self.trial, self.alpha, self.histogram = trial, alpha, Histogram(trial)
        self.total, self.method = trial.design.resamples, trial.design.method
        self.heading = say(f"heading.{self.method}", metric=trial.items.metric)
        self.remarks = [trial.items.signature] * bool(trial.items.signature)
        passed = trial.outcome.p_value <= alpha
        self.overruled = passed and (trial.second_opinion or 0) > alpha
        self.significant = passed and not self.overruled
        unequal = np.flatnonzero(trial.own[:, 0] != trial.own[:, 1]).tolist()
        self.focus = min([*unequal[:1], *trial.agreed], default=0) if focus is None else focus
        self.moments = [("real", 0), ("null", 0)]
        for resample in range(1, min(self.total, ONE_BY_ONE) + 1):
            self.moments += [("draw", resample), ("one", resample)][resample > MAGNIFIED :]
        self.moments += [("many", done) for done in ROUND_COUNTS if done < self.total]
        self.moments += [("many", self.total)] * (self.total > ONE_BY_ONE)
        self.moments += [("interval", self.total)] * trial.bootstrap + [("verdict", self.total)]

    def __len__(self) -> int:
        return len(self.moments)

    def phases(self) -> Sequence[int]:
        kinds = [kind for kind, _ in self.moments]
        return [kinds.index(kind) for kind in ("real", "draw", "many", "verdict") if kind in kinds]

    def _done(self, index: int) -> int:
        kind, resample = self.moments[index]
        return resample - (kind == "draw")

    def _picture(self, index: int) -> Picture:
        trial, (kind, resample), done = self.trial, self.moments[index], self._done(index)
        scores = picture.scores(trial, resample, kind != "draw", Role.ACTIVE if kind in ("real", "one") else Role.PLAIN)
        items = picture.items(trial, resample, self.focus, kind == "draw")
        side = Column(scores, items, Extra(picture.settling(trial, done, self.alpha)))
        if kind == "real":
            return Row(Column(picture.wins(trial), picture.outputs(trial, self.focus)), side)
        return Row(self.histogram.view(done, kind == "one"), side)

    def step(self, index: int) -> Step:
        kind, resample = self.moments[index]
        narration, formula, anchor = getattr(self, f"_{kind}")(resample)
        knob = Knob(say("option.alpha"), Fork(len(self) - 1, "alpha", (), self.alpha))
        return Step(self._picture(index), narration, formula, anchor, self._decision(index), [knob])

    def _decision(self, index: int) -> Decision | None:
        if self.moments[index][0] not in ("real", "verdict"):
            return None
        now = self.trial.agreed.get(self.focus, -1) + 1
        options = [
            Option(
                say(f"choice.{name}"),
                Fork(index, "outputs", (self.focus + 1,), name),
                chosen=number == now,
                best=not number,
            )
            for number, name in enumerate(OUTPUTS)
        ]
        return Decision(say("choice.question", item=self.focus + 1), options)

    def _real(self, _: int) -> tuple[Text, Fact, Anchor]:
        trial = self.trial
        numbers = {"gap": abs(trial.difference), "count": trial.size, "metric": trial.items.metric}
        told = say("step.real" if trial.difference else "step.level", who=SYSTEMS[trial.difference < 0], **numbers)
        return (
            told,
            trial.fact("difference", 0),
            Anchor(engine.observed_scores, "scores", partial(engine.observed_scores, trial.paired)),
        )

    def _judging(self, resample: int) -> Anchor:
        outcome = self.trial.outcome
        judge = partial(
            engine.is_extreme, outcome.differences[:resample], outcome.scores, self.method, self.trial.design.two_sided
        )
        return Anchor(engine.is_extreme, "extreme", judge)

    def _null(self, _: int) -> tuple[Text, Fact, Anchor]:
        return say(f"step.null_{self.method}", rule=self.trial.rule()), self.trial.fact("bar"), self._judging(1)

    def _draw(self, resample: int) -> tuple[Text, Fact, Anchor]:
        trial, draws = self.trial, self.trial.draws(resample)
        counts = {"count": trial.size, "missed": int(np.sum(draws == 0)), "repeated": int(np.sum(draws > 1))}
        counts |= {"swapped": int(draws.sum()), "mattering": int(draws[trial.differing].sum())}
        anchor = Anchor(
            engine.resample_sums, "sums", partial(trial.sums, resample), occurrence=int(not trial.bootstrap)
        )
        fact = trial.fact("score", resample, 0)
        fact = fact._replace(rule=trial.items.metric) if len(trial.items.columns) > 3 else fact
        return say(f"step.draw_{self.method}", resample=resample, **counts), fact, anchor

    def _one(self, resample: int) -> tuple[Text, Fact, Anchor]:
        trial, fact = self.trial, self.trial.fact("difference", resample)
        key = "step.extreme" if trial.outcome.extreme[resample - 1] else "step.ordinary"
        told = say(key, resample=resample, value=fact.value, rule=trial.rule(), count=trial.value("extreme", resample))
        return told, fact, self._judging(resample)

    def _counting(self, done: int) -> Anchor:
        return Anchor(engine.p_value, "p", partial(engine.p_value, self.trial.outcome.extreme[:done]))

    def _many(self, done: int) -> tuple[Text, Fact, Anchor]:
        trial = self.trial
        p, count = trial.value("p", done), trial.value("extreme", done)
        told = say(
            "step.many" if count else "step.none", done=done, count=count, error=f"{(p * (1 - p) / done) ** 0.5:.1g}"
        )
        return told, trial.fact("p", done), self._counting(done)

    def _interval(self, _: int) -> tuple[Text, Fact, Anchor]:
        low, high = (self.trial.value("end", side) for side in (0, 1))
        told = say("step.spans_zero" if low <= 0 <= high else "step.clear_of_zero", low=low, high=high)
        return (
            told,
            self.trial.fact("end", 0)._replace(rule=say("rule.percentile")),
            Anchor(engine.interval, "ends", partial(engine.interval, self.trial.outcome.differences)),
        )

    def _verdict(self, done: int) -> tuple[Text, Fact, Anchor]:
        trial = self.trial
        key = "shaky" if self.overruled else "significant" if self.significant else "not_significant"
        key = "too_few" if 1 / (done + 1) > self.alpha else key
        numbers = {"alpha": self.alpha, "count": len(trial.differing), "done": done, "other": trial.second_opinion}
        return (
            say(f"step.{key}", who=SYSTEMS[trial.difference < 0], **numbers),
            trial.fact("p", done),
            self._counting(done),
        )

    def explain(self, ref: Any) -> Fact:
        if ref[0] == "wins":
            count = np.sum(np.sign(self.trial.own[:, 0] - self.trial.own[:, 1]) == ref[1])
            return quantity(say(f"wins.{ref[1]}"), count, note=say("note.wins"))._replace(ref=ref)
        return self.histogram.fact(*ref[1:]) if ref[0] == "bin" else self.trial.fact(*ref)

    def result(self) -> dict[str, Any]:
        trial, outcome = self.trial, self.trial.outcome
        return {
            "score_a": float(outcome.scores[0]),
            "score_b": float(outcome.scores[1]),
            "difference": trial.difference,
            "p_value": outcome.p_value,
            "significant": self.significant,
            **({"randomisation_p_value": trial.second_opinion} if self.overruled else {}),
            "interval": [trial.value("end", side) for side in (0, 1)] if trial.bootstrap else None,
            "extreme": int(outcome.extreme.sum()),
            "resamples": self.total,
            "differences": [trial.value("difference", at + 1) for at in range(min(self.total, ONE_BY_ONE))],
            "items": trial.size,
            "method": self.method,
            "alternative": "two-sided" if trial.design.two_sided else "greater",
            **({"signature": trial.items.signature} if trial.items.signature else {}),
        }

    def _item(self, item: int) -> Item:
        a, b = self.trial.own[item].tolist()
        reference, ours, theirs = self.trial.texts(item)
        summary = f"A {format_number(a, 3)}  B {format_number(b, 3)}"
        link = partial(Link, say("row.item", item=item + 1), {"sentence": item + 1})
        return Item(item + 1, f"{ours} ‖ {theirs} ‖ {reference}", abs(a - b), summary, link)

    def report(self) -> Report | None:
        if not self.trial.items.texts:
            return None
        refs: list[Ref] = [("score", 0, 0), ("score", 0, 1), ("difference", 0), ("p", self.total)]
        facts: list[Any] = [*map(self.explain, refs)]
        scores = [(fact.name, Cell(fact.value, ref=fact.ref)) for fact in facts]
        return Report(say("title.report"), scores, Lazy(self.trial.size, self._item), self.histogram.view(self.total))

    def divergence(self, original: SignificanceRun) -> int | None:
        return 0 if self.trial.agreed else None

    def cost(self, original: SignificanceRun, index: int) -> Cost:
        numbers = {"before": original.trial.outcome.p_value, "now": self.trial.outcome.p_value}
        key = (
            "fork.same" if self.significant == original.significant else "fork.won" if self.significant else "fork.lost"
        )
        summary = say(key, old=original.trial.difference, new=self.trial.difference, alpha=self.alpha, **numbers)
        done, titles = self._done(index) or self.total, ((original, "fork.before"), (self, "fork.after"))
        return Cost(summary, Row(*(run.histogram.view(done, title=say(title)) for run, title in titles)))
