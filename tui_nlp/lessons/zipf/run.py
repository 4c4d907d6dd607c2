"""The steps: reading the text a stretch at a time, then a verdict on each law."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import zipf
from tui_nlp.language import Text
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.zipf import say
from tui_nlp.lessons.zipf.counts import Counts
from tui_nlp.lessons.zipf.picture import FIGURES, curve, observed, ticker
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Extra, Picture, Ref, Role, Row

LAWS = ("zipf", "heaps", "benford")
FEW_TOKENS, FEW_NUMBERS = 1_000, 50  # below these, a fit says little


class ZipfRun(Run):
    pace = 4.0
    forks_depend_on_history = False

    def __init__(self, counts: Counts, law: str) -> None:
        self.counts, self.law, self.remarks = counts, law, counts.reading.remarks
        self.heading = say(f"heading.{counts.reading.unit}")
        self.laws = [other for other in LAWS if other != "benford" or counts.digits.any()]
        self.verdicts = sorted(self.laws, key=lambda other: other == law)  # the chosen law has the last word
        if counts.scale != 1:
            self.remarks = [say("remark.scaled", scale=counts.scale), *self.remarks]
        if law not in self.laws:
            self.remarks = [say("remark.no_numbers"), *self.remarks]

    def __len__(self) -> int:
        return self.counts.last + 1 + len(self.verdicts)

    def phases(self) -> Sequence[int]:
        sizes = [len(str(tokens)) for tokens in self.counts.reading.stops]
        return [*map(sizes.index, sorted(set(sizes))), *range(self.counts.last + 1, len(self))]

    def _place(self, index: int) -> tuple[int, str]:
        last = self.counts.last
        return min(index, last), self.law if index <= last else self.verdicts[index - last - 1]

    def step(self, index: int) -> Step:
        stop, law = self._place(index)
        fact, anchor = self._formula(stop, law)
        narration = self._verdict(stop, law) if index > stop else self._reading(stop, law)
        if index > stop and law == "heaps" and law in self.counts.at(stop).laws and not self.counts.most_tokens:
            fact = self.counts.doubled(stop)
        decision = self._decision(index, stop) if law == "zipf" else None
        return Step(self._picture(stop, law), narration, fact, anchor, decision, self._knobs(index, law))

    def _picture(self, stop: int, law: str) -> Picture:
        counts = self.counts
        others = [curve(counts, stop, other) for other in self.laws if other != law]
        main = Row(curve(counts, stop, law), FIGURES[law](counts, stop), Extra(Column(*others)))
        return Column(main, ticker(counts, stop))

    def _formula(self, stop: int, law: str) -> tuple[Fact, Anchor]:
        counts, now = self.counts, self.counts.at(stop)
        if law == "benford" and any(now.digits):
            again = partial(zipf.benford, now.counts, counts.digits)
            return counts.expected(stop, 1), Anchor(zipf.benford, "observed", again)
        if fitted := now.laws.get(law):
            return counts.exponent(stop, law), Anchor(zipf.fit, "slope", partial(zipf.fit, fitted.x, fitted.y))
        return counts.tokens(stop), Anchor(zipf.tally, "return", partial(zipf.tally, counts.reading.stream, now.tokens))

    def _reading(self, stop: int, law: str) -> Text:
        if not stop:
            return say(f"start.{law}")
        counts, now, before = self.counts, self.counts.at(stop), self.counts.reading.counts[stop - 1]
        added, new = now.tokens - counts.reading.stops[stop - 1], len(now.counts) - len(before)
        word = int(counts.reading.stream.tokens[now.tokens - 1])
        figures = {"tokens": now.tokens, "types": len(now.counts), "word": short(counts.word(word))}
        if law == "benford":
            digit, numbers = int(counts.digits[word]), sum(now.digits)
            key = "no_number" if not numbers else "digit" if digit and added == counts.scale == 1 else "digits"
            return say(f"read.{key}", digit=digit, numbers=numbers, ones=now.digits[0], **figures)
        if added == 1:
            return say("read.new" if new else "read.again", count=int(now.counts[word]), **figures)
        if law == "heaps" or not now.leaders:
            return say("read.heaps", added=added, new=new, **figures)
        return say("read.zipf", hapaxes=counts.hapaxes(stop).value, **figures | self._leader(stop))

    def _leader(self, stop: int) -> dict[str, object]:
        now = self.counts.at(stop)
        return {"word": short(self.counts.word(now.leaders[0])), "share": now.counts[now.leaders[0]] / now.tokens}

    def _verdict(self, stop: int, law: str) -> Text:
        counts, now = self.counts, self.counts.at(stop)
        if law == "benford":
            numbers = sum(now.digits)
            caution = say("verdict.few") if numbers < FEW_NUMBERS else ""
            return say("verdict.benford", share=now.digits[0] / numbers, gap=counts.gap(stop).value, caution=caution)
        if law not in now.laws:
            return say("verdict.no_line")
        fitted, caution = now.laws[law], say("verdict.few") if now.tokens < FEW_TOKENS else ""
        figures = {"constant": fitted.constant, "exponent": abs(fitted.exponent), "caution": caution}
        if law == "zipf":
            once = np.count_nonzero(now.counts == 1) / len(now.counts)
            return say("verdict.zipf", factor=2**-fitted.exponent, once=once, **figures)
        if (counts.most_tokens or now.tokens) < now.tokens:
            foreseen = round(float(fitted.at(np.array(now.tokens))))
            return say(
                "verdict.foreseen", early=counts.most_tokens, foreseen=foreseen, types=len(now.counts), **figures
            )
        return say("verdict.heaps", more=2**fitted.exponent - 1, **figures)

    def _decision(self, index: int, stop: int) -> Decision | None:
        leaders = self.counts.at(stop).leaders[:3]
        words = [self.counts.word(word) for word in leaders]
        options = [Option(say("choice.drop", word=short(w)), Fork(index, "word", (w,), "drop")) for w in words]
        return Decision(say("choice.question"), options) if options else None

    def _knobs(self, index: int, law: str) -> list[Knob]:
        counts, final = self.counts, self.counts.at(self.counts.last)
        if law == "benford":
            return [Knob(say("knob.scale"), Fork(index, "scale", value=counts.scale))]
        if len(final.counts) < 4:
            return []
        name, value = (
            ("ranks", counts.most_ranks or len(final.counts))
            if law == "zipf"
            else ("tokens", counts.most_tokens or final.tokens)
        )
        return [Knob(say(f"knob.{name}"), Fork(index, name, value=value))]

    def explain(self, ref: Ref) -> Fact:
        return self.counts.explain(ref)

    def result(self) -> dict[str, Any]:
        counts, stop = self.counts, self.counts.last
        now = counts.at(stop)
        by_rank, by_length = now.laws.get("zipf"), now.laws.get("heaps")
        return {
            "unit": counts.reading.unit,
            "tokens": now.tokens,
            "types": len(now.counts),
            "hapaxes": counts.hapaxes(stop).value,
            "words": [counts.word(word) for word in now.leaders],
            "counts": now.counts[now.leaders].tolist(),
            "predicted": [counts.predicted(stop, rank + 1).value for rank in range(len(now.leaders))],
            "zipf_exponent": by_rank and counts.exponent(stop, "zipf").value,
            "zipf_constant": by_rank and by_rank.constant,
            "heaps_exponent": by_length and by_length.exponent,
            "heaps_constant": by_length and by_length.constant,
            "types_at_double": by_length and counts.doubled(stop).value,
            "first_digits": now.digits,
            "benford": [counts.expected(stop, digit).value for digit in range(1, 10)],
            "benford_gap": counts.gap(stop).value if any(now.digits) else None,
        }

    def cost(self, original: ZipfRun, index: int) -> Cost:
        stop, law = self._place(index)
        if law == "benford" and any(self.counts.at(stop).digits):
            gaps = {"now": self.counts.gap(stop).value, "before": original.counts.gap(stop).value}
            return Cost(say("fork.gap", **gaps))
        ours, theirs = (run.counts.at(stop).laws.get(law) for run in (self, original))
        if not ours or not theirs or ours[:2] == theirs[:2]:
            return Cost(say("fork.same"))
        name = self.counts.exponent(stop, law).name
        summary = say("fork.exponent", name=name, now=abs(ours.exponent), before=abs(theirs.exponent))
        if law != "zipf" or not self.counts.dropped:
            return Cost(summary)
        before = observed(original.counts, stop, law, say("series.original"), Role.READ)
        after = observed(self.counts, stop, law, say("series.fork"))
        return Cost(summary, curve(original.counts, stop, law)._replace(series=[before, after]))
