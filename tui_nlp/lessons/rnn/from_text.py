"""The runs of a network that learns from text, or once did."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from tui_nlp.engines.neural.recurrent import GATES, Stack
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.lessons.live.trainer import Source, trainer_for
from tui_nlp.lessons.rnn import say
from tui_nlp.lessons.rnn.corpus import TINY, Corpus, Lexicon, Sentence, read
from tui_nlp.lessons.rnn.evaluation import Evaluation
from tui_nlp.lessons.rnn.facts import heading_of
from tui_nlp.lessons.rnn.models import load, network_for
from tui_nlp.lessons.rnn.text_runs import LoadedRun, TrainingRun
from tui_nlp.steps.forks import Fork

if TYPE_CHECKING:
    from tui_nlp.lessons.rnn.lesson import Input

STEPS, CLIP, MOST_WEIGHTS = 20, 5.0, 2_000_000
TINY_UPDATES, EPOCHS, USUAL_UPDATES = 80, 4, 1500

_corpus = lru_cache(maxsize=6)(Corpus)
_evaluation = lru_cache(maxsize=2)(Evaluation)


def text_run(task: str, given: Input, forks: Sequence[Fork]) -> TrainingRun | LoadedRun:
    if given.train and given.load:
        raise InputError(say("error.one_source"))
    hints = Hints(given.label_column, given.text_column, given.header)
    run = LoadedRun(load(given.load), forks) if given.load else _training(task, given, hints, forks)
    lexicon, tested = run.lexicon, list[Sentence]()
    if given.test:
        known = () if lexicon.task == "generate" else lexicon.outcomes
        found = read(lexicon.task, given.test, lexicon.cut, hints, known)
        tested, run.remarks = list(found.sentences), [*run.remarks, *found.remarks]
        source = run.trainer if isinstance(run, TrainingRun) else (given.load, tuple(forks))
        run.evaluation = _evaluation(source, given.test, hints).of(lexicon, run.network, found, run.final_weights)
    run.watch(
        _watched(given, lexicon, tested) or run.usual_sentence(), given.watch, bool(given.text.strip()), given.seed
    )
    run.heading = heading_of(run.stack) + "-CRF" * run.has_crf
    idle = ["watch"] * (run.stack.kind == "rnn") + ["bidirectional"] * (lexicon.task == "generate")
    run.idle_settings = idle + ["cell", "layers", "bidirectional"] * bool(given.load)
    return run


def _training(task: str, given: Input, hints: Hints, forks: Sequence[Fork]) -> TrainingRun:
    if task == "classify" and not given.train:
        raise InputError(say("error.needs_train"))
    if task == "generate" and given.bidirectional:
        raise InputError(say("error.sees_answer"))
    is_chinese = any("\u3400" <= character <= "\u9fff" for character in given.text)
    data = given.train or Data.starter("chinese" if is_chinese else "english")
    corpus = _corpus(task, data, given.tokens, hints, given.vocabulary)
    tiny, both = corpus.tokens <= TINY, task == "tag" if given.bidirectional is None else given.bidirectional
    stack = Stack(given.cell, given.hidden or (12 if tiny else 48), given.layers, 1 + both)
    words, outcomes = len(corpus.lexicon.vocabulary.words), len(corpus.lexicon.outcomes)
    cells = stack.layers * stack.directions * len(GATES[stack.kind]) * (1 + stack.directions) * stack.width
    if (size := (words + stack.directions * outcomes + cells) * stack.width) > MOST_WEIGHTS:
        raise InputError(say("error.weights", count=size, limit=MOST_WEIGHTS))
    network = network_for(corpus, stack, 1.0 if given.keep is None else given.keep, given.crf)
    updates = given.updates or min(max(EPOCHS * len(network.groups), TINY_UPDATES), USUAL_UPDATES)
    rate = (0.04 if tiny else 0.015) if given.learning_rate is None else given.learning_rate
    schedule = Schedule(updates, rate, clip=CLIP, decay=True, seed=given.seed)
    source = Source("rnn", data, (task, given.tokens, hints, given.vocabulary, network.shape, given.crf))
    return TrainingRun(corpus, network, trainer_for(network, schedule, STEPS, forks, source))


def _watched(given: Input, lexicon: Lexicon, tested: Sequence[Sentence]) -> Sentence | None:
    if given.sentence and not tested:
        raise InputError(say("error.needs_test"))
    if (given.sentence or 0) > len(tested):
        raise InputError(say("error.sentence", number=given.sentence, last=len(tested)))
    if given.text.strip() and not given.sentence:
        return lexicon.typed(given.text)
    return tested[(given.sentence or 1) - 1] if tested else None
