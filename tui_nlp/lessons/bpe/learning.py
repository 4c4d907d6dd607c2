"""The steps of training: the start, one merge a turn, and the end."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.words import bpe
from tui_nlp.engines.words.bpe_symbols import spell
from tui_nlp.language import Message, Text
from tui_nlp.lessons.bpe import say
from tui_nlp.lessons.bpe.chips import pair_label, readable, word_label
from tui_nlp.lessons.bpe.facts import Facts, count_knob, holders
from tui_nlp.lessons.bpe.models import Training
from tui_nlp.lessons.bpe.panels import WIDTH, Panels, column_view
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Curve,
    Extra,
    Lazy,
    Picture,
    Role,
    Row,
    Series,
    TokenLine,
    Tokens,
)  # fmt: skip

LISTED_PAIRS = 9  # one for each digit key
FEW_WORDS = 12  # up to this many are all shown at every step; of more, those that the merge changes
RECENT_MERGES = 24  # listed beside a merge; the end of training lists them all
CURVE_POINTS = 80


class Standing(NamedTuple):
    """The leading pairs at one step."""

    pairs: list[int]
    counts: list[int]
    tied: int  # how many pairs, listed or not, have the highest count


class Learning:
    def __init__(self, training: Training, panels: Panels, facts: Facts) -> None:
        self.training, self.history, self.panels, self.facts = training, training.history, panels, facts
        history = self.history
        self.scheme, self.few = history.scheme, len(history.words) <= FEW_WORDS
        self.count_width = len(f"{int(history.counts(0).max()):,}")
        longest = max(cell_len(word[:20]) for word in history.words[:FEW_WORDS]) if self.few else 9
        self.label_width = min(longest, 14) + 2 + len(f"{int(history.frequencies.max()):,}")
        chip_width = 5 if self.scheme.bytes or not "".join(history.words[:FEW_WORDS]).isascii() else 4
        widest = chip_width * int(np.diff(history.starts).max()) + len(self.scheme.marker)
        self.compact = not self.few or self.label_width + widest > WIDTH + 2
        self.link = Link(say("link.replay"), {}, len(self)) if panels.replay.history.words else None

    def __len__(self) -> int:
        return len(self.history) + 2

    def step(self, index: int) -> Step:
        if index == 0:
            return self._start()
        return self._merge(index) if index <= len(self.history) else self._end()

    def _start(self) -> Step:
        history = self.history
        unit = say("unit.bytes" if self.scheme.bytes else "unit.characters")
        spelling = say(f"spelling.{self.scheme.convention}", marker=self.scheme.marker)
        narration = say("step.start", words=len(history.words), unit=unit, spelling=spelling)
        alphabet = self.panels.tokenizer.alphabet
        anchor = Anchor(spell, "symbols", lambda: spell(history.words, alphabet, self.scheme))
        shown = range(len(history.words)) if self.few else self._by_frequency[:FEW_WORDS]
        knobs = [count_knob(history, word) for word in shown if history.frequencies[word] > 1]
        picture = self._picture(0, self._bars(0, self._standing(0), None))
        return Step(picture, narration, self.facts.total(0), anchor, knobs=knobs, link=self.link)

    def _merge(self, step: int) -> Step:
        pair = self.history.merged[step - 1]
        standing = self._standing(step - 1, pair)
        picture = self._picture(step, self._bars(step - 1, standing, pair), pair)
        anchor = Anchor(bpe.train, "token", lambda: self._train(step), visit=step - 1)
        formula, decision = self.facts.pair(step - 1, pair), self._decision(step, standing, pair)
        return Step(picture, self._narration(step, standing, pair), formula, anchor, decision, link=self.link)

    def _end(self) -> Step:
        history, done = self.history, len(self.history)
        standing = self._standing(done)
        if not standing.pairs:
            ending = say("step.no_pairs", merges=done)
        else:
            ending = say("step.done" if done == self.training.asked else "step.too_long", merges=done)
        then = say("step.to_replay" if self.link else "step.to_type")
        outcome = say("step.outcome", before=history.totals[0], after=history.totals[done], then=then)
        anchor = Anchor(bpe.train, "return", lambda: self._train(done))
        picture = self._picture(done, self._bars(done, standing, None))
        return Step(picture, _both(ending, outcome), self.facts.per_word(done), anchor, link=self.link)

    def _train(self, merges: int) -> object:
        counts = dict(zip(self.history.words, self.history.frequencies.tolist(), strict=True))
        return bpe.train(counts, merges, self.scheme, self.training.forced)

    def _standing(self, step: int, taken: int | None = None) -> Standing:
        counts, pairs = self.history.counts(step), self.history.top(step, LISTED_PAIRS)
        if taken is not None and taken not in pairs:
            pairs[-1] = taken
        tied = int(np.count_nonzero(counts == counts.max())) if pairs else 0
        return Standing(pairs, counts[pairs].tolist(), tied)

    def _narration(self, step: int, standing: Standing, pair: int) -> Text:
        history, count = self.history, standing.counts[standing.pairs.index(pair)]
        label, due = (pair_label(history.parts(shown), self.scheme, 19) for shown in (pair, standing.pairs[0]))
        if pair != standing.pairs[0]:
            choice = say("step.forced", pair=label, count=count, due=due, best=standing.counts[0])
        elif standing.tied > 1:
            rule = say(f"tie.{self.scheme.convention}")
            choice = say("step.tie", pair=label, count=count, tied=standing.tied, rule=rule)
        else:
            choice = say("step.best", pair=label, count=count)
        before, after = history.totals[step - 1 : step + 1]
        if before - after < count:
            return _both(choice, say("step.overlap", count=count, joined=before - after))
        token = short(readable(history.tokens[history.base + step - 1][:100], self.scheme))
        return _both(choice, say("step.effect", token=token, before=before, after=after))

    def _decision(self, step: int, standing: Standing, taken: int) -> Decision:
        options, best = [], standing.counts[0]
        for pair, count in zip(standing.pairs, standing.counts, strict=True):
            parts = self.history.parts(pair)
            if count < best:
                note = say("option_note.behind", count=count, behind=best - count)
            else:
                note = say("option_note.tied" if standing.tied > 1 else "option_note.best", count=count)
            fork = Fork(step, "merge", value=" ".join(parts))
            options.append(Option(pair_label(parts, self.scheme), fork, note, pair == taken, count == best))
        return Decision(say("decision", step=step), options)

    def _picture(self, step: int, bars: Bars, pair: int | None = None) -> Picture:
        panels = self.panels
        new = "" if pair is None else "".join(self.history.parts(pair))
        left = [self._words(step, pair, new), panels.vocabulary(step, new)]
        left += [panels.glimpse(step, new, self.compact)] if self.link else []
        right = Column(bars, panels.merge_list(step, step, most=RECENT_MERGES) if new else panels.merge_list(step))
        return Row(Column(*left), right, Extra(Column(self._curve(step), panels.rules())))

    @cached_property
    def _by_frequency(self) -> list[int]:
        return np.argsort(-self.history.frequencies, kind="stable").tolist()

    def _words(self, step: int, pair: int | None, new: str) -> Tokens:
        history, focus = self.history, 0
        changed = [] if pair is None else holders(history, step - 1, pair).words.tolist()
        title = say("view.words", tokens=history.totals[step])
        if self.few:
            words, focus = list(range(len(history.words))), min(changed, default=0)
        elif changed:
            words, title = changed, say("view.changed", words=len(changed), tokens=history.totals[step])
        else:
            words = self._by_frequency

        def line(row: int) -> TokenLine:
            word = words[row]
            label = word_label(history.words[word], int(history.frequencies[word]), self.label_width, ("word", word))
            return self.panels.chips.line(history, step, word, label, new)

        tiers = [1 + (self.scheme.bytes and not word.isascii()) for word in history.words[:FEW_WORDS]]
        rows, most = (sum(tiers), sum(tiers) + len(tiers) - 1) if self.few else (6, 15)
        lines = Lazy(len(words), line)
        return column_view(title, lines, focus, rows, most, self.label_width, self.compact)._replace(airy=self.few)

    def _bars(self, step: int, standing: Standing, taken: int | None) -> Bars:
        bars = []
        for pair, count in zip(standing.pairs, standing.counts, strict=True):
            tied = standing.tied > 1 and count == standing.counts[0]
            role, note = (Role.AT_RISK, say("view.tie")) if tied else (Role.PLAIN, "")
            if pair == taken:
                role, note = (Role.CHOSEN, note) if pair == standing.pairs[0] else (Role.ACTIVE, say("view.forced"))
            label = Cell(self.panels.label(self.history.parts(pair)), role)
            bars.append(Bar([label, Cell(count, ref=("pair", step, pair, 0))], count, role, note))
        title = say("view.pairs_before", step=step + 1) if taken else say("view.pairs" if bars else "view.no_pairs")
        focus, widths = standing.pairs.index(taken) if taken else 0, (self.panels.pair_width, self.count_width)
        return Bars(title, bars, focus=focus, widths=widths, height=LISTED_PAIRS, note_width=6 if self.few else 4)

    def _curve(self, step: int) -> Curve:
        totals = self.history.totals
        steps = [*range(0, step, len(totals) // CURVE_POINTS + 1), step]
        series = Series(say("view.tokens"), steps, [totals[at] for at in steps], Role.ACTIVE, ("total", step))
        return Curve(say("view.curve"), [series], (0, max(len(self.history), 1)), (0, totals[0]), say("name.merges"))


def _both(first: Text, second: Text) -> Message:
    return say("step.both", first=first, second=second)
