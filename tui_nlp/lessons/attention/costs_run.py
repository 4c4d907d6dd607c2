"""RNN, CNN and transformer: how far the first word travels in each hop, and what a layer costs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.engines.neural.layer_costs import KINDS, LayerCost, layer_cost, stride
from tui_nlp.language import Text
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.sizes import SizesRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Lazy, Picture, Ref, Role, Series, Table, TokenLine, Tokens

if TYPE_CHECKING:
    from tui_nlp.lessons.attention.lesson import Input

NAMES = {"rnn": "RNN", "cnn": "CNN", "transformer": "Transformer"}
SYMBOLS = {"length": "n", "hidden": "d", "kernel": "k"}
USUAL_WIDTH = 512
SINGLE_HOPS = 12  # after these, steps double the hops
ROLES = (Role.READ, Role.CHOSEN, Role.ACTIVE)


class CostsRun(SizesRun):
    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(
            {"length": given.length or 2, "hidden": given.hidden or USUAL_WIDTH, "kernel": given.kernel}, forks
        )
        self.length, self.width, self.kernel = self.sizes.values()
        self.costs = {kind: layer_cost(kind, self.length, self.width, self.kernel) for kind in KINDS}
        hops = {*range(SINGLE_HOPS), *(2**power for power in range(self.length.bit_length()))}
        hops |= {int(cost.path) for cost in self.costs.values() if cost.path < math.inf}
        self.hops = sorted(hop for hop in hops if hop < self.length)

    def __len__(self) -> int:
        return len(self.hops) + 1 + len(KINDS)

    def phases(self) -> Sequence[int]:
        return 0, len(self.hops)

    def why_cost(self, ref: Ref, kind: str, measure: str) -> Fact:
        fact = Fact(
            ref,
            say("name.cost", kind=NAMES[kind], measure=say(f"column.{measure}")),
            getattr(self.costs[kind], measure),
        )
        n, d, k = (Term(self.sizes[name], symbol, ("size", name)) for name, symbol in SYMBOLS.items())
        if measure == "multiplications":
            sums = {
                "rnn": Term(2) * n * d**2,
                "cnn": k * n * d**2,
                "transformer": Term(4) * n * d**2 + Term(2) * n**2 * d,
            }
            return fact._replace(expression=sums[kind])
        if kind == "rnn":
            return fact._replace(expression=n - 1 if measure == "path" else n)
        return fact._replace(
            note=say(
                f"why.{kind}_path" if measure == "path" else "why.parallel", gap=self.length - 1, hop=self.kernel - 1
            )
        )

    def reached(self, kind: str, hops: int) -> int:
        """The furthest token, counted from 0, that has heard of the first."""
        return min(hops * stride(kind, self.length, self.kernel), self.length - 1)

    def _line(self, kind: str, hops: int) -> TokenLine:
        front = self.reached(kind, hops)

        def cell(token: int) -> Cell:
            arrived = Role.CHOSEN if front == self.length - 1 else Role.ACTIVE
            return Cell(str(token + 1), arrived if token == front else Role.READ if token < front else Role.MUTED)

        return TokenLine(Cell(NAMES[kind]), Lazy(self.length, cell), front)

    def _picture(self, index: int, hops: int) -> Picture:
        def cell(row: int, measure: str) -> Cell:
            kind = KINDS[row]
            path = min(self.costs[kind].path, self.hops[-1])
            step = (self.hops.index(int(path)), len(self.hops), len(self.hops) + 1 + row)[
                LayerCost._fields.index(measure)
            ]
            if step > index:
                return Cell("", Role.PENDING)
            return Cell(
                getattr(self.costs[kind], measure),
                Role.ACTIVE if step == index else Role.PLAIN,
                ("cost", kind, measure),
            )

        rows = [[cell(row, measure) for measure in LayerCost._fields] for row in range(len(KINDS))]
        columns = [Cell(say(f"column.{measure}")) for measure in LayerCost._fields]
        title = say("title.costs", n=self.length, d=self.width, k=self.kernel)
        table = Table(title, columns, [Cell(NAMES[kind]) for kind in KINDS], rows, width=15)
        lines = Tokens(
            say("title.reach", hops=hops), [self._line(kind, hops) for kind in KINDS], airy=True, most_height=5
        )
        return Column(table, lines, Extra(self._curve()))

    def _curve(self) -> Curve:
        lengths = [2**power for power in range(1, max(self.length, 16 * self.width).bit_length() + 1)]

        def ratio(kind: str, length: int) -> float:
            own, rnn = (layer_cost(each, length, self.width, self.kernel).multiplications for each in (kind, "rnn"))
            return own / rnn

        series = [
            Series(NAMES[kind], lengths, [ratio(kind, length) for length in lengths], role)
            for kind, role in zip(KINDS, ROLES, strict=True)
        ]
        ranges = (lengths[0], lengths[-1]), (0.4, 10 * max(each.y[-1] for each in series))
        title, axis = say("title.growth"), say("size.length")
        return Curve(title, series, *ranges, axis, [self.length], log=True, last_values=False)

    def step(self, index: int) -> Step:
        hops, later = self.hops[min(index, len(self.hops) - 1)], index - len(self.hops)
        kind, measure = (
            (KINDS[later - 1], "multiplications") if later > 0 else ("rnn", "path" if later else "sequential")
        )
        formula = self.explain(("cost", kind, measure)) if later >= -1 else None
        anchor = Anchor(layer_cost, measure, partial(layer_cost, kind, self.length, self.width, self.kernel))
        knobs = [self.knob(name) for name in SYMBOLS]
        return Step(self._picture(index, hops), self._narration(hops, later), formula, anchor, None, knobs)

    def _narration(self, hops: int, later: int) -> Text:
        if later < 0:
            fronts = {kind: self.reached(kind, hops) + 1 for kind in KINDS}
            return say(
                "tell.race" if not hops else "tell.arrived" if later == -1 else "tell.hop",
                **fronts,
                hops=hops,
                n=self.length,
            )
        counts = {kind: cost.multiplications for kind, cost in self.costs.items()}
        pairs = self.length / (self.length + 2 * self.width)
        key = f"tell.{('sequential', *KINDS)[later]}"
        return say(
            key,
            n=self.length,
            k=self.kernel,
            even=2 * self.width,
            pairs=pairs,
            ratio=counts["transformer"] / counts["rnn"],
        )

    def result(self) -> dict[str, Any]:
        return {kind: cost._asdict() for kind, cost in self.costs.items()}

    def cost(self, original: Any, index: int) -> Cost:
        ratios = {kind: self.costs[kind].multiplications / original.costs[kind].multiplications for kind in KINDS}
        return Cost(say("cost.ratios", **ratios))
