"""One test, carried out, and the origin of each of its numbers. Resample 0 is the real test set."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.evaluation import significance as engine
from tui_nlp.lessons.bleu.facts import Facts, quantity
from tui_nlp.lessons.significance import say
from tui_nlp.lessons.significance.items import Items
from tui_nlp.steps.formula import Evidence, Fact, Term, apply

SYSTEMS = "AB"
MOST_TERMS = 60
FEW_DIFFERING = 30  # with fewer items than this to go on, the bootstrap is overconfident


class Design(NamedTuple):
    method: str
    resamples: int
    seed: int
    two_sided: bool


def tidy(value: Any) -> float:
    """A count as an integer, and anything else without the noise of floating point."""
    number = float(f"{value:.12g}")
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


class Trial(Facts):
    prefix = ()

    def __init__(self, items: Items, design: Design, copies: int, agreed: Mapping[int, int]) -> None:
        """On an `agreed` item, both systems have the output of the one named."""
        self.items, self.design, self.agreed = items, design, agreed
        rows, own = np.array(items.paired[:2], float), items.own.copy()
        rows, self.own = np.tile(rows, (1, copies, 1)), np.tile(own, (copies, 1))
        for item, system in agreed.items():
            rows[:, item], self.own[item] = rows[system, item], self.own[item, system]
        self.paired, self.size = engine.Paired(rows[0], rows[1], items.paired.score), len(self.own)
        self.bootstrap = design.method == "bootstrap"
        self.outcome = engine.paired_test(self.paired, *design)
        self.tie = engine.TIE * float(np.abs(self.outcome.scores).max())
        self.difference = self._difference(*self.outcome.scores)
        self.block = lru_cache(maxsize=2)(partial(engine.draw_block, design.method, self.size, design.seed))

    def _difference(self, a: float, b: float) -> float:
        return float(tidy(a - b)) if abs(a - b) > self.tie else 0.0

    def draws(self, resample: int) -> np.ndarray:
        if not resample:
            return np.full(self.size, int(self.bootstrap))
        block, row = divmod(resample - 1, engine.block_size(self.size))
        return np.asarray(self.block(block)[row], int)

    def sums(self, resample: int) -> np.ndarray:
        """[system, statistic]"""
        return np.asarray(engine.resample_sums(self.paired, self.design.method, self.draws(resample)[None])[0])

    @cached_property
    def differing(self) -> np.ndarray:
        return np.flatnonzero((self.paired.a != self.paired.b).any(axis=1))

    @cached_property
    def second_opinion(self) -> float | None:
        """Randomisation's p, where the bootstrap alone cannot be trusted."""
        if not self.bootstrap or len(self.differing) >= FEW_DIFFERING:
            return None
        return engine.paired_test(self.paired, *self.design._replace(method="randomisation")).p_value

    def texts(self, item: int) -> list[str]:
        found = list(self.items.texts(item % len(self.items.own))) if self.items.texts else []
        return [found[0], *[found[1 + self.agreed[item]]] * 2] if found and item in self.agreed else found

    def _given(self, name: Any, value: float, item: int, system: int, key: str) -> Fact:
        words = self.texts(item)[1 + system].split() if self.items.texts else []
        evidence = [Evidence(item % len(self.items.own) + 1, words, range(len(words)))] * bool(words)
        note = say("note.forked" if item in self.agreed else key if self.items.texts else "note.given")
        return quantity(name, tidy(value), note=note, evidence=evidence)

    def why_own(self, item: int, system: int) -> Fact:
        return self._given(f"{SYSTEMS[system]}({item + 1})", self.own[item, system], item, system, "note.own")

    def why_statistic(self, item: int, system: int, column: int) -> Fact:
        value = (self.paired.b if system else self.paired.a)[item, column]
        return self._given(f"{SYSTEMS[system]}({item + 1})", value, item, system, "note.counted")

    def why_draw(self, resample: int, item: int) -> Fact:
        name, note = (say(f"{part}.{self.design.method}", item=item + 1) for part in ("draw", "drawn"))
        return quantity(name, self.draws(resample)[item], note=note)

    def why_sum(self, resample: int, system: int, column: int) -> Fact:
        name, value = self.items.columns[column], tidy(self.sums(resample)[system, column])
        if self.size > MOST_TERMS:
            return quantity(name, value, note=say("note.summed", count=self.size))
        draws = list(enumerate(self.draws(resample).tolist()))
        if not self.bootstrap or not resample:
            swaps = [(item, swap and not self.bootstrap) for item, swap in draws]
            return quantity(
                name, value, apply("+", *(self.term("statistic", item, system ^ swap, column) for item, swap in swaps))
            )
        parts = [
            self.term("draw", resample, item) * self.term("statistic", item, system, column)
            for item, times in draws
            if times
        ]
        return quantity(name, value, apply("+", *parts))

    def why_score(self, resample: int, system: int) -> Fact:
        scores, sums = (
            self.outcome.resampled[resample - 1] if resample else self.outcome.scores,
            self.sums(resample)[system],
        )

        def term(column: int) -> Term:
            return Term(tidy(sums[column]), self.items.columns[column], ("sum", resample, system, column))

        name, note = SYSTEMS[system] + "*" * bool(resample), say("note.score", metric=self.items.metric)
        return quantity(name, scores[system], self.items.formula(term, sums), note=note)

    def why_difference(self, resample: int) -> Fact:
        a, b = (self.term("score", resample, system) for system in (0, 1))
        value = self._difference(*self.outcome.resampled[resample - 1]) if resample else self.difference
        return quantity("δ*" if resample else "δ", value, a - b)

    def bounds(self) -> tuple[float, float]:
        """A difference at or below the first, or at or above the second, is extreme."""
        centre, reach = self.difference * self.bootstrap, abs(self.difference)
        return (centre - reach, centre + reach) if self.design.two_sided else (-np.inf, centre + self.difference)

    def rule(self) -> Any:
        low, high = (float(bound) for bound in self.bounds())
        return say("rule.both", low=low, high=high) if self.design.two_sided else say("rule.upper", high=high)

    def why_bar(self) -> Fact:
        observed = self.term("difference", 0)
        if self.bootstrap:
            return quantity(say("name.bar"), 2 * self.difference, Term(2) * observed)
        return quantity(say("name.bar"), self.difference, observed)

    def why_extreme(self, done: int) -> Fact:
        note = say("note.extreme", done=done, rule=self.rule())
        return quantity(say("name.extreme"), self.outcome.extreme[:done].sum(), note=note)

    def why_p(self, done: int) -> Fact:
        formula = (self.term("extreme", done) + 1) / (Term(done, say("name.resamples")) + 1)
        return quantity("p", engine.p_value(self.outcome.extreme[:done]), formula)

    def why_end(self, side: int) -> Fact:
        end = engine.interval(self.outcome.differences)[side]
        resample = 1 + int(np.argmax(self.outcome.differences == end))
        note = say("note.end", count=self.design.resamples // 40)
        return quantity(
            say(f"name.end_{side}"), self.value("difference", resample), self.term("difference", resample), note=note
        )
