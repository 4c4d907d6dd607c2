"""From the lesson's input to the model and the observations that a run is about."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.settings import TABLES, Input
from tui_nlp.lessons.viterbi.typed import TypedHmm

if TYPE_CHECKING:
    from tui_nlp.engines.sequences.tagger import Tagger
    from tui_nlp.lessons.viterbi.evaluation import Evaluation
    from tui_nlp.lessons.viterbi.models import Trained


class Subject(NamedTuple):
    hmm: Hmm
    remarks: list[Text]
    tagger: Tagger | None = None
    evaluation: Evaluation | None = None


def subject_of(given: Input) -> Subject:
    _check_options(given)
    if any(getattr(given, name) for name in TABLES):
        hmm = TypedHmm(given)
        subject = Subject(hmm, hmm.remarks())
    else:
        subject = _tagging(given)
    if given.gold:
        if len(given.gold) != len(subject.hmm.observations):
            raise InputError(say("error.gold", found=len(given.gold), wanted=len(subject.hmm.observations)))
        subject.hmm.gold = given.gold
    return subject


def _check_options(given: Input) -> None:
    typed = [name for name in TABLES if getattr(given, name)][:1]
    for group in ((*typed, "train", "load"), (*typed, "test"), ("text", "observations", "sentence")):
        if len(named := [name for name in group if getattr(given, name)]) > 1:
            raise InputError(say("error.both", first=named[0], second=named[1]))
    if given.sentence and not given.test:
        raise InputError(say("error.sentence_needs_test"))


def _tagging(given: Input) -> Subject:
    from tui_nlp.lessons.text.chinese import is_chinese
    from tui_nlp.lessons.viterbi import models
    from tui_nlp.lessons.viterbi.evaluation import evaluated, has_tags, sentences_of
    from tui_nlp.lessons.viterbi.tagged import TaggerHmm, words_of

    tested = sentences_of(given.test) if given.test else []
    if given.sentence and given.sentence > len(tested):
        raise InputError(say("error.no_sentence", number=given.sentence, last=len(tested)))
    sample = " ".join(word for sentence in tested[:20] for word in sentence.words)
    chinese = is_chinese(sample or given.text or " ".join(given.observations))
    source = given.load or given.train or Data.starter("chinese" if chinese else "english")
    trained = models.loaded(source) if given.load else models.trained(source)
    tagger = models.adjusted(trained.tagger, given.k, given.unknown)
    gold: tuple[str, ...] | None = None
    if given.text or given.observations:
        words = given.observations or tuple(words_of(given.text, tagger, given.train))
    elif tested:
        sentence = tested[(given.sentence or 1) - 1]
        words, gold = sentence.words, sentence.tags if has_tags(sentence) else None
    else:
        words, gold = _training_sentence(trained) if given.train else ((), None)
    hmm = TaggerHmm(tagger, trained.corpus, words)
    hmm.gold = gold
    remarks: list[Text] = []
    if source.is_starter:
        remarks.append(say("remark.starter", name="gsdsimp-dev" if "chinese" in source.name else "ewt-train"))
    return Subject(hmm, remarks, tagger, evaluated(tagger, given.test) if given.test else None)


def _training_sentence(trained: Trained) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Something to look at when no text was given: the first sentence of about six words, and its tags."""
    tagger, corpus = trained
    assert corpus is not None
    number = abs(corpus.lengths - 6).argmin()
    span = slice(corpus.ends[number] - corpus.lengths[number], corpus.ends[number])
    return tuple(tagger.words[w] for w in corpus.symbols[span]), tuple(tagger.tags[t] for t in corpus.states[span])
