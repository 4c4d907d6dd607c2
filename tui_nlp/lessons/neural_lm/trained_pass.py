"""One prediction of a model that was trained here or loaded from a file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tui_nlp.engines.neural.language_model import FIRST_OUTCOME, Model
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.evaluation import Evaluation
from tui_nlp.lessons.neural_lm.models import saved
from tui_nlp.lessons.neural_lm.pass_run import PassRun, Words
from tui_nlp.lessons.neural_lm.sentence import Sentence
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Report
from tui_nlp.steps.views import Ref


class TrainedPass(PassRun):
    change = "edit"  # a `weight` fork belongs to the training that led here

    def __init__(self, model: Model, cut: str, sentence: Sentence, at: int, forks: Sequence[Fork]) -> None:
        rows = model.vocabulary.words
        words = Words(rows, rows[FIRST_OUTCOME:], sentence.contexts[at], sentence.target(at))
        super().__init__({name: weight.data for name, weight in model.weights.items()}, words, model.activation, forks)
        self.model, self.cut, self.remarks = model._replace(weights=self.weights), cut, sentence.remarks
        self.evaluation: Evaluation | None = None

    @property
    def ready(self) -> int:
        return len(self) - bool(self.evaluation and not self.evaluation.finished)

    def work(self) -> None:
        if self.evaluation:
            self.evaluation.work()

    def result(self) -> dict[str, Any]:
        tested = self.evaluation.result() if self.evaluation else {}
        return tested | {"vocabulary": len(self.outcomes)} | super().result()

    def report(self) -> Report | None:
        return self.evaluation.report(self.step_of("p")) if self.evaluation and self.finished else None

    def saved(self) -> bytes:
        return saved(self.model, self.cut)

    def why_weight(self, ref: Ref, step: int, name: str, *place: int) -> Fact:
        fact = super().why_weight(ref, step, name, *place)
        return fact if (name, *place) in self.changed else fact._replace(note=say("why.trained"))
