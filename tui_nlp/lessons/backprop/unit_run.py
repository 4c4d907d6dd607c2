"""One unit as steps: each weighted input, their sum, and that sum through each activation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural.units import activate, weighted_sum
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.backprop.activations import NAMES, slope_fact
from tui_nlp.lessons.live.given import GivenRun, activated
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, apply, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Curve, Picture, Ref, Role, Row, Series, Table

SHOWN = ("sigmoid", "tanh", "relu")
FLAT = 0.05  # a slope below this has saturated


class UnitRun(GivenRun):
    def __init__(self, w: Sequence[float], x: Sequence[float], bias: float, first: str, forks: Sequence[Fork]) -> None:
        super().__init__({"w": w, "x": x, "b": bias}, forks)
        self.summing = partial(weighted_sum, self.arrays["w"], self.arrays["x"], float(self.arrays["b"]))
        self.products, self.z = self.summing()
        self.activations = list(dict.fromkeys([first, *SHOWN]))
        self.summed = len(x) + 1  # the step that finds z

    def __len__(self) -> int:
        return self.summed + 1 + len(self.activations)

    def phases(self) -> Sequence[int]:
        return 0, self.summed

    def first_use(self, name: str, *place: int) -> int:
        return place[0] + 1 if place else self.summed

    def name_of(self, name: str, *place: int) -> str:
        return name + "".join(subscript(at + 1) for at in place)

    def output(self, activation: str) -> tuple[float, float]:
        value, slope = activate(activation, self.z)
        return float(value), float(slope)

    def result(self) -> dict[str, Any]:
        slopes = {name: self.output(name)[1] for name in SHOWN}
        return {"z": self.z, **{name: self.output(name)[0] for name in SHOWN}, "slopes": slopes}

    def step(self, index: int) -> Step:
        anchor, knobs = Anchor(weighted_sum, "products", self.summing), self.knobs(self.term("weight", 0, "b"))
        narration: Text = say("tell.unit", count=len(self.products))
        fact = None
        if 0 < index < self.summed:
            fact, product = self.explain(("product", index - 1)), self.products[index - 1]
            knobs = self.knobs(*terms_of(fact.expression))
            key = "raises" if product > 0 else "lowers" if product else "idle"
            narration = say(f"tell.{key}", name=self.name_of("x", index - 1), size=abs(product))
        elif index == self.summed:
            fact, narration, anchor = self.explain(("z",)), say("tell.z"), anchor._replace(variable="z")
        elif index:
            name = self.activations[index - self.summed - 1]
            fact, slope = self.explain(("output", name)), self.output(name)[1]
            narration = say("tell.flat" if slope < FLAT else "tell.steep", what=say(f"about.{name}"), slope=slope)
            anchor = Anchor(activate, "y", partial(activate, name, self.z))
        return Step(self.picture(index), narration, fact, anchor, None, knobs)

    def picture(self, index: int) -> Picture:
        def role(step: int) -> Role:
            return Role.ACTIVE if step == index else Role.PLAIN if step < index else Role.PENDING

        def given(name: str, *place: int) -> Cell:
            read = Role.READ if index == self.first_use(name, *place) else Role.PLAIN
            changed = (name, *place) in self.changed
            return Cell(self.arrays[name][place], Role.AT_RISK if changed else read, ("weight", 0, name, *place))

        rows = [
            [
                given("x", at),
                given("w", at),
                Cell(product, Role.READ if index == self.summed else role(at + 1), ("product", at)),
            ]
            for at, product in enumerate(self.products)
        ]
        rows += [[Cell(), Cell(), given("b")], [Cell(), Cell(), Cell(self.z, role(self.summed), ("z",))]]
        labels = [*(Cell(at + 1) for at in range(len(self.products))), Cell(say("label.bias")), Cell("z")]
        focus = (len(rows) - 1 if index >= self.summed else max(index - 1, 0), 2)
        sums = Table(say("title.sum"), [*map(Cell, ("x", "w", "w × x"))], labels, rows, focus, 6)
        outputs = [
            [
                Cell(value, role(step), (kind, name))
                for kind, value in zip(("output", "slope"), self.output(name), strict=True)
            ]
            for step, name in enumerate(self.activations, self.summed + 1)
        ]
        outputs = [
            [value, slope._replace(role=Role.PLAIN) if slope.role is Role.ACTIVE else slope] for value, slope in outputs
        ]
        columns, names = [Cell("f(z)"), Cell(say("column.slope"))], [Cell(NAMES[name]) for name in self.activations]
        return Row(Column(sums, Table(say("title.activations"), columns, names, outputs, width=8)), self._curve(index))

    def _curve(self, index: int) -> Curve:
        name, reach = self.activations[max(index - self.summed - 1, 0)], max(4, math.ceil(abs(self.z) + 1))
        across = np.linspace(-reach, reach, 121)
        values, slopes = activate(name, across)
        top = 1 if name in ("sigmoid", "tanh") else reach
        series = [Series("", across.tolist(), values.tolist(), Role.PENDING)]
        if index > self.summed:  # both curves are drawn up to z, where their values are read off
            upto = [*across[across < self.z].tolist(), self.z]
            values, slopes = activate(name, np.array(upto))
            series.append(Series(say("column.slope"), upto, slopes.tolist(), Role.READ, ("slope", name)))
            series.append(Series("f(z)", upto, values.tolist(), Role.ACTIVE, ("output", name)))
        low = -top if name in ("tanh", "linear") else 0
        return Curve(NAMES[name], series, (-reach, reach), (low, top), "z", [self.z] * (index >= self.summed))

    def cost(self, original: Any, index: int) -> Cost:
        name = self.activations[0]
        outputs = {"ours": self.output(name)[0], "theirs": original.output(name)[0]}
        return Cost(say("cost.unit", z=self.z, before=original.z, name=NAMES[name], **outputs))

    def why_product(self, ref: Ref, at: int) -> Fact:
        weight, x = (self.term("weight", 0, name, at) for name in "wx")
        return Fact(ref, f"{weight.name}{x.name}", float(self.products[at]), weight * x)

    def why_z(self, ref: Ref) -> Fact:
        products = [self.term("product", at) for at in range(len(self.products))]
        return Fact(ref, "z", self.z, apply("+", *products, self.term("weight", 0, "b")), "w·x + b")

    def why_output(self, ref: Ref, name: str) -> Fact:
        return Fact(ref, "f(z)", self.output(name)[0], activated(name, self.term("z")))

    def why_slope(self, ref: Ref, name: str) -> Fact:
        return slope_fact(ref, "f′(z)", name, self.term("output", name), self.output(name)[1])
