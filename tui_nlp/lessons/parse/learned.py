"""Putting together a run of the learned parser: its model, its tags and its sentence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial

from tui_nlp.engines.sequences.tagger import Tagger
from tui_nlp.engines.syntax.network import Parser
from tui_nlp.engines.syntax.search import parse
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.parse import models, say
from tui_nlp.lessons.parse.actions import Action
from tui_nlp.lessons.parse.decoding import Decoding
from tui_nlp.lessons.parse.evaluation import Evaluation, Parsed
from tui_nlp.lessons.parse.learned_run import LearnedRun, heading
from tui_nlp.lessons.parse.options import ParseInput
from tui_nlp.lessons.parse.run import SHORT
from tui_nlp.lessons.parse.sentence import Task, is_tagged, task_of, treebank, trees
from tui_nlp.lessons.parse.training_run import STEPS_BEFORE, TrainingRun
from tui_nlp.lessons.text.chinese import is_chinese
from tui_nlp.lessons.viterbi.models import trained
from tui_nlp.steps.run import Run


def learned_run(given: ParseInput, forced: Mapping[int, Action]) -> Run:
    if given.train and given.load:
        raise InputError(say("error.train_and_load"))
    task, learning = _task(given), None
    remarks: list[Text] = []
    tagger: Callable[[], Tagger]
    if given.load:
        parser, tagger = models.loaded(given.load)[0], partial(_loaded_tagger, given.load)
        if given.system not in (parser.system, ParseInput.system):
            raise InputError(say("error.other_system", file=given.load.name, system=parser.system))
    else:
        chinese = is_chinese("".join(task.words))
        data = given.train or Data.starter("chinese" if chinese else "english")
        learning = models.learning(data, given.system, given.epochs, given.seed)
        parser, tagger = learning.parser, partial(_trained_tagger, data)
        if data.is_starter:
            remarks.append(say("remark.starter", name="gsdsimp-dev" if chinese else "ewt-train"))
    if is_chinese("".join(task.words)) != is_chinese("".join(parser.vocabulary.words[:200] or task.words)):
        remarks.insert(0, say("remark.language"))
    tagged = given.tagging == "predicted" or not task.tags
    tags = tagger().tag([task.words])[0] if tagged else task.tags
    if given.test and not all(map(is_tagged, treebank(given.test))):
        tagger()  # so that a fault in it is met now
    steps_before = STEPS_BEFORE if given.train else 0

    def make_parse() -> LearnedRun:
        decoding = Decoding(parser, task, tags, given.beam, forced)
        run = LearnedRun(decoding, forced, given.side_by_side, tagged, lambda: models.saved(parser, tagger()))
        run.steps_before, run.whole_file = steps_before, given.whole_file and not forced
        run.remarks[:0] = remarks
        if given.test:
            arguments = parser, given.test, given.beam, given.tagging == "predicted", steps_before
            run.evaluation = lambda: _evaluation(*arguments, tagger() if _needs_tagger(given) else None)
        return run

    if learning and (forced or not given.train):  # a forced action can be checked only against a trained parser
        learning.finish()
    if not (learning and given.train):
        return make_parse()
    run = TrainingRun(learning, make_parse, len(task.words), given.is_typed or bool(given.sentence))
    run.heading, run.remarks = heading(parser.system, given.beam, tagged), remarks
    if learning.finished:
        run.remarks = run.parse.remarks
    return run


def _loaded_tagger(data: Data) -> Tagger:
    return models.loaded(data)[1]


def _trained_tagger(data: Data) -> Tagger:
    return trained(data).tagger


def _needs_tagger(given: ParseInput) -> bool:
    return given.tagging == "predicted" or not (given.test and all(map(is_tagged, treebank(given.test))))


def _task(given: ParseInput) -> Task:
    """With no sentence given, one that was held out of training, and short enough to follow."""
    if given.train and not (given.is_typed or given.test or given.sentence):
        learned, held_out = models.split(trees(given.train))
        return task_of(min(held_out or learned, key=lambda sentence: abs(len(sentence.words) - SHORT + 1)))
    segments = given.train and is_chinese(given.text) and is_chinese("".join(trees(given.train)[0].words))
    return given.task(given.train if segments else None)


@lru_cache(2)
def _evaluation(
    parser: Parser, test: Data, width: int, retag: bool, steps_before: int, tagger: Tagger | None
) -> Evaluation:
    sentences = treebank(test)
    words = [sentence.words for sentence in sentences]
    guessed = tagger.tag(words) if tagger else [()] * len(words)
    guessed = [tags if retag or not is_tagged(found) else () for tags, found in zip(guessed, sentences, strict=True)]
    tags = [guess or found.tags for guess, found in zip(guessed, sentences, strict=True)]
    parses = [Parsed(*tree, guess) for tree, guess in zip(parse(parser, words, tags, width), guessed, strict=True)]

    def first_error(number: int) -> int:
        decoding = Decoding(parser, task_of(sentences[number - 1]), tags[number - 1], width, {})
        return steps_before + decoding.trace.first_error()

    title = say("report.learned", parser=heading(parser.system, width, any(guessed)), file=test.name)
    return Evaluation(title, sentences, parses, first_error)
