"""The runs of a model that learns from text, or once did."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from tui_nlp.engines.words.ngram_counts import MARKERS, Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.live.trainer import Source, Trainer, trainer_for
from tui_nlp.lessons.neural_lm import say
from tui_nlp.lessons.neural_lm.evaluation import Evaluation
from tui_nlp.lessons.neural_lm.models import Corpus, Recipe, Setup, load, rival, set_up
from tui_nlp.lessons.neural_lm.sentence import Sentence, held_out_sentence
from tui_nlp.lessons.neural_lm.trained_pass import TrainedPass
from tui_nlp.lessons.neural_lm.training_run import TrainingRun
from tui_nlp.lessons.text.sentences import read_file, read_typed
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.lessons.neural_lm.lesson import Input

STEPS = 40
USUAL_MAPPED, MOST_MAPPED = 24, 60
OF_ONE_PASS = ("word", "edit")  # forks


def training_run(given: Input, forks: Sequence[Fork]) -> Run:
    is_chinese = any("\u3400" <= character <= "\u9fff" for character in given.text)
    data = given.train or Data.starter("chinese" if is_chinese else "english")
    recipe = Recipe(data, *(getattr(given, name) for name in Recipe._fields[1:]))
    setup, source = set_up(recipe), Source("neural-lm", data, recipe[1:])
    corpus, magnified = setup.corpus, given.magnify is not None
    of_pass = [fork for fork in forks if magnified and fork.change in OF_ONE_PASS]
    trainer = trainer_for(setup.network, setup.schedule, STEPS, [fork for fork in forks if fork not in of_pass], source)
    typed = _typed(given, corpus.vocabulary, corpus.cut) or held_out_sentence(corpus)
    sentence = Sentence(typed, corpus.vocabulary, given.context)
    run = TrainingRun(setup, trainer, sentence, given.position, _groups(given.map, corpus))
    if given.magnify is not None:
        if given.magnify > trainer.steps:
            raise InputError(say("error.magnify", last=trainer.steps))
        return TrainedPass(setup.network.model(trainer.weights(given.magnify)), corpus.cut, sentence, run.at, of_pass)
    run.evaluation = _evaluation(setup, trainer, given.test) if given.test else None
    return run


@lru_cache(maxsize=2)
def _evaluation(setup: Setup, trainer: Trainer, test: Data) -> Evaluation:
    counted = rival(setup.corpus, setup.network.shape.context)
    return Evaluation(
        read_file(test, setup.corpus.cut), lambda: setup.network.model(trainer.weights(trainer.steps)), counted
    )


def loaded_run(given: Input, data: Data, forks: Sequence[Fork]) -> Run:
    model, cut = load(data)
    typed = _typed(given, model.vocabulary, cut) or model.vocabulary.words[len(MARKERS) :][:1] or MARKERS[-1:]
    sentence = Sentence(typed, model.vocabulary, model.context)
    run = TrainedPass(model, cut, sentence, sentence.checked(given.position or len(sentence.words) - 1), forks)
    run.idle_settings = ("context", "activation")
    if given.test:
        edited = Evaluation(read_file(given.test, cut), lambda: run.model, None)
        run.evaluation = edited if run.changed else _loaded_evaluation(data, given.test)
    return run


@lru_cache(maxsize=2)
def _loaded_evaluation(data: Data, test: Data) -> Evaluation:
    model, cut = load(data)
    return Evaluation(read_file(test, cut), lambda: model, None)


def _typed(given: Input, vocabulary: Vocabulary, cut: str) -> list[str]:
    """The words of the sentence to watch, if one was asked for."""
    if given.sentence and not given.test:
        raise InputError(say("error.needs_test"))
    if given.text.strip() and not given.sentence:
        found = read_typed(given.text, cut, vocabulary.words)
    elif given.test:
        test, index = read_file(given.test, cut), (given.sentence or 1) - 1
        if index >= len(test.lengths):
            raise InputError(say("error.sentence", number=index + 1, last=len(test.lengths)))
        found = test.one(int(test.lengths[:index].sum()), int(test.lengths[index]))
    else:
        return []
    return [found.words[token] for token in found.tokens.tolist()]


def _groups(text: str, corpus: Corpus) -> list[list[int]]:
    """The words of the map, a colour for each group between commas; by default, the most frequent."""
    numbers = corpus.vocabulary.numbers
    groups = [part.split() for part in re.split("[,，;；]", text) if part.strip()]
    if missing := [word for group in groups for word in group if word not in numbers]:
        raise InputError(say("error.map", word=missing[0][:30]))
    if sum(map(len, groups)) > MOST_MAPPED:
        raise InputError(say("error.map_size", limit=MOST_MAPPED))
    usual = list(range(len(MARKERS), len(corpus.vocabulary.words))[:USUAL_MAPPED])
    return [[numbers[word] for word in group] for group in groups] or [usual]
