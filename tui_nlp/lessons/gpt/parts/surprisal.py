"""Surprisal word by word, beside an n-gram model's and, where there is one, beside a control sentence's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from tui_nlp.engines.neural.gpt_reading import Prediction
from tui_nlp.engines.words import ngram_model, token_words
from tui_nlp.engines.words.byte_level import END_OF_TEXT
from tui_nlp.language import Text
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.odds import chance, tenths, value_of
from tui_nlp.lessons.gpt.reading import Reading
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.lessons.gpt.swapping import swap_decision, swap_knob
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Progress, Report
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table

WORD_ROOM, EXPECTED = 10, 6
Pair = tuple[int | None, int | None]  # a word of the text and one of the control, which share a row


def aligned(ours: Sequence[str], theirs: Sequence[str]) -> list[Pair]:
    """Matched from the end, so that where a word repeats, its last use is the one compared."""
    changes = SequenceMatcher(None, ours[::-1], theirs[::-1], autojunk=False).get_opcodes()
    mine, others = range(len(ours))[::-1], range(len(theirs))[::-1]
    return [pair for _, a, b, c, d in changes for pair in zip_longest(mine[a:b], others[c:d])][::-1]


class SurprisalRun(GptRun):
    part, uses = "surprisal", ("control", "start_token")

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        self.texts = [self.passage]
        if given.control.strip():
            self.texts.append(Reading(self.chosen, self.model, self.opening + given.control, self.off, "control"))
        spellings = [[word.text for word in text.words] for text in self.texts]
        self.counted, self.words = self.baseline.score(spellings), self.passage.words
        self.rows = aligned(*spellings) if self.texts[1:] else [(number, None) for number in range(len(self.words))]
        self.row_of = {number: row for row, (number, _) in enumerate(self.rows) if number is not None}
        self.highest = max(bits for text in self.texts for bits in [1.0, *text.word_bits[1:]])
        self.remarks = [*self.remarks, *self.baseline.remarks]
        self.waits = bool(given.test and not given.sentence)

    @property
    def finished(self) -> bool:
        return not self.waits or self.study.finished

    @property
    def ready(self) -> int:
        return len(self) if self.finished else 1

    @property
    def pace(self) -> float:  # type: ignore[override]
        return 1.0 if self.finished else math.inf

    def __len__(self) -> int:
        return len(self.words) + 1

    def work(self) -> None:
        self.study.work()

    def progress(self) -> Progress:
        return self.study.progress() if self.waits else Progress(1, "")

    def landing(self) -> int:
        return 0

    def report(self) -> Report | None:
        return self.study.report() if self.given.test and self.study.finished else None

    def explain_own(self, ref: Ref) -> Fact:
        if ref[0] == "ngram":
            side, number = int(ref[1]), int(ref[2])
            return self.baseline.surprisal(ref, self.texts[side].words[number].text, self.counted[side][number])
        if ref[0] == "gap":
            return self._gap(int(ref[1]))
        return (self.texts[1] if ref[0] == "control" else self.baseline).explain(ref)

    def _gap(self, number: int) -> Fact:
        ours, theirs = self.passage.word(number), self.texts[1].word(self._partner(number))
        name, value = say("name.gap", word=short(self.words[number].text)), value_of(ours) - value_of(theirs)
        return Fact(("gap", number), name, value, ours.term() - theirs.term(), say("rule.gap"))

    def _partner(self, number: int) -> int:
        """The word of the control that shares a row with this one, or 0 if there is none to compare."""
        return (self.rows[self.row_of[number]][1] or 0) if number else 0

    def _bars(self, side: int, index: int, whole: bool) -> Bars:
        text, now = self.texts[side], self.row_of.get(index, len(self.rows))

        def bar(row: int) -> Bar:
            if (number := self.rows[row][side]) is None:
                return Bar([Cell(), Cell(), Cell()], 0)
            role = Role.ACTIVE if row == now else Role.PLAIN if whole or row < now else Role.MUTED
            written, counted = text.words[number].text, self.counted[side][number]
            word = Cell(say("row.start") if written == END_OF_TEXT else short(written, WORD_ROOM), role)
            if row > now and not whole:
                return Bar([word, Cell(), Cell()], 0)
            doubt = Role.AT_RISK if counted.unknown else Role.MUTED
            ngram = tenths(counted.bits, ("ngram", side, number), doubt) if counted.grams else Cell("–", Role.MUTED)
            if not number:
                return Bar([word, ngram, Cell("–", Role.MUTED)], 0)
            return Bar(
                [word, ngram, tenths(text.word_bits[number], (text.tag, "word", number))], text.word_bits[number], role
            )

        title, columns = say("title.control" if side else "title.bits"), ("", self.baseline.name, "GPT")
        focus = min(now, len(self.rows) - 1)
        return Bars(title, Lazy(len(self.rows), bar), columns, self.highest, focus, (6, 4, 4), note_width=0)

    def _pieces(self, number: int) -> Table:
        text, tokens = self.passage, self.words[number].tokens

        def row(place: int) -> list[Cell]:
            if not (at := tokens[place]):
                return [Cell("–", Role.MUTED)] * 2
            p = text.prediction(at - 1).probability(text.ids[at])
            return [
                chance(p, (text.tag, "probability", text.ids[at], at - 1)),
                tenths(text.bits[at], (text.tag, "surprisal", at)),
            ]

        labels, columns = (
            Lazy(len(tokens), lambda place: Cell(text.label(tokens[place]))),
            [Cell("P"), Cell(say("column.bits"))],
        )
        return Table(say("title.pieces"), columns, labels, Lazy(len(tokens), row), width=6, height=3)

    def _picture(self, index: int, side: Picture, whole: bool = False) -> Picture:
        bars = [self._bars(side, index, whole) for side in range(len(self.texts))]
        return Row(*bars, Extra(side)) if self.texts[1:] else Row(bars[0], side)

    def step(self, index: int) -> Step:
        if index == len(self.words):
            return self._summary(index)
        text, first = self.passage, self.words[index].tokens.start
        if index:
            expected = text.bars(say("title.expected"), first - 1, most=EXPECTED, mark=text.ids[first])
            side = Column(expected, self._pieces(index), *self._expected_in_control(index))
            again = partial(text.prediction(first - 1).surprisal, text.ids[first])
            step = Step(
                self._picture(index, side),
                self._tell(index),
                text.word(index),
                Anchor(Prediction.surprisal, "bits", again),
            )
        else:
            step = Step(self._picture(index, self._pieces(index)), self._tell_first(), None, self._cutting())
        knobs = [swap_knob(index, self.words, index)]
        return step._replace(decision=swap_decision(index, text, index), knobs=knobs)

    def _expected_in_control(self, number: int) -> list[Extra]:
        if not (partner := self._partner(number)):
            return []
        control = self.texts[1]
        first = control.words[partner].tokens.start
        return [Extra(control.bars(say("title.expected_control"), first - 1, most=EXPECTED, mark=control.ids[first]))]

    def _cutting(self) -> Anchor:
        again = partial(token_words.words_of, self.passage.text, self.passage.tokens)
        return Anchor(token_words.words_of, "edges", again)

    def _tell_first(self) -> Text:
        word = self.words[0].text
        first = say("tell.start") if word == END_OF_TEXT else say("tell.first", word=short(word))
        key = "tell.pair" if self.texts[1:] else "tell.reading" if word == END_OF_TEXT else "tell.counts_starts"
        return say("tell.both", first=first, second=say(key, model=self.baseline.name))

    def _tell(self, number: int) -> Text:
        text, word = self.passage, self.words[number]
        best, bits = text.leaders(word.tokens.start - 1)[0], text.word_bits[number]
        key = "expected" if best == text.ids[word.tokens.start] else "unexpected"
        own = say(f"tell.{key}", word=short(word.text), best=text.brief(best), bits=bits)
        if partner := self._partner(number):
            control = self.texts[1]
            other = say("tell.control", word=short(control.words[partner].text), bits=control.word_bits[partner])
        elif len(word.tokens) > 1:
            other = say("tell.pieces", count=len(word.tokens))
        else:
            counted = self.counted[0][number]
            key = "no_word" if not counted.grams else "unknown" if counted.unknown else "ngram"
            other = say(f"tell.{key}", model=self.baseline.name, bits=counted.bits)
        return say("tell.both", first=own, second=other)

    def _summary(self, index: int) -> Step:
        units = ("token", "word") if self.words[1:] else ()
        facts = [[text.total(), *(text.perplexity(unit) for unit in units if text.words[1:])] for text in self.texts]
        columns = [Cell(say(f"column.{text.tag}")) for text in self.texts]
        rows = [[tenths(value_of(f), f.ref) if f else Cell() for f in row] for row in zip_longest(*facts)]
        table = Table(say("title.totals"), columns, [Cell(fact.name) for fact in facts[0]], rows)
        picture, shared = self._picture(index, table), [n for n in range(len(self.words)) if self._partner(n)]
        if not units:
            return Step(picture, say("tell.one_word"), None, self._cutting())
        bits = self.passage.word_bits[1:]
        anchor = Anchor(ngram_model.perplexity, "choices", lambda: ngram_model.perplexity(np.array(bits)))
        if not shared:
            values = {unit: self.passage.perplexity(unit).value for unit in units}
            top = short(self.words[bits.index(max(bits)) + 1].text)
            return Step(picture, say("tell.summary", top=top, **values), self.passage.perplexity("word"), anchor)
        widest = max(shared, key=lambda word: abs(value_of(self._gap(word))))
        return Step(self._picture(widest, table, True), self._tell_gap(widest), self._gap(widest), anchor)

    def _tell_gap(self, number: int) -> Text:
        gap, word = value_of(self._gap(number)), short(self.words[number].text)
        first = say("tell.harder" if gap > 0 else "tell.easier", word=word, gap=abs(gap))
        ours, theirs = self.counted[0][number], self.counted[1][self._partner(number)]
        if ours.grams and ours.grams == theirs.grams:
            second = say("tell.blind", model=self.baseline.name, reach=self.baseline.order - 1)
        else:
            second = say("tell.totals", **{text.tag: text.total().value for text in self.texts})
        return say("tell.both", first=first, second=second)

    def result(self) -> dict[str, Any]:
        found = super().result() | {"ngram_surprisal": [c.bits if c.grams else None for c in self.counted[0]]}
        if self.texts[1:]:
            found["control"] = self.texts[1].result()
        return found | (self.study.totals if self.waits else {})

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.bits", before=original.passage.total().value, after=self.passage.total().value))


start = SurprisalRun
