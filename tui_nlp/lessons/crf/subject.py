"""What the options come to: a model or its training, and the sentence to step through."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from tui_nlp.engines.sequences.crf import Crf
from tui_nlp.engines.sequences.entities import tags_for
from tui_nlp.engines.words.split import split_words
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import Text
from tui_nlp.lessons.crf import models, say
from tui_nlp.lessons.crf.corpus import sentences_of
from tui_nlp.lessons.crf.settings import LEARNING_RATE, MAX_WORDS, Input
from tui_nlp.lessons.text.chinese import HAN, is_chinese
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Origin

if TYPE_CHECKING:
    from tui_nlp.lessons.crf.trainer import Trainer

SPAN = re.compile(r"([^\s:：]+)[:：](\d{1,6})(?:[-–](\d{1,6}))?[,，]?")


class Sentence(NamedTuple):
    words: Sequence[str]
    gold: Sequence[str] | None = None
    lost: Sequence[tuple[str, int, int]] = ()  # entities that the gold tags cannot hold


class Subject(NamedTuple):
    tags: tuple[str, ...]
    sentence: Sentence
    given: Crf | None  # the model, unless it is trained
    trainer: Trainer | None
    remarks: list[Text]

    @property
    def model(self) -> Crf:
        model = self.trainer.final if self.trainer else self.given
        assert model is not None
        return model


def subject_of(given: Input, forks: Sequence[Fork]) -> Subject:
    for group in (("weights", "train", "load"), ("text", "sentence"), ("tags", "entities")):
        if len(named := [name for name in group if getattr(given, name)]) > 1:
            raise InputError(say("error.both", first=named[0], second=named[1]))
    if given.sentence and not given.test:
        raise InputError(say("error.sentence_needs_test"))
    tested = sentences_of(given.test) if given.test else None
    model = models.typed(given.weights) if given.weights else models.loaded(given.load) if given.load else None
    trainer, remarks = None, list[Text]()
    if model is None:
        from tui_nlp.lessons.crf.trainer import trainer_for

        chinese = is_chinese(" ".join(tested.words[0]) if tested else given.text)
        data = given.train or Data.starter("chinese" if chinese else "english")
        rates = (0, given.learning_rate), *sorted(map(_rate, forks), key=lambda change: change[0])
        trainer = trainer_for(data, given.features, given.epochs, rates, given.seed)
        if data.is_starter:
            remarks.append(say("remark.starter", name="gsdsimp-ner-train" if chinese else "ewt-train"))
    elif forks:
        raise InputError(say("fork.untrained"))
    else:
        model = models.narrowed(model, given.features)
    tags = trainer.tags if trainer else model.tags if model else ()
    if given.text.strip():
        sentence = _typed(given.text, tags)
    elif tested and given.test:
        if (number := given.sentence or 1) > len(tested.words):
            raise InputError(say("error.no_sentence", number=number, last=len(tested.words)))
        sentence = Sentence(tested.words[number - 1], tested.tags[number - 1] if tested.tags else None)
    elif trainer:
        sentence = Sentence(*trainer.corpus.sample())
    else:
        raise InputError(say("error.no_text"))
    if tested and given.test and tested.tags and all(map(set(tags).isdisjoint, tested.tags)):
        raise InputError(say("error.other_tags", file=given.test.name, tag=tested.tags[0][0], tags=tags[:6]))
    return Subject(tags, _with_gold(sentence, given, tags), model, trainer, remarks)


def _rate(fork: Fork) -> tuple[int, float]:
    return fork.step, LEARNING_RATE.read(fork.value, Origin())


def _typed(text: str, tags: Sequence[str]) -> Sentence:
    """Words, or word/TAG pairs. Chinese is segmented, unless it was typed with spaces between its words."""
    pairs = [token.rpartition("/") for token in text.split()]
    if all(word and tag.casefold() in map(str.casefold, tags) for word, _, tag in pairs):
        sentence = Sentence([word for word, _, _ in pairs], [_known(tag, tags) for _, _, tag in pairs])
    elif re.search(f"[{HAN}]", text) and not re.search(f"[{HAN}]\\s+[{HAN}]", text):
        from tui_nlp.lessons.segment.models import segment_text

        sentence = Sentence(segment_text(text))
    else:
        sentence = Sentence(split_words(text))
    if not sentence.words:
        raise InputError(say("error.no_text"))
    if len(sentence.words) > MAX_WORDS:
        raise InputError(say("error.long_text", limit=MAX_WORDS))
    return sentence


def _known(tag: str, tags: Sequence[str]) -> str:
    spellings = {name.casefold(): name for name in tags}
    if tag.casefold() not in spellings:
        raise InputError(say("error.unknown_tag", tag=tag[:30], tags=tuple(tags[:20])))
    return tag if tag in tags else spellings[tag.casefold()]


def _with_gold(sentence: Sentence, given: Input, tags: Sequence[str]) -> Sentence:
    words = sentence.words
    gold: Sequence[str] = [tag for item in given.tags for tag in re.split("[,，、]", item) if tag]
    if given.entities:
        spans = [SPAN.fullmatch(item) for item in given.entities]
        if not all(span and 1 <= int(span[2]) <= int(span[3] or span[2]) <= len(words) for span in spans):
            raise InputError(say("error.entities", last=len(words)))
        gold, lost = tags_for([(s[1], int(s[2]) - 1, int(s[3] or s[2]) - 1) for s in spans if s], len(words))
        sentence = sentence._replace(lost=lost)
    if gold and len(gold) != len(words):
        raise InputError(say("error.tag_count", tags=len(gold), count=len(words), words=" | ".join(words)[:80]))
    return sentence._replace(gold=[_known(tag, tags) for tag in gold]) if gold else sentence
