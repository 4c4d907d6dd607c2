"""Entropy against cross-entropy: words come from a known p, and a model m pays for them."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram_model as engine
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.chain import brief
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.parts.subject import counts_after, subject
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Extra, Role, Series

SHOWN = 6  # words with a term of their own
SAMPLES = (10, 100, 1000)
SOURCE, MODEL = range(2)  # whose surprisal is averaged
NAMES = ("H(p)", "H(p, m)")


class Entropy(NgramRun):
    """A step for each word's term, one for the gap between the sums, and one for each length of sample."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.context = self.known = subject(self)[0]
        while not (counts := counts_after(self, self.known)).any():
            self.known = self.known[1:]  # an unseen context has no frequencies to stand for the truth
        self.p = counts / counts.sum()
        self.codes = self.p, engine.distribution(self.model, self.context)
        self.words = engine.likeliest(self.p, SHOWN).tolist()
        self.terms = len(self.words) + (int(np.count_nonzero(counts)) > SHOWN)  # the last may be all the other words
        self.sample = partial(engine.sampled_surprisal, *self.codes, SAMPLES[-1], self.given.seed)
        self.means = self.sample()

    def __len__(self) -> int:
        return self.terms + 2 + len(SAMPLES)

    def phases(self) -> list[int]:
        return [0, 1, self.terms + 1, self.terms + 2]

    def _share(self, code: int, rows: range) -> float:
        """What some rows add to a sum."""
        is_kept = np.full(len(self.p), len(self.words) in rows)
        is_kept[self.words] = [row in rows for row in range(len(self.words))]
        return engine.cross_entropy(self.p * is_kept, self.codes[code])

    def term(self, code: int, row: int) -> Fact:
        ref, value = ("part", "term", code, row), self._share(code, range(row, row + 1))
        if row == len(self.words):
            return Fact(ref, say("name.others"), value, note=say("entropy.rest"))
        p, m = (fact.term() for fact in self._chances(row))
        name = say(f"entropy.term.{code}", word=self.facts.spell(self.words[row : row + 1]))
        return Fact(ref, name, value, p * -apply("log₂", m if code else p), f"p × −log₂ {'m' if code else 'p'}")

    def _chances(self, row: int) -> tuple[Fact, Fact]:
        return self.facts.ratio(*self.known, self.words[row]), self.facts.p(*self.context, self.words[row])

    def sum(self, code: int, rows: int) -> Fact:
        terms = [self.term(code, row).term() for row in range(rows)]
        fact = Fact(("part", "sum", code, rows), NAMES[code], self._share(code, range(rows)))
        if not terms:
            return fact._replace(note=say("entropy.nothing_yet"))
        return fact._replace(expression=apply("+", *terms), rule=f"Σ p × −log₂ {'m' if code else 'p'}")

    def gap(self) -> Fact:
        best, paid = (self.sum(code, self.terms) for code in (SOURCE, MODEL))
        return Fact(("part", "gap"), "KL(p ‖ m)", round(number(paid) - number(best), 12), paid.term() - best.term())

    def mean(self, length: int) -> Fact:
        name, note = say("entropy.mean", length=length), say("entropy.drawn", length=length)
        return Fact(("part", "mean", length), name, float(self.means[length - 1]), note=note)

    def step(self, index: int) -> Step:
        drawn = ([0] * (self.terms + 2) + [*SAMPLES])[index]
        table, sums, curve = self._table(index), self._sums(index), self._curve(drawn)
        picture = Column(sums, curve, Extra(table)) if drawn else Column(sums, table, Extra(curve))
        anchor = Anchor(engine.cross_entropy, "bits", partial(engine.cross_entropy, *self.codes))
        anchor = Anchor(engine.sampled_surprisal, "means", self.sample) if drawn else anchor
        return Step(
            picture, *self._caption(index, drawn), anchor, self.choose_smoothing(index), self.facts.knobs(index)
        )

    def _caption(self, index: int, drawn: int) -> tuple[Text, Fact]:
        best, paid = (self.sum(code, self.terms) for code in (SOURCE, MODEL))
        if not index:
            return say("entropy.start"), self._chances(0)[SOURCE]
        if drawn == SAMPLES[-1]:
            return say("entropy.long", length=drawn, mean=self.mean(drawn).value, paid=paid.value), self.perplexity()
        if drawn:
            return say("entropy.sample", length=drawn, mean=self.mean(drawn).value, paid=paid.value), paid
        if index > self.terms:
            key = "gap" if number(self.gap()) else "no_gap"
            return say(f"entropy.{key}", best=best.value, gap=self.gap().value), self.gap()
        least, term = (self.term(code, index - 1) for code in (SOURCE, MODEL))
        key = (
            "same" if math.isclose(number(term), number(least)) else "more" if number(term) > number(least) else "less"
        )
        key = "others" if index > len(self.words) else key
        word = self.facts.spell(self.words[index - 1 : index])
        return say(f"entropy.{key}", word=word, paid=term.value, best=least.value), term

    def perplexity(self) -> Fact:
        value, power = engine.perplexity(self.means[-1:]), Term(2) ** self.mean(SAMPLES[-1]).term()
        return Fact(("part", "perplexity"), say("name.perplexity"), value, power)

    def _table(self, index: int) -> Bars:
        bars, paid = [], [self.term(MODEL, row) for row in range(self.terms)]
        for row, fact in enumerate(paid):
            role, read = (Role.ACTIVE, Role.READ) if row == index - 1 else (Role.PLAIN, Role.PLAIN)
            if row < len(self.words):
                cells = [Cell(self.facts.spell(self.words[row : row + 1]), role)]
                cells += [Cell(brief(chance), read, chance.ref) for chance in self._chances(row)]
            else:
                cells = [Cell(say("score.others"), role), Cell(), Cell()]
            cells += [cell(self.term(SOURCE, row)), cell(fact, role)] if row < index else [Cell("·", Role.PENDING)] * 2
            bars.append(Bar(cells, number(fact) if row < index else 0, role))
        columns, tallest = (say("column.word"), "p", "m", "−p log₂ p", "−p log₂ m"), _tallest(*map(number, paid))
        return Bars(
            say("entropy.terms"),
            bars,
            columns,
            tallest,
            min(max(index - 1, 0), self.terms - 1),
            (9, 7, 7),
            note_width=0,
        )

    def _sums(self, index: int) -> Bars:
        rows = min(index, self.terms)
        bars = [
            Bar([Cell(say(f"entropy.sum.{code}")), cell(self.sum(code, rows))], number(self.sum(code, rows)), role)
            for code, role in ((SOURCE, Role.MUTED), (MODEL, Role.READ))
        ]
        gap = self.gap() if index > self.terms else None
        figure = cell(gap, Role.ACTIVE if index == self.terms + 1 else Role.PLAIN) if gap else Cell("·", Role.PENDING)
        bars.append(Bar([Cell(say("entropy.sum.gap")), figure], number(gap) if gap else 0, Role.WRONG))
        title = say("entropy.title", context=self.facts.spell(self.context)) if self.context else say("sweep.curve")
        tallest = _tallest(*(self._share(code, range(self.terms)) for code in (SOURCE, MODEL)))
        return Bars(title, bars, maximum=tallest, widths=(22, 7), note_width=0)

    def _curve(self, drawn: int) -> Curve:
        last = drawn or SAMPLES[0]
        sums = [self._share(code, range(self.terms)) for code in (SOURCE, MODEL)]
        lines = zip(NAMES, sums, (Role.MUTED, Role.READ), strict=True)
        series = [Series(name, (1, last), (bits, bits), role) for name, bits, role in lines if math.isfinite(bits)]
        means = self.means[np.isfinite(self.means)].tolist()
        if shown := means[:drawn]:
            ref = ("part", "mean", len(shown))
            series.append(Series(say("entropy.sample_name"), range(1, len(shown) + 1), shown, Role.ACTIVE, ref))
        values = [*means, *filter(math.isfinite, sums)]
        return Curve(say("entropy.curve"), series, (1, last), (min(values), max(values)), say("column.words"))

    def result(self) -> dict[str, Any]:
        best, paid = (self.sum(code, self.terms).value for code in (SOURCE, MODEL))
        found = {"entropy": best, "cross_entropy": paid, "divergence": self.gap().value}
        return super().result() | found | {"sample_mean_bits": self.mean(SAMPLES[-1]).value}

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.entropy", before=original.gap().value, after=self.gap().value))


def _tallest(*values: float) -> float:
    return max(filter(math.isfinite, values), default=0.0) or 1.0


start = Entropy
