"""The steps of training: the loss, and what the model makes of the sentence so far."""

from __future__ import annotations

from functools import lru_cache, partial

from tui_nlp.engines.sequences import crf_training
from tui_nlp.language import Text
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.chain import Chain, Firing
from tui_nlp.lessons.crf.facts import Facts
from tui_nlp.lessons.crf.panels import Panels
from tui_nlp.lessons.crf.subject import Subject
from tui_nlp.lessons.crf.trainer import Trainer
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Curve, Role, Row, Series


class Learning:
    """Its refs are ("loss", step), and ("at", step, …) for the chain under that step's weights."""

    def __init__(self, subject: Subject, trainer: Trainer, firing: Firing) -> None:
        self.subject, self.trainer, self.firing = subject, trainer, firing
        self.facts = lru_cache(8)(self._facts)

    def _facts(self, step: int) -> Facts:
        key = tuple(self.firing.model_rows)
        weights = self.trainer.timeline.read(step, key, lambda state: self.firing.weights(state[0], state[1]))
        chain = Chain(self.subject.sentence, self.subject.tags, self.firing, weights)
        return Facts(chain, partial(self.learned, step), prefix=("at", step))

    def learned(self, step: int, fact: Fact, row: int, tag: int) -> Fact:
        evidence = self.trainer.evidence(self.firing.names[row], tag)
        note = say("why.learned", updates=self.trainer.updates(step), sentences=len(evidence))
        return fact._replace(note=note, evidence=evidence)

    def loss(self, step: int) -> Fact:
        fact = Fact(("loss", step), say("name.loss"), self.trainer.loss(step), note=say("why.loss"))
        return fact if step else fact._replace(expression=apply("ln", len(self.subject.tags)))

    def series(self, step: int, name: Text = "", role: Role = Role.ACTIVE) -> Series:
        steps, trainer = range(step + 1), self.trainer
        return Series(name, list(map(trainer.epoch, steps)), list(map(trainer.loss, steps)), role, ("loss", step))

    def curve(self, *series: Series) -> Curve:
        trainer = self.trainer
        marks = [trainer.epoch(min(max(since - 1, 0), trainer.steps)) for since, _ in trainer.rates[1:]]
        top = float(int(trainer.loss(0) * 2 + 1)) / 2
        return Curve(say("title.loss"), series, (0, trainer.epochs), (0, top), say("axis"), marks, 8)

    def step(self, index: int) -> Step:
        trainer, facts = self.trainer, self.facts(index)
        panels, path, gold = Panels(facts), facts.chain.path_names() or [], self.subject.sentence.gold
        top = Row(panels.table("marginal"), self.curve(self.series(index)))
        text = say("tell.untrained", weights=(len(trainer.features) + len(trainer.tags) + 1) * len(trainer.tags))
        if index:
            key = "tell.trained" if index == trainer.steps else "tell.training"
            text = say(key, updates=trainer.updates(index), epoch=trainer.epoch(index), loss=trainer.loss(index))
        ahead = max(index, 1)
        return Step(
            Column(top, panels.paths({"crf": path})),
            text,
            facts.probability() if gold and facts.chain.gold else self.loss(index),
            Anchor(crf_training.update, "gradient", lambda: trainer.redo(ahead)),
            knobs=[Knob(say("name.rate"), Fork(ahead, "learning_rate", (), trainer.rate(ahead)))],
        )
