"""A two-layer network learning its points by gradient descent, with its hidden space bending as it goes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.neural.training import Schedule, Weights
from tui_nlp.engines.neural.units import Classifier, activate
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.backprop.activations import NAMES
from tui_nlp.lessons.backprop.layers import Layers, Pass
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Trainer, trainer_for
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Ref, Row, Table

STEPS = 100
STALLED = 0.05  # a gradient this short is going nowhere
SURE = 12  # beyond this score, σ is too near 0 or 1 to take the logarithm of as printed


def learning_run(
    inputs: Any,
    targets: Any,
    hidden: int,
    activation: str,
    settings: tuple[int, float, str, int],
    forks: Sequence[Fork],
) -> LearningRun:
    updates, rate, optimiser, seed = settings
    network = Classifier(inputs, targets, hidden, activation)
    return LearningRun(network, trainer_for(network, Schedule(updates, rate, optimiser, seed=seed), STEPS, forks))


class LearningRun(LiveRun, Layers):
    threshold, output_name = 0.0, "z"

    def __init__(self, network: Classifier, trainer: Trainer) -> None:
        super().__init__(trainer)
        self.inputs, self.targets, self.activation = np.array(network.inputs), network.targets, network.activation
        self.units = network.hidden
        self.heading = say("heading.layers", units=self.units, name=NAMES[self.activation])
        if not self.units:
            self.heading = say("heading.unit")

    def weights_at(self, step: int) -> Weights:
        return self.trainer.weights(step)

    def result(self) -> dict[str, Any]:
        found = self.at(len(self) - 1)
        return super().result() | {"hidden": found.hidden, "outputs": activate("sigmoid", found.outputs)[0]}

    def narration(self, index: int) -> Text:
        count, right = len(self.targets), round(self.score(index, "accuracy") * len(self.targets))
        if not index:
            key = "start" if self.units else "start_alone"
        elif right == count:
            key = "solved" if self.units else "solved_alone"
        elif not self.units or self.activation == "linear":
            key = "line" if not self.units else "linear"
        elif self.score(index) > 1.2 * self.score(0):
            key = "overshoot"
        elif self.score(index, "norm") < STALLED:
            key = "stuck" if index == len(self) - 1 else "plateau"
        else:
            key = "bending"
        return say(f"learn.{key}", right=right, count=count, updates=self.updates_done(index))

    def link(self, index: int) -> Link | None:
        """The graph of the loss on the worst point, with the weights as they are now."""
        found = self.at(index)
        row = int(np.argmin(found.outputs * (2 * np.array(self.targets) - 1)))
        if found.hidden.shape[1] * self.inputs.shape[1] > 8 or np.abs(found.outputs).max() > SURE:
            return None
        values = {f"x{at + 1}": x for at, x in enumerate(self.inputs[row].tolist())}
        layer, lines = list(values), []
        for name, weight in found.weights.items():
            values |= {
                name + "".join(str(at + 1) for at in place): float(w) for place, w in np.ndenumerate(weight.data)
            }
        for unit in range(1, self.units + 1):
            total = " + ".join(f"W{unit}{at}*x{at}" for at in range(1, self.inputs.shape[1] + 1))
            lines.append(f"h{unit} = {self.activation.replace('linear', '')}({total} + b{unit})")
        layer = [f"h{unit + 1}" for unit in range(self.units)] or layer
        lines.append(f"z = {' + '.join(f'u{at}*{name}' for at, name in enumerate(layer, 1))} + c")
        lines.append("p = sigmoid(z); L = -ln(p)" if self.targets[row] else "p = sigmoid(z); L = -ln(1 - p)")
        if max(map(abs, values.values())) > 1e6:
            return None
        return Link(say("link", point=self.point_name(row)), {"text": "; ".join(lines), "values": values})

    def picture(self, index: int) -> Picture:
        found = self.at(index)
        figures = Column(self.curve(index), self._table(index, found))
        if self.inputs.shape[1] != 2:
            return figures
        short = len(self.targets) > 8
        labels = [
            Cell(str(int(target)) if short else self.point_name(row), ref=("chance", index, row), tint=int(target))
            for row, target in enumerate(self.targets)
        ]
        plain = self.input_space(found, labels)
        return Row(self.hidden_space(found, labels), figures, Extra(plain)) if self.units == 2 else Row(plain, figures)

    def _table(self, index: int, found: Pass) -> Table:
        shown, chances = range(2 * (self.units == 2)), activate("sigmoid", found.outputs)[0]

        def row(at: int) -> list[Cell]:
            hidden = [Cell(f"{found.hidden[at, unit]:.2f}", ref=("hidden", index, at, unit)) for unit in shown]
            chance = Cell(f"{chances[at]:.3f}", self.verdict(found, at), ("chance", index, at))
            return [*hidden, chance, Cell(int(self.targets[at]), tint=int(self.targets[at]))]

        columns = [*(Cell(f"h{subscript(unit + 1)}") for unit in shown), Cell("P(1)"), Cell(say("column.target"))]
        labels = [Cell(self.point_name(at)) for at in range(len(self.targets))]
        return Table("", columns, labels, Lazy(len(labels), row), width=5, least_rows=4)

    def score_fact(self, step: int, name: str) -> Fact:
        if name != "loss":
            return super().score_fact(step, name)
        losses = apply("+", *(self.term("loss", step, row) for row in range(len(self.targets))))
        return Fact(
            ("score", step, name), self.score_name(name), self.score(step), losses / len(self.targets), say("rule.mean")
        )

    def why_chance(self, ref: Ref, step: int, row: int) -> Fact:
        value = float(activate("sigmoid", self.at(step).outputs[row])[0])
        return Fact(ref, f"P(1 | {self.point_name(row)})", value, apply("σ", self.term("output", step, row)))

    def why_loss(self, ref: Ref, step: int, row: int) -> Fact:
        z, is_one = float(self.at(step).outputs[row]), self.targets[row]
        fact = Fact(ref, f"L{self.point_name(row)}", float(np.logaddexp(0, -z if is_one else z)))
        if abs(z) > SURE:
            return fact._replace(note=say("why.sure", z=z))
        chance = self.term("chance", step, row)
        return fact._replace(expression=-apply("ln", chance if is_one else Term(1) - chance))
