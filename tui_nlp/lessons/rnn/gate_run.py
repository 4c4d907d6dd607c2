"""A small network unrolled: forwards a number at a time, then the gradient back through time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tui_nlp.engines.neural.recurrent import CELLS, Stack
from tui_nlp.engines.neural.tensor import backpropagate
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.facts import QUANTITIES, SIGMOID_GATES, Place, heading_of
from tui_nlp.lessons.rnn.gate_picture import Scene, both_runs
from tui_nlp.lessons.rnn.given import GivenCells, first_cell
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Ref

CLEARLY = 3  # times smaller or larger


class GateRun(GivenCells):
    def __init__(self, stack: Stack, arrays: Mapping[str, Any], words: Sequence[str], forks: Sequence[Fork]) -> None:
        super().__init__(stack, arrays, forks)
        self.words = words if len(words) == self.length else ()
        self.heading, self.idle_settings = heading_of(stack), ("watch",)
        self.quantities = QUANTITIES[stack.kind] if self.single else "h"
        units, times = range(stack.width), range(self.length)
        self.places = [
            Place(0, layer, way, t)
            for layer in range(stack.layers)
            for way in range(stack.directions)
            for t in times[:: -1 if way else 1]
        ]
        refs: list[Ref] = [
            ("unit", *at, name, unit) for at in self.places for name in self.quantities for unit in units
        ]
        if self.single:
            refs += [("gradient", t, name, unit) for t in times[::-1] for name in self.memories for unit in units]
        self.refs, self.step_of = refs, {ref: index for index, ref in enumerate(refs, 1)}

    def __len__(self) -> int:
        return len(self.refs) + 2

    def phases(self) -> Sequence[int]:
        forwards = [self.step_of["unit", *at, self.quantities[0], 0] for at in self.places]
        return [0, *forwards, *([self.step_of["gradient", self.length - 1, "h", 0]] if self.single else [])]

    def first_use(self, name: str, *place: int) -> int:
        if name == "x":
            return self.step_of["unit", *first_cell(place[0]), self.quantities[0], 0]
        at = next(at for at in self.places if name.startswith(self.stack.cells(at.layer)[at.way].prefix))
        return self.step_of["unit", *at, name[-1] if self.single else "h", place[0]]

    def step(self, index: int) -> Step:
        if not 0 < index < len(self) - 1:
            anchor = Anchor(Stack.read, "x", self.unroll)
            return Step(Scene(self, index, None).picture(), self._summary() if index else self._opening(), None, anchor)
        ref: Any = self.refs[index - 1]
        fact = self.explain(ref)
        if ref[0] == "unit":
            at = Place(*ref[1:5])
            narration = self._forwards(at, ref[5], ref[6], fact)
            anchor = Anchor(CELLS[self.stack.kind], ref[5], self.unroll, self.places.index(at))
        else:
            narration, anchor = (
                self._backwards(ref[1], ref[2], ref[3], fact),
                Anchor(backpropagate, "gradient", self.unroll),
            )
        knobs = self.knobs(*terms_of(fact.expression))
        return Step(Scene(self, index, fact).picture(), narration, fact, anchor, None, knobs)

    def word(self, t: int) -> str:
        return self.words[t][:16] if self.words else f"x{subscript(t + 1)}"

    def _opening(self) -> Text:
        return say(f"tell.start_{self.stack.kind if self.single else 'stack'}")

    def _forwards(self, at: Place, name: str, unit: int, fact: Fact) -> Text:
        values = {"word": self.word(at.t), "value": fact.value, "layer": at.layer + 1, "below": at.layer}
        if not self.single:
            return say("tell.above" if at.layer else "tell.backward" if at.way else "tell.forward", **values)
        if name in SIGMOID_GATES:
            return say(f"tell.{name}", **values, old=self.unit(at.before, self.memories[-1], unit).value)
        if self.stack.kind == "rnn":
            parts = {part: self.term("part", at.t, part, unit).value for part in ("input", "memory")}
            return say("tell.rnn" if at.t else "tell.first", **values, **parts)
        return say(f"tell.{self.stack.kind if name == 'h' else name}", **values)

    def _backwards(self, t: int, name: str, unit: int, fact: Fact) -> Text:
        if t == self.length - 1:
            return say("tell.last_unit" if unit and name == "h" else f"tell.last_{name}")
        gate = {"c": "f", "h": "z" if self.stack.kind == "gru" else "h"}[name]
        values = {
            "gate": self.unit(first_cell(t + 1), gate, unit).value,
            "later": self.gradient(t + 1, name, unit).value,
        }
        return say(
            f"tell.back_{self.stack.kind if name == 'h' else name}", value=fact.value, word=self.word(t), **values
        )

    def lengths(self) -> list[float]:
        return [float(self.term("length", t).value) for t in range(self.length)]  # type: ignore[arg-type]

    def _summary(self) -> Text:
        if not self.single:
            return say(f"tell.end_{self.stack.directions}", size=self.stack.directions * self.stack.width)
        first, last = self.lengths()[0], self.lengths()[-1]
        verdict = "fades" if first * CLEARLY <= last else "explodes" if first > CLEARLY * last else "lasts"
        return say(f"tell.{verdict}", first=first, last=last, steps=self.length - 1, word=self.word(0))

    def result(self) -> dict[str, Any]:
        times, found = range(self.length), self.reading(0)
        result = {"outputs": found.outputs.data[0].tolist(), "final": found.summary.data[0].tolist()}
        if self.single:
            result |= {name: [self.values(first_cell(t), name).tolist() for t in times] for name in self.quantities}
            result |= {"gradient": [self.gradients(t, "h").tolist() for t in times], "gradient_lengths": self.lengths()}
        return result

    def cost(self, original: Any, index: int) -> Cost:
        if not isinstance(original, GateRun):
            return Cost(say("cost.none"))
        values = {"ours": tuple(self.result()["final"]), "theirs": tuple(original.result()["final"])}
        if not (self.single and original.single):
            return Cost(say("cost.final", **values))
        summary = say("cost.gradient", **values, now=self.lengths()[0], was=original.lengths()[0])
        return Cost(summary, both_runs(original, self))
