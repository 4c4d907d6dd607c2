"""Which run an input asks for: one example of given numbers, a training, or one update of it magnified."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.classifying.settings import ClassifierLesson
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example_run import ExampleRun
from tui_nlp.lessons.logistic.given import given_example
from tui_nlp.lessons.logistic.settings import FEATURE_KEYS, TRAINING_KEYS, Input
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.run import Run


def build(given: Input, forks: Sequence[Fork]) -> Run:
    texts = given.text is not None or given.training or given.train or given.load or given.test
    if texts and (given.x or given.points):
        raise InputError(say("error.texts_and_numbers"))
    if given.x and not given.points:
        run = ExampleRun(given_example(given, forks))
        run.idle_settings = (*FEATURE_KEYS, *(["batch_size"] if "update" in run.moments else TRAINING_KEYS))
        return run
    if given.weights or given.bias or given.y is not None:
        raise InputError(say("error.needs_x"))
    from tui_nlp.lessons.logistic.training_run import trained_run

    return trained_run(given, forks)


LESSON = ClassifierLesson(card(say.package), say, Input, build, saves="logistic.npz", labels=True)
