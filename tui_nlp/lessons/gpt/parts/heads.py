"""Every head of the model in turn; or those of one layer; or one head, with its weights traced to their q·k."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.lesson import Input
from tui_nlp.lessons.gpt.names import SPACE
from tui_nlp.lessons.gpt.reading import Reading
from tui_nlp.lessons.gpt.run import GptRun
from tui_nlp.lessons.gpt.swapping import swap_knob
from tui_nlp.lessons.pretrained.heads.steps import Heads
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.step import Link, Step
from tui_nlp.steps.views import Ref

TRACED = 3  # keys of a close look


def heads_of(reading: Reading) -> Heads:
    labels = [label.removeprefix(SPACE) or label for label in reading.labels]
    return Heads(labels, reading.inside.layers, reading.model.weights, True, reading.off)


class HeadsRun(GptRun):
    part, uses, deep = "heads", ("token",), True

    def __init__(self, given: Input, forks: Sequence[Fork]) -> None:
        super().__init__(given, forks)
        config, self.at = self.model.config, self.focus()
        if (given.layer or 0) > config.layers or (given.head or 0) > config.heads:
            raise InputError(say("error.head", model=self.chosen.name, layers=config.layers, heads=config.heads))
        layers = [given.layer - 1] if given.layer else range(config.layers)
        heads = [given.head - 1] if given.head else range(config.heads)
        self.heads, self.close = heads_of(self.passage), bool(given.layer and given.head)
        self.scenes = [(layer, head, "head", 0) for layer in layers for head in heads]
        if self.close:
            place = (layers[0], heads[0])
            keys = np.argsort(-self.heads.facts.row(*place, self.at), stable=True)[:TRACED].tolist()
            self.scenes += [(*place, stage, key) for key in keys for stage in ("dot", "score", "weight")]

    def __len__(self) -> int:
        return len(self.scenes)

    def phases(self) -> Sequence[int]:
        return [
            at
            for at, (_, head, stage, _) in enumerate(self.scenes)
            if not at or (head, stage) == (0, "head") or stage == "dot"
        ]

    def explain_own(self, ref: Ref) -> Fact:
        return self.heads.explain(ref)

    def step(self, index: int) -> Step:
        layer, head, stage, key = self.scenes[index]
        if stage != "head":
            return self.heads.trace_step(index, layer, head, self.at, stage, key)
        word = self.passage.word_at(self.heads.favourite(layer, head, self.at))
        link = None if self.close else Link(say("link.trace"), {"layer": layer + 1, "head": head + 1}, 1)
        knobs = [swap_knob(index, self.passage.words, word)]
        return self.heads.head_step(index, layer, head, self.at)._replace(link=link, knobs=knobs)


start = HeadsRun
