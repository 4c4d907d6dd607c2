"""ELMo's idea: a task learns how much of each layer it wants. A real task and a control want different ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.neural.bert import Bert
from tui_nlp.engines.neural.probes import EPOCHS, mix, shares
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bert.probing import say
from tui_nlp.lessons.bert.probing.base import quantity
from tui_nlp.lessons.bert.probing.probe_run import ROLES
from tui_nlp.lessons.bert.probing.studies import CONTROL, REAL, TASKS, MixStudy
from tui_nlp.lessons.bert.probing.tags import TagRun
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.kinds import Integer
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Extra, Role, Row, Series

TOP_ALONE = EPOCHS + 1  # the stage of the probe that reads only the top layer
SHALLOW = 6  # layers; with more, their bars fill a small screen
ONE_WORD, LAST = EPOCHS + 1, EPOCHS + 2  # the steps after the epochs


class MixRun(TagRun):
    """A stage is an epoch, and has one step."""

    part, kind, stage_name, size_name = "mix", MixStudy, "epoch", "top"

    def sizes(self, model: Bert) -> tuple[int, Integer]:
        return model.config.layers, Integer(0, model.config.layers)

    def __len__(self) -> int:
        return LAST + 1

    def phases(self) -> Sequence[int]:
        return (0, 1, ONE_WORD, LAST)

    @property
    def ready(self) -> int:
        stages = len(self.study.trials) // 2
        return len(self) if stages > TOP_ALONE else max(stages, 1)

    @property
    def best(self) -> int:
        return EPOCHS

    @cached_property
    def _stack(self) -> np.ndarray:
        return np.stack([self.vectors(layer) for layer in range(self.plan.size + 1)])

    def layers(self, stage: int) -> np.ndarray:
        return self._stack

    def _preferences(self, epoch: int, task: int) -> np.ndarray:
        return self.study.trial(epoch, task).probe.preferences.astype(float) if epoch else np.zeros(self.plan.size + 1)

    def _shares(self, epoch: int, task: int) -> np.ndarray:
        return shares(self._preferences(epoch, task))

    def why_preference(self, epoch: int, task: int, layer: int) -> Fact:
        note = say("note.preference" if epoch else "note.no_preference")
        return quantity(f"a{subscript(layer)}", self._preferences(epoch, task)[layer], note=note)

    def why_powers(self, epoch: int, task: int) -> Fact:
        powers = [apply("exp", self.term("preference", epoch, task, layer)) for layer in range(self.plan.size + 1)]
        return quantity("Σ exp(a)", np.exp(self._preferences(epoch, task)).sum(), apply("+", *powers))

    def why_share(self, epoch: int, task: int, layer: int) -> Fact:
        formula = apply("exp", self.term("preference", epoch, task, layer)) / self.term("powers", epoch, task)
        return quantity(f"s{subscript(layer)}", self._shares(epoch, task)[layer], formula)

    def why_layer(self, layer: int, at: int) -> Fact:
        return self.why_vector(layer, at)._replace(name=f"h{subscript(layer)}")

    def why_input(self, stage: int, task: int, at: int) -> Fact:
        layers, mixed = range(self.plan.size + 1), mix(self._stack, self._shares(stage, task))
        parts = [self.term("share", stage, task, layer) * self.term("layer", layer, at) for layer in layers]
        return quantity(f"h({short(self.shown.words[at])})", mixed[at], apply("+", *parts), rule="Σ s × h")

    def why_component(self, at: int) -> Fact:
        """The first number of a word's mixed vector, which is short enough to write out."""
        parts = [
            self.term("share", EPOCHS, REAL, layer) * self._stack.item(layer, at, 0)
            for layer in range(len(self._stack))
        ]
        value, name = self.value("input", EPOCHS, REAL, at)[0], f"h({short(self.shown.words[at])})[0]"
        return quantity(name, value, apply("+", *parts), rule="Σ s × h[0]", note=say("note.component"))

    def _shares_view(self, epoch: int, task: int, title: Text = "") -> Bars:
        found, bars = self._shares(epoch, task), []
        for layer in reversed(range(len(found))):
            role = ROLES[task] if epoch and layer == found.argmax() else Role.PLAIN
            cells = [
                Cell(say("name.layer_n", layer=layer)),
                Cell(f"{found[layer]:.2f}", role, ("share", epoch, task, layer)),
            ]
            bars.append(Bar(cells, found.item(layer), role))
        name = say("name.control" if task else "name.real_tags")
        title = title or (say("title.shares", task=name, score=self.study.score(epoch, task)) if epoch else name)
        most = max(min(5 / len(found), 1), found.max())
        return Bars(title, bars, maximum=most, focus=len(found) - 1 - int(found.argmax()), note_width=0)

    def curve(self, index: int) -> Curve:
        trials = 2 * min(index, EPOCHS) + 2 if index else 0
        lines = [self.series(task, trials, ROLES[task]) for task in TASKS]
        if index >= LAST:
            level = [round(100 * self.study.score(TOP_ALONE, REAL), 1)] * 2
            lines.insert(0, Series(say("name.top"), (0, EPOCHS), level, Role.MUTED, ("score", TOP_ALONE, REAL)))
        return self.plot(lines)

    def plot(self, series: Sequence[Series], last: int = EPOCHS) -> Curve:
        return super().plot(series, last)._replace(y_range=(0, 100))

    def _narration(self, index: int, at: int) -> Text:
        if not index:
            return say("mix.start", count=self.plan.size + 1)
        if index == ONE_WORD:
            return say("mix.word", word=short(self.shown.words[at]))
        real, control = (self._shares(min(index, EPOCHS), task) for task in TASKS)
        if index == LAST:
            scores = {"score": self.study.score(EPOCHS, REAL), "top": self.study.score(TOP_ALONE, REAL)}
            centres = [float(found @ np.arange(len(found))) for found in (real, control)]
            return say("mix.end", real=centres[0], control=centres[1], **scores)
        favourites = {"real": int(real.argmax()), "control": int(control.argmax())}
        return say("mix.epoch", epoch=index, share=real.max().item(), control_share=control.max().item(), **favourites)

    def step(self, index: int) -> Step:
        epoch, at = min(index, EPOCHS), int(np.argmax([len(word) for word in self.shown.words]))
        sentence = self.sentence_table(epoch, 2 * bool(index), at if index == ONE_WORD else -1)
        bars = [self._shares_view(epoch, task) for task in TASKS]
        deep = self.features.depth > SHALLOW
        more = Extra(Column(self.curve(index), sentence)) if deep else Row(self.curve(index), Extra(sentence))
        picture = Column(Row(*bars), more)
        formula = self.explain(("share", epoch, REAL, int(self._shares(epoch, REAL).argmax())))
        anchor = Anchor(shares, "positive", partial(self._shares, epoch, REAL))
        if index == ONE_WORD:
            formula = self.explain(("component", at))
            anchor = Anchor(mix, "mixed", partial(mix, self._stack, self._shares(epoch, REAL)))
        if index == LAST:
            formula = self.explain(("score", EPOCHS, REAL))
        return Step(picture, self._narration(index, at), formula, anchor, knobs=self.knobs(index))

    def result(self) -> dict[str, Any]:
        return {
            "shares": self._shares(EPOCHS, REAL).tolist(),
            "control_shares": self._shares(EPOCHS, CONTROL).tolist(),
            "accuracy": self.study.score(EPOCHS, REAL),
            "control": self.study.score(EPOCHS, CONTROL),
            "top_layer_accuracy": self.study.score(TOP_ALONE, REAL),
            "baseline": self.value("baseline"),
            **self.sizes_result(),
        }

    def cost(self, original: Any, index: int) -> Cost:
        epoch = min(index, EPOCHS, self.ready - 1, original.ready - 1)
        if not epoch:
            return Cost(say("fork.not_yet"))
        runs = ((original, "fork.before"), (self, "fork.after"))
        return Cost(self.change(original, epoch), Row(*(run._shares_view(epoch, REAL, say(key)) for run, key in runs)))
