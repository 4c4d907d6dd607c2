"""A deep chain of units as steps: forwards to the last layer, and then the gradient on its long way back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.neural.units import chain
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.backprop.activations import NAMES, slope_fact
from tui_nlp.lessons.live.given import GivenRun, activated
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Edge, Graph, Node, Picture, Ref, Role

VANISHED, EXPLODED = 0.01, 50


class ChainRun(GivenRun):
    def __init__(self, depth: int, weight: float, activation: str, forks: Sequence[Fork]) -> None:
        super().__init__({"w": [weight] * depth, "x": 1.0}, forks)
        self.depth, self.activation = depth, activation
        self.running = partial(chain, float(self.arrays["x"]), self.arrays["w"], activation)
        self.chain = self.running()
        self.heading = say("heading.chain", depth=depth, name=NAMES[activation])

    def __len__(self) -> int:
        return 2 * self.depth + 1

    def phases(self) -> Sequence[int]:
        return 0, self.depth

    def first_use(self, name: str, *place: int) -> int:
        return place[0] + 1 if place else 0

    def name_of(self, name: str, *place: int) -> str:
        return name + "".join(subscript(at + 1) for at in place)

    def layer_name(self, layer: int) -> str:
        return f"h{subscript(layer)}" if layer else "x"

    def factor(self, layer: int) -> float:
        return float(self.arrays["w"][layer - 1]) * self.chain.slopes[layer]

    def result(self) -> dict[str, Any]:
        return {"values": self.chain.values, "gradients": self.chain.gradients}

    def step(self, index: int) -> Step:
        layer, back = self.depth - abs(index - self.depth), index > self.depth
        fact = self.explain(("gradient" if back else "value", layer))
        anchor = (
            Anchor(chain, "gradients", self.running) if back else Anchor(chain, "h", self.running, max(layer - 1, 0))
        )
        weight = self.term("weight", 0, "w", layer - (not back)) if index else self.term("weight", 0, "x")
        return Step(self._picture(layer, back), self._narration(layer, back), fact, anchor, None, self.knobs(weight))

    def _narration(self, layer: int, back: bool) -> Text:
        size = abs(self.chain.gradients[layer])
        if not back:
            key = "start" if not layer else "turn" if layer == self.depth else "forward"
            return say(f"deep.{key}", depth=self.depth, layer=layer, slope=self.chain.slopes[layer])
        if layer:
            return say(
                "deep.back", layer=layer + 1, factor=self.factor(layer + 1), crossed=self.depth - layer, size=size
            )
        key = "vanished" if size < VANISHED else "exploded" if size > EXPLODED else "survived"
        return say(f"deep.{key}", depth=self.depth, size=size)

    def _picture(self, now: int, back: bool) -> Picture:
        values, _, gradients = self.chain
        nodes, bars = [], []
        for layer in range(self.depth + 1):
            reached = layer >= now if back else layer == now == self.depth
            near = Role.ACTIVE if layer == now else Role.READ if layer == now + (1 if back else -1) else Role.PLAIN
            value = Cell(
                values[layer], Role.PLAIN if back else near if layer <= now else Role.PENDING, ("value", layer)
            )
            role = (near if back else Role.PLAIN) if reached else Role.PENDING
            gradient = Cell(gradients[layer], role, ("gradient", layer))
            name = Cell(self.layer_name(layer), Role.ACTIVE if layer == now else Role.PLAIN)
            nodes.append(Node(name, value, gradient))
            crossed = reached and layer < self.depth
            factor = Cell(self.factor(layer + 1), ref=("factor", layer + 1)) if crossed else Cell()
            cells = [Cell(name.content), factor, gradient if reached else Cell("·", Role.PENDING)]
            bars.append(Bar(cells, abs(gradients[layer]) * reached, Role.ACTIVE if role is Role.ACTIVE else Role.PLAIN))
        busy, stress = (now, Role.ACTIVE) if back else (now - 1, Role.READ)
        edges = [Edge(at, at + 1, stress, back) if at == busy else Edge(at, at + 1) for at in range(self.depth)]
        columns = "", "× w·f′", say("column.gradient")
        top, focus = max(map(abs, gradients)), self.depth - now if back else 0
        sizes = Bars(say("title.sizes", name=self.layer_name(self.depth)), bars[::-1], columns, top, focus, (4, 8, 9))
        return Column(Graph(say("title.deep"), nodes, edges, now, 7), sizes)

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.chain", ours=self.chain.gradients[0], theirs=original.chain.gradients[0]))

    def why_value(self, ref: Ref, layer: int) -> Fact:
        if not layer:
            return self.why_weight(ref, 0, "x")
        before = self.term("weight", 0, "w", layer - 1) * self._value(layer - 1)
        return Fact(ref, self.layer_name(layer), self.chain.values[layer], activated(self.activation, before))

    def _value(self, layer: int) -> Term:
        return Term(self.chain.values[layer], self.layer_name(layer), ("value", layer))

    def _gradient(self, layer: int) -> Term:
        name = f"∂{self.layer_name(self.depth)}/∂{self.layer_name(layer)}"
        return Term(self.chain.gradients[layer], name, ("gradient", layer))

    def why_slope(self, ref: Ref, layer: int) -> Fact:
        return slope_fact(ref, f"f′{subscript(layer)}", self.activation, self._value(layer), self.chain.slopes[layer])

    def why_factor(self, ref: Ref, layer: int) -> Fact:
        name = f"∂{self.layer_name(layer)}/∂{self.layer_name(layer - 1)}"
        return Fact(ref, name, self.factor(layer), self.term("weight", 0, "w", layer - 1) * self.term("slope", layer))

    def why_gradient(self, ref: Ref, layer: int) -> Fact:
        fact = Fact(ref, self._gradient(layer).name, self.chain.gradients[layer])
        if layer == self.depth:
            return fact._replace(note=say("why.output"))
        factors = self._gradient(layer + 1), self.term("weight", 0, "w", layer), self.term("slope", layer + 1)
        return fact._replace(expression=apply("*", *factors))
