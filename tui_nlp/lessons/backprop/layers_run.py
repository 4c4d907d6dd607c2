"""A two-layer network with given weights as steps: for each point, each hidden unit and then the output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural.training import Weights
from tui_nlp.engines.neural.units import two_layers
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.backprop.activations import NAMES
from tui_nlp.lessons.backprop.layers import Layers
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Extra, Lazy, Picture, Role, Row, Table


class LayersRun(GivenRun, Layers):
    threshold, output_name = 0.5, "y"

    def __init__(
        self, arrays: Mapping[str, Any], inputs: Any, targets: Sequence[float], activation: str, forks: Sequence[Fork]
    ) -> None:
        super().__init__(arrays, forks)
        self.inputs, self.targets, self.activation = np.array(inputs), targets, activation
        self.found, self.units = self.at(0), len(self.arrays["W"])
        self.heading = say("heading.layers", units=self.units, name=NAMES[activation])

    def weights_at(self, step: int) -> Weights:
        return self.weights

    def step_of(self, row: int, unit: int) -> int:
        """The output counts as the last unit."""
        return 1 + row * (self.units + 1) + unit

    def __len__(self) -> int:
        return self.step_of(len(self.inputs), 0) + 1

    def phases(self) -> Sequence[int]:
        return [0, *(self.step_of(row, 0) for row in range(len(self.inputs) + 1))]

    def first_use(self, name: str, *place: int) -> int:
        return self.step_of(0, place[0] if name in ("W", "b") else self.units)

    def result(self) -> dict[str, Any]:
        return {"hidden": self.found.hidden, "outputs": self.found.outputs}

    @property
    def right(self) -> int:
        return sum(self.is_right(self.found, row) for row in range(len(self.targets)))

    def step(self, index: int) -> Step:
        row, unit = divmod(index - 1, self.units + 1)
        fact = None
        if 0 <= row < len(self.inputs):
            fact = self.explain(("hidden", 0, row, unit) if unit < self.units else ("output", 0, row))
        knobs = self.knobs(*terms_of((fact or self.explain(("output", 0, 0))).expression))
        again = partial(two_layers, self.weights, self.inputs, self.activation)
        anchor = Anchor(two_layers, "h" if unit < self.units else "y", again)
        return Step(self.picture(index), self._narration(row, unit), fact, anchor, None, knobs)

    def _narration(self, row: int, unit: int) -> Text:
        if row < 0:
            return say("layers.start", units=self.units, count=len(self.inputs))
        if row == len(self.inputs):
            key = "done" if not self.targets else "solved" if self.right == len(self.targets) else "unsolved"
            return say(f"layers.{key}", right=self.right, count=len(self.inputs))
        hidden, point = self.found.hidden, self.point_name(row)
        if unit < self.units:
            key = "silent" if self.activation == "relu" and not hidden[row, unit] else "hidden"
            return say(f"layers.{key}", point=point, name=f"h{subscript(unit + 1)}", value=hidden[row, unit])
        twin = next((other for other in range(row) if np.array_equal(hidden[other], hidden[row])), None)
        if twin is not None:
            return say("layers.twin", point=point, other=self.point_name(twin))
        key = "output" if not self.targets else "right" if self.is_right(self.found, row) else "wrong"
        return say(f"layers.{key}", point=point, value=self.found.outputs[row])

    def picture(self, index: int) -> Picture:
        tables = Column(self._points(index), self.weights_table(index))
        if self.inputs.shape[1] != 2:
            return tables
        done, now = index == len(self) - 1, (index - 1) // (self.units + 1)
        labels = [
            Cell(
                self.point_name(row),
                Role.ACTIVE if row == now else Role.PLAIN,
                tint=int(self.targets[row]) if self.targets else None,
            )
            for row in range(len(self.inputs))
        ]
        plain = self.input_space(self.found, labels, done)
        if self.units != 2:
            return Row(tables, plain)
        placed = [label if index >= self.step_of(row, 1) else None for row, label in enumerate(labels)]
        return Row(tables, self.hidden_space(self.found, placed, done) if index else plain, Extra(plain))

    def _points(self, index: int) -> Table:
        now, unit = divmod(index - 1, self.units + 1)

        def row(at: int) -> list[Cell]:
            reading = Role.READ if at == now and unit == self.units else Role.PLAIN
            cells = [Cell(h, reading, ("hidden", 0, at, n)) for n, h in enumerate(self.found.hidden[at])]
            cells.append(Cell(self.found.outputs[at], self.verdict(self.found, at), ("output", 0, at)))
            for n, cell in enumerate(cells):
                if self.step_of(at, n) >= index:
                    cells[n] = cell._replace(role=Role.ACTIVE if self.step_of(at, n) == index else Role.PENDING)
            return cells + [Cell(int(target), tint=int(target)) for target in self.targets[at : at + 1]]

        columns = [*(Cell(f"h{subscript(n + 1)}") for n in range(self.units)), Cell("y")]
        columns += [Cell(say("column.target"))] * bool(self.targets)
        labels = [Cell(self.point_name(at), Role.READ if at == now else Role.PLAIN) for at in range(len(self.inputs))]
        focus = min(max(now, 0), len(labels) - 1), unit
        width = 3 if self.activation in ("relu", "linear") and not (self.found.hidden % 1).any() else 7
        return Table(say("title.points"), columns, labels, Lazy(len(labels), row), focus, width)

    def weights_table(self, index: int = 0) -> Table:
        """A row for each unit: its weights, then its bias."""
        unit = (index - 1) % (self.units + 1) if 0 < index < len(self) - 1 else -1
        width = max(self.inputs.shape[1], self.units)

        def cell(row: int, name: str, *place: int) -> Cell:
            role = Role.AT_RISK if (name, *place) in self.changed else Role.READ if row == unit else Role.PLAIN
            return Cell(self.arrays[name][place], role, ("weight", 0, name, *place))

        rows = [[cell(n, "W", n, at) for at in range(self.inputs.shape[1])] for n in range(self.units)]
        rows.append([cell(self.units, "u", at) for at in range(self.units)])
        biases = [*(cell(n, "b", n) for n in range(self.units)), cell(self.units, "c")]
        rows = [[*row, *[Cell()] * (width - len(row)), bias] for row, bias in zip(rows, biases, strict=True)]
        labels = [*(Cell(f"h{subscript(n + 1)} ← x") for n in range(self.units)), Cell("y ← h")]
        columns = [*(Cell(at + 1) for at in range(width)), Cell(say("label.bias"))]
        return Table(say("title.weights", name=NAMES[self.activation]), columns, labels, rows, (max(unit, 0), 0), 4)

    def cost(self, original: Any, index: int) -> Cost:
        changed = int((self.found.outputs != original.found.outputs).sum())
        key = "cost.layers" if self.targets else "cost.outputs"
        return Cost(say(key, changed=changed, count=len(self.inputs), ours=self.right, theirs=original.right))
