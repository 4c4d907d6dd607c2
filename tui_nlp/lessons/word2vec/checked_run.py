"""One update by hand, and then each of its derivatives against the slope that nudging measures."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Update, nudged_loss
from tui_nlp.engines.neural.check import central_difference
from tui_nlp.language import Text
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.given_run import GivenRun
from tui_nlp.lessons.word2vec.update_run import Stage, component, figure
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Lazy, Ref, Role, Series, Table

COLUMNS = ("above", "below", "slope", "derivative", "gap")
REACH, CURVE_POINTS = 2.0, 21  # of the loss curve, on each side of the number


class CheckedRun(GivenRun):
    """An entry is one number of one vector, counted through the centre vector and then the context vectors."""

    def __init__(self, update: Update, words: Sequence[str], nudge: float) -> None:
        super().__init__(update, words)
        self.nudge, self.derivatives = nudge, np.vstack([update.grad_centre, update.grad_context]).ravel().tolist()
        self.closing = [Stage(("slope", entry), ()) for entry in range(len(self.derivatives))]

    def _place(self, entry: int) -> tuple[int, int]:
        return divmod(entry, len(self.update.centre))

    def _name(self, entry: int) -> str:
        vector, dimension = self._place(entry)
        return f"{f'u({self.context_words[vector - 1]})' if vector else 'v'}[{dimension + 1}]"

    def _measured(self, entry: int) -> tuple[float, float, float]:
        return central_difference(partial(nudged_loss, self.update, *self._place(entry)), 0, self.nudge)

    def _why_above(self, ref: Ref, entry: int) -> Fact:
        return Fact(ref, "L(x + h)", self._measured(entry)[0], note=say("check.why_nudged", name=self._name(entry)))

    def _why_below(self, ref: Ref, entry: int) -> Fact:
        return self._why_above(ref, entry)._replace(name="L(x − h)", value=self._measured(entry)[1])

    def _why_rise(self, ref: Ref, entry: int) -> Fact:
        above, below, _ = self._measured(entry)
        return Fact(ref, "ΔL", above - below, self.term("above", entry) - self.term("below", entry))

    def _why_slope(self, ref: Ref, entry: int) -> Fact:
        expression = self.term("rise", entry) / (Term(2) * Term(self.nudge, "h"))
        return Fact(ref, say("check.slope"), self._measured(entry)[2], expression, "(L(x + h) − L(x − h)) / 2h")

    def _why_derivative(self, ref: Ref, entry: int) -> Fact:
        vector, dimension = self._place(entry)
        gradient = self.explain(("grad_u", vector - 1) if vector else ("grad_v",))
        if gradient.expression:
            gradient = component(gradient, dimension)
        return gradient._replace(ref=ref, name=f"∂L/∂{self._name(entry)}", value=self.derivatives[entry])

    def _gap(self, entry: int) -> float:
        return self._measured(entry)[2] - self.derivatives[entry]

    def _why_gap(self, ref: Ref, entry: int) -> Fact:
        return Fact(ref, say("check.gap"), self._gap(entry), self.term("slope", entry) - self.term("derivative", entry))

    def step(self, index: int) -> Step:
        kind, *where = self.stages[index].ref
        if kind != "slope":
            return super().step(index)._replace(link=None)
        entry = int(where[0])
        if entry == len(self.derivatives) - 1:
            told = say("check.last", count=entry + 1, gap=f"{self._widest_gap():.1e}")
        else:
            told = say("check.next" if entry else "check.first", name=self._name(entry), h=self.nudge)
        anchor = Anchor(central_difference, "slope", lambda: self._measured(entry))
        picture = Column(self._table(entry), Extra(self._curve(entry)))
        return Step(picture, told, self.explain(("slope", entry)), anchor, knobs=self.knobs())

    def _table(self, now: int) -> Table:
        def cell(entry: int, column: str) -> Cell:
            if entry > now and column != "derivative":
                return Cell(role=Role.PENDING)
            value: Any = self.term(column, entry).value
            roles = {"above": Role.READ, "below": Role.READ, "slope": Role.ACTIVE} if entry == now else {}
            text = f"{value:.0e}" if column == "gap" and value else figure(value, 6)
            return Cell(text, roles.get(column, Role.PLAIN), (column, entry))

        count = len(self.derivatives)
        names: tuple[Text, ...] = (
            "L(x + h)",
            "L(x − h)",
            say("check.slope"),
            say("check.derivative"),
            say("check.gap"),
        )
        labels = Lazy(count, lambda entry: Cell(self._name(entry)))
        rows = Lazy(count, lambda entry: [cell(entry, column) for column in COLUMNS])
        return Table(say("check.title", h=self.nudge), list(map(Cell, names)), labels, rows, (now, 0), 9)

    def _curve(self, entry: int) -> Curve:
        """The loss as this one number moves, and the tangent that the formula claims."""
        nudges = np.linspace(-REACH, REACH, CURVE_POINTS).tolist()
        losses = [nudged_loss(self.update, *self._place(entry), nudge) for nudge in nudges]
        tangent = [self.update.loss + self.derivatives[entry] * nudge for nudge in nudges]
        series = [Series(say("check.tangent"), nudges, tangent, Role.ACTIVE), Series("L", nudges, losses, Role.READ)]
        span = round(min(tangent) - 0.05, 1), round(max(losses) + 0.05, 1)
        title = say("check.curve", name=self._name(entry))
        return Curve(title, series, (-REACH, REACH), span, marks=[0], last_values=False)

    def _widest_gap(self) -> float:
        return max(abs(self._gap(entry)) for entry in range(len(self.derivatives)))

    def result(self) -> dict[str, Any]:
        slopes = np.array([self._measured(entry)[2] for entry in range(len(self.derivatives))])
        table = slopes.reshape(-1, len(self.update.centre)).tolist()
        return super().result() | {"slopes": table, "widest_gap": self._widest_gap()}
