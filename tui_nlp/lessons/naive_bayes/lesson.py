"""The lesson's input, and the run that is built from it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from tui_nlp.lessons import card
from tui_nlp.lessons.classifying.corpus import corpus_of
from tui_nlp.lessons.classifying.settings import ClassifierLesson, TextInput
from tui_nlp.lessons.classifying.testing import subject_of
from tui_nlp.lessons.naive_bayes import say
from tui_nlp.lessons.naive_bayes.models import ALPHA, Classifier, learned, loaded
from tui_nlp.lessons.naive_bayes.run import BayesRun
from tui_nlp.lessons.naive_bayes.weighing import Weighing
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.lesson import setting
from tui_nlp.steps.run import Run


@dataclasses.dataclass(frozen=True)
class Input(TextInput):
    alpha: float | None = setting(ALPHA, None, hotkey="a")


def build(given: Input, forks: Sequence[Fork]) -> Run:
    corpus, remarks = corpus_of(given)
    source = learned(corpus) if corpus else loaded(given.load)
    text, gold, unseen = subject_of(given, source, corpus)
    classifier = Classifier(source, source.alpha if given.alpha is None else given.alpha, forks)
    run = BayesRun(Weighing(classifier, text), gold, unseen)
    run.remarks = [*remarks, *(unseen.remarks if unseen else ())]
    return run


LESSON = ClassifierLesson(card(say.package), say, Input, build, saves="naive-bayes.npz", labels=True)
