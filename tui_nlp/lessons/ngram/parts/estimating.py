"""Where a smoothing's parameters come from: EM for the weights, and counts of counts for the discounts."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram_smoothing, ngram_tuning
from tui_nlp.engines.words.ngram_counts import Gram, gram_of
from tui_nlp.engines.words.ngram_smoothing import TRUSTED
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.facts import number
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.formula import Fact, Term, apply, evaluate
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Role, Row, Series, TokenLine, Tokens

EXAMPLES = 6


class Weights(NgramRun):
    """Step t is round t of EM."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        counted = self.facts.counted
        self.learn = partial(ngram_tuning.learn_weights, counted.levels, counted.stream, self.vocabulary.size)
        self.rounds = self.learn()
        self.remarks = [say("remark.weights_given")] * bool(self.given.weights)

    def __len__(self) -> int:
        return len(self.rounds)

    def credit(self, time: int, length: int) -> Fact:
        value = float(self.rounds[time].credit[length])
        return Fact(("part", "credit", time, length), say("column.credit"), value, note=say("em.credit"))

    def chances(self, time: int, length: int) -> Fact:
        value = float(self.rounds[time].chances[length])
        return Fact(("part", "chances", time, length), say("column.chances"), value, note=say("em.chances"))

    def rate(self, time: int, length: int) -> Fact:
        credit, chances = self.credit(time, length).term(), self.chances(time, length).term()
        expression = credit / chances if chances.value else credit
        return Fact(("part", "rate", time, length), f"r{subscript(length)}", evaluate(expression), expression)

    def weight(self, time: int, length: int) -> Fact:
        fact = Fact(("part", "weight", time, length), f"λ{subscript(length)}", float(self.rounds[time].weights[length]))
        if not time:
            return fact._replace(expression=Term(1) / (self.model.order + 1), note=say("em.equal"))
        rates = [self.rate(time - 1, other).term() for other in range(self.model.order + 1)]
        return fact._replace(expression=rates[length] / apply("+", *rates[::-1]), rule="r / Σ r")

    def held_out(self, time: int) -> Fact:
        value = self.rounds[time].perplexity
        return Fact(("part", "held_out", time), say("name.perplexity"), value, note=say("em.held_out"))

    def step(self, index: int) -> Step:
        weights, bars = self.rounds[index].weights, []
        moved = int(abs(weights - self.rounds[index - 1].weights).argmax()) if index else self.model.order
        for length in reversed(range(len(weights))):
            role = Role.ACTIVE if length == moved and index else Role.PLAIN
            earned = [self.credit(index - 1, length), self.chances(index - 1, length)] if index else []
            cells = [Cell(self._name(length)), *(map(cell, earned) if index else [Cell("·", Role.PENDING)] * 2)]
            bars.append(Bar([*cells, cell(self.weight(index, length), role)], float(weights[length]), role))
        columns = ("", say("column.credit"), say("column.chances"), "λ")
        curve = [done.perplexity for done in self.rounds]
        series = Series("", range(index + 1), curve[: index + 1], Role.ACTIVE, ("part", "held_out", index))
        picture = Column(
            Bars(say("em.title"), bars, columns, 1.0, widths=(8, 8, 8, 8), note_width=0),
            Curve(say("em.curve"), [series], (0, len(self) - 1), (min(curve), max(curve)), say("em.round")),
        )
        numbers = {"before": curve[index - 1], "after": curve[index], "weight": float(weights[moved])}
        narration = say("em.step" if index else "em.start", name=self._name(moved), **numbers)
        anchor = Anchor(ngram_tuning.maximise, "weights", self.learn, index - 1)
        anchor = anchor if index else Anchor(ngram_tuning.expect, "credit", self.learn)
        return Step(picture, narration, self.weight(index, moved), anchor, self.choose_order(index))

    def _name(self, length: int) -> Text:
        return say("ngram", order=length) if length else say("em.uniform")

    def result(self) -> dict[str, Any]:
        return super().result() | {"held_out_perplexity": [done.perplexity for done in self.rounds]}


