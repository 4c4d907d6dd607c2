"""The settings that both classifiers take."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from tui_nlp.engines.classifying.features import Recipe
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.language import Text
from tui_nlp.lessons.classifying import say
from tui_nlp.steps.kinds import File, Flag, Integer, Line, Origin, Words
from tui_nlp.steps.lesson import Lesson, setting

LONGEST_NGRAM = 6
MOST_PHRASES = 200
NUMBERS = ("x", "points", "weights", "bias", "y", "features", "magnify")  # the inputs of logistic that are not text
LEXICON = ("positive", "negative", "lexicon_only")
SOURCES = ("training", "train", "load")


class LabelledFile(File):
    """As `File`, but a line of inline data may be a pair: `["+", "very powerful"]`."""

    def _line(self, raw: object, origin: Origin) -> str:
        if isinstance(raw, str):
            return super()._line(raw, origin)
        return "\t".join(" ".join(cell.split()) for cell in Words().read(raw, origin))


class Phrases(Words):
    """Typed with commas between them."""

    def read(self, raw: object, origin: Origin) -> tuple[str, ...]:
        parts = re.split(
            "[,;，；、]", Line().read(raw, origin) if isinstance(raw, str) else ",".join(super().read(raw, origin))
        )
        phrases = tuple(dict.fromkeys(" ".join(part.split()) for part in parts if part.strip()))
        if len(phrases) > MOST_PHRASES:
            raise InputError(say("error.phrases", limit=MOST_PHRASES))
        return phrases

    def show(self, value: Sequence[str]) -> str:
        return ", ".join(value)


def _source(name: str) -> Data | None:
    others = tuple(other for other in SOURCES if other != name)
    return setting(LabelledFile(), None, own_input=True, replaces=(*others, *NUMBERS))


@dataclasses.dataclass(frozen=True)
class TextInput:
    text: str | None = setting(Line(), None, own_input=True, replaces=("sentence", *NUMBERS), hotkey="t")
    training: Data | None = _source("training")  # noqa: RUF009
    train: Data | None = _source("train")  # noqa: RUF009
    load: Data | None = _source("load")  # noqa: RUF009
    test: Data | None = setting(LabelledFile(), None, own_input=True, replaces=("text", "sentence", *NUMBERS))
    sentence: int | None = setting(Integer(1), None, replaces=("magnify",), display_only=True)
    binary: bool = setting(Flag(), False, hotkey="d")
    negation: bool = setting(Flag(), False, replaces=("characters",), hotkey="n")
    positive: tuple[str, ...] = setting(Words(), (), replaces=("characters",))
    negative: tuple[str, ...] = setting(Words(), (), replaces=("characters",))
    lexicon_only: bool = setting(Flag(), False)
    stop_words: tuple[str, ...] = setting(Words(), ())
    stop_commonest: int = setting(Integer(0, 10**6), 0)
    phrases: tuple[str, ...] = setting(Phrases(), ())
    signs: bool = setting(Flag(), False)
    characters: int = setting(Integer(0, LONGEST_NGRAM), 0, replaces=("negation", *LEXICON))
    spaced: bool | None = setting(Flag(), None)
    label_column: str | None = setting(Line(), None)
    text_column: str | None = setting(Line(), None)
    header: bool | None = setting(Flag(), None)

    def hints(self) -> Hints:
        return Hints(self.label_column, self.text_column, self.header)

    def recipe(self) -> Recipe:
        if self.characters and (self.negation or self.positive or self.negative):
            raise InputError(say("error.characters"))
        if self.lexicon_only and not (self.positive or self.negative):
            raise InputError(say("error.no_lexicon"))
        plain = Recipe(self.binary, self.negation, self.characters, self.positive, self.negative, bool(self.spaced))
        return plain._replace(
            stop=self.stop_words, lexicon_only=self.lexicon_only, phrases=self.phrases, signs=self.signs
        )


class ClassifierLesson(Lesson):
    def describe(self, name: str) -> Text:
        return say(f"option.{name}") if f"option.{name}" in say else super().describe(name)
