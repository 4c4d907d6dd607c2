"""The same words in two orders, without position vectors and then with them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.neural.attention import attend, sinusoids
from tui_nlp.errors import InputError
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.given import Layer
from tui_nlp.lessons.attention.tables import brief, stage_table
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Ref, Role, Row, Table

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

NOISE = 1e-9  # a gap this small, for the size of the vectors, comes from adding in another order


class OrderRun(Layer):
    """Each half has a step for the inputs, then one for each word."""

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        typed = list(range(len(self.words)))
        self.order = [int(number) - 1 for number in given.order] or typed[::-1]
        if sorted(self.order) != typed:
            raise InputError(say("error.order", count=len(typed)))
        runs = [(order, positions) for positions in (False, True) for order in (typed, self.order)]
        self.sheets = [self.compute(*run, number) for number, run in enumerate(runs)]
        self.last, self.half = list(self.sheets[0].stages)[-1], len(typed) + 1
        self.gaps = [self._gaps(half) for half in (0, 1)]
        self.heading = say("heading.order")

    def _gaps(self, half: int) -> list[float]:
        first, second = (sheet.joined(self.last) for sheet in self.sheets[2 * half : 2 * half + 2])
        gaps = np.linalg.norm(first - second[np.argsort(self.order)], axis=1)
        return np.where(gaps > NOISE * np.abs(first).max(), gaps, 0).tolist()

    def __len__(self) -> int:
        return 2 * self.half

    def phases(self) -> Sequence[int]:
        return 0, self.half

    def why_gap(self, ref: Ref, half: int, word: int) -> Fact:
        first, second = self.sheets[2 * half : 2 * half + 2]
        pairs = zip(first.row(self.last, word), second.row(self.last, self.order.index(word)), strict=True)
        expression = apply("√", apply("+", *((a - b) ** 2 for a, b in pairs)))
        fact = Fact(ref, say("name.gap", word=self.words[word]), self.gaps[half][word], rule=say("rule.gap"))
        return fact._replace(expression=expression) if fact.value else fact._replace(note=say("why.same"))

    def _table(self, half: int, shuffled: int, name: str, word: int) -> Table:
        order = self.order if shuffled else list(range(len(self.words)))

        def role(row: int, column: int) -> Role:
            return Role.PLAIN if word < 0 or order[row] < word else Role.ACTIVE if order[row] == word else Role.PENDING

        title = say("title.shuffled" if shuffled else "title.typed", name=say(f"stage.{name}"))
        focus = (order.index(max(word, 0)), 0)
        return stage_table(self.sheets[2 * half + shuffled], name, None, role, focus=focus, title=title)

    def _bars(self, index: int) -> Row:
        def bars(half: int) -> Bars:
            shown = self.gaps[half][: max(index - half * self.half, 0)]
            rows = [
                Bar([Cell(self.words[n]), Cell(brief(gap), ref=("gap", half, n))], gap) for n, gap in enumerate(shown)
            ]
            waiting = [Bar([Cell(word, Role.MUTED), Cell()], 0) for word in self.words[len(rows) :]]
            title, maximum = say(("title.without", "title.with")[half]), max(*self.gaps[0], *self.gaps[1]) or 1
            return Bars(title, rows + waiting, (), maximum, max(len(rows) - 1, 0), (6, 5), min(len(self.words), 5), 0)

        return Row(bars(0), bars(1))

    def step(self, index: int) -> Step:
        half, word = index // self.half, index % self.half - 1
        name = self.last if word >= 0 else ("words", "placed")[half]
        tables = Row(*(self._table(half, shuffled, name, word) for shuffled in (0, 1)))
        sheets = self.sheets[2 * half : 2 * half + 2]
        more = [stage_table(sheets[0], "positions")] if half else []
        more += [stage_table(sheet, "weights") for sheet in sheets]
        picture = Column(tables, self._bars(index), Extra(Row(more[0], *map(Extra, more[1:]))))
        again, knobs = (
            partial(self.compute, self.order, bool(half)),
            self.knobs(*self.sheets[0].row("words", max(word, 0))),
        )
        link = Link(say("link.cells"), {"shuffle": False, "order": None, "sinusoids": bool(half)})
        if word < 0:
            anchor = Anchor(sinusoids, "table", again) if half else Anchor(attend, "scores", again)
            return Step(picture, say(("tell.order", "tell.order_placed")[half]), None, anchor, None, knobs, link)
        gap = self.gaps[half][word]
        key = "tell.same" if not gap else "tell.moved" if half else "tell.mask_moved"
        narration = say(key, word=self.words[word], gap=gap)
        return Step(
            picture, narration, self.explain(("gap", half, word)), Anchor(attend, "output", again), None, knobs, link
        )

    def result(self) -> dict[str, Any]:
        return {"words": self.words, "gaps_without_positions": self.gaps[0], "gaps_with_positions": self.gaps[1]}

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.gap", ours=max(self.gaps[1]), theirs=max(original.gaps[1]), without=max(self.gaps[0])))
