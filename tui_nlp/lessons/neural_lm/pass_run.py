"""One prediction as steps: the lookups, the hidden layer, the scores, the softmax, the loss and its gradient."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_nlp.engines.neural.language_model import denominator, forward, look_up, predict
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.facts import Case, PredictionFacts, case_of
from tui_nlp.lessons.neural_lm.pass_picture import Sheet
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, terms_of
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Diagram, Picture, Ref, Role, Row

EACH = 6  # a layer of up to this many has a step for each
MOST_OPTIONS = 9
MOST_COMPARED = 4  # numbers in a layer, for two networks to fit one above the other


class Moment(NamedTuple):
    stage: str  # start, e, h, z, total, p, loss or error
    item: int = 0  # which context word, hidden unit or outcome


class Words(NamedTuple):
    rows: Sequence[str]  # of E
    outcomes: Sequence[str]
    context: Sequence[int]
    target: int


class PassRun(GivenRun, PredictionFacts):
    def __init__(self, arrays: Mapping[str, Any], words: Words, activation: str, forks: Sequence[Fork]) -> None:
        super().__init__(arrays, [fork for fork in forks if fork.change != "word"])
        self.words, self.outcomes, self.activation = words.rows, words.outcomes, activation
        self.context, self.target = list(words.context), words.target
        for fork in (fork for fork in forks if fork.change == "word"):
            if tuple(fork.target) not in [(slot,) for slot in range(len(self.context))] or fork.value not in self.words:
                raise InputError(say("error.word_fork", last=len(self.context) - 1))
            self.context[int(fork.target[0])] = self.words.index(fork.value)
        self.swapped = {slot for slot, word in enumerate(words.context) if word != self.context[slot]}
        self._case = case_of(self.weights, self.context, self.target, activation)
        self.found, self.size = self._case.found, self.arrays["E"].shape[1]
        units, count = len(self.found.h), len(self.outcomes)
        ranked = [self.target, *np.argsort(-self.found.z, kind="stable").tolist()]  # the target stays in view
        self.order = list(range(count) if count <= EACH else dict.fromkeys(ranked))
        self.moments = [
            Moment("start"),
            *(Moment("e", slot) for slot in range(len(self.context))),
            *(Moment("h", unit) for unit in (range(units) if units <= EACH else [0])),
            *(Moment("z", word) for word in (range(count) if count <= EACH else [self.target])),
            *(Moment(stage, self.target) for stage in ("total", "p", "loss", "error")),
        ]
        self.heading = f"{' '.join(self.words[word] for word in self.context)} → {self.outcomes[self.target]}"

    def case(self, step: int, at: int) -> Case:
        return self._case

    def __len__(self) -> int:
        return len(self.moments)

    def step_of(self, stage: str, item: int = -1) -> int:
        """The step at which a number appears."""
        steps = [step for step, moment in enumerate(self.moments) if moment.stage == stage]
        return next((step for step in steps if self.moments[step].item == item), steps[0])

    def phases(self) -> Sequence[int]:
        return [self.step_of(stage) for stage in ("start", "h", "z", "total", "loss")]

    def first_use(self, name: str, *place: int) -> int:
        if name == "E":
            return self.step_of("e", self.context.index(place[0]) if place[0] in self.context else 0)
        return self.step_of("h" if name in "Wb" else "z", place[0])

    def result(self) -> dict[str, Any]:
        e, h, z, p, loss, errors = (np.asarray(part).tolist() for part in self.found)
        return {
            "e": e,
            "hidden": h,
            "z": z,
            "total": self.term("total", 0, 0).value,
            "probabilities": p,
            "loss": loss,
            "errors": errors,
        }

    def step(self, index: int) -> Step:
        stage, item = self.moments[index]
        fact, decision = None, None
        if stage == "e":
            fact, decision = self.explain(("row", item)), self._decision(index, item)
        elif index:
            fact = self.explain((stage, 0, 0) if stage in ("total", "loss") else (stage, 0, 0, item))
        terms = terms_of(fact.expression) if fact and stage in ("h", "z") else []
        knobs = self.knobs(*[term for term in terms if term.ref and term.ref[0] == "weight"][:MOST_OPTIONS])
        return Step(
            Sheet(self, index).picture(), self._narration(stage, item), fact, self._anchor(stage, item), decision, knobs
        )

    def _anchor(self, stage: str, item: int) -> Anchor:
        if stage in ("start", "e"):
            return Anchor(look_up, "product", partial(look_up, self.arrays["E"], self.context[item]))
        if stage == "total":
            return Anchor(denominator, "total", partial(denominator, self.found.z, self._case.shift))
        again = partial(predict, self.weights, self.context, self.target, self.activation)
        return Anchor(forward if stage in ("h", "z") else predict, stage.replace("error", "errors"), again)

    def _decision(self, index: int, slot: int) -> Decision:
        """The words whose rows are nearest, for a large vocabulary."""
        table, word = self.arrays["E"], self.context[slot]
        distances = np.linalg.norm(table - table[word], axis=1)
        choices = range(len(table)) if len(table) <= MOST_OPTIONS else np.argsort(distances)[:MOST_OPTIONS].tolist()
        options = [
            Option(
                self.words[other],
                Fork(index, "word", (slot,), self.words[other]),
                say("swap.note", distance=distances[other]),
                other == word,
            )
            for other in choices
        ]
        return Decision(say("swap.question", slot=slot + 1), options)

    def _narration(self, stage: str, item: int) -> Text:
        found, word = self.found, self.outcomes[self.target]
        if stage == "start":
            return say("pass.start", context=" ".join(self.words[row] for row in self.context), word=word)
        if stage == "e":
            key = "pass.e_last" if item == len(self.context) - 1 else "pass.e"
            return say(key, word=self.words[self.context[item]], row=self.context[item] + 1, size=len(found.e))
        if stage == "h":
            key = (
                "h_all" if len(found.h) > EACH else "h_off" if self.activation == "relu" and not found.h[item] else "h"
            )
            name = f"h{subscript(item + 1)}"
            return say(f"pass.{key}", name=name, size=len(found.e), count=len(found.h), value=found.h[item])
        if stage == "z":
            key = "pass.z_all" if len(found.z) > EACH else "pass.z"
            return say(key, word=self.outcomes[item], count=len(found.z), value=found.z[item])
        best = int(found.p.argmax())
        key = "p_best" if stage == "p" and found.p[best] == found.p[self.target] else stage
        return say(f"pass.{key}", word=word, best=self.outcomes[best], count=len(found.z), p=found.p[self.target])

    def cost(self, original: Any, index: int) -> Cost:
        ours, theirs = self.found, original.found
        shares = {"ours": ours.p[self.target], "theirs": theirs.p[self.target], "word": self.outcomes[self.target]}
        words = list(dict.fromkeys([*original.order[:EACH], *self.order[:EACH], self.target]))
        both: Picture = Row(
            original.distribution(words, say("title.original")), self.distribution(words, say("title.fork"))
        )
        if max(len(ours.e), len(ours.h), len(ours.z)) <= MOST_COMPARED:
            both = Column(original.network(say("title.original"), False), self.network(say("title.fork"), True))
        return Cost(say("cost.pass", **shares, loss=ours.loss, before=theirs.loss), both)

    def network(self, run: Text, explained: bool) -> Diagram:
        """As it stands once the probabilities are known."""
        network = Sheet(self, self.step_of("p")).network()
        boxes = [box._replace(cells=[cell._replace(ref=None) for cell in box.cells]) for box in network.boxes]
        return network._replace(
            title=say("title.run", run=run, heading=self.heading), boxes=network.boxes if explained else boxes
        )

    def distribution(self, words: Sequence[int], run: Text) -> Bars:
        bars = []
        for word in words:
            p, role = float(self.found.p[word]), Role.CHOSEN if word == self.target else Role.PLAIN
            bars.append(Bar([Cell(self.outcomes[word], role), Cell(p)], p, role))
        return Bars(say("title.run", run=run, heading=self.heading), bars, maximum=1.0, note_width=0)

    def why_row(self, ref: Ref, slot: int) -> Fact:
        word = self.context[slot]
        rule = say("rule.row", row=word + 1)
        return Fact(
            ref, f"x({self.words[word]}) E", tuple(self.arrays["E"][word].tolist()), rule=rule, note=say("why.row")
        )
