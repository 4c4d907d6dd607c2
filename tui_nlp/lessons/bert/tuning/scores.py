"""Every number of a race, back to the texts that it counts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.evaluation.sign_test import Duel, sign_test
from tui_nlp.engines.neural.tensor import Array
from tui_nlp.engines.words.wordpiece import as_bert_reads
from tui_nlp.language import Text
from tui_nlp.lessons.bert import say
from tui_nlp.lessons.bert.tuning.pictures import Pictures, name_of
from tui_nlp.lessons.bert.tuning.race import Race
from tui_nlp.lessons.bert.tuning.task import Example
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Evidence, Fact, Term, apply, evaluate
from tui_nlp.steps.views import Lazy, Ref

SURE = 1.96  # standard errors in a 95% margin


class ScoredRun(Explained):
    """The first race is the one that is stepped through. Any others repeat it with other seeds."""

    def __init__(self, races: Sequence[Race]) -> None:
        self.races, self.race, self.task = races, races[0], races[0].task
        self.pictures = Pictures(self.race, self.explain)

    @cached_property
    def taught(self) -> set[str]:
        return {word for example in self.task.labelled for word in as_bert_reads(example.text).split()}

    @cached_property
    def novel(self) -> Array:
        """Which held-out texts have a word that no labelled text has."""
        return np.array([not self.taught.issuperset(as_bert_reads(each.text).split()) for each in self.task.held_out])

    def by_seed(self, name: str) -> list[float]:
        return [float(race.right(name).mean()) for race in self.races]

    def duel(self, name: str) -> Duel:
        return sign_test(self.race.right(name), self.race.right("scratch"))

    def why_right(self, ref: Ref, name: str, number: int, part: str) -> Fact:
        race, found = self.race, self.race.contestant(name).rounds[number]
        if part == "labelled":
            return _share_right(ref, name, found.labelled.argmax(-1) == race.labels, self.task.labelled)
        right = found.held_out.argmax(-1) == race.gold[race.followed]
        return _share_right(ref, name, right, self._held_out(race.followed))

    def why_final(self, ref: Ref, name: str, part: str) -> Fact:
        rows = np.arange(len(self.race.gold)) if part == "all" else np.flatnonzero(self.novel == (part == "novel"))
        return _share_right(ref, name, self.race.right(name)[rows], self._held_out(rows))

    def why_seeded(self, ref: Ref, name: str, number: int) -> Fact:
        return _share_right(ref, name, self.races[number].right(name), self.task.held_out)

    def why_mean(self, ref: Ref, name: str) -> Fact:
        terms = [
            Term(accuracy, say("column.seed", seed=self.races[at].seed), ("seeded", name, at))
            for at, accuracy in enumerate(self.by_seed(name))
        ]
        formula = apply("+", *terms) / len(terms)
        return Fact(ref, say("name.mean", name=name_of(name)), evaluate(formula), formula, say("rule.mean_seeds"))

    def why_margin(self, ref: Ref, name: str) -> Fact:
        """Half of Wilson's interval, which stays honest near 100%."""
        p, n = Term(float(self.race.right(name).mean()), "p", ("final", name, "all")), Term(len(self.race.gold), "n")
        z = Term(SURE, "z")
        formula = z * apply("√", n * p * (Term(1) - p) + z**2 / 4) / (n + z**2)
        return Fact(ref, say("name.margin"), evaluate(formula), formula, note=say("why.margin"))

    def why_duel(self, ref: Ref, name: str, part: str) -> Fact:
        duel, label = self.duel(name), say(f"column.{part}")
        if part == "p_value":
            return Fact(ref, label, duel.p_value, note=say("why.p_value", wins=duel.wins, losses=duel.losses))
        winner, loser = (name, "scratch") if part == "wins" else ("scratch", name)
        rows = np.flatnonzero(self.race.right(winner) & ~self.race.right(loser))
        note: Text = say("why.only", winner=name_of(winner), loser=name_of(loser))
        return Fact(ref, label, len(rows), note=note, evidence=_evidence(self.task.held_out, rows))

    def why_sure(self, ref: Ref, name: str, number: int, at: int) -> Fact:
        gold = self.race.gold[self.race.followed[at]]
        chance = float(self.race.contestant(name).rounds[number].held_out[at, gold]) * (gold >= 0)
        return Fact(ref, f"P({self.pictures.label(gold).content})", float(chance), note=say("why.head"))

    def _held_out(self, rows: Array) -> Sequence[Example]:
        return Lazy(len(rows), lambda at: self.task.held_out[rows[at]])


def _evidence(examples: Sequence[Example], rows: Array) -> Sequence[Evidence]:
    return Lazy(len(rows), lambda at: Evidence(examples[rows[at]].line, [short(examples[rows[at]].text, 200)], [0]))


def _share_right(ref: Ref, name: str, right: Array, examples: Sequence[Example]) -> Fact:
    label = say("name.accuracy", name=name_of(name))
    if not len(right):
        return Fact(ref, label, "–", note=say("why.no_texts"))
    formula = Term(int(right.sum()), say("name.right")) / Term(len(right), say("name.texts"))
    wrong = _evidence(examples, np.flatnonzero(~right))
    return Fact(ref, label, float(right.mean()), formula, note=say("why.accuracy"), evidence=wrong)
