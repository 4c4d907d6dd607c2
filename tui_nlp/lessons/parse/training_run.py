"""A run that shows the parser learning, and then parsing one sentence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from tui_nlp.engines.syntax.features import MARKS, WITH_WORD, Features
from tui_nlp.engines.syntax.network import HIDDEN, INPUTS, gradients
from tui_nlp.engines.syntax.training import Examples, oracle_examples
from tui_nlp.language import Text
from tui_nlp.lessons.parse import prose, say
from tui_nlp.lessons.parse.learned_run import LearnedRun
from tui_nlp.lessons.parse.models import CHECKS, Learning, split
from tui_nlp.lessons.parse.sentence import trees
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost, Progress, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Curve, Extra, Picture, Ref, Role, Row, Series, Table

STEPS_BEFORE = CHECKS + 1


class TrainingRun(Run):
    """Step 0 and the checks of the training, then the steps of the parse, which is made once the parser is trained."""

    def __init__(self, learning: Learning, make_parse: Callable[[], LearnedRun], words: int, asked: bool) -> None:
        """`asked` says that the reader chose the sentence, and so is waiting for its parse."""
        self.learning, self._make_parse, self.words = learning, make_parse, words
        self._asked, self._opened = asked, False

    @cached_property
    def parse(self) -> LearnedRun:
        return self._make_parse()

    @property
    def pace(self) -> float:  # type: ignore[override]
        return 1.0 if self._opened and self.finished else math.inf

    def landing(self) -> int:
        self._opened = True
        return STEPS_BEFORE if self._asked else CHECKS

    def prepare(self, index: int) -> None:
        self._opened = self._opened or self.finished

    def __len__(self) -> int:
        return STEPS_BEFORE + (len(self.parse) if self.finished else 2 * self.words + 1)

    @property
    def finished(self) -> bool:
        return self.learning.finished

    @property
    def ready(self) -> int:
        return len(self) if self.finished else len(self.learning.checks) + 1

    def work(self) -> None:
        self.learning.work()

    def progress(self) -> Progress:
        checks = self.learning.checks
        label = (
            say("train.progress", loss=checks[-1].loss, las=checks[-1].labelled / checks[-1].words)
            if checks
            else say("train.preparing")
        )
        return Progress(self.learning.done, label)

    def phases(self) -> Sequence[int]:
        return [0, *(STEPS_BEFORE + step for step in (self.parse.phases() if self.finished else (0,)))]

    def step(self, index: int) -> Step:
        if index >= STEPS_BEFORE:
            return self.parse.step(index - STEPS_BEFORE)
        formula = self.explain(("held_out", index, "LAS")) if index else None
        return Step(self._picture(index), self._narration(index), formula, Anchor(gradients, "loss", self._one_batch))

    def _epoch(self, index: int) -> float:
        return self.learning.plan.epochs * index / CHECKS

    def _picture(self, index: int) -> Picture:
        plan, checks = self.learning.plan, self.learning.checks[:index]
        epochs, axis = [self._epoch(at + 1) for at in range(index)], (0, plan.epochs)
        loss = Series("", epochs, [check.loss for check in checks], Role.ACTIVE, ("loss", index))
        uas = Series(
            "UAS", epochs, [round(c.heads / c.words, 3) for c in checks], Role.READ, ("held_out", index, "UAS")
        )
        las = Series(
            "LAS", epochs, [round(c.labelled / c.words, 3) for c in checks], Role.CHOSEN, ("held_out", index, "LAS")
        )
        highest = math.ceil(checks[0].loss * 5 + 1e-9) / 5 if checks else 1
        lowest = math.floor(checks[0].labelled / checks[0].words * 5 - 0.25) / 5 if checks else 0
        curves = Row(
            Curve(say("train.loss"), [loss], axis, (0, highest), say("train.epoch")),
            Curve(
                say("train.held_out" if plan.held_out else "train.seen"),
                [uas, las],
                axis,
                (max(lowest, 0), 1),
                say("train.epoch"),
            ),
        )
        sizes = {
            "trees": plan.sentences, "vocabulary": plan.words, "features": WITH_WORD + MARKS, "inputs": INPUTS,
            "hidden": HIDDEN, "outputs": plan.actions, "weights": plan.weights,
        }  # fmt: skip
        row = [Cell(size, ref=("size", name, size)) for name, size in sizes.items()]
        return Column(curves, Extra(Table("", [Cell(say(f"size.{name}")) for name in sizes], (), [row])))

    def _narration(self, index: int) -> Text:
        plan = self.learning.plan
        if index == 0:
            return say("train.start", count=plan.sentences, file=self.learning.data.name[:30], actions=plan.actions)
        check = self.learning.checks[index - 1]
        state = say("train.state", updates=check.updates, loss=check.loss, chance=math.exp(-check.loss))
        return prose.joined(state, say("train.done" if index == CHECKS else "train.skip" if index == 1 else "train.on"))

    def _one_batch(self) -> object:
        """The loss of the present weights on the first sentences, without dropout."""
        parser, sentences = self.learning.parser, split(trees(self.learning.data))[0][:16]
        batch = Examples(*map(np.concatenate, zip(*islice(oracle_examples(parser, sentences), 32), strict=True)))
        keep = np.ones((len(batch.actions), HIDDEN), np.float32)
        legal = batch.legal[:, parser.actions.kinds]
        return gradients(parser.weights, Features(batch.words, batch.marks), legal, batch.actions, keep)

    def explain(self, ref: Ref) -> Fact:
        match ref:
            case ("size", str(name), int(size)):
                return Fact(ref, say(f"size.{name}"), size, note=say(f"about.{name}"))
            case ("loss", int(index)):
                return Fact(ref, say("name.loss"), self.learning.checks[index - 1].loss, note=say("note.loss"))
            case ("held_out", int(index), str(name)):
                check, plan = self.learning.checks[index - 1], self.learning.plan
                right = (
                    Term(check.heads, say("name.right_heads"))
                    if name == "UAS"
                    else Term(check.labelled, say("name.right_labels"))
                )
                note = say("note.held_out", count=plan.held_out) if plan.held_out else say("note.none_held_out")
                value = (check.heads if name == "UAS" else check.labelled) / check.words
                return Fact(ref, name, value, right / Term(check.words, say("name.words")), note=note)
        return self.parse.explain(ref)

    def result(self) -> dict[str, Any]:
        checks = self.learning.checks
        curves = {
            "loss": [check.loss for check in checks],
            "dev_las": [check.labelled / check.words for check in checks],
        }
        return self.parse.result() | curves

    def divergence(self, original: TrainingRun) -> int | None:
        found = self.parse.divergence(original.parse)
        return STEPS_BEFORE + (min(self.parse.forced, default=0) if found is None else found)

    def cost(self, original: TrainingRun, index: int) -> Cost:
        return self.parse.cost(original.parse, max(index - STEPS_BEFORE, 0))

    def report(self) -> Report | None:
        return self.parse.report()

    def saved(self) -> bytes:
        return self.parse.saved()

    def labelled(self) -> Iterable[str]:
        return self.parse.labelled()
