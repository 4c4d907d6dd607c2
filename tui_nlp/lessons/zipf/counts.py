"""The counts and fitted laws at each stop, under the reader's forks, and the origin of every number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words import zipf
from tui_nlp.engines.words.zipf import PowerLaw
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.zipf import say
from tui_nlp.lessons.zipf.reading import Reading
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.views import Ref

LISTED = 30  # ranks


class Stop(NamedTuple):
    tokens: int
    counts: np.ndarray  # [type]
    ranked: np.ndarray  # the same, with 0 for words that a fork leaves out of the ranking
    leaders: list[int]
    laws: dict[str, PowerLaw]  # "zipf" and "heaps", once there are points enough
    digits: list[int]


class Counts:
    def __init__(
        self, reading: Reading, dropped: Sequence[int], most_ranks: int | None, most_tokens: int | None, scale: float
    ) -> None:
        self.reading, self.dropped, self.most_ranks, self.most_tokens = reading, dropped, most_ranks, most_tokens
        self.scale, self.digits = (
            scale,
            reading.digits if scale == 1 else zipf.first_digits(reading.stream.types, scale),
        )
        self.last = len(reading.stops) - 1
        self.at = cache(self._at)

    def _at(self, stop: int) -> Stop:
        reading = self.reading
        tokens, counts = reading.stops[stop], reading.counts[stop]
        ranked, laws = counts.copy() if self.dropped else counts, {}
        ranked[[word for word in self.dropped if word < len(counts)]] = 0
        if np.count_nonzero(ranked) > 1:
            laws["zipf"] = zipf.zipf(ranked, self.most_ranks)
        if tokens > 1:
            laws["heaps"] = zipf.heaps(reading.stream, min(tokens, self.most_tokens or tokens))
        digits = zipf.benford(counts, self.digits).tolist()
        return Stop(tokens, counts, ranked, zipf.ranking(ranked, LISTED).tolist(), laws, digits)

    def word(self, number: int) -> str:
        return self.reading.stream.types[number]

    def explain(self, ref: Ref) -> Fact:
        kinds: dict[object, Callable[..., Fact]] = {
            "count": self.witnessed, "tokens": self.tokens, "types": self.types, "hapaxes": self.hapaxes,
            "predicted": self.predicted, "exponent": self.exponent, "sum": self.sum, "centred": self.centred,
            "points": self.points, "doubled": self.doubled, "digit": self.digit, "numbers": self.numbers,
            "expected": self.expected, "gap": self.gap, "new": self.new,
        }  # fmt: skip
        return kinds[ref[0]](*ref[1:])

    def count(self, stop: int, word: int) -> Fact:
        note = say("note.count", word=short(self.word(word)), tokens=self.reading.stops[stop])
        value = int(self.reading.counts[stop][word])
        return Fact(("count", stop, word), f"f({short(self.word(word))})", value, note=note)

    def witnessed(self, stop: int, word: int) -> Fact:
        evidence = self.reading.evidence(self.word(word), self.reading.counts[stop][word])
        return self.count(stop, word)._replace(evidence=evidence)

    def tokens(self, stop: int) -> Fact:
        return Fact(("tokens", stop), say("name.tokens"), self.reading.stops[stop], note=say("note.tokens"))

    def types(self, stop: int) -> Fact:
        note = say("note.types", tokens=self.reading.stops[stop])
        return Fact(("types", stop), say("name.types"), len(self.reading.counts[stop]), note=note)

    def hapaxes(self, stop: int) -> Fact:
        value = int(np.count_nonzero(self.reading.counts[stop] == 1))
        return Fact(("hapaxes", stop), say("name.hapaxes"), value, note=say("note.hapaxes"))

    def new(self, start: int, stop: int) -> Fact:
        """The share of tokens between two stops that were new types."""
        stops, counts = self.reading.stops, self.reading.counts
        types, tokens = (fact(stop).term() - fact(start).term() for fact in (self.types, self.tokens))
        value = (len(counts[stop]) - len(counts[start])) / (stops[stop] - stops[start])
        return Fact(("new", start, stop), say("name.new"), value, types / tokens, "ΔV / ΔN")

    def predicted(self, stop: int, rank: int) -> Fact:
        leader = self.at(stop).leaders[0]
        name, value = say("name.predicted", rank=rank), int(self.at(stop).counts[leader]) / rank
        expression = self.count(stop, leader).term() / Term(rank, "r")
        return Fact(("predicted", stop, rank), name, value, expression, note=say("note.predicted"))

    def exponent(self, stop: int, law: str) -> Fact:
        rise, run = self.sum(stop, law, "y").term(), self.sum(stop, law, "x").term()
        ref, value = ("exponent", stop, law), self.at(stop).laws[law].exponent
        if law == "zipf":
            return Fact(ref, "α", 0 - value, -rise / run, say("rule.zipf"), say("note.zipf"))
        return Fact(ref, "β", value, rise / run, say("rule.heaps"), say("note.heaps"))

    def sum(self, stop: int, law: str, axis: str) -> Fact:
        fitted = self.at(stop).laws[law]
        product = apply("dot", self.centred(stop, law, "x").term(), self.centred(stop, law, axis).term())
        return Fact(
            ("sum", stop, law, axis), f"Sx{axis}", fitted.variation if axis == "x" else fitted.covariation, product
        )

    def centred(self, stop: int, law: str, axis: str) -> Fact:
        logs = np.log(getattr(self.at(stop).laws[law], axis))
        expression = apply("ln", self.points(stop, law, axis).term()) - Term(float(logs.mean()), say("name.mean"))
        return Fact(("centred", stop, law, axis), axis, tuple((logs - logs.mean()).tolist()), expression)

    def points(self, stop: int, law: str, axis: str) -> Fact:
        values = tuple(getattr(self.at(stop).laws[law], axis).tolist())
        note = say(f"note.{law}_points", count=len(values))
        return Fact(("points", stop, law, axis), say(f"axis.{law}_{axis}"), values, note=note)

    def doubled(self, stop: int) -> Fact:
        value = len(self.at(stop).counts) * 2 ** self.at(stop).laws["heaps"].exponent
        expression = self.types(stop).term() * Term(2) ** self.exponent(stop, "heaps").term()
        return Fact(("doubled", stop), say("name.doubled"), value, expression, "V × 2^β")

    def digit(self, stop: int, digit: int) -> Fact:
        counts = self.at(stop).counts
        holders = zipf.ranking(counts * (self.digits[: len(counts)] == digit), 8).tolist()
        note = say("note.digit", digit=digit, numbers=tuple(short(self.word(word)) for word in holders) or "–")
        return Fact(("digit", stop, digit), f"n({digit})", self.at(stop).digits[digit - 1], note=note)

    def numbers(self, stop: int) -> Fact:
        total = apply("+", *map(partial(self._digit_term, stop), range(1, 10)))
        return Fact(("numbers", stop), "n", sum(self.at(stop).digits), total)

    def _digit_term(self, stop: int, digit: int) -> Term:
        return Term(self.at(stop).digits[digit - 1], f"n({digit})", ("digit", stop, digit))

    def expected(self, stop: int, digit: int) -> Fact:
        share = Term(float(zipf.BENFORD[digit - 1]), f"log₁₀(1 + 1/{digit})")
        value = sum(self.at(stop).digits) * float(zipf.BENFORD[digit - 1])
        return Fact(
            ("expected", stop, digit), say("name.expected", digit=digit), value, self.numbers(stop).term() * share
        )

    def gap(self, stop: int) -> Fact:
        """The share of the numbers that would need another first digit for the law to hold exactly."""
        digits = np.array(self.at(stop).digits)
        surplus = digits - digits.sum() * zipf.BENFORD
        over = (np.flatnonzero(surplus > 0) + 1).tolist()
        excess = apply("+", *(self._digit_term(stop, digit) - self.expected(stop, digit).term() for digit in over))
        value = float(surplus[surplus > 0].sum() / digits.sum())
        return Fact(("gap", stop), say("name.gap"), value, excess / self.numbers(stop).term(), say("rule.gap"))