class Discounts(NgramRun):
    """Step r re-estimates a count of r from the number of n-grams that were seen r + 1 times."""

    def __len__(self) -> int:
        return 1 + TRUSTED

    def unseen(self) -> Fact:
        once, tokens = self.facts.frequency(self.model.order, 1).term(), self.ngrams().term()
        expression = once / tokens if tokens.value else once
        return Fact(("part", "unseen"), say("turing.unseen"), evaluate(expression), expression)

    def ngrams(self) -> Fact:
        value = int(self.facts.counted.levels[-1].counts.sum())
        return Fact(("part", "ngrams"), "N", value, note=say("turing.ngrams", order=self.model.order))

    def loss(self, times: int) -> Fact:
        expression = Term(times) - self.facts.turing(self.model.order, times).term()
        return Fact(("part", "loss", times), "r − r*", evaluate(expression), expression)

    def _parameter(self, times: int) -> Fact:
        facts, order = self.facts, self.model.order
        if facts.how.method == "modified-kneser-ney":
            return facts.discount(order, times)
        is_katz = facts.how.method == "katz" and not facts.learned.estimates[-1].guessed
        return facts.share(order, times) if is_katz else self.loss(times)

    @cached_property
    def _seen(self) -> list[list[Gram]]:
        """For each count from 1, some n-grams that have it."""
        counts, keys = self.facts.learned.estimates[-1].counts, self.model.keys
        nodes = [np.flatnonzero(counts == times) for times in range(1, TRUSTED + 2)]
        return [[gram_of(keys, int(node)) for node in some[:: len(some) // EXAMPLES + 1]] for some in nodes]

    def _examples(self, index: int) -> Tokens:
        def line(times: int) -> TokenLine:
            chips = [Cell(self.facts.spell(gram), ref=("count", *gram)) for gram in self._seen[times - 1]]
            return TokenLine(Cell(f"r={times}", Role.READ if times in (index, index + 1) else Role.PLAIN), chips)

        lines = [line(times) for times in range(1, TRUSTED + 2)]
        return Tokens(
            say("turing.examples"), lines, index, width=42, height=4, most_width=64, most_height=11, airy=True
        )

    def step(self, index: int) -> Step:
        facts, order, bars = self.facts, self.model.order, []
        for times in range(1, TRUSTED + 2):
            role = Role.READ if times in (index, index + 1) else Role.PLAIN
            cells = [Cell(times, Role.MUTED), cell(facts.frequency(order, times), role)]
            found = (facts.turing(order, times), self._parameter(times)) if times <= index else ()
            cells += [cell(fact, Role.ACTIVE if times == index else Role.PLAIN) for fact in found]
            cells += [Cell("·" * (times <= TRUSTED), Role.PENDING)] * (4 - len(cells))
            bars.append(Bar(cells, number(facts.frequency(order, times)), role))
        kind = str(self._parameter(1).ref[0])
        columns = ["r", "N(r)", "r*", {"discount": "D", "share": "d"}.get(kind, "r − r*")]
        stars = [number(facts.turing(order, times)) for times in range(1, TRUSTED + 1)]
        series = [Series("r", (1, TRUSTED), (1, TRUSTED), Role.MUTED)]
        series += [Series("r*", range(1, index + 1), stars[:index], Role.ACTIVE, ("turing", order, index))] * bool(
            index
        )
        table = Bars(say("turing.title", order=order), bars, columns, widths=(1, 6, 7, 7), note_width=0)
        curve = Curve(say("turing.curve"), series, (1, TRUSTED), (0, max(TRUSTED, *stars)), "r", last_values=False)
        picture = Row(Column(table, self._examples(index)), curve)
        counts = facts.learned.estimates[-1].counts
        function = {"discount": ngram_smoothing.three_discounts, "share": ngram_smoothing.good_turing}.get(kind)
        anchor = Anchor(
            ngram_smoothing.counts_of_counts, "frequency", partial(ngram_smoothing.counts_of_counts, counts)
        )
        if index and function and not facts.learned.estimates[-1].guessed:
            anchor = Anchor(function, "discounts" if kind == "discount" else "shares", partial(function, counts))
        if not index:
            narration = say("turing.start", share=self.unseen().value)
            return Step(picture, narration, self.unseen(), anchor, self.choose_order(index))
        is_sound = 0 < stars[index - 1] < index
        key = kind if kind != "part" else "plain" if is_sound else "noisy"
        narration = say(f"turing.{key}", times=index, star=stars[index - 1], value=self._parameter(index).value)
        formula = facts.turing(order, index) if kind == "part" else self._parameter(index)
        return Step(picture, narration, formula, anchor, self.choose_order(index))


def start(setup: Setup) -> NgramRun:
    return Weights(setup) if setup.facts.how.method == "interpolated" else Discounts(setup)
