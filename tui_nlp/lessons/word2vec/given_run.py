"""One update of vectors that the reader gives."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Update, update_pair
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.update_run import Stage, UpdateRun
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Cell, Picture, Point, Ref, Role, Scatter, Segment

USUAL_NUDGE = 0.01


class GivenRun(UpdateRun):
    """An update of vectors that the reader gave, small enough to do by hand."""

    def __init__(self, update: Update, words: Sequence[str]) -> None:
        self._update, self.heading = update, say("model.skip-gram")
        self.centre_word, *self.context_words = words
        self.draws, self.weights = update.draws.tolist(), update.weights.tolist()
        self.opening = [Stage(("start",), ())]

    @property
    def update(self) -> Update:
        return self._update

    def origin(self, fact: Fact, row: int | None) -> Fact:
        return fact._replace(note=say("why.given"))

    def rate(self) -> Fact:
        return Fact(("rate",), "η", self.update.rate, note=say("why.given"), knob=self.knobs()[0])

    def _why_rate(self, ref: Ref) -> Fact:
        return self.rate()

    def knobs(self) -> list[Knob]:
        return [Knob(say("knob.rate"), Fork(self.revealed_at["v", 1], "learning_rate", (), self.update.rate))]

    def step(self, index: int) -> Step:
        if index:
            check = Link(say("check.link"), {"nudge": USUAL_NUDGE}, len(self)) if index == len(self) - 1 else None
            return super().step(index)._replace(link=check)
        negatives = tuple(self.word(draw) for draw in range(1, len(self.draws)))
        narration = say("update.start", centre=self.centre_word, word=self.word(0), negatives=negatives[:6])
        anchor = Anchor(update_pair, "found", lambda: update_pair(*self.update[:2], self.draws, self.update.rate))
        return Step(self.picture(0, None), narration, None, anchor, knobs=self.knobs())

    def beside(self, index: int) -> Picture:
        """In two dimensions, the vectors themselves, and how they move."""
        update = self.update
        if len(update.centre) != 2:
            return super().beside(index)
        points, segments = [Point(0, 0, Cell(role=Role.MUTED))], list[Segment]()
        vectors: list[tuple[str, Ref, int]] = [("v", (), 0)]
        vectors += [("u", (row,), self.tint(row)) for row in range(len(self.context_words))]
        for (kind, row, tint), word in zip(vectors, [self.centre_word, *self.context_words], strict=True):
            moved = self.revealed_at.get((kind, 1, *row), len(self)) <= index
            for time in range(1 + moved):
                x, y = (self.at(time).contexts[row] if row else self.at(time).centre).tolist()  # type: ignore[index]
                label = Cell(f"{kind}({word})", ref=(kind, time, *row), tint=tint)
                points.append(Point(x, y, label if time == moved else Cell(role=Role.MUTED)))
            segments.append(Segment(0, len(points) - 1, Role.PLAIN))
            segments += [Segment(len(points) - 2, len(points) - 1, Role.ACTIVE)] * moved
        everything = np.vstack([(0, 0), update.centre, update.contexts, update.centre_after, update.context_after])
        x, y = (everything.min(axis=0) + everything.max(axis=0)).tolist()
        side = 1.3 * float(np.ptp(everything, axis=0).max()) or 1
        ranges = ((x - side) / 2, (x + side) / 2), ((y - side) / 2, (y + side) / 2)
        return Scatter(say("title.arrows"), points, *ranges, segments, axes=True)
