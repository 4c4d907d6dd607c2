"""GPT as a source for the decoding lesson's search, and the fork that forces a token."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.neural.decoding import STOP, LanguageModel, Words
from tui_nlp.engines.neural.gpt import Gpt
from tui_nlp.engines.neural.gpt_reading import Prediction, predict
from tui_nlp.engines.neural.gpt_writing import Writer
from tui_nlp.engines.neural.heads import switches
from tui_nlp.engines.neural.search import Floats
from tui_nlp.engines.words.byte_level import END_OF_TEXT
from tui_nlp.engines.words.ngram_counts import END, MARKERS, Vocabulary
from tui_nlp.errors import InputError
from tui_nlp.lessons.decode.models import Source
from tui_nlp.lessons.gpt import say
from tui_nlp.lessons.gpt.names import SPACE, name_of, vocabulary_of
from tui_nlp.lessons.gpt.reading import Ids, ModelOdds, Reading
from tui_nlp.lessons.pretrained.heads.switching import Places
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact

CHANGE, JOINED = "token", "+"


@lru_cache(maxsize=2)
def writer_for(model: Gpt, prompt: Ids, off: Places) -> Writer:
    return Writer(model, np.array(prompt), vocabulary_of(model.tokenizer), switches(off, model.config))


class WriterOdds(ModelOdds):
    """A place is the tokens written so far."""

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer.model, "writer")
        self.writer, self._predict = writer, lru_cache(maxsize=64)(self._prediction)

    def _prediction(self, words: Words, asked: int | None) -> Prediction:
        return predict(self.writer.scores(words), [] if asked is None else [asked])

    def prediction(self, *place: Any, asked: int | None = None) -> Prediction:
        return self._predict(place, asked)

    def vector(self, *place: Any) -> Fact:
        return self.normalised(self.writer.entry(place).vector, say("why.newest"), *place)


class Continuation(Source):
    """The search counts the prompt as part of every history. The writer has read it already."""

    def __init__(self, prompt: Reading) -> None:
        self.writer, self.name = writer_for(prompt.model, prompt.ids, prompt.off), prompt.chosen.name
        self.odds, self.skipped = WriterOdds(self.writer), len(prompt.ids)

    @property
    def model(self) -> LanguageModel:
        return self

    @property
    def vocabulary(self) -> Vocabulary:
        return self.writer.vocabulary

    def next_word(self, history: Sequence[str], /) -> Floats:
        return self.writer.next_word(history[self.skipped :])

    def origin(self, fact: Fact, history: Words, word: str) -> Fact:
        found = self.odds.probability(self.writer.ids([word])[0], *history[self.skipped :])
        return fact._replace(expression=found.expression)


def as_typed(name: str) -> str:
    """A token as a fork holds it: a word without its space, and with + before one that joins on to the last."""
    return name[1:] if name[0] == SPACE and name[1:2].isalnum() else JOINED * name[0].isalnum() + name


def forced_tokens(forks: Iterable[Fork], writer: Writer) -> dict[tuple[int, int], tuple[str, Fork]]:
    """By the number of the token and the place in the beam of the hypothesis that it extends, both from 1."""
    found = {}
    for fork in (fork for fork in forks if fork.change == CHANGE):
        target = (*fork.target, 1)[:2]
        if not (1 <= len(fork.target) <= 2 and all(isinstance(number, int) and number > 0 for number in target)):
            raise InputError(say("error.force_place"))
        found[int(target[0]), int(target[1])] = _token(str(fork.value).strip(" "), writer), fork
    return found


def _token(typed: str, writer: Writer) -> str:
    numbers, tokenizer = writer.vocabulary.numbers, writer.model.tokenizer
    joins = typed[:1] == JOINED and typed[1:2].isalnum()
    for name in [typed[1:]] if joins else [SPACE + typed, typed] if typed[:1].isalnum() else [typed]:
        if name in (STOP, END_OF_TEXT) and writer.end is not None:
            return MARKERS[END]
        if numbers.get(name, 0) >= len(MARKERS):
            return name
    ids = tokenizer.encode(typed[1:40] if joins else " " * typed[:1].isalnum() + typed[:40]).tolist()
    pieces = tuple(as_typed(name_of(tokenizer.tokens[token])) for token in ids[:6])
    raise InputError(say("error.force_token", typed=typed[:40], pieces=pieces) if typed else say("error.force_place"))
