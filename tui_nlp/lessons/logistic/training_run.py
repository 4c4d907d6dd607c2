"""The steps of a training, and then those of the trained model on one text or point."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.classifying.corpus import corpus_of
from tui_nlp.lessons.classifying.testing import Evaluation, Unseen, subject_of
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic import training_picture as draw
from tui_nlp.lessons.logistic.example_run import ExampleRun
from tui_nlp.lessons.logistic.given import feature_names
from tui_nlp.lessons.logistic.learned import KIND, SUBJECT, Learned, loaded
from tui_nlp.lessons.logistic.settings import FEATURE_KEYS, TRAINING_KEYS, Input
from tui_nlp.lessons.logistic.trainer import Points, Trainer, plan_of, points_of, trainer_of
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Progress, Report, Run
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Ref, Row

WATCHING_SECONDS = 20  # for playing a training through
WORSE = 1.5  # a loss this many times the untrained one has diverged


def trained_run(given: Input, forks: Sequence[Fork]) -> Run:
    remarks: list[Text] = []
    unseen = None
    if given.points:
        points = points_of(given.points, tuple(feature_names(given, max(len(given.points[0]) - 1, 0))))
        if given.x and len(given.x) != points.x.shape[1]:
            raise InputError(say("error.x", found=len(given.x), count=points.x.shape[1]))
        subject = (np.array(given.x), None) if given.x else (points.x[0], int(points.labels[0]))
        learned = Learned(trainer_of(points, plan_of(given, points, forks)), *subject)
    else:
        corpus, remarks = corpus_of(given)
        if corpus is None and forks:
            raise InputError(say("error.loaded_fork"))
        source = trainer_of(corpus, plan_of(given, corpus, forks)) if corpus else loaded(given.load)
        text, gold, unseen = subject_of(given, corpus or source, corpus)
        learned = Learned(source, text, gold)
    if given.magnify and given.magnify > learned.steps:
        raise InputError(say("error.magnify", last=learned.steps))
    run: Run = TrainingRun(learned, unseen, asked=given.text is not None or bool(given.x or given.sentence))
    if given.magnify and learned.trainer:
        run = MagnifiedRun(learned, learned.trainer, given.magnify)
    run.idle_settings = (*FEATURE_KEYS * bool(given.points or given.load), *TRAINING_KEYS * bool(given.load))
    run.remarks = [*remarks, *(unseen.remarks if unseen else ())]
    return run


class MagnifiedRun(ExampleRun):
    """The first example that a step of the training learned from, with the weights that it really met."""

    def __init__(self, learned: Learned, trainer: Trainer, step: int) -> None:
        super().__init__(learned.example(step - 1, trainer.batch_of(step)[0]))
        self.learned, self.heading = learned, say("heading.magnified", step=step)

    def explain(self, ref: Ref) -> Fact:
        return self.learned.explain(ref)


class TrainingRun(Run):
    """`asked` says that the reader gave something to classify, and so wants the answer first."""

    def __init__(self, learned: Learned, unseen: Unseen | None, asked: bool) -> None:
        self.learned, self.trainer, self.unseen, self.asked = learned, learned.trainer, unseen, asked
        self.first = learned.steps + 1 if self.trainer else 0  # the first step after the training
        self.sums = learned.size(SUBJECT) + 1 if len(learned.scheme.classes) == 2 else len(learned.scheme.classes)
        self.heading = say("heading.loaded")
        if self.trainer:
            plan = self.trainer.plan
            self.heading = say("heading.training", size=plan.batch_size)
            hurried = asked or unseen or self.trainer.updates[-1] > self.trainer.steps
            self.pace = math.inf if hurried else max(learned.steps / WATCHING_SECONDS, 2)
            if not self.finished and self.trainer.updates[-1] * len(self.trainer.data.documents.features) < 200_000:
                self.reach()  # too quick to be worth waiting for

    @cached_property
    def verdict(self) -> ExampleRun:
        return ExampleRun(self.learned.example(self.learned.steps, SUBJECT))

    def __len__(self) -> int:
        return self.first + self.sums + 2

    @property
    def finished(self) -> bool:
        return self.trainer is None or self.trainer.timeline.ready > self.trainer.steps

    @property
    def ready(self) -> int:
        return len(self) if self.finished or not self.trainer else self.trainer.timeline.ready

    def work(self) -> None:
        if self.trainer:
            self.trainer.timeline.work()

    def progress(self) -> Progress:
        return Progress(min(self.ready / max(self.first, 1), 1), say("progress"))

    def landing(self) -> int:
        return len(self) - 1 if self.asked else max(self.first - 1, 0)

    def phases(self) -> Sequence[int]:
        epochs = self.trainer.epochs if self.trainer else []
        starts = [step for step in range(1, len(epochs)) if int(epochs[step]) > int(epochs[step - 1])]
        return sorted({0, *starts, self.first, len(self) - 1})

    def step(self, index: int) -> Step:
        if index >= self.first or not self.trainer:
            return self.verdict.step(index - self.first)
        trainer, descent = self.trainer, self.trainer.plan.descent_at(index + 1)
        step = Step(
            draw.training(self.learned, trainer, index), self._narration(trainer, index), self.explain(("loss", index))
        )
        if index:
            anchor = Anchor(logistic.descend, "slopes", partial(trainer.repeat, index))
            link = Link(say("link.magnify"), {"magnify": index})
        else:
            shape = len(trainer.scheme.classes), len(trainer.scheme.vocabulary)
            anchor, link = Anchor(logistic.zeros, "return", partial(logistic.zeros, *shape)), None
        step = step._replace(anchor=anchor, link=link)
        if index == trainer.steps:
            return step
        options = [
            Option(say(f"penalty.{name}"), Fork(index, "penalty", (), name), chosen=name == descent.penalty)
            for name in logistic.PENALTIES
        ]
        knobs = [
            Knob(say("fork.rate"), Fork(index, "learning_rate", (), descent.rate)),
            Knob(say("fork.strength"), Fork(index, "strength", (), descent.strength)),
        ]
        return step._replace(decision=Decision(say("fork.penalty"), options), knobs=knobs)

    def _narration(self, trainer: Trainer, index: int) -> Text:
        descent, count = trainer.plan.descent_at(max(index, 1)), len(trainer.data.labels)
        how = say(f"how.{descent.penalty}", rate=descent.rate, strength=descent.strength)
        if not index:
            return say("step.untrained", count=count, how=how)
        (*_, before, loss), updates = trainer.losses(index), trainer.updates[index] - trainer.updates[index - 1]
        wrong = int((logistic.decide(self.learned.scores(index)) != trainer.sample_labels).sum())
        state: Text = say("state.wrong" if wrong else "state.right", wrong=wrong, count=len(trainer.watched))
        if np.abs(self.learned.model(index).weights).max() > logistic.RUNAWAY:
            state = say("state.runaway")
        elif loss > WORSE * trainer.first_loss:
            state = say("state.diverged")
        elif index == trainer.steps and self.unseen:
            state = self.evaluation.summary()
        size = len(trainer.batch_of(index))
        key = "updates" if updates > 1 else "full_batch" if size == count else "batch" if size > 1 else "single"
        moved = say("state.falls" if loss < before else "state.rises" if loss > before else "state.stays")
        numbers = {"updates": updates, "size": size, "n": trainer.batch_of(index)[0] + 1}
        return say("both", first=say(f"step.{key}", **numbers, how=how, moved=moved), second=state)

    @cached_property
    def evaluation(self) -> Evaluation:
        assert self.unseen
        z = logistic.score(self.learned.model(self.learned.steps), self.unseen.documents)
        return Evaluation(self.unseen, logistic.probabilities(z), logistic.decide(z))

    def explain(self, ref: Ref) -> Fact:
        return self.evaluation.explain(ref) if ref[0] == "test" else self.learned.explain(ref)

    def result(self) -> dict[str, Any]:
        model, scheme = self.learned.model(self.learned.steps), self.learned.scheme
        found = self.verdict.result() | {"classes": list(scheme.classes), "vocabulary": len(scheme.vocabulary)}
        found["zero_weights"] = int((model.weights == 0).sum())
        if self.trainer:
            data = self.trainer.data
            loss = float(logistic.cross_entropy(logistic.score(model, data.documents), data.labels).mean())
            found |= {"loss": loss, "diverged": loss > WORSE * self.trainer.first_loss}
            if isinstance(data, Points):
                weights, bias = (part.tolist()[0] if len(part) == 1 else part.tolist() for part in model)
                found |= {"label": self.verdict.example.label, "weights": weights, "bias": bias}
        return found | (self.evaluation.result() if self.unseen else {})

    def divergence(self, original: TrainingRun) -> int | None:
        changes = self.trainer.plan.changes if self.trainer else ()
        return min(changes[0][0] + 1, self.learned.steps) if changes else None

    def cost(self, original: TrainingRun, index: int) -> Cost:
        if not (self.trainer and original.trainer):
            return self.verdict.cost(original.verdict, index)
        index = min(index, self.learned.steps)
        losses = [trainer.losses(index)[-1] for trainer in (original.trainer, self.trainer)]
        zeros = [int((run.learned.model(index).weights == 0).sum()) for run in (original, self)]
        summary = say("cost.loss", before=losses[0], after=losses[1])
        if zeros[0] != zeros[1]:
            summary = say("both", first=summary, second=say("cost.zeros", before=zeros[0], after=zeros[1]))
        if index == self.learned.steps and self.unseen and len(self.unseen.gold):
            before, after = (run.evaluation.result()["accuracy"] for run in (original, self))
            summary = say("both", first=summary, second=say("cost.accuracy", before=before, after=after))
        curves = draw.loss_curve(self.trainer, index, original.trainer)
        return Cost(summary, Row(curves, draw.weights_compared(self.learned, original.learned, index)))

    def report(self) -> Report | None:
        return self.evaluation.report(self._link) if self.unseen and self.finished else None

    def _link(self, number: int) -> Link:
        """Opens a test text at its finished dot product."""
        assert self.unseen
        known = len(set(self.unseen.documents.span(number - 1, number).features.tolist()))
        sums = known + 1 if len(self.learned.scheme.classes) == 2 else self.sums
        return Link(say("link.text", number=number), {"sentence": number}, self.first + sums)

    def labelled(self) -> Iterable[str]:
        return self.evaluation.labelled()

    def saved(self) -> bytes:
        from tui_nlp.lessons.classifying.storing import saved

        if not isinstance(self.learned.subject, str):
            raise InputError(say("error.nothing_to_save"))
        return saved(KIND, self.learned.scheme, self.learned.model(self.learned.steps)._asdict())
